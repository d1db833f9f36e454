/* Runs a command as a child, in such a way that whoever started us might have started it. It shares
 * our descriptors and process group, gets our signals, and we stop and end as it does. */
#pragma once

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "cli/failure.h"

/* As a shell has them. */
enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

struct child {
    pid_t pid;
    int status; /* as wait() gives it, once the child has ended */
};

/* Returns an enum exit_code, or one of the two above. From here on our signals are the child's. */
int child_start(struct child *child, char **command);

/* Returns false if the monotonic clock reaches the deadline first. That may be NEVER. */
bool child_await(struct child *child, uint64_t deadline_ns);

/* Returns the child's exit code, or dies of the signal that it died of. */
int child_end_alike(const struct child *child);

/* After an exec that failed. */
static inline int fail_to_start(const char *program)
{
    int cause = errno;
    fail("cannot run '%s': %s", program, strerror(cause));
    return cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}
