/* A look as a table of text, for a terminal or a pipe. */
#pragma once

#include "cli/watch/survey.h"

enum row_kind { ROW_ENDPOINT, ROW_COUNTER, ROW_PEER, ROW_PATH };

/* Stands for the same row from one look to the next. */
struct row_identity {
    ino_t inode;
    uint64_t peer_handle; /* 0 unless it is a peer or a path */
    enum row_kind kind;
    size_t index; /* of a counter or a path */
};

struct row {
    struct row_identity identity;
    const struct subject *subject;
    const struct peer_view *peer;
    const struct path_view *path;
};

struct layout {
    enum sort_key sort;
    bool all_counters;
    bool all_paths;
    struct row_identity unfolded; /* an endpoint that shows its counters, or a peer its paths */
};

enum { ROW_BYTES = 1024 };

extern const char NOBODY_TO_WATCH[];

/* Calls `visit` with each row in turn, which lasts only for the call. False without memory. */
bool rows_walk(const struct survey *survey, const struct layout *layout,
               void (*visit)(const struct row *row, void *context), void *context);

/* How wide the first column must be. */
int rows_address_width(const struct survey *survey);

/* These write UTF-8 with no control character. */
void rows_format_heading(int address_width, char text[ROW_BYTES]);
void row_format(const struct row *row, int address_width, char text[ROW_BYTES]);
