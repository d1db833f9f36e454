/* The file of tenants, as people save it and as they get it wrong. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/basics.h"
#include "cli/tenant_list.h"

#define FIFTY "12345678901234567890123456789012345678901234567890"
#define LONG_TEXT FIFTY FIFTY FIFTY FIFTY FIFTY

static void assert_rejected(const char *text, size_t length, const char *reason_start)
{
    struct tenant_list list;
    struct sleet_error error;
    assert_false(tenant_list_parse(text, length, &list, &error));
    assert_int_equal(list.count, 0);
    assert_null(strstr(error.reason, "SECRET"));
    error.reason[strlen(reason_start)] = '\0';
    assert_string_equal(error.reason, reason_start);
}

static void parse__every_spelling_reads_the_same(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "[a]\nkey-file = my keys/a#1.key\nweight = 3\nrate-limit = 2.5gbit\n[b]\nkey-file = /b\n",
        "\xef\xbb\xbf[b]\r\nkey-file=/b\r\n\r\n[a]\r\nweight=3\r\nrate-limit=2500mbit\r\n"
        "key-file=my keys/a#1.key",
        "\n# " LONG_TEXT
        "\n [ a ] ; ours\n\tKey-File : my keys/a#1.key # new\n\tWEIGHT = 3 ; most\n"
        "  ; weight = 4\n  rate-limit = 2.5 Gbit/s\n\n  [b]\n  key-file = /b\n\n\n",
    };
    for (size_t i = 0; i < ARRAY_LENGTH(texts); i++) {
        struct tenant_list list;
        assert_true(tenant_list_parse(texts[i], strlen(texts[i]), &list, NULL));
        assert_int_equal(list.count, 2);
        const struct listed_tenant *a = &list.tenants[0], *b = &list.tenants[1];
        assert_string_equal(a->name, "a");
        assert_string_equal(a->key_file, "my keys/a#1.key");
        assert_int_equal(a->share.weight, 3);
        assert_int_equal(a->share.bits_per_second, 2500000000);
        assert_string_equal(b->name, "b");
        assert_string_equal(b->key_file, "/b");
        assert_int_equal(b->share.weight + b->share.bits_per_second, 0);
        tenant_list_free(&list);
    }
}

static void parse__names_the_line_of_the_first_mistake(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"key-file = a", "line 1: a tenant's name must come first"},
        {"SECRET", "line 1: it is not"},
        {"[a\nkey-file = a", "line 1: it is not"},
        {"[a]\nSECRET\nweight = x", "line 2: it is not"},
        {"[a]\nweight = x\nSECRET", "line 2: weight must"},
        {"[a]\nSECRET=", "line 2: the settings are"},
        {"[a]\n[b]\nkey-file = b", "line 1: this tenant has no key-file"},
        {"[a]\nkey-file = a\n\n[b]\nweight = 2", "line 4: this tenant has no key-file"},
        {"[a]\nkey-file = a\n[a]\nkey-file = b", "line 3: line 1 has a tenant of the same name"},
        {"[]\nkey-file = a", "line 1: a tenant's name must be"},
        {"[a b]\nkey-file = a", "line 1: a tenant's name must be"},
        {"[SECRET" FIFTY "]\nkey-file = a", "line 1: a tenant's name must be"},
        {"[a]\nkey-file =", "line 2: key-file must"},
        {"[a]\nkey-file = \"a\"", "line 2: key-file must"},
        {"[a]\nkey-file = a\nkey-file = b", "line 3: key-file is given twice"},
        {"[a]\nweight = 1\nweight = 2", "line 3: weight is given twice"},
        {"[a]\nweight = 0", "line 2: weight must"},
        {"[a]\nweight = 1.5", "line 2: weight must"},
        {"[a]\nweight = 4294967297", "line 2: weight must"},
        {"[a]\nrate-limit = 100", "line 2: rate-limit must"},
        {"[a]\nrate-limit = 1,5gbit", "line 2: rate-limit must"},
        {"[a]\nkey-file = " LONG_TEXT, "line 2: it is longer than"},
        {"[a]\nkey-file =\u00a0k", "line 2: it has a no-break space"},
        {"# ours\r[a]\rkey-file = a\r", "line 1: lines end with CR alone"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++)
        assert_rejected(cases[i][0], strlen(cases[i][0]), cases[i][1]);
    static const char utf16[] = "\xff\xfe[\0a\0]\0\n\0";
    assert_rejected(utf16, sizeof utf16 - 1, "line 1: this is not UTF-8");
}

static void parse__takes_as_many_as_an_endpoint_does(void **state)
{
    (void)state;
    enum { ENTRY_BYTES = sizeof "[00000]\nkey-file=k\n" - 1, MOST = SLEET_MAX_TENANTS - 1 };
    char *text = malloc((MOST + 1) * ENTRY_BYTES + 1);
    assert_non_null(text);
    for (int i = 0; i <= MOST; i++)
        sprintf(text + i * ENTRY_BYTES, "[%05d]\nkey-file=k\n", i);
    struct tenant_list list;
    assert_true(tenant_list_parse(text, MOST * ENTRY_BYTES, &list, NULL));
    assert_int_equal(list.count, MOST);
    tenant_list_free(&list);
    assert_rejected(text, (MOST + 1) * ENTRY_BYTES, "line 131071: there may be at most 65535");
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parse__every_spelling_reads_the_same),
        cmocka_unit_test(parse__names_the_line_of_the_first_mistake),
        cmocka_unit_test(parse__takes_as_many_as_an_endpoint_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
