/* The parsers of text: what people type or save, and the perf protocol. Whatever one accepts must
 * be within its limits, and whatever it refuses must have a reason. */
#include "fuzz.h"

#include "base/config.h"
#include "base/quantity.h"
#include "cli/perf/protocol.h"
#include "cli/tenant_list.h"
#include "io/resolve.h"
#include "wire/key.h"

#include <stdio.h>
#include <stdlib.h>

enum parser { QUANTITY, OPTION, ADDRESS, KEY_FILE, TENANTS_FILE, PERF, PARSER_COUNT };

static void check_reason(const struct sleet_error *error)
{
    CHECK(error->reason[0] && memchr(error->reason, 0, sizeof error->reason));
}

static void read_quantity(const char *text, size_t length)
{
    (void)length;
    static const struct {
        bool (*parse)(const char *, uint64_t *);
        const char *least_unit;
    } KINDS[] = {{quantity_parse_count, ""},
                 {quantity_parse_size, ""},
                 {quantity_parse_rate, ""},
                 {quantity_parse_duration, "ns"}};
    for (size_t kind = 0; kind < ARRAY_LENGTH(KINDS); kind++) {
        uint64_t value;
        uint64_t again;
        char plain[32];
        if (!KINDS[kind].parse(text, &value))
            continue;
        snprintf(plain, sizeof plain, "%llu%s", (unsigned long long)value, KINDS[kind].least_unit);
        CHECK(KINDS[kind].parse(plain, &again) && again == value);
    }
    double fraction;
    CHECK(!quantity_parse_fraction(text, &fraction) || (fraction >= 0 && fraction <= 1));
}

/* The first character picks the option. */
static void read_option(const char *text, size_t length)
{
    const struct sleet_option_description *option = config_describe((uint8_t)text[0]);
    static struct config defaults;
    if (!defaults.paths)
        config_init(&defaults);
    struct config config = defaults;
    struct sleet_error error = {0};
    if (config_set(&config, option ? option->name : text, text + (length > 0), &error) !=
        SLEET_OK) {
        check_reason(&error);
        /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-exp42-c,cert-flp37-c) */
        CHECK(memcmp(&config, &defaults, sizeof config) == 0);
    }
    CHECK(config.paths >= 1 && config.paths <= MAX_SOCKETS && config.traffic_class <= CLASS_BULK);
    CHECK(strlen(config.listen) < sizeof config.listen);
}

static void read_address(const char *text, size_t length)
{
    (void)length;
    struct identity first;
    struct identity second;
    struct sleet_error error = {0};
    if (resolve_address(text, &first, &error) != SLEET_OK) {
        check_reason(&error);
    } else if (first.host_count) {
        struct address address = identity_address(&first);
        char plain[ADDRESS_TEXT_BYTES];
        address_format(&address, plain);
        CHECK(resolve_address(plain, &second, &error) == SLEET_OK);
        CHECK(second.port == first.port && host_equals(second.hosts, first.hosts));
    }
}

static void read_key_file(const char *text, size_t length)
{
    struct key first;
    struct key second;
    char plain[KEY_TEXT_BYTES];
    if (key_parse(text, length, &first))
        return;
    CHECK(!key_parse(plain, key_format(&first, plain), &second));
    CHECK(memcmp(&first, &second, sizeof first) == 0);
}

static void read_tenants_file(const char *text, size_t length)
{
    struct tenant_list list;
    struct sleet_error error = {0};
    if (!tenant_list_parse(text, length, &list, &error)) {
        check_reason(&error);
        CHECK(strncmp(error.reason, "line ", 5) == 0 && !list.count);
    }
    for (size_t index = 0; index < list.count; index++) {
        const struct listed_tenant *tenant = &list.tenants[index];
        CHECK(tenant->name[0] && strlen(tenant->name) <= TENANT_NAME_LENGTH);
        CHECK(tenant->key_file[0] && tenant->share.weight <= SLEET_MAX_WEIGHT);
        CHECK(!index || strcmp(tenant[-1].name, tenant->name) != 0);
    }
    tenant_list_free(&list);
}

static void read_plan(json_t *message)
{
    struct perf_plan plan;
    struct perf_plan again;
    struct sleet_error error = {0};
    if (!perf_plan_decode(message, &plan, &error)) {
        check_reason(&error);
        return;
    }
    CHECK(perf_plan_depth(&plan) >= 1 && perf_plan_depth(&plan) <= PERF_MAX_DEPTH);
    CHECK(perf_plan_memory_bytes(&plan) >= plan.message_bytes);
    json_t *encoded = perf_plan_encode(&plan);
    CHECK(perf_plan_decode(encoded, &again, &error));
    CHECK(again.test == plan.test && again.message_bytes == plan.message_bytes);
    json_decref(encoded);
}

static void read_perf(const char *text, size_t length)
{
    json_t *message = perf_control_parse(&(struct sleet_completion){
        .context = (void *)text, .length = min_u64(length, PERF_CONTROL_BYTES)});
    if (perf_control_is(message, "request"))
        read_plan(message);
    else if (perf_control_is(message, "accept"))
        perf_accept_decode(message, &(struct perf_plan){.test = PERF_READ}, &(uint64_t){0});
    else if (perf_control_is(message, "result"))
        perf_result_decode(message, &(struct perf_result){0});
    json_decref(message);
}

void fuzz_one(struct reader input)
{
    static void (*const READERS[PARSER_COUNT])(const char *, size_t) = {
        read_quantity, read_option, read_address, read_key_file, read_tenants_file, read_perf};
    uint8_t parser = read_u8(&input) % PARSER_COUNT;
    size_t length = reader_left(&input);
    /* Files and messages come with a length, and the rest with a zero at the end. */
    char *text = calloc(1, max_u64(length + (parser < KEY_FILE), 1));
    CHECK(text);
    read_bytes(&input, text, length);
    READERS[parser](text, length);
    free(text);
}

static void take_text(seed_taker *take, enum parser parser, const char *text)
{
    fuzz_take_tagged(take, (uint8_t)parser, text, strlen(text));
}

static void take_json(seed_taker *take, json_t *message)
{
    char text[PERF_CONTROL_BYTES];
    fuzz_take_tagged(take, PERF, text, json_dumpb(message, text, sizeof text, JSON_COMPACT));
    json_decref(message);
}

void fuzz_seeds(seed_taker *take)
{
    static const char *const QUANTITIES[] = {"1.5MiB", " 2 MB ",     "250us",
                                             "1000h",  "100 Gbit/s", "40gbps",
                                             "1/256",  "1%",         "18446744073709551615"};
    for (size_t index = 0; index < ARRAY_LENGTH(QUANTITIES); index++)
        take_text(take, QUANTITY, QUANTITIES[index]);
    char text[KEY_TEXT_BYTES];
    for (size_t index = 0; config_describe(index); index++) {
        int length =
            snprintf(text, sizeof text, "%c%s", (char)index, config_describe(index)->fallback);
        fuzz_take_tagged(take, OPTION, text, (size_t)length);
    }
    take_text(take, ADDRESS, "192.0.2.1:7000");
    take_text(take, ADDRESS, "[2001:db8::1]:7");
    take_text(take, ADDRESS, "udp://[fe80::1%lo]:0");
    fuzz_take_tagged(take, KEY_FILE, text, key_format(&(struct key){{1, 2, 3}}, text));
    take_text(take, KEY_FILE, "\xef\xbb\xbf # note\r\nSLEET-KEY-1:\xc2\xa0 00ff");
    take_text(take, TENANTS_FILE,
              "\xef\xbb\xbf[blue]\r\nkey-file = blue.key ; note\r\nweight = 3\n\n# note\n[red]\n  "
              "key-file: red.key\nrate-limit = 10gbit\n");
    for (enum perf_test test = PERF_BANDWIDTH; test <= PERF_ATOMIC; test++)
        take_json(take,
                  perf_plan_encode(&(struct perf_plan){
                      .test = test, .message_bytes = 64, .depth = test, .duration_ns = SECOND}));
    take_json(take, perf_accept_encode(&(struct perf_plan){.test = PERF_READ}, 12345));
    take_json(take, perf_result_encode(&(struct perf_result){1, 2, 3, 4}));
}
