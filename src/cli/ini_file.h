/* Reads an INI file as people save them, and names the line of whatever is wrong. Someone may paste
 * a key where it does not belong, so no message quotes the file. */
#pragma once

#include <sleet/sleet.h>
#include <stdbool.h>

enum { INI_FILE_BYTES = 16 << 20, INI_LINE_BYTES = 200 };

struct ini_file {
    /* Each returns false after ini_reject(). A setting's name is in lower case. */
    bool (*take_section)(struct ini_file *file, const char *name);
    bool (*take_setting)(struct ini_file *file, const char *name, const char *value);
    void *context;
    const char *repeatable; /* the one setting that a section may have twice, or NULL */
    struct sleet_error *error;
    int line; /* the one being read */

    /* The reader's own. */
    const char *next, *end;
    int failed_line;           /* 0 while all is well */
    char seen[INI_LINE_BYTES]; /* the section's settings so far, each between spaces */
};

/* Opens no file. The reason for a failure begins "line N: ". */
bool ini_file_parse(struct ini_file *file, const char *text, size_t length);

/* Returns false. */
bool ini_reject(struct ini_file *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The whole of a file, for the caller to free, or NULL. */
char *ini_file_load(const char *path, size_t *length, struct sleet_error *error);

/* Makes room for one more in an array that only ever grows this way. False after ini_reject(). */
bool ini_grow(struct ini_file *file, void *array_pointer, size_t count, size_t item_bytes);
