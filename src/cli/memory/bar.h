/* A transfer's progress, as one line of standard error that is drawn again and again. */
#pragma once

#include "base/basics.h"

struct bar {
    bool shown;
    uint64_t total_bytes; /* 0 if it is not known */
    uint64_t done_bytes;
    uint64_t started_ns;
    uint64_t due_ns;
};

/* It is shown if it is `wanted` and standard error is a terminal. */
struct bar bar_begin(bool wanted, uint64_t total_bytes);
void bar_advance(struct bar *bar, uint64_t bytes);

/* Leaves the line of a transfer that succeeded, and clears the way for the message of any other. */
void bar_end(struct bar *bar, bool succeeded);
