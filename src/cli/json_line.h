/* The output of --json: one object a line. */
#pragma once

#include <jansson.h>

/* Prints the object and releases it. A NULL object, which is how Jansson reports a lack of memory
 * or text that is not UTF-8, is reported on standard error. */
void json_line_print(json_t *object);

/* For text from outside, such as a path or a name. Bytes that are not UTF-8 become '?'. */
json_t *json_any_text(const char *text);

/* JSON has neither infinity nor NaN. */
json_t *json_real_or_null(double value);
