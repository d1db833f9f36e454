/* Changes to a memory file. */
#include "memory/store/journal.h"

#include <stdlib.h>
#include <sys/uio.h>

static bool has_file(const struct journal *journal)
{
    return journal->arena->descriptor >= 0;
}

static int outcome(const struct journal *journal)
{
    return journal->failed ? SLEET_ERROR_SYSTEM : SLEET_OK;
}

/* RWF_DSYNC waits for these bytes alone, where fdatasync() would wait for every region's. */
static void put(struct journal *journal, uint64_t offset, struct iovec rest, int flags)
{
    while (rest.iov_len && !journal->failed) {
        ssize_t written = pwritev2(journal->arena->descriptor, &rest, 1, (off_t)offset, flags);
        journal->failed = written <= 0;
        size_t done = written > 0 ? (size_t)written : 0;
        rest = (struct iovec){(uint8_t *)rest.iov_base + done, rest.iov_len - done};
        offset += done;
    }
}

/* A copy is overwritten only while the other is whole on the disk. The second write is for the day
 * when one is damaged, and nothing waits for it. */
int journal_commit(struct journal *journal)
{
    uint8_t bytes[HEADER_BYTES];
    struct iovec whole = {bytes, sizeof bytes};
    journal->header.sequence++;
    file_header_write(&journal->header, bytes);
    journal->durable_copy = !journal->durable_copy;
    put(journal, journal->durable_copy ? HEADER_BYTES : 0, whole, RWF_DSYNC);
    put(journal, journal->durable_copy ? 0 : HEADER_BYTES, whole, 0);
    return outcome(journal);
}

int journal_append(struct journal *journal, const struct log_record *record)
{
    if (!has_file(journal))
        return SLEET_OK;
    struct file_header *header = &journal->header;
    uint8_t bytes[MAX_RECORD_BYTES];
    size_t length = log_record_write(record, bytes);
    if (header->log_bytes + length > range_bytes(header->log))
        return journal->failed ? SLEET_ERROR_SYSTEM : SLEET_ERROR_DAMAGED;
    put(journal, header->log.start + header->log_bytes, (struct iovec){bytes, length}, RWF_DSYNC);
    header->log_bytes += length;
    return journal_commit(journal);
}

struct log_record journal_record_of(const struct entry *entry)
{
    return (struct log_record){.kind = RECORD_ALLOCATE,
                               .key = entry->region.key,
                               .key_id = entry->account->key_id,
                               .offset = entry->extent.range.start,
                               .length = entry->region.length,
                               .name = entry->region.name};
}

/* The shortest log that gives the catalogue. Its base is from malloc(), and NULL without memory. */
static struct iovec summarize(const struct catalogue *catalogue)
{
    size_t room = MAX_RECORD_BYTES, length = 0;
    LIST_FOR_EACH (link, &catalogue->all)
        room += NAMELESS_RECORD_BYTES + strlen(CONTAINER_OF(link, struct entry, link)->region.name);
    uint8_t *bytes = malloc(room);
    if (!bytes)
        return (struct iovec){0};
    LIST_FOR_EACH (link, &catalogue->all) {
        struct log_record record = journal_record_of(CONTAINER_OF(link, struct entry, link));
        length += log_record_write(&record, bytes + length);
    }
    return (struct iovec){bytes, length};
}

/* The kernel reports a failed write once, to whichever sync comes next, so none may be forgotten.
 */
int journal_take(struct journal *journal, struct extent *extent, uint64_t bytes)
{
    int status = arena_take(journal->arena, extent, bytes);
    journal->failed |= status == SLEET_ERROR_SYSTEM;
    return status;
}

/* In a file that has failed, the header on the disk may still count on the extent. */
void journal_give(struct journal *journal, struct extent *extent)
{
    if (journal->failed)
        space_remove(&journal->arena->space, extent);
    else
        arena_give(journal->arena, extent);
}

static int move_log(struct journal *journal, struct iovec summary, uint64_t room_bytes)
{
    struct extent *old = &journal->logs[journal->current_log];
    struct extent *next = &journal->logs[!journal->current_log];
    int status = journal_take(journal, next, room_bytes);
    if (status < 0)
        return status;
    put(journal, next->range.start, summary, RWF_DSYNC);
    journal->header.log = next->range;
    journal->header.log_bytes = summary.iov_len;
    journal->current_log = !journal->current_log;
    /* Twice, so that neither copy on the disk still points to the old log when that goes. */
    journal_commit(journal);
    status = journal_commit(journal);
    if (range_bytes(old->range))
        journal_give(journal, old);
    return status;
}

int journal_make_room(struct journal *journal)
{
    const struct file_header *header = &journal->header;
    uint64_t needed =
        MAX_RECORD_BYTES + (journal->catalogue->entries.count + UINT64_C(1)) * FREE_RECORD_BYTES;
    if (!has_file(journal) || journal->failed ||
        header->log_bytes + needed <= range_bytes(header->log))
        return outcome(journal);
    struct iovec summary = summarize(journal->catalogue);
    if (!summary.iov_base)
        return SLEET_ERROR_NO_MEMORY;
    int status = move_log(journal, summary, 2 * (summary.iov_len + needed));
    free(summary.iov_base);
    return status;
}

int journal_flush(struct journal *journal, struct range range)
{
    if (has_file(journal) && !arena_sync(journal->arena, range))
        journal->failed = true;
    return outcome(journal);
}
