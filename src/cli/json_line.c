#include "cli/json_line.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/failure.h"
#include "cli/text.h"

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

json_t *json_any_text(const char *text)
{
    char *copy = strdup(text);
    if (!copy)
        return NULL;
    text_make_utf8(copy);
    json_t *string = json_string(copy);
    free(copy);
    return string;
}

json_t *json_real_or_null(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}
