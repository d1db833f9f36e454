/* Routes to and from text, in the form that sleet/route.h describes. */
#pragma once

#include "wire/route_list.h"

enum { ROUTE_TEXT_BYTES = SLEET_MAX_ROUTE_SEGMENTS * ADDRESS_TEXT_BYTES };

/* A relay with no port is on DEFAULT_NODE_PORT. Blank text is an empty list, and a route that is
 * given twice counts once. It may block to resolve a host. */
int route_list_parse(const char *text, struct route_list *list, struct sleet_error *error);

/* A name, which cannot be told from its hash, is written as '@' and six hexadecimal digits. */
void segment_format(const struct address *segment, char text[ADDRESS_TEXT_BYTES]);
void route_format(const struct route *route, char text[ROUTE_TEXT_BYTES]);

/* Finds how `text` spells a segment that is a name. False if it does not. */
bool segment_find_spelling(const char *text, const struct address *segment,
                           char spelling[ADDRESS_TEXT_BYTES]);
