#include "wire/noise.h"

#include "wire/libcrypto.h"

#include <openssl/evp.h>
#include <string.h>

/* Not longer than a hash, so it is the first one as it stands. */
static const char PROTOCOL_NAME[] = "Noise_NNpsk0_25519_AESGCM_SHA256";
_Static_assert(sizeof PROTOCOL_NAME == HASH_BYTES + 1, "the name fills a hash exactly");

/* Fails for a point of small order, too. */
static bool agree(EVP_PKEY *own, const uint8_t remote_key[CURVE_BYTES], uint8_t agreed[CURVE_BYTES])
{
    EVP_PKEY *remote = EVP_PKEY_new_raw_public_key(EVP_PKEY_X25519, NULL, remote_key, CURVE_BYTES);
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new(own, NULL);
    bool done = remote && context && EVP_PKEY_derive_init(context) > 0 &&
                EVP_PKEY_derive_set_peer_ex(context, remote, 0) > 0 &&
                EVP_PKEY_derive(context, agreed, &(size_t){CURVE_BYTES}) > 0;
    EVP_PKEY_CTX_free(context);
    EVP_PKEY_free(remote);
    return done;
}

/* Gives our public key and, in the second message, the secret that the two keys agree on. */
static bool use_curve(const struct noise *noise, uint8_t public_key[CURVE_BYTES],
                      uint8_t agreed[CURVE_BYTES])
{
    if (!libcrypto_enter())
        return false;
    EVP_PKEY *own =
        EVP_PKEY_new_raw_private_key(EVP_PKEY_X25519, NULL, noise->private_key, CURVE_BYTES);
    bool done = own && EVP_PKEY_get_raw_public_key(own, public_key, &(size_t){CURVE_BYTES}) &&
                (!noise->has_first_message || agree(own, noise->remote_key, agreed));
    EVP_PKEY_free(own);
    libcrypto_leave();
    return done;
}

static void mix_hash(struct noise *noise, const void *bytes, size_t length)
{
    hash_pair(noise->hash, HASH_BYTES, bytes, length, noise->hash);
}

void noise_start(struct noise *noise, const void *prologue, size_t prologue_bytes,
                 const uint8_t shared_key[HASH_BYTES])
{
    *noise = (struct noise){0};
    memcpy(noise->hash, PROTOCOL_NAME, HASH_BYTES);
    memcpy(noise->chaining_key, PROTOCOL_NAME, HASH_BYTES);
    mix_hash(noise, prologue, prologue_bytes);
    /* The "psk" token also makes a cipher key, but "e" replaces that before it is used. */
    uint8_t for_hash[HASH_BYTES];
    hkdf(noise->chaining_key, shared_key, HASH_BYTES, (uint8_t *[]){noise->chaining_key, for_hash},
         2);
    mix_hash(noise, for_hash, sizeof for_hash);
    wipe(for_hash, sizeof for_hash);
}

/* The "e" token and, in the second message, "ee". Leaves the payload's key in `scratch`. */
static void mix_tokens(struct noise *noise, struct cipher *scratch,
                       const uint8_t public_key[CURVE_BYTES], uint8_t agreed[CURVE_BYTES])
{
    uint8_t key[CIPHER_KEY_BYTES];
    uint8_t *outputs[] = {noise->chaining_key, key};
    mix_hash(noise, public_key, CURVE_BYTES);
    hkdf(noise->chaining_key, public_key, CURVE_BYTES, outputs, ARRAY_LENGTH(outputs));
    if (noise->has_first_message)
        hkdf(noise->chaining_key, agreed, CURVE_BYTES, outputs, ARRAY_LENGTH(outputs));
    cipher_set_key(scratch, key);
    wipe(key, sizeof key);
    wipe(agreed, CURVE_BYTES);
}

static void end_message(struct noise *noise, struct cipher *scratch, const uint8_t *message,
                        size_t payload_bytes)
{
    cipher_forget(scratch);
    mix_hash(noise, message + CURVE_BYTES, payload_bytes + TAG_BYTES);
    noise->has_first_message = true;
}

bool noise_write(struct noise *noise, struct cipher *scratch, const uint8_t *payload,
                 size_t payload_bytes, uint8_t *message)
{
    uint8_t agreed[CURVE_BYTES];
    if (!use_curve(noise, message, agreed))
        return false;
    mix_tokens(noise, scratch, message, agreed);
    memcpy(message + CURVE_BYTES, payload, payload_bytes);
    cipher_seal(scratch, 0, (struct associated){noise->hash, HASH_BYTES}, message + CURVE_BYTES,
                payload_bytes);
    end_message(noise, scratch, message, payload_bytes);
    return true;
}

bool noise_read(struct noise *noise, struct cipher *scratch, const uint8_t *message,
                uint8_t *payload, size_t payload_bytes)
{
    uint8_t agreed[CURVE_BYTES];
    memcpy(noise->remote_key, message, CURVE_BYTES);
    if (noise->has_first_message && !use_curve(noise, (uint8_t[CURVE_BYTES]){0}, agreed))
        return false;
    mix_tokens(noise, scratch, message, agreed);
    bool authentic = cipher_open(scratch, 0, (struct associated){noise->hash, HASH_BYTES},
                                 message + CURVE_BYTES, payload_bytes, payload);
    end_message(noise, scratch, message, payload_bytes);
    return authentic;
}

void noise_split(const struct noise *noise, uint8_t initiator_key[CIPHER_KEY_BYTES],
                 uint8_t responder_key[CIPHER_KEY_BYTES])
{
    hkdf(noise->chaining_key, "", 0, (uint8_t *[]){initiator_key, responder_key}, 2);
}
