#include "cli/run/variables.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/failure.h"

int variable_set(const char *name, const char *value)
{
    return setenv(name, value, 1) == 0 ? EXIT_OK : fail("cannot set %s: %m", name);
}

int variable_prepend(const char *name, const char *first, const char *separator)
{
    const char *rest = getenv(name);
    if (!rest || !*rest)
        return variable_set(name, first);
    char *joined;
    if (asprintf(&joined, "%s%s%s", first, separator, rest) < 0)
        return fail("out of memory");
    int code = variable_set(name, joined);
    free(joined);
    return code;
}

int variables_visit(const char *prefix, int (*visit)(const char *name, const char *value))
{
    size_t count = 0;
    while (environ[count])
        count++;
    int code = EXIT_OK;
    /* setenv() may move the array, but it appends, and leaves each entry at its index. */
    for (size_t i = 0; i < count && code == EXIT_OK; i++) {
        const char *entry = environ[i], *equals = strchr(entry, '=');
        if (!equals || strncmp(entry, prefix, strlen(prefix)) != 0)
            continue;
        char *name = strndup(entry, (size_t)(equals - entry));
        code = name ? visit(name, equals + 1) : fail("out of memory");
        free(name);
    }
    return code;
}
