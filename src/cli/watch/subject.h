/* An endpoint in another process: finding it, and getting its report. Nothing here blocks. */
#pragma once

#include "cli/watch/report.h"

#include <sys/types.h>

enum subject_state {
    SUBJECT_ASKED,
    SUBJECT_RUNNING,
    SUBJECT_STOPPED,
    SUBJECT_UNRESPONSIVE,
    SUBJECT_INCOMPATIBLE,
    SUBJECT_UNREADABLE,
    SUBJECT_GONE,
};

enum { PROCESS_NAME_BYTES = 64 };

struct subject {
    pid_t process;
    char name[PROCESS_NAME_BYTES]; /* valid UTF-8, but it may have control characters */
    int descriptor;                /* of its file, in that process */
    ino_t inode;                   /* of that file, which tells one endpoint from another */
    struct watch_head head;        /* zeros if the subject is incompatible */
    enum subject_state state;
    struct report_view report;

    bool wants_paths;
    uint64_t wanted_edition;
    uint64_t asked_ns;
    uint64_t progressed_ns;
};

struct subject_list {
    struct subject *all;
    size_t count;
};

/* ---- find.c ---- */

/* Adds the endpoints of a process, if it is this user's. False without memory. */
bool subjects_find_in(struct subject_list *list, pid_t process);

/* The same for every process. False, with errno set, also if /proc cannot be read. */
bool subjects_find_all(struct subject_list *list);

/* Opens what a process holds under this descriptor, if it is a `type` such as S_IFIFO and has this
 * inode. Otherwise -1. */
int process_open_descriptor(pid_t process, int descriptor, mode_t type, ino_t inode, int flags);

/* ---- subject.c ---- */

/* Does nothing to one that is stopped or incompatible. */
void subject_ask(struct subject *subject, bool wants_paths);

/* Takes the report if it is there. The state stays SUBJECT_ASKED while it may yet come. */
void subject_collect(struct subject *subject);

const char *subject_state_word(const struct subject *subject);
