/* Key files outlive releases. The values here were worked out with Python's hmac and hashlib. */
#include "wire/key.h"

#include "testing.h"

#include <ctype.h>

#define FRONT "a0a1a2a3a4a5a6a7a8a9aaabacadaeaf"
#define BACK "b0b1b2b3b4b5b6b7b8b9babbbcbdbebf"
#define CHECK "47704c47"
#define LINE "sleet-key-1:" FRONT BACK CHECK

static struct key example(void)
{
    struct key key;
    bytes_from_hex(key.bytes, FRONT BACK);
    return key;
}

static const char *parse(const char *text, struct key *key)
{
    return key_parse(text, strlen(text), key);
}

CASE(key_format__golden_text)
{
    char text[KEY_TEXT_BYTES + 1] = {0};
    struct key key = example();
    size_t length = key_format(&key, text);
    assert_string_equal(text, "# A Sleet tenant's key. Whoever can read it gets in.\n" LINE "\n");
    assert_int_equal(length, strlen(text));
}

CASE(key_derive__golden_bytes)
{
    struct key key = example();
    struct derived_keys derived;
    key_derive(&key, &derived);
    assert_int_equal(derived.id, 0xbf3f8f0e8453b17a);
    assert_bytes(derived.noise, HASH_BYTES,
                 "1a4e2cde6c1eacc07915d042c018c84387be6c7fe54e6fb3124891fc6a857e22");
    uint8_t digest[HASH_BYTES];
    hmac(&derived.seal, "abc", 3, digest);
    assert_bytes(digest, HASH_BYTES,
                 "d184d36e662bf9ab7e891e18261206dff0ced4178fbcd42f59a415ddd8c51a14");
}

CASE(key_parse__as_people_save_it)
{
    static const char *const TEXTS[] = {
        LINE,
        "\xef\xbb\xbf# ours\r\n\r\n" LINE "\r\n",
        "# ours\r" LINE "\r",
        "\n\n \t" LINE "\xc2\xa0 \n\n",
        "sleet-key-1: " FRONT "\n  " BACK " " CHECK " # wrapped in a mail\n",
        "SLEET-KEY-1:A0A1A2A3A4A5A6A7A8A9AAABACADAEAF" BACK CHECK,
        "# sleet-key-1:00\n" LINE,
    };
    for (size_t index = 0; index < ARRAY_LENGTH(TEXTS); index++) {
        struct key key = {{0}};
        assert_null(parse(TEXTS[index], &key));
        assert_bytes(key.bytes, KEY_BYTES, FRONT BACK);
    }
}

CASE(key_parse__names_the_fault)
{
    static const char *const CASES[][2] = {
        {"", "holds no key"},
        {"# " LINE "\n", "holds no key"},
        {FRONT BACK, "not a Sleet key"},
        {"sleet-key-2:" FRONT BACK CHECK, "later version"},
        {"sleet-key-1:" FRONT BACK, "cut short"},
        {LINE "\n" LINE "\n", "more than one key"},
        {"sleet-key-1:" FRONT BACK "0000000O", "not a hexadecimal digit"},
        {"sleet-key-1:" BACK FRONT CHECK, "check digits"},
    };
    struct key key;
    for (size_t index = 0; index < ARRAY_LENGTH(CASES); index++) {
        const char *fault = parse(CASES[index][0], &key);
        REQUIRE(fault);
        assert_contains(fault, CASES[index][1]);
    }
    assert_contains(key_parse("\xff\xfes\0l\0", 6, &key), "UTF-16");
}

CASE(key_parse__no_changed_or_lost_character_gives_another_key)
{
    for (size_t at = 0; at < strlen(LINE); at++) {
        struct key key = example();
        assert_non_null(key_parse(LINE, at, &key));
        for (int value = 0; value <= UINT8_MAX; value++) {
            char text[] = LINE;
            text[at] = (char)value;
            bool same = tolower(value) == LINE[at];
            assert_int_equal(!key_parse(text, strlen(LINE), &key), same);
            assert_memory_equal(key.bytes, example().bytes, KEY_BYTES);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(key_format__golden_text),
        cmocka_unit_test(key_derive__golden_bytes),
        cmocka_unit_test(key_parse__as_people_save_it),
        cmocka_unit_test(key_parse__names_the_fault),
        cmocka_unit_test(key_parse__no_changed_or_lost_character_gives_another_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
