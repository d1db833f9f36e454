#include "cli/sim/text_list.h"

#include <string.h>

#include "cli/failure.h"

int text_list_split(const char *flag, const char *text, const char *separator, size_t most_items,
                    struct text_list *list)
{
    *list = (struct text_list){0};
    size_t length = strlen(text);
    if (length >= sizeof list->text)
        return fail_usage("%s is longer than %zu characters", flag, sizeof list->text - 1);
    for (char *rest = memcpy(list->text, text, length + 1); rest;) {
        if (list->count == most_items)
            return fail_usage("%s: at most %zu parts may be joined by '%s', but '%s' has more",
                              flag, most_items, separator, text);
        char *item = strsep(&rest, separator);
        list->items[list->count++] = item + strspn(item, " ");
    }
    return EXIT_OK;
}
