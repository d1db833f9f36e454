/* How every subcommand ends: an exit code and, for a failure, one line on standard error. */
#pragma once

#include <sleet/sleet.h>

enum exit_code { EXIT_OK = 0, EXIT_FAILED = 1, EXIT_USAGE = 2 };

/* Each prints the line and returns its exit code, as in `return fail("...")`. */
int fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
int fail_usage(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* For a set-up call of the library. A wrong option is a fault of the command line. An address or a
 * file that cannot be used is not, however it is spelled. */
int fail_setup(int status, const struct sleet_error *error);
