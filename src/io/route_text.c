#include "io/route_text.h"

#include "base/error.h"
#include "io/resolve.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

enum { LONGEST_RELAY_TEXT = 272 };

struct span {
    const char *start;
    size_t length;
};

/* Takes what is before the next separator, without the spaces round it. `rest` becomes NULL after
 * the last. */
static struct span take_until(struct span *rest, char separator)
{
    const char *end = memchr(rest->start, separator, rest->length);
    struct span taken = {rest->start, end ? (size_t)(end - rest->start) : rest->length};
    *rest = end ? (struct span){end + 1, rest->length - taken.length - 1} : (struct span){NULL, 0};
    for (; taken.length && isspace((unsigned char)*taken.start); taken.length--)
        taken.start++;
    while (taken.length && isspace((unsigned char)taken.start[taken.length - 1]))
        taken.length--;
    return taken;
}

static bool is_word(struct span span, const char *word)
{
    return span.length == strlen(word) && strncasecmp(span.start, word, span.length) == 0;
}

static int shown(struct span span)
{
    return (int)min_u64(span.length, 100);
}

static int parse_relay(struct span span, struct address *relay, struct sleet_error *error)
{
    if (span.length > LONGEST_RELAY_TEXT)
        return error_set(error, SLEET_ERROR_ADDRESS, "relay '%.*s...' is too long a name",
                         shown(span), span.start);
    char text[LONGEST_RELAY_TEXT + sizeof ":65535"];
    snprintf(text, sizeof text, "%.*s", (int)span.length, span.start);
    if (!strchr(text, ':') || text[span.length - 1] == ']')
        snprintf(text + span.length, sizeof ":65535", ":%d", DEFAULT_NODE_PORT);
    struct identity identity;
    int status = resolve_address(text, &identity, error);
    if (status != SLEET_OK)
        return status;
    *relay = identity_address(&identity);
    if (!identity.host_count || !relay->port || !host_is_unicast(&relay->host) ||
        segment_is_name(relay))
        return error_set(error, SLEET_ERROR_ADDRESS, "relay '%.100s' is not one host and a port",
                         text);
    return SLEET_OK;
}

static int parse_segment(struct span span, struct route *route, struct sleet_error *error)
{
    struct address *segment = &route->segments[route->count];
    if (!span.length || is_word(span, "direct"))
        return error_set(error, SLEET_ERROR_INVALID,
                         "a route is relays with one ',' between them, or 'direct' alone; ';' "
                         "separates routes");
    if (is_word(span, "auto"))
        return error_set(error, SLEET_ERROR_INVALID,
                         "only the sleet command finds routes, with --via auto alone; list relays");
    if (*span.start != '@')
        return parse_relay(span, segment, error);
    if (!segment_from_name(span.start + 1, span.length - 1, segment))
        return error_set(error, SLEET_ERROR_INVALID,
                         "'%.*s' is not a name: 1 to %d letters, digits, '-' and '_'", shown(span),
                         span.start, MAX_SEGMENT_NAME_LENGTH);
    if (!route->count)
        return error_set(error, SLEET_ERROR_INVALID, "'%.*s' must follow the relay that has it",
                         shown(span), span.start);
    return SLEET_OK;
}

static bool repeats_a_relay(const struct route *route)
{
    const struct address *last = &route->segments[route->count];
    for (size_t index = 0; index < route->count; index++)
        if (address_equals(&route->segments[index], last) && !segment_is_name(last))
            return true;
    return false;
}

static int parse_route(struct span whole, struct route *route, struct sleet_error *error)
{
    *route = (struct route){0};
    for (struct span rest = whole; rest.start && !is_word(whole, "direct"); route->count++) {
        if (route->count == SLEET_MAX_ROUTE_SEGMENTS)
            return error_set(error, SLEET_ERROR_LIMIT, "a route has at most %d relays and names",
                             SLEET_MAX_ROUTE_SEGMENTS);
        struct span segment = take_until(&rest, ',');
        int status = parse_segment(segment, route, error);
        if (status != SLEET_OK)
            return status;
        if (repeats_a_relay(route))
            return error_set(error, SLEET_ERROR_INVALID, "a route passes relay '%.*s' twice",
                             shown(segment), segment.start);
    }
    return SLEET_OK;
}

static bool is_listed(const struct route_list *list, const struct route *route)
{
    for (size_t index = 0; index < list->count; index++)
        if (route_equals(&list->routes[index], route))
            return true;
    return false;
}

int route_list_parse(const char *text, struct route_list *list, struct sleet_error *error)
{
    list->count = 0;
    for (struct span rest = {text, strlen(text)}; rest.start;) {
        struct span whole = take_until(&rest, ';');
        if (!whole.length)
            continue;
        struct route route;
        int status = parse_route(whole, &route, error);
        if (status != SLEET_OK)
            return status;
        if (is_listed(list, &route))
            continue;
        if (list->count == SLEET_MAX_ROUTES)
            return error_set(error, SLEET_ERROR_LIMIT, "a peer has at most %d routes",
                             SLEET_MAX_ROUTES);
        list->routes[list->count++] = route;
    }
    return SLEET_OK;
}

void segment_format(const struct address *segment, char text[ADDRESS_TEXT_BYTES])
{
    if (segment_is_name(segment))
        snprintf(text, ADDRESS_TEXT_BYTES, "@%02x%04x", segment->host.bytes[HOST_BYTES - 1],
                 segment->port);
    else
        address_format(segment, text);
}

void route_format(const struct route *route, char text[ROUTE_TEXT_BYTES])
{
    size_t length = 0;
    snprintf(text, ROUTE_TEXT_BYTES, "direct");
    for (size_t index = 0; index < route->count; index++) {
        if (index)
            text[length++] = ',';
        segment_format(&route->segments[index], text + length);
        length += strlen(text + length);
    }
}

bool segment_find_spelling(const char *text, const struct address *segment,
                           char spelling[ADDRESS_TEXT_BYTES])
{
    for (const char *at = strchr(text, '@'); at; at = strchr(at + 1, '@')) {
        size_t length = strcspn(at + 1, ",; \t\r\n");
        struct address named;
        if (segment_from_name(at + 1, length, &named) && address_equals(&named, segment)) {
            snprintf(spelling, ADDRESS_TEXT_BYTES, "@%.*s", (int)length, at + 1);
            return true;
        }
    }
    return false;
}
