/* The operand that names whom to probe. */
#pragma once

#include "base/address.h"

bool destination_has_port(const char *text);

/* Resolves "HOST[:PORT]" to one host and a port. Returns an enum exit_code. */
int destination_read(const char *text, const char *default_port, struct address *destination);
