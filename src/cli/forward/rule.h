/* The argument of -L: "[BIND:]PORT:HOST:HOSTPORT". */
#pragma once

#include "cli/forward/protocol.h"

struct rule {
    struct target bind; /* its port may be 0, and its host "*" for every address */
    struct target target;
};

/* Looks nothing up. Returns NULL, or what is wrong. */
const char *rule_parse(const char *text, struct rule *rule);
