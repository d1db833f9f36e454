#include "cli/failure.h"

#include <stdarg.h>
#include <stdio.h>

#include "cli/text.h"

enum { LINE_BYTES = 1024 };

/* The line quotes users and peers, whose text must not break it or steer the terminal. */
__attribute__((format(printf, 1, 0))) static void print_line(const char *format, va_list arguments)
{
    char line[LINE_BYTES];
    vsnprintf(line, sizeof line, format, arguments);
    text_make_printable(line);
    fprintf(stderr, "sleet: %s\n", line);
}

int fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
    return EXIT_FAILED;
}

int fail_usage(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
    return EXIT_USAGE;
}

int fail_setup(int status, const struct sleet_error *error)
{
    if (status == SLEET_ERROR_INVALID)
        return fail_usage("%s", error->reason);
    return fail("%s", error->reason);
}
