/* Asking an endpoint for a report, and reading it. */
#include "cli/watch/subject.h"

#include "io/clock.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* For a sign of life, and for the whole of a long report. */
static const uint64_t PATIENCE_NS = 2 * SECOND;
static const uint64_t LONGEST_WAIT_NS = 10 * SECOND;

/* Opened for reading too, so that a process that dies meanwhile raises no SIGPIPE. A full pipe has
 * requests enough. */
static void ring(const struct subject *subject)
{
    int doorbell = process_open_descriptor(subject->process, subject->head.doorbell_descriptor,
                                           S_IFIFO, subject->head.doorbell_inode, O_RDWR);
    if (doorbell < 0)
        return;
    dprintf(doorbell, "%c", subject->wants_paths ? WATCH_ASK_PATHS : WATCH_ASK_PEERS);
    close(doorbell);
}

/* A report that is being written began too early to be the answer. */
static void ask_for_next(struct subject *subject)
{
    subject->wanted_edition = (subject->head.edition + 3) & ~UINT64_C(1);
    ring(subject);
}

void subject_ask(struct subject *subject, bool wants_paths)
{
    if (subject->state != SUBJECT_ASKED)
        return;
    subject->wants_paths = wants_paths;
    subject->asked_ns = subject->progressed_ns = monotonic_ns();
    ask_for_next(subject);
}

static bool read_head(int file, struct watch_head *head)
{
    return pread(file, head, sizeof *head, 0) == sizeof *head;
}

static enum subject_state read_report(struct subject *subject, int file)
{
    size_t length = subject->head.records_bytes;
    uint8_t *records = length <= WATCH_MAX_RECORDS_BYTES ? malloc(length + 1) : NULL;
    bool is_whole =
        records && pread(file, records, length, WATCH_RECORDS_OFFSET) == (ssize_t)length;
    struct watch_head after;
    bool stood_still = read_head(file, &after) && after.edition == subject->head.edition &&
                       after.records_bytes == length;
    if (is_whole && stood_still)
        return report_view_parse(&subject->report, records, length) ? SUBJECT_RUNNING
                                                                    : SUBJECT_UNREADABLE;
    free(records);
    return stood_still ? SUBJECT_UNREADABLE : SUBJECT_ASKED;
}

static enum subject_state look(struct subject *subject, int file, uint64_t now_ns)
{
    struct watch_head head;
    if (!read_head(file, &head))
        return SUBJECT_UNREADABLE;
    if (head.edition != subject->head.edition || head.slices != subject->head.slices)
        subject->progressed_ns = now_ns;
    subject->head = head;
    if (head.edition % 2 || head.edition < subject->wanted_edition)
        return SUBJECT_ASKED;
    /* It answers another viewer, or is the empty one that is left when all have gone. */
    if ((subject->wants_paths && !(head.flags & WATCH_HAS_PATHS)) ||
        (!head.records_bytes && !(head.flags & WATCH_CUT_SHORT))) {
        ask_for_next(subject);
        return SUBJECT_ASKED;
    }
    return read_report(subject, file);
}

void subject_collect(struct subject *subject)
{
    if (subject->state != SUBJECT_ASKED)
        return;
    int file = process_open_descriptor(subject->process, subject->descriptor, S_IFREG,
                                       subject->inode, O_RDONLY);
    if (file < 0) {
        subject->state = SUBJECT_GONE;
        return;
    }
    uint64_t now_ns = monotonic_ns();
    subject->state = look(subject, file, now_ns);
    close(file);
    if (subject->state == SUBJECT_ASKED && (excess(now_ns, subject->progressed_ns) > PATIENCE_NS ||
                                            excess(now_ns, subject->asked_ns) > LONGEST_WAIT_NS))
        subject->state = SUBJECT_UNRESPONSIVE;
}

const char *subject_state_word(const struct subject *subject)
{
    static const char *const WORDS[] = {
        [SUBJECT_ASKED] = "asked",
        [SUBJECT_RUNNING] = "running",
        [SUBJECT_STOPPED] = "stopped",
        [SUBJECT_UNRESPONSIVE] = "unresponsive",
        [SUBJECT_INCOMPATIBLE] = "incompatible",
        [SUBJECT_UNREADABLE] = "unreadable",
        [SUBJECT_GONE] = "gone",
    };
    return WORDS[subject->state];
}
