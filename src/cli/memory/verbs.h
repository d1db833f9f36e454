/* The verbs of `sleet memory`. Each returns an enum exit_code. */
#pragma once

#include <sleet/pool.h>

#include "cli/memory/bar.h"

enum { CHUNK_BYTES = 1 << 20 }; /* what is read or written at a time */

struct memory_request {
    const sleet_options *options;
    const char *nodes;
    const char *verb;
    const char *name;
    const char *file;
    bool json, quiet, force;
};

int memory_put(const struct memory_request *request);
int memory_get(const struct memory_request *request);
int memory_list(const struct memory_request *request);
int memory_free(const struct memory_request *request);

int memory_open_pool(const struct memory_request *request, sleet_pool **pool);

/* Each ends the bar, and then tells of a failure of the pool, of the file, or of the success. */
int memory_fail(const struct memory_request *request, struct bar *bar, const char *reason);
int memory_fail_file(const struct memory_request *request, struct bar *bar, const char *action);
int memory_succeed(const struct memory_request *request, struct bar *bar);
