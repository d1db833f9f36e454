/* Where `get` writes. A regular file is written under another name and takes its place when it is
 * whole. A pipe, a device, or a file that a descriptor has open is written directly. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

struct output {
    int descriptor;
    char path[PATH_MAX];      /* with its symbolic links followed */
    char temporary[PATH_MAX]; /* empty for a direct output */
};

/* Whether the path is "-", or another name of what standard output has open. */
bool output_is_standard(const char *path);

/* These return false with errno set. Close the output in any case. */
bool output_open(struct output *output, const char *path);
bool output_write(struct output *output, const void *bytes, size_t length);
bool output_finish(struct output *output);

/* Removes what was not finished. */
void output_close(struct output *output);
