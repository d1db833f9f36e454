/* What the doctor has found, printed as it is found. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/address.h"

/* With a warning Sleet works, though less well or not for every use. With a problem it does not. */
enum level { LEVEL_OK, LEVEL_WARNING, LEVEL_PROBLEM, LEVELS };

struct findings {
    bool json;
    unsigned counts[LEVELS];
    const char *check; /* the name of the check under way */
    json_t *figures;   /* if set, members for the next finding's JSON, which takes them over */
};

void found_well(struct findings *findings, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The text is the finding, a newline, and its remedy. */
void found_fault(struct findings *findings, enum level level, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Prints the last line, and returns an enum exit_code. */
int findings_conclude(const struct findings *findings);

struct address_text {
    char text[ADDRESS_TEXT_BYTES];
};

struct address_text address_text(const struct address *address);
struct address_text host_text(const struct host *host);
