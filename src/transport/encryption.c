/* The upper bits of a packet's number are its epoch, and each epoch has the next key of a chain. So
 * both sides know which key a packet has, and rekeying needs no message and no pause. */
#include "transport/encryption.h"

#include "transport/session.h"

enum {
    /* The window is about as wide as all that a sender may have in flight, on whichever paths. */
    WINDOW_WORDS = MAX_PACKETS_OUTSTANDING / 64,
    /* How far ahead of the newest a packet may be. It bounds the keys that a forgery has us try. */
    MAX_PACKET_LEAD = 4 * MAX_PACKETS_OUTSTANDING,
};

struct chain {
    struct cipher cipher; /* has `key` set */
    uint64_t epoch;
    uint8_t key[CIPHER_KEY_BYTES];
};

struct encryption {
    struct chain sending;
    struct chain receiving;
    uint8_t previous_key[CIPHER_KEY_BYTES]; /* for packets that newer ones have overtaken */
    uint64_t newest;                        /* the largest authentic number */
    uint64_t seen[WINDOW_WORDS];            /* a ring of bits, as in RFC 6479 */
};

bool encryption_start(struct connection *connection, const struct noise *noise)
{
    struct session *session = connection->session;
    struct encryption *encryption =
        pool_take_zeroed(connection->transport->pool, sizeof *encryption);
    session->encryption = encryption;
    if (!encryption || !cipher_init(&encryption->sending.cipher) ||
        !cipher_init(&encryption->receiving.cipher)) {
        encryption_destroy(connection);
        return false;
    }
    struct chain *callers = session->called ? &encryption->sending : &encryption->receiving;
    struct chain *listeners = session->called ? &encryption->receiving : &encryption->sending;
    noise_split(noise, callers->key, listeners->key);
    cipher_set_key(&callers->cipher, callers->key);
    cipher_set_key(&listeners->cipher, listeners->key);
    connection->encrypted = true;
    return true;
}

void encryption_destroy(struct connection *connection)
{
    struct encryption *encryption = connection->session->encryption;
    if (!encryption)
        return;
    cipher_free(&encryption->sending.cipher);
    cipher_free(&encryption->receiving.cipher);
    wipe(encryption, sizeof *encryption);
    pool_give(connection->transport->pool, encryption, sizeof *encryption);
    connection->session->encryption = NULL;
    connection->encrypted = false;
}

/* The next packet's bytes mostly follow this one's, and reach the cache while this one is
 * encrypted. That is quicker than encrypting from the source, which takes a second call for the
 * frame's head. */
static void copy_and_look_ahead(const struct late_copy *copy)
{
    enum { CACHE_LINE_BYTES = 64, MOST_AHEAD_BYTES = 2048 };
    memcpy(copy->destination, copy->source, copy->length);
    const uint8_t *next = copy->source + copy->length;
    for (size_t ahead = 0; ahead < min_u64(copy->length, MOST_AHEAD_BYTES);
         ahead += CACHE_LINE_BYTES)
        __builtin_prefetch(next + ahead);
}

KEPT_APART size_t encryption_seal(struct connection *connection, uint64_t number, uint8_t *packet,
                                  size_t length, const struct late_copy *copy)
{
    struct transport *transport = connection->transport;
    struct chain *chain = &connection->session->encryption->sending;
    for (; chain->epoch < number >> transport->keyring->epoch_bits; chain->epoch++) {
        cipher_rekey(&chain->cipher, chain->key);
        transport->counters->rekeys++;
    }
    if (copy->length)
        copy_and_look_ahead(copy);
    cipher_seal(&chain->cipher, number, (struct associated){packet, CLEAR_HEADER_BYTES},
                packet + CLEAR_HEADER_BYTES, length - CLEAR_HEADER_BYTES);
    return length + TAG_BYTES;
}

static bool decrypt(struct cipher *cipher, uint64_t number, const uint8_t *packet,
                    size_t text_bytes, struct keyring *keyring)
{
    return cipher_open(cipher, number, (struct associated){packet, CLEAR_HEADER_BYTES},
                       packet + CLEAR_HEADER_BYTES, text_bytes, keyring->decrypted);
}

/* Of the epoch before the current one, or of a later one. Only a packet that proves authentic moves
 * the chain on. */
static bool decrypt_in_other_epoch(struct encryption *encryption, uint64_t number,
                                   const uint8_t *packet, size_t text_bytes,
                                   struct keyring *keyring)
{
    struct chain *chain = &encryption->receiving;
    uint64_t epoch = number >> keyring->epoch_bits;
    uint8_t key[CIPHER_KEY_BYTES];
    uint8_t previous_key[CIPHER_KEY_BYTES];
    memcpy(key, epoch < chain->epoch ? encryption->previous_key : chain->key, sizeof key);
    cipher_set_key(&keyring->scratch, key);
    for (uint64_t reached = chain->epoch; reached < epoch; reached++) {
        memcpy(previous_key, key, sizeof key);
        cipher_rekey(&keyring->scratch, key);
    }
    bool authentic = decrypt(&keyring->scratch, number, packet, text_bytes, keyring);
    if (authentic && epoch > chain->epoch) {
        chain->epoch = epoch;
        memcpy(encryption->previous_key, previous_key, sizeof key);
        memcpy(chain->key, key, sizeof key);
        cipher_set_key(&chain->cipher, key);
    }
    cipher_forget(&keyring->scratch);
    wipe(key, sizeof key);
    wipe(previous_key, sizeof previous_key);
    return authentic;
}

static bool is_in_reach(const struct encryption *encryption, uint64_t number, uint64_t epoch)
{
    return number <= encryption->newest + MAX_PACKET_LEAD &&
           number / 64 + WINDOW_WORDS > encryption->newest / 64 &&
           epoch + 1 >= encryption->receiving.epoch;
}

static bool was_seen(const struct encryption *encryption, uint64_t number)
{
    return number <= encryption->newest &&
           encryption->seen[number / 64 % WINDOW_WORDS] & bit(number % 64);
}

static void note_seen(struct encryption *encryption, uint64_t number)
{
    uint64_t newest_word = encryption->newest / 64;
    for (uint64_t word = min_u64(number / 64, newest_word + WINDOW_WORDS); word > newest_word;
         word--)
        encryption->seen[word % WINDOW_WORDS] = 0;
    encryption->newest = max_u64(encryption->newest, number);
    encryption->seen[number / 64 % WINDOW_WORDS] |= bit(number % 64);
}

KEPT_APART bool encryption_open(struct connection *connection, struct packet_header *header,
                                const uint8_t *packet, struct reader *frames)
{
    struct counters *counters = connection->transport->counters;
    struct keyring *keyring = connection->transport->keyring;
    struct encryption *encryption = connection->session->encryption;
    uint64_t number = expand_number(header->number, 32, encryption->newest);
    uint64_t epoch = number >> keyring->epoch_bits;
    size_t text_bytes = header->length - CLEAR_HEADER_BYTES - TAG_BYTES;
    if (!is_in_reach(encryption, number, epoch)) {
        counters->dropped_stale++;
        return false;
    }
    if (was_seen(encryption, number)) {
        counters->dropped_duplicate++;
        return false;
    }
    bool authentic =
        epoch == encryption->receiving.epoch
            ? decrypt(&encryption->receiving.cipher, number, packet, text_bytes, keyring)
            : decrypt_in_other_epoch(encryption, number, packet, text_bytes, keyring);
    if (!authentic) {
        counters->dropped_forged++;
        return false;
    }
    note_seen(encryption, number);
    *frames = reader_over(keyring->decrypted, text_bytes);
    header->floor_distance = read_u16(frames);
    return true;
}
