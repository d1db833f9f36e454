/* AES-256-GCM, with nonces and rekeying as Noise defines them. */
#pragma once

#include "base/basics.h"

#include <openssl/types.h>

enum { CIPHER_KEY_BYTES = 32, TAG_BYTES = 16 };

/* A zeroed one may be freed. */
struct cipher {
    EVP_CIPHER *method;
    EVP_CIPHER_CTX *context;
    /* The method's own functions. Going round EVP's saves a quarter of a small packet's time. */
    int (*start)(EVP_CIPHER_CTX *context, const uint8_t *key, const uint8_t *nonce, int encrypting);
    int (*add)(EVP_CIPHER_CTX *context, uint8_t *to, const uint8_t *from, size_t length);
    int (*control)(EVP_CIPHER_CTX *context, int command, int length, void *bytes);
    bool encrypting; /* as the context was last told */
};

/* Bytes that are authenticated, and not encrypted. */
struct associated {
    const uint8_t *bytes;
    size_t length;
};

/* False without memory. No other call here allocates, or uses libcrypto's global state. */
MUST_CHECK bool cipher_init(struct cipher *cipher);
void cipher_free(struct cipher *cipher);

void cipher_set_key(struct cipher *cipher, const uint8_t key[CIPHER_KEY_BYTES]);

/* Overwrites the key that was set. */
void cipher_forget(struct cipher *cipher);

/* Encrypts `length` bytes where they are, and appends the tag. */
void cipher_seal(struct cipher *cipher, uint64_t nonce, struct associated associated, uint8_t *text,
                 size_t length);

/* `sealed` has `length` bytes and then the tag. If it fails, `plain` holds nothing to be used. */
MUST_CHECK bool cipher_open(struct cipher *cipher, uint64_t nonce, struct associated associated,
                            const uint8_t *sealed, size_t length, uint8_t *plain);

/* Replaces `key`, which must be the one that is set, by its successor, and sets that. There is no
 * way back from a key to the one before. */
void cipher_rekey(struct cipher *cipher, uint8_t key[CIPHER_KEY_BYTES]);
