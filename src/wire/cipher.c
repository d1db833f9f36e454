/* Given one of its own ciphers, libcrypto 3 goes through a provider, and spends longer on matching
 * the names of parameters than on encrypting a small packet. Given a copy of one, it calls the same
 * machine code directly, and needs nothing that a program's exit tears down. */
#define OPENSSL_API_COMPAT 0x10101000L

#include "wire/cipher.h"

#include "wire/cursor.h"
#include "wire/hash.h"
#include "wire/libcrypto.h"

#include <openssl/evp.h>

enum { NONCE_BYTES = 12 };

bool cipher_init(struct cipher *cipher)
{
    *cipher = (struct cipher){0};
    if (!libcrypto_enter())
        return false;
    cipher->method = EVP_CIPHER_meth_dup(EVP_aes_256_gcm());
    cipher->context = EVP_CIPHER_CTX_new();
    bool ready = cipher->method && cipher->context &&
                 EVP_EncryptInit_ex(cipher->context, cipher->method, NULL, NULL, NULL);
    libcrypto_leave();
    if (!ready) {
        cipher_free(cipher);
        return false;
    }
    cipher->start = EVP_CIPHER_meth_get_init(cipher->method);
    cipher->add = EVP_CIPHER_meth_get_do_cipher(cipher->method);
    cipher->control = EVP_CIPHER_meth_get_ctrl(cipher->method);
    cipher->encrypting = true;
    return true;
}

void cipher_free(struct cipher *cipher)
{
    EVP_CIPHER_CTX_free(cipher->context);
    EVP_CIPHER_meth_free(cipher->method);
    *cipher = (struct cipher){0};
}

void cipher_set_key(struct cipher *cipher, const uint8_t key[CIPHER_KEY_BYTES])
{
    cipher->start(cipher->context, key, NULL, cipher->encrypting);
}

void cipher_forget(struct cipher *cipher)
{
    cipher_set_key(cipher, (uint8_t[CIPHER_KEY_BYTES]){0});
}

/* Everything but the tag. */
static inline bool transform(struct cipher *cipher, bool encrypting, uint64_t nonce,
                             struct associated associated, const uint8_t *from, uint8_t *to,
                             size_t length)
{
    EVP_CIPHER_CTX *context = cipher->context;
    if (cipher->encrypting != encrypting &&
        !EVP_CipherInit_ex(context, NULL, NULL, NULL, NULL, encrypting))
        return false;
    cipher->encrypting = encrypting;
    uint8_t nonce_bytes[NONCE_BYTES];
    struct writer writer = writer_over(nonce_bytes, sizeof nonce_bytes);
    write_u32(&writer, 0);
    write_u64(&writer, nonce);
    return cipher->start(context, NULL, nonce_bytes, encrypting) &&
           (!associated.length ||
            cipher->add(context, NULL, associated.bytes, associated.length) >= 0) &&
           (!length || cipher->add(context, to, from, length) >= 0);
}

void cipher_seal(struct cipher *cipher, uint64_t nonce, struct associated associated, uint8_t *text,
                 size_t length)
{
    bool sealed =
        transform(cipher, true, nonce, associated, text, text, length) &&
        cipher->add(cipher->context, NULL, NULL, 0) >= 0 &&
        cipher->control(cipher->context, EVP_CTRL_AEAD_GET_TAG, TAG_BYTES, text + length) > 0;
    /* Nothing is known to make it fail, but the text must then not go out as it is. */
    if (!sealed)
        memset(text, 0, length + TAG_BYTES);
}

bool cipher_open(struct cipher *cipher, uint64_t nonce, struct associated associated,
                 const uint8_t *sealed, size_t length, uint8_t *plain)
{
    uint8_t tag[TAG_BYTES];
    memcpy(tag, sealed + length, sizeof tag);
    return transform(cipher, false, nonce, associated, sealed, plain, length) &&
           cipher->control(cipher->context, EVP_CTRL_AEAD_SET_TAG, sizeof tag, tag) > 0 &&
           cipher->add(cipher->context, NULL, NULL, 0) >= 0;
}

void cipher_rekey(struct cipher *cipher, uint8_t key[CIPHER_KEY_BYTES])
{
    uint8_t next[CIPHER_KEY_BYTES + TAG_BYTES] = {0};
    cipher_seal(cipher, UINT64_MAX, (struct associated){0}, next, CIPHER_KEY_BYTES);
    memcpy(key, next, CIPHER_KEY_BYTES);
    wipe(next, sizeof next);
    cipher_set_key(cipher, key);
}
