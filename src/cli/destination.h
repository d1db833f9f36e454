/* The operand that names whom to probe. */
#pragma once

#include "base/address.h"

/* Resolves "HOST[:PORT]" to one host and a port. Returns an enum exit_code. */
int destination_read(const char *text, const char *default_port, struct address *destination);
