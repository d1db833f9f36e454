/* What the verbs print, and the two that do little else. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cli/failure.h"
#include "cli/json_line.h"
#include "cli/memory/verbs.h"
#include "cli/text.h"
#include "cli/units.h"
#include "io/clock.h"

enum { QUOTED_NAME_BYTES = 200 }; /* so that a long name leaves room for the reason */

struct table {
    bool json;
    int code;
    size_t rows;
};

static int fail_name(const char *verb, const char *name, const char *reason)
{
    size_t length = strnlen(name, QUOTED_NAME_BYTES);
    while (length && (name[length] & 0xc0) == 0x80) /* not within a character */
        length--;
    return fail("cannot %s '%.*s%s': %s", verb, (int)length, name, name[length] ? "..." : "",
                reason);
}

int memory_open_pool(const struct memory_request *request, sleet_pool **pool)
{
    struct sleet_error error;
    int status = sleet_pool_open(request->options, request->nodes, pool, &error);
    return status < 0 ? fail_setup(status, &error) : EXIT_OK;
}

int memory_fail(const struct memory_request *request, struct bar *bar, const char *reason)
{
    bar_end(bar, false);
    return fail_name(request->verb, request->name, reason);
}

int memory_fail_file(const struct memory_request *request, struct bar *bar, const char *action)
{
    const char *cause = strerror(errno);
    bar_end(bar, false);
    return fail("cannot %s '%s': %s", action, request->file, cause);
}

int memory_succeed(const struct memory_request *request, struct bar *bar)
{
    bar_end(bar, true);
    if (request->json)
        json_line_print(json_pack("{ss so sI sf}", "type", request->verb, "name",
                                  json_any_text(request->name), "bytes",
                                  (json_int_t)bar->done_bytes, "seconds",
                                  (double)(monotonic_ns() - bar->started_ns) / SECOND));
    return EXIT_OK;
}

static const char *state_of(int status)
{
    switch (status) {
    case SLEET_OK:
        return "whole";
    case SLEET_ERROR_MISMATCH:
        return "other-nodes";
    case SLEET_ERROR_UNSUPPORTED:
        return "later-format";
    default:
        return "damaged";
    }
}

static void print_row(struct table *table, const struct sleet_pool_entry *entry)
{
    if (!table->rows++)
        printf("%14s %12s  %s\n", "Bytes", "Size", "Name");
    if (entry->reason)
        printf("%14s %12s  ", "-", state_of(entry->status));
    else
        printf("%14" PRIu64 " %12s  ", entry->length, units_size(entry->length).text);
    char name[SLEET_MAX_VALUE_NAME_BYTES + 1];
    snprintf(name, sizeof name, "%s", entry->name);
    text_make_printable(name);
    puts(name);
}

static int print_entry(void *context, const struct sleet_pool_entry *entry)
{
    struct table *table = context;
    if (table->json)
        json_line_print(json_pack(
            "{ss so so ss so}", "type", "value", "name", json_any_text(entry->name), "bytes",
            entry->reason ? json_null() : json_integer((json_int_t)entry->length), "state",
            state_of(entry->status), "failure",
            entry->reason ? json_any_text(entry->reason) : json_null()));
    else
        print_row(table, entry);
    if (entry->reason)
        table->code = fail_name("read", entry->name, entry->reason);
    return 0;
}

int memory_list(const struct memory_request *request)
{
    sleet_pool *pool;
    struct sleet_error error;
    struct table table = {.json = request->json, .code = memory_open_pool(request, &pool)};
    if (table.code == EXIT_OK && sleet_pool_list(pool, print_entry, &table, &error) < 0)
        table.code = fail("cannot list the pool: %s", error.reason);
    sleet_pool_close(pool);
    return table.code;
}

int memory_free(const struct memory_request *request)
{
    sleet_pool *pool;
    struct sleet_error error;
    int code = memory_open_pool(request, &pool);
    if (code != EXIT_OK)
        return code;
    int status =
        sleet_pool_free(pool, request->name, request->force ? SLEET_POOL_FORCE : 0, &error);
    sleet_pool_close(pool);
    if (status < 0) {
        char reason[2 * SLEET_REASON_BYTES];
        snprintf(reason, sizeof reason, "%s%s", error.reason,
                 status == SLEET_ERROR_MISMATCH ? "; --force frees what these nodes hold" : "");
        return fail_name(request->verb, request->name, reason);
    }
    if (request->json)
        json_line_print(json_pack("{ss so}", "type", "free", "name", json_any_text(request->name)));
    return EXIT_OK;
}
