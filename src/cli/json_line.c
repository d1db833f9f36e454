#include "cli/json_line.h"

#include <stdio.h>

#include "cli/failure.h"

void json_line_print(json_t *object)
{
    if (!object) {
        fail("cannot build a line of JSON");
        return;
    }
    flockfile(stdout);
    json_dumpf(object, stdout, JSON_COMPACT | JSON_REAL_PRECISION(9));
    putchar('\n');
    funlockfile(stdout);
    json_decref(object);
}
