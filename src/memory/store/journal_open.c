/* Opens a memory file. Nothing is written to one that is there until all of it has been checked. */
#include "base/error.h"
#include "memory/store/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <linux/fs.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

struct opening {
    struct journal *journal;
    struct arena *arena;
    const char *path;
    struct sleet_error *error;
};

static int refuse(const struct opening *opening, int status, const char *reason)
{
    return error_set(opening->error, status, "the memory file %s: %s", reason, opening->path);
}

static int cannot(const struct opening *opening, const char *verb)
{
    return error_set(opening->error, SLEET_ERROR_SYSTEM, "cannot %s the memory file (%s): %s", verb,
                     strerror(errno), opening->path);
}

static int cut_short(const struct opening *opening)
{
    return refuse(opening, SLEET_ERROR_DAMAGED, "has been cut short");
}

static int damaged(const struct opening *opening)
{
    return refuse(opening, SLEET_ERROR_DAMAGED, "has a damaged catalogue");
}

static int out_of_memory(const struct opening *opening)
{
    return refuse(opening, SLEET_ERROR_NO_MEMORY, "needs more memory than there is");
}

static int open_locked(const struct opening *opening)
{
    struct stat about;
    int descriptor = open(opening->path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK,
                          S_IRUSR | S_IWUSR);
    opening->arena->descriptor = descriptor;
    if (descriptor < 0)
        return cannot(opening, "open");
    if (flock(descriptor, LOCK_EX | LOCK_NB) < 0)
        return errno == EWOULDBLOCK
                   ? refuse(opening, SLEET_ERROR_EXISTS, "is in use by another node")
                   : cannot(opening, "lock");
    if (fstat(descriptor, &about) < 0)
        return cannot(opening, "read");
    if (!S_ISREG(about.st_mode))
        return refuse(opening, SLEET_ERROR_INVALID, "must be a regular file");
    opening->arena->file_bytes = (uint64_t)about.st_size;
    return SLEET_OK;
}

static bool sync_folder_of(const char *path)
{
    char *real = realpath(path, NULL);
    int folder = real ? open(dirname(real), O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    free(real);
    if (folder < 0)
        return false;
    bool synced = fsync(folder) == 0;
    close(folder);
    return synced;
}

/* Where a file system copies on writing, a store to claimed disk could still find it full. */
static void ask_to_write_in_place(int descriptor)
{
    int flags = 0;
    if (ioctl(descriptor, FS_IOC_GETFLAGS, &flags) == 0)
        ioctl(descriptor, FS_IOC_SETFLAGS, &(int){flags | FS_NOCOW_FL});
}

static int create(const struct opening *opening)
{
    int descriptor = opening->arena->descriptor;
    uint8_t bytes[HEADER_COPIES][HEADER_BYTES];
    opening->journal->header.version = MEMORY_FILE_VERSION;
    for (size_t copy = 0; copy < HEADER_COPIES; copy++)
        file_header_write(&opening->journal->header, bytes[copy]);
    ask_to_write_in_place(descriptor);
    errno = ENOSPC; /* what a short write means */
    if (pwrite(descriptor, bytes, sizeof bytes, 0) == sizeof bytes && fsync(descriptor) == 0 &&
        sync_folder_of(opening->path)) {
        opening->arena->file_bytes = sizeof bytes;
        return SLEET_OK;
    }
    int status = cannot(opening, "create");
    return ftruncate(descriptor, 0) == 0 ? status : cannot(opening, "create");
}

static int read_header(const struct opening *opening)
{
    uint8_t bytes[HEADER_COPIES][HEADER_BYTES] = {0};
    if (pread(opening->arena->descriptor, bytes, sizeof bytes, 0) < 0)
        return cannot(opening, "read");
    struct journal *journal = opening->journal;
    enum header_verdict best = HEADER_FOREIGN;
    for (size_t copy = 0; copy < HEADER_COPIES; copy++) {
        struct file_header header;
        enum header_verdict verdict = file_header_read(bytes[copy], &header);
        if (verdict == HEADER_SOUND && header.version != MEMORY_FILE_VERSION)
            return error_set(opening->error, SLEET_ERROR_UNSUPPORTED,
                             "the memory file has format %" PRIu32
                             ", which needs a newer Sleet: %s",
                             header.version, opening->path);
        if (verdict > best || (verdict == best && header.sequence > journal->header.sequence)) {
            best = verdict;
            journal->header = header;
            journal->durable_copy = copy;
        }
    }
    if (best == HEADER_FOREIGN)
        return error_set(opening->error, SLEET_ERROR_INVALID, "not a Sleet memory file: %s",
                         opening->path);
    if (opening->arena->file_bytes < max_u64(HEADERS_BYTES, journal->header.log.end))
        return cut_short(opening);
    return best == HEADER_SOUND ? SLEET_OK
                                : refuse(opening, SLEET_ERROR_DAMAGED, "has damaged headers");
}

static int replay_allocation(struct catalogue *catalogue, const struct log_record *record)
{
    struct account *account = catalogue_account(catalogue, record->key_id);
    if (!account)
        return SLEET_ERROR_NO_MEMORY;
    if (account_look_up(account, record->name) || record->offset % STORE_UNIT_BYTES ||
        record->offset > INT64_MAX || record->length > STORE_MAX_CAPACITY_BYTES)
        return SLEET_ERROR_DAMAGED;
    struct entry *entry = entry_new(account, record->name, record->length);
    if (!entry)
        return SLEET_ERROR_NO_MEMORY;
    entry->region.key = record->key;
    entry->extent.range =
        (struct range){record->offset, record->offset + arena_round(record->length)};
    if (catalogue_add(catalogue, entry))
        return SLEET_OK;
    entry_free(entry);
    return SLEET_ERROR_NO_MEMORY;
}

static int replay(struct catalogue *catalogue, const struct log_record *record)
{
    struct entry *entry = map_get(&catalogue->entries, record->key);
    if (record->kind == RECORD_ALLOCATE)
        return entry ? SLEET_ERROR_DAMAGED : replay_allocation(catalogue, record);
    bool renames = record->kind == RECORD_RENAME;
    struct entry *freed = entry && renames ? account_look_up(entry->account, record->name) : entry;
    if (!entry || (renames && freed == entry))
        return SLEET_ERROR_DAMAGED;
    if (freed) {
        catalogue_remove(catalogue, freed);
        entry_free(freed);
    }
    if (!renames)
        return SLEET_OK;
    char *name = strdup(record->name);
    if (!name)
        return SLEET_ERROR_NO_MEMORY;
    entry_rename(entry, name);
    return SLEET_OK;
}

static int replay_log(const struct opening *opening)
{
    const struct file_header *header = &opening->journal->header;
    struct reader reader = reader_over(opening->arena->base + header->log.start, header->log_bytes);
    int status = SLEET_OK;
    while (status == SLEET_OK && reader_left(&reader)) {
        struct log_record record;
        char name[SLEET_MAX_REGION_NAME_BYTES + 1];
        status = log_record_read(&reader, &record, name)
                     ? replay(opening->journal->catalogue, &record)
                     : SLEET_ERROR_DAMAGED;
    }
    if (status == SLEET_ERROR_NO_MEMORY)
        return out_of_memory(opening);
    return status == SLEET_OK ? SLEET_OK : damaged(opening);
}

static int order_extents(const void *first, const void *second)
{
    const struct extent *const *a = first, *const *b = second;
    return ((*a)->range.start > (*b)->range.start) - ((*a)->range.start < (*b)->range.start);
}

static int place_extents(const struct opening *opening)
{
    struct journal *journal = opening->journal;
    struct extent **extents =
        calloc(journal->catalogue->entries.count + (size_t)1, sizeof(struct extent *));
    if (!extents)
        return out_of_memory(opening);
    size_t count = 0;
    journal->logs[0].range = journal->header.log;
    if (range_bytes(journal->header.log))
        extents[count++] = &journal->logs[0];
    LIST_FOR_EACH (link, &journal->catalogue->all)
        extents[count++] = &CONTAINER_OF(link, struct entry, link)->extent;
    qsort(extents, count, sizeof(struct extent *), order_extents);
    int status = SLEET_OK;
    for (size_t index = 0; status == SLEET_OK && index < count; index++) {
        if (extents[index]->range.end > opening->arena->file_bytes)
            status = cut_short(opening);
        else if (!space_append(&opening->arena->space, extents[index]))
            status = damaged(opening);
    }
    free(extents);
    return status;
}

/* The header that was read may be only in the page cache, if the last node was killed. It must be
 * on the disk before what it has freed is given back. */
static int take_over(const struct opening *opening)
{
    if (fchmod(opening->arena->descriptor, S_IRUSR | S_IWUSR) < 0)
        return cannot(opening, "keep others from reading");
    if (journal_flush(opening->journal, (struct range){0, HEADERS_BYTES}) < 0 ||
        journal_commit(opening->journal) < 0)
        return cannot(opening, "write");
    return arena_settle(opening->arena) ? SLEET_OK : cannot(opening, "reserve disk for");
}

int journal_open(struct journal *journal, const struct store_setup *setup,
                 struct sleet_error *error)
{
    const struct opening opening = {journal, journal->arena, setup->path, error};
    int status = open_locked(&opening);
    if (status == SLEET_OK)
        status = journal->arena->file_bytes ? read_header(&opening) : create(&opening);
    if (status == SLEET_OK && !arena_map(journal->arena, HEADERS_BYTES, setup->capacity_bytes))
        status = cannot(&opening, "map");
    if (status == SLEET_OK)
        status = replay_log(&opening);
    if (status == SLEET_OK)
        status = place_extents(&opening);
    return status == SLEET_OK ? take_over(&opening) : status;
}
