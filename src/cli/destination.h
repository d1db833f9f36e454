/* The operand that names whom to call, as "HOST[:PORT]". */
#pragma once

#include <sleet/sleet.h>

#include "base/address.h"

/* The text with a port, for the caller to free. NULL without memory. */
char *destination_with_port(const char *text, const char *default_port);

/* These two return an enum exit_code. A name has all of the host's addresses, for an endpoint to
 * choose from. */
int destination_read_name(const char *text, const char *default_port, struct sleet_name *name);
int destination_read(const char *text, const char *default_port, struct address *destination);
