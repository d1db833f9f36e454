#include "wire/key.h"

#include "wire/cursor.h"

#include <openssl/crypto.h>
#include <stdio.h>
#include <strings.h>

#define LABEL "sleet-key-"
#define LABEL_WITH_VERSION LABEL "1:"

enum {
    CHECK_BYTES = 4,
    LABEL_LENGTH = sizeof LABEL_WITH_VERSION - 1,
    LINE_LENGTH = LABEL_LENGTH + 2 * (KEY_BYTES + CHECK_BYTES),
};

/* What the digits stand for. */
struct checked_key {
    struct key key;
    uint8_t check[HASH_BYTES]; /* only the first CHECK_BYTES are written */
};

void key_derive(const struct key *key, struct derived_keys *derived)
{
    static const uint8_t SALT[HASH_BYTES] = "Sleet tenant keys, version 1";
    uint8_t id[HASH_BYTES];
    uint8_t seal[HASH_BYTES];
    hkdf(SALT, key->bytes, KEY_BYTES, (uint8_t *[]){derived->noise, seal, id}, 3);
    hmac_key_init(&derived->seal, seal);
    wipe(seal, sizeof seal);
    struct reader reader = reader_over(id, sizeof id);
    derived->id = read_u64(&reader);
}

static void compute_check(const struct key *key, uint8_t check[HASH_BYTES])
{
    hash_pair(LABEL_WITH_VERSION, LABEL_LENGTH, key->bytes, KEY_BYTES, check);
}

size_t key_format(const struct key *key, char text[KEY_TEXT_BYTES])
{
    static const char HEAD[] = "# A Sleet tenant's key. Whoever can read it gets in.\n"
                               "" LABEL_WITH_VERSION;
    struct checked_key checked = {.key = *key};
    compute_check(key, checked.check);
    size_t length = sizeof HEAD - 1;
    memcpy(text, HEAD, length);
    for (size_t index = 0; index < KEY_BYTES + CHECK_BYTES; index++)
        length += (size_t)snprintf(text + length, KEY_TEXT_BYTES - length, "%02x",
                                   ((const uint8_t *)&checked)[index]);
    text[length++] = '\n';
    wipe(&checked, sizeof checked);
    return length;
}

/* The length of a space of any kind, or a byte-order mark, at the start of the text; or 0. */
static size_t blank_length(const char *text, size_t length)
{
    static const char *const BLANKS[] = {" ",  "\t", "\r",       "\n",
                                         "\f", "\v", "\xc2\xa0", "\xef\xbb\xbf"};
    for (size_t index = 0; index < ARRAY_LENGTH(BLANKS); index++) {
        size_t blank_bytes = strlen(BLANKS[index]);
        if (blank_bytes <= length && memcmp(text, BLANKS[index], blank_bytes) == 0)
            return blank_bytes;
    }
    return 0;
}

/* Copies what is neither blank nor a comment, as far as it fits, and returns how much there is. */
static size_t squeeze(const char *text, size_t length, char line[LINE_LENGTH + 1])
{
    size_t kept = 0;
    bool in_comment = false;
    for (size_t at = 0; at < length;) {
        size_t blank_bytes = blank_length(text + at, length - at);
        in_comment = text[at] == '#' || (in_comment && text[at] != '\n' && text[at] != '\r');
        if (!blank_bytes && !in_comment && kept++ < LINE_LENGTH)
            line[kept - 1] = text[at];
        at += max_u64(blank_bytes, 1);
    }
    return kept;
}

static const char *read_digits(const char *digits, struct checked_key *checked)
{
    for (size_t index = 0; index < KEY_BYTES + CHECK_BYTES; index++) {
        int high = OPENSSL_hexchar2int((unsigned char)digits[2 * index]);
        int low = OPENSSL_hexchar2int((unsigned char)digits[2 * index + 1]);
        if (high < 0 || low < 0)
            return "is damaged: the key has a character that is not a hexadecimal digit";
        ((uint8_t *)checked)[index] = (uint8_t)(high << 4 | low);
    }
    uint8_t right[HASH_BYTES];
    compute_check(&checked->key, right);
    return memcmp(right, checked->check, CHECK_BYTES) == 0
               ? NULL
               : "is damaged: the key does not match its check digits";
}

static const char *read_line(const char *line, size_t length, struct checked_key *checked)
{
    if (!length)
        return "holds no key";
    if (strncasecmp(line, LABEL, strlen(LABEL)) != 0)
        return "is not a Sleet key, or is damaged: it does not start with '" LABEL_WITH_VERSION "'";
    if (strncasecmp(line, LABEL_WITH_VERSION, LABEL_LENGTH) != 0)
        return "is damaged, or is of a later version than '" LABEL_WITH_VERSION "'";
    if (length < LINE_LENGTH)
        return "is damaged: the key is cut short";
    if (length > LINE_LENGTH)
        return "is damaged: it holds more than one key's characters";
    return read_digits(line + LABEL_LENGTH, checked);
}

const char *key_parse(const char *text, size_t length, struct key *key)
{
    if (memchr(text, 0, length))
        return "is not plain text; if it was saved as UTF-16, save it as UTF-8";
    char line[LINE_LENGTH + 1] = {0};
    struct checked_key checked;
    const char *fault = read_line(line, squeeze(text, length, line), &checked);
    if (!fault)
        *key = checked.key;
    wipe(line, sizeof line);
    wipe(&checked, sizeof checked);
    return fault;
}
