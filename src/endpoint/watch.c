/* The helper's side of watching: the doorbell, the pace of reports, and the file. */
#include "endpoint/endpoint.h"

#include "base/quantity.h"
#include "io/clock.h"
#include "io/file_limit.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Several times as long as a slice takes. */
static const uint64_t SLICE_INTERVAL_NS = 200 * MICROSECOND;

/* Between reports, however often the doorbell rings. It also gives viewers the time to read one. */
static const uint64_t LEAST_REST_NS = 20 * MILLISECOND;

enum { DOORBELL_BYTES = 4096 };

/* As the launchers of Open MPI, MPICH and Slurm pass it on. */
static int32_t find_rank(void)
{
    static const char *const VARIABLES[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
                                            "SLURM_PROCID"};
    for (size_t index = 0; index < ARRAY_LENGTH(VARIABLES); index++) {
        const char *text = secure_getenv(VARIABLES[index]);
        uint64_t rank;
        if (text && quantity_parse_count(text, &rank) && rank <= INT32_MAX)
            return (int32_t)rank;
    }
    return WATCH_NO_RANK;
}

static bool write_head(const struct watch *watch)
{
    return pwrite(watch->file, &watch->head, sizeof watch->head, 0) == sizeof watch->head;
}

static bool create_descriptors(struct watch *watch)
{
    /* The records may not fit, but the helper writes those, and it has blocked the signal. */
    if (!file_limit_allows(WATCH_RECORDS_OFFSET))
        return false;
    watch->file = memfd_create(WATCH_FILE_NAME, MFD_CLOEXEC);
    struct stat doorbell;
    if (watch->file < 0 || fchmod(watch->file, S_IRUSR) != 0 ||
        pipe2(watch->doorbell, O_CLOEXEC | O_NONBLOCK) != 0 ||
        fstat(watch->doorbell[0], &doorbell) != 0)
        return false;
    /* A pipe's full size counts against a limit that all of the user's programs share. */
    fcntl(watch->doorbell[0], F_SETPIPE_SZ, DOORBELL_BYTES);
    watch->head.doorbell_inode = doorbell.st_ino;
    watch->head.doorbell_descriptor = watch->doorbell[1];
    return true;
}

void watch_open(struct watch *watch, const struct identity *identity)
{
    watch->head = (struct watch_head){.magic = WATCH_MAGIC,
                                      .version = WATCH_VERSION,
                                      .process = getpid(),
                                      .rank = find_rank(),
                                      .address = identity_address(identity)};
    if (!create_descriptors(watch) || !write_head(watch))
        watch_close_descriptors(watch);
}

void watch_close_descriptors(struct watch *watch)
{
    int *const descriptors[] = {&watch->file, &watch->doorbell[0], &watch->doorbell[1]};
    for (size_t index = 0; index < ARRAY_LENGTH(descriptors); index++) {
        if (*descriptors[index] >= 0)
            close(*descriptors[index]);
        *descriptors[index] = -1;
    }
}

static void answer_doorbell(struct watch *watch)
{
    char requests[DOORBELL_BYTES];
    ssize_t count = read(watch->doorbell[0], requests, sizeof requests);
    if (count > 0 && memchr(requests, WATCH_ASK_PATHS, (size_t)count))
        watch->asked = WATCH_REPORT_PATHS;
    else if (count > 0 && watch->asked == WATCH_NOTHING)
        watch->asked = WATCH_REPORT_PEERS;
}

static void begin_task(struct watch *watch, enum watch_task task, uint64_t now_ns)
{
    watch->slice->task = task;
    watch->slice->cursor = 0;
    watch->began_ns = now_ns;
    watch->asked = WATCH_NOTHING;
    watch->head.edition++;
    watch->head.flags = task == WATCH_REPORT_PATHS ? WATCH_HAS_PATHS : 0;
    watch->head.slices = 0;
    watch->head.records_bytes = 0;
    write_head(watch);
    atomic_store_explicit(&watch->slice_wanted, true, memory_order_release);
}

static void end_task(struct watch *watch, uint64_t now_ns)
{
    /* Gives back the memory of a longer report. */
    if (ftruncate(watch->file, (off_t)(WATCH_RECORDS_OFFSET + watch->head.records_bytes)) != 0)
        watch->head.flags |= WATCH_CUT_SHORT;
    watch->head.edition++;
    watch->rests_until_ns = now_ns + max_u64(LEAST_REST_NS, (now_ns - watch->began_ns) / 2);
    if (watch->slice->task == WATCH_STOP_COUNTING) {
        free(watch->slice);
        watch->slice = NULL;
    } else {
        watch->slice->task = WATCH_NOTHING;
    }
}

static void store_slice(struct watch *watch, uint64_t now_ns)
{
    const struct watch_slice *slice = watch->slice;
    struct watch_head *head = &watch->head;
    bool stored =
        head->records_bytes + slice->length <= WATCH_MAX_RECORDS_BYTES &&
        pwrite(watch->file, slice->bytes, slice->length,
               (off_t)(WATCH_RECORDS_OFFSET + head->records_bytes)) == (ssize_t)slice->length;
    head->records_bytes += stored ? slice->length : 0;
    head->flags |= stored ? 0 : WATCH_CUT_SHORT;
    head->slices++;
    if (stored && !slice->is_last)
        atomic_store_explicit(&watch->slice_wanted, true, memory_order_release);
    else
        end_task(watch, now_ns);
    write_head(watch);
}

static bool is_busy(const struct watch *watch)
{
    return watch->slice && watch->slice->task != WATCH_NOTHING;
}

static uint64_t next_task_ns(const struct watch *watch)
{
    if (watch->asked != WATCH_NOTHING)
        return watch->rests_until_ns;
    return watch->slice ? watch->rests_until_ns + WATCH_LEASE_SECONDS * SECOND : NEVER;
}

static void begin_next_task(struct watch *watch, uint64_t now_ns)
{
    if (!watch->slice)
        watch->slice = calloc(1, sizeof *watch->slice);
    if (watch->slice)
        begin_task(watch, watch->asked == WATCH_NOTHING ? WATCH_STOP_COUNTING : watch->asked,
                   now_ns);
    else
        watch->asked = WATCH_NOTHING;
}

void watch_attend(sleet_endpoint *endpoint)
{
    struct watch *watch = &endpoint->watch;
    uint64_t now_ns = monotonic_ns();
    answer_doorbell(watch);
    if (is_busy(watch) && now_ns < watch->due_ns)
        return;
    if (!is_busy(watch) && now_ns >= next_task_ns(watch))
        begin_next_task(watch, now_ns);
    if (atomic_load(&watch->slice_wanted) && pthread_mutex_trylock(&endpoint->lock) == 0) {
        if (atomic_load(&watch->slice_wanted))
            watch_fill_slice(watch, &endpoint->engine);
        pthread_mutex_unlock(&endpoint->lock);
    }
    if (is_busy(watch) && !atomic_load(&watch->slice_wanted))
        store_slice(watch, now_ns);
    watch->due_ns = is_busy(watch) ? monotonic_ns() + SLICE_INTERVAL_NS : next_task_ns(watch);
}
