/* The parts of a flag's value, such as the entries of --compare. */
#pragma once

#include <stddef.h>

enum { LIST_TEXT_BYTES = 4096, LIST_MAX_ITEMS = 64 };

struct text_list {
    size_t count;
    char *items[LIST_MAX_ITEMS]; /* NULL past the count */
    char text[LIST_TEXT_BYTES];
};

/* Always gives at least one item, which may be empty. Returns an enum exit_code. */
int text_list_split(const char *flag, const char *text, const char *separator, size_t most_items,
                    struct text_list *list);
