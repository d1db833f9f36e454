#include "overlay/directory/node_list.h"

#include "base/error.h"
#include "io/route_text.h"

#include <ctype.h>
#include <stdio.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { LONGEST_NODE_TEXT = 270 };

bool node_list_has(const struct node_list *list, const struct address *node)
{
    for (size_t index = 0; index < list->count; index++)
        if (address_equals(&list->nodes[index], node))
            return true;
    return false;
}

bool node_list_add(struct node_list *list, const struct address *node)
{
    if (node_list_has(list, node))
        return true;
    if (list->count == MAX_NODES)
        return false;
    list->nodes[list->count++] = *node;
    return true;
}

/* A key file may be given by mistake, and its key must not be quoted or sent to a resolver. */
static const char *fault_of(const char *text)
{
    if (strcasestr(text, "sleet-key"))
        return "this is a key, not a node";
    for (const char *at = text; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr(".:-_[]/", *at))
            return "write one HOST or HOST:PORT, with no quotes, commas or spaces";
    return NULL;
}

static int parse_line(const char *start, const char *end, struct node_list *list,
                      struct sleet_error *error)
{
    if (memchr(start, '\0', (size_t)(end - start)))
        return error_set(error, SLEET_ERROR_INVALID,
                         "this is not UTF-8 text; save the file as UTF-8");
    const char *comment = memchr(start, '#', (size_t)(end - start));
    for (end = comment ? comment : end; start < end && isspace((unsigned char)end[-1]);)
        end--;
    while (start < end && isspace((unsigned char)*start))
        start++;
    if (start == end)
        return SLEET_OK;
    if (end - start > LONGEST_NODE_TEXT)
        return error_set(error, SLEET_ERROR_LIMIT, "it is longer than %d characters",
                         LONGEST_NODE_TEXT);
    char text[LONGEST_NODE_TEXT + 1];
    snprintf(text, sizeof text, "%.*s", (int)(end - start), start);
    if (fault_of(text))
        return error_set(error, SLEET_ERROR_INVALID, "%s", fault_of(text));
    struct route_list routes;
    int status = route_list_parse(text, &routes, error);
    if (status == SLEET_OK && !routes.routes[0].count)
        return error_set(error, SLEET_ERROR_INVALID, "the direct route is always tried");
    if (status == SLEET_OK && !node_list_add(list, &routes.routes[0].segments[0]))
        return error_set(error, SLEET_ERROR_LIMIT, "there may be at most %d nodes", MAX_NODES);
    return status;
}

bool node_list_parse(const char *text, size_t length, struct node_list *list,
                     struct sleet_error *error)
{
    const char *end = text + length;
    size_t mark_bytes = strlen(BYTE_ORDER_MARK);
    if (length >= mark_bytes && memcmp(text, BYTE_ORDER_MARK, mark_bytes) == 0)
        text += mark_bytes;
    list->count = 0;
    for (int line = 1; text < end; line++) {
        const char *stop = text;
        while (stop < end && *stop != '\n' && *stop != '\r')
            stop++;
        struct sleet_error cause;
        int status = parse_line(text, stop, list, &cause);
        if (status != SLEET_OK) {
            error_set(error, status, "line %d: %s", line, cause.reason);
            return false;
        }
        bool is_pair = end - stop >= 2 && memcmp(stop, "\r\n", 2) == 0;
        text = stop + (stop < end) + is_pair;
    }
    return true;
}
