/* The values are the vector for Noise_NNpsk0_25519_AESGCM_SHA256 that the Cacophony project
 * publishes. It has none for rekeying; those came from the Python package noiseprotocol. */
#include "wire/noise.h"

#include "testing.h"

#include <openssl/err.h>

enum { INITIATOR, RESPONDER, ROOM_BYTES = 128 };

struct exchange {
    const char *payload;
    const char *message;
};

static const struct exchange HANDSHAKE[] = {
    {"4c756477696720766f6e204d69736573",
     "ca35def5ae56cec33dc2036731ab14896bc4c75dbb07a61f879f8e3afa4c7944"
     "7c37a89fc17813788d30df2d59501d6066f5f8aecc3406bbd9829f2d24a531b1"},
    {"4d757272617920526f746862617264",
     "95ebc60d2b1fa672c1f46a8aa265ef51bfe38e7ccb39ec5be34069f144808843"
     "2f29d79368ef9de4e1ae7a362fb05bf0ad668e026bf5714554497b3a720461"},
};

static const struct exchange TRANSPORT[] = {
    {"462e20412e20486179656b", "7c01e898a6201f36aecee532e29cd0b7f8ffa29d3366ad0dce39a6"},
    {"4361726c204d656e676572", "a9ff535aace3db6a1da1a7fb00fe2de2622bb373abad9fb42c00e0"},
    {"4a65616e2d426170746973746520536179",
     "6cfc49a3e65472edc2d0152abe5ce950170a8a47c959f30bd48b5f0aacf29adbfd"},
    {"457567656e2042f6686d20766f6e2042617765726b",
     "9bc86e6d974ed21ba04604a94aa68de21677eb409ead070c0cd569b069ee19ba142aa4c1a9"},
};

static struct cipher cipher;
static struct noise sides[2];
static uint8_t payload[ROOM_BYTES];
static uint8_t message[ROOM_BYTES];

static void start(void)
{
    uint8_t prologue[ROOM_BYTES];
    uint8_t shared_key[HASH_BYTES];
    size_t prologue_bytes = bytes_from_hex(prologue, "4a6f686e2047616c74");
    bytes_from_hex(shared_key, "54686973206973206d7920417573747269616e20706572737065637469766521");
    noise_start(&sides[INITIATOR], prologue, prologue_bytes, shared_key);
    noise_start(&sides[RESPONDER], prologue, prologue_bytes, shared_key);
    bytes_from_hex(sides[INITIATOR].private_key,
                   "893e28b9dc6ca8d611ab664754b8ceb7bac5117349a4439a6b0569da977c464a");
    bytes_from_hex(sides[RESPONDER].private_key,
                   "bbdb4cdbd309f1a1f2e1456967fe288cadd6f712d65dc7b7793d5e63da6b375b");
    cipher_free(&cipher);
    REQUIRE(cipher_init(&cipher));
}

/* Returns the payload's length. */
static size_t write_message(size_t sender)
{
    size_t length = bytes_from_hex(payload, HANDSHAKE[sender].payload);
    assert_true(noise_write(&sides[sender], &cipher, payload, length, message));
    assert_bytes(message, length + NOISE_OVERHEAD_BYTES, HANDSHAKE[sender].message);
    return length;
}

static void pass_message(size_t sender)
{
    size_t length = write_message(sender);
    memset(payload, 0, length);
    assert_true(noise_read(&sides[!sender], &cipher, message, payload, length));
    assert_bytes(payload, length, HANDSHAKE[sender].payload);
}

CASE(noise__the_published_vector)
{
    start();
    pass_message(INITIATOR);
    pass_message(RESPONDER);
    uint8_t keys[2][2][CIPHER_KEY_BYTES];
    for (size_t side = INITIATOR; side <= RESPONDER; side++) {
        assert_bytes(sides[side].hash, HASH_BYTES,
                     "9f3b1f9afd7767767b5b9d1069844a6154fdbdcc36dfb3e31c0fffc5c973d530");
        noise_split(&sides[side], keys[side][INITIATOR], keys[side][RESPONDER]);
    }
    for (size_t index = 0; index < ARRAY_LENGTH(TRANSPORT); index++) {
        size_t sender = index % 2;
        size_t length = bytes_from_hex(message, TRANSPORT[index].payload);
        cipher_set_key(&cipher, keys[sender][sender]);
        cipher_seal(&cipher, index / 2, (struct associated){0}, message, length);
        assert_bytes(message, length + TAG_BYTES, TRANSPORT[index].message);
        cipher_set_key(&cipher, keys[!sender][sender]);
        assert_true(
            cipher_open(&cipher, index / 2, (struct associated){0}, message, length, payload));
        assert_bytes(payload, length, TRANSPORT[index].payload);
    }
}

CASE(cipher_rekey__agrees_with_another_implementation)
{
    start();
    uint8_t key[CIPHER_KEY_BYTES];
    bytes_from_hex(key, "056384357456be1926fa985d6f898ffd74741baae6d56310b1f7355057d0d4c7");
    cipher_set_key(&cipher, key);
    cipher_rekey(&cipher, key);
    assert_bytes(key, sizeof key,
                 "77c39d6adcd44cbdade9dc43c7a6cac5136a50e01a52190bd4cf3c1ca430aea7");
    size_t length = bytes_from_hex(message, "736c656574");
    cipher_seal(&cipher, 0x0102030405, (struct associated){(const uint8_t *)"header", 6}, message,
                length);
    assert_bytes(message, length + TAG_BYTES, "50f5f51d7da770f3aff9e04183b8827e2649577f0d");
}

CASE(noise_read__refuses_a_change_to_any_byte)
{
    for (size_t sender = INITIATOR; sender <= RESPONDER; sender++) {
        start();
        if (sender == RESPONDER)
            pass_message(INITIATOR);
        size_t length = write_message(sender);
        for (size_t index = 0; index < length + NOISE_OVERHEAD_BYTES; index++) {
            struct noise reader = sides[!sender];
            message[index] ^= 0x80;
            assert_false(noise_read(&reader, &cipher, message, payload, length));
            message[index] ^= 0x80;
        }
    }
}

CASE(noise_write__refuses_a_point_of_small_order_and_leaves_no_error_behind)
{
    start();
    pass_message(INITIATOR);
    memset(sides[RESPONDER].remote_key, 0, CURVE_BYTES);
    assert_false(noise_write(&sides[RESPONDER], &cipher, payload, 0, message));
    assert_int_equal(ERR_peek_error(), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(noise__the_published_vector),
        cmocka_unit_test(cipher_rekey__agrees_with_another_implementation),
        cmocka_unit_test(noise_read__refuses_a_change_to_any_byte),
        cmocka_unit_test(noise_write__refuses_a_point_of_small_order_and_leaves_no_error_behind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
