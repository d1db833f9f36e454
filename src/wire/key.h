/* A tenant's key: what is derived from it, and its form in a file. docs/security.md has both. */
#pragma once

#include "wire/hash.h"

enum { KEY_BYTES = 32, KEY_TEXT_BYTES = 160 };

struct key {
    uint8_t bytes[KEY_BYTES];
};

/* The key itself is used for nothing else, and need not be kept. */
struct derived_keys {
    uint64_t id; /* public: it tells the listener which tenant is calling */
    uint8_t noise[HASH_BYTES];
    struct hmac_key seal;
};

void key_derive(const struct key *key, struct derived_keys *derived);

/* Writes a whole key file, and returns its length. */
size_t key_format(const struct key *key, char text[KEY_TEXT_BYTES]);

/* Returns NULL, or what is wrong with the file, in words that quote none of it. */
const char *key_parse(const char *text, size_t length, struct key *key);
