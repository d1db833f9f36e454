/* Keeps a catalogue in its memory file. A change is a record at the end of the log, and takes
 * effect when a header says that the log is that much longer. So a crash leaves no doubt, and a
 * record that fails its check is damage. Without a file, nothing is recorded. */
#pragma once

#include "memory/store/catalogue.h"
#include "memory/store/format.h"

struct journal {
    struct arena *arena; /* it has the descriptor */
    struct catalogue *catalogue;
    struct file_header header;
    struct extent logs[2]; /* a new log is written while the old one still counts */
    bool current_log;
    bool durable_copy; /* the header that is known to be on the disk */
    bool failed;       /* after a failed write, nobody knows what the disk holds */
};

/* Opens or creates the file, locks it, maps the arena and fills the catalogue. `header.store_id` is
 * for a new file. The caller closes the arena's descriptor, even after a failure. */
int journal_open(struct journal *journal, const struct store_setup *setup,
                 struct sleet_error *error);

/* Makes room for any one record, and then for freeing every region, which a full disk must not
 * prevent. The catalogue must be as the log has it. */
int journal_make_room(struct journal *journal);

/* As the arena's, but they mind whether the file has failed. */
int journal_take(struct journal *journal, struct extent *extent, uint64_t bytes);
void journal_give(struct journal *journal, struct extent *extent);

/* These return once it is on the disk. */
int journal_append(struct journal *journal, const struct log_record *record);
int journal_flush(struct journal *journal, struct range range);
int journal_commit(struct journal *journal);

struct log_record journal_record_of(const struct entry *entry);
