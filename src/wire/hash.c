/* libcrypto's own HMAC and HKDF look their hash up among its providers, which takes locks, memory
 * and several times as long as the hashing. */
#define OPENSSL_API_COMPAT 0x10101000L

#include "wire/hash.h"

#include <openssl/crypto.h>
#include <string.h>

enum { INNER_PAD = 0x36, OUTER_PAD = 0x5c };

void wipe(void *secret, size_t length)
{
    OPENSSL_cleanse(secret, length);
}

static void finish(SHA256_CTX *context, const void *bytes, size_t length,
                   uint8_t digest[HASH_BYTES])
{
    SHA256_Update(context, bytes, length);
    SHA256_Final(digest, context);
    wipe(context, sizeof *context);
}

void hash_pair(const void *first, size_t first_length, const void *second, size_t second_length,
               uint8_t digest[HASH_BYTES])
{
    SHA256_CTX context;
    SHA256_Init(&context);
    SHA256_Update(&context, first, first_length);
    finish(&context, second, second_length, digest);
}

static void absorb_padded(SHA256_CTX *context, const uint8_t key[HASH_BYTES], uint8_t pad)
{
    uint8_t block[SHA256_CBLOCK];
    memset(block, pad, sizeof block);
    for (size_t index = 0; index < HASH_BYTES; index++)
        block[index] ^= key[index];
    SHA256_Init(context);
    SHA256_Update(context, block, sizeof block);
    wipe(block, sizeof block);
}

void hmac_key_init(struct hmac_key *key, const uint8_t bytes[HASH_BYTES])
{
    absorb_padded(&key->inner, bytes, INNER_PAD);
    absorb_padded(&key->outer, bytes, OUTER_PAD);
}

void hmac(const struct hmac_key *key, const void *bytes, size_t length, uint8_t digest[HASH_BYTES])
{
    SHA256_CTX context = key->inner;
    finish(&context, bytes, length, digest);
    context = key->outer;
    finish(&context, digest, HASH_BYTES, digest);
}

void hkdf(const uint8_t salt[HASH_BYTES], const void *input, size_t length,
          uint8_t *const outputs[], size_t count)
{
    struct hmac_key key;
    uint8_t block[HASH_BYTES + 1];
    hmac_key_init(&key, salt);
    hmac(&key, input, length, block);
    hmac_key_init(&key, block);
    for (size_t index = 0; index < count; index++) {
        size_t chained_bytes = index ? HASH_BYTES : 0;
        block[chained_bytes] = (uint8_t)(index + 1);
        hmac(&key, block, chained_bytes + 1, block);
        memcpy(outputs[index], block, HASH_BYTES);
    }
    wipe(&key, sizeof key);
    wipe(block, sizeof block);
}
