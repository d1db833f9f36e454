/* Values with limits, and lists of them. Each reader leaves the value alone if `text` is NULL, and
 * returns an enum exit_code, having printed why if that is not EXIT_OK. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { LIST_TEXT_BYTES = 4096, LIST_MAX_ITEMS = 64 };

int value_read_count(const char *flag, const char *text, uint32_t least, uint32_t most,
                     uint32_t *count);

/* The limits are text, so that a message can quote them. */
int value_read_size(const char *flag, const char *text, const char *least, const char *most,
                    uint64_t *bytes);
int value_read_time(const char *flag, const char *text, const char *least, const char *most,
                    uint64_t *nanoseconds);
int value_read_rate(const char *flag, const char *text, uint64_t *bits_per_second);

/* Above 0, and at most 1. */
int value_read_fraction(const char *flag, const char *text, double *fraction);

struct text_list {
    size_t count;
    char *items[LIST_MAX_ITEMS]; /* NULL past the count */
    char text[LIST_TEXT_BYTES];
};

/* Always gives at least one item, which may be empty. */
int value_split(const char *flag, const char *text, const char *separator, size_t most_items,
                struct text_list *list);
