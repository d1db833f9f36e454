/* An identity as the fixed bytes of a struct sleet_name. */
#pragma once

#include "base/address.h"
#include "sleet/sleet.h"

/* Keeps as many hosts as fit: four of IPv4, or two of IPv6. */
void name_write(struct sleet_name *name, const struct identity *identity);
MUST_CHECK bool name_read(const struct sleet_name *name, struct identity *identity);
