/* SHA-256, and the keyed functions on it: HMAC (RFC 2104) and HKDF as Noise uses it. They allocate
 * nothing and use none of libcrypto's global state. */
#pragma once

#include "base/basics.h"

#include <openssl/sha.h>

enum { HASH_BYTES = 32 };

/* The hash's state after each padded form of the key, which halves the work of a short message. */
struct hmac_key {
    SHA256_CTX inner;
    SHA256_CTX outer;
};

/* Of two runs of bytes, one after the other. `digest` may overlap them. */
void hash_pair(const void *first, size_t first_length, const void *second, size_t second_length,
               uint8_t digest[HASH_BYTES]);

void hmac_key_init(struct hmac_key *key, const uint8_t bytes[HASH_BYTES]);
void hmac(const struct hmac_key *key, const void *bytes, size_t length, uint8_t digest[HASH_BYTES]);

/* Fills `count` outputs of HASH_BYTES each. One of them may be `salt`. */
void hkdf(const uint8_t salt[HASH_BYTES], const void *input, size_t length,
          uint8_t *const outputs[], size_t count);

/* Zeroes a secret, even if nothing reads it again. */
void wipe(void *secret, size_t length);
