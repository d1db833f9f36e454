#pragma once

#include "sleet/sleet.h"

/* Writes the reason, if `error` is not NULL, and returns `status`. Control characters become '?',
 * so that a user's text cannot make it more than one line. */
int error_set(struct sleet_error *error, int status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
