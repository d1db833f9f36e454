#include "cli/ini_file.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"
#define NOT_INI "it is not [NAME], SETTING = VALUE or a comment"

bool ini_reject(struct ini_file *file, int line, const char *format, ...)
{
    char reason[SLEET_REASON_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    error_set(file->error, SLEET_ERROR_INVALID, "line %d: %s", line, reason);
    file->failed_line = line;
    return false;
}

bool ini_grow(struct ini_file *file, void *array_pointer, size_t count, size_t item_bytes)
{
    /* It is full whenever the count is a power of two. */
    if (count & (count - 1))
        return true;
    void *array;
    memcpy(&array, array_pointer, sizeof array);
    array = reallocarray(array, count ? 2 * count : 1, item_bytes);
    if (!array)
        return ini_reject(file, file->line, "out of memory");
    memcpy(array_pointer, &array, sizeof array);
    return true;
}

/* Moves `*start` past leading space, and returns where trailing space begins. */
static const char *trim(const char **start, const char *end)
{
    while (*start < end && isspace((unsigned char)end[-1]))
        end--;
    while (*start < end && isspace((unsigned char)**start))
        ++*start;
    return end;
}

static const char *find_comment(const char *start, const char *end)
{
    for (const char *at = start; at < end; at++)
        if ((*at == '#' || *at == ';') && (at == start || isspace((unsigned char)at[-1])))
            return at;
    return end;
}

static bool begin_section(struct ini_file *file, const char *start, const char *end)
{
    if (end[-1] != ']')
        return ini_reject(file, file->line, NOT_INI);
    start++;
    end = trim(&start, end - 1);
    char name[INI_LINE_BYTES];
    snprintf(name, sizeof name, "%.*s", (int)(end - start), start);
    file->seen[0] = '\0';
    return file->take_section(file, name);
}

/* Hands inih one line. Left to itself it would not say which line a setting is on, would pass over
 * a section with no settings, take an indented line for more of the last, and split a long one. */
static char *next_line(char *buffer, int capacity, void *stream)
{
    struct ini_file *file = stream;
    if (file->next == file->end || file->failed_line)
        return NULL;
    const char *start = file->next, *end = memchr(start, '\n', (size_t)(file->end - start));
    file->next = end ? end + 1 : file->end;
    file->line++;
    end = trim(&start, file->next);
    size_t whole_length = (size_t)(end - start);
    end = trim(&start, find_comment(start, end));
    size_t length = (size_t)(end - start);
    if (memchr(start, '\0', whole_length))
        ini_reject(file, file->line, "this is not UTF-8 text; save the file as UTF-8");
    else if (memchr(start, '\r', whole_length))
        ini_reject(file, file->line, "lines end with CR alone; save the file with LF or CRLF");
    else if (memmem(start, length, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE)))
        ini_reject(file, file->line, "it has a no-break space; type a plain one");
    else if (length >= (size_t)capacity - 1)
        ini_reject(file, file->line, "it is longer than %d characters", capacity - 2);
    else if (length == 0 || *start != '[' || begin_section(file, start, end))
        snprintf(buffer, (size_t)capacity, "%.*s", (int)length, start);
    return file->failed_line ? NULL : buffer;
}

static int take_setting(void *user, const char *section, const char *spelling, const char *value)
{
    (void)section;
    struct ini_file *file = user;
    char name[INI_LINE_BYTES], entry[INI_LINE_BYTES + 2];
    snprintf(name, sizeof name, "%s", spelling);
    for (char *letter = name; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    snprintf(entry, sizeof entry, " %s ", name);
    if (!file->repeatable || strcmp(name, file->repeatable) != 0) {
        if (*name && !strchr(name, ' ') && strstr(file->seen, entry))
            return ini_reject(file, file->line, "%s is given twice", name);
        size_t used = strlen(file->seen), entry_bytes = strlen(entry) + 1;
        if (used + entry_bytes <= sizeof file->seen)
            memcpy(file->seen + used, entry, entry_bytes);
    }
    return file->take_setting(file, name, value);
}

bool ini_file_parse(struct ini_file *file, const char *text, size_t length)
{
    file->next = text;
    file->end = text + length;
    size_t mark_bytes = strlen(BYTE_ORDER_MARK);
    if (length >= mark_bytes && memcmp(text, BYTE_ORDER_MARK, mark_bytes) == 0)
        file->next += mark_bytes;
    /* inih reads on past a line that it cannot parse, so a later one may have failed since. */
    int line = ini_parse_stream(next_line, file, take_setting, file);
    if (line != 0 && (line < file->line || !file->failed_line))
        ini_reject(file, line, NOT_INI);
    return !file->failed_line;
}

char *ini_file_load(const char *path, size_t *length, struct sleet_error *error)
{
    char *text = malloc(INI_FILE_BYTES + 1);
    FILE *file = text ? fopen(path, "re") : NULL;
    *length = file ? fread(text, 1, INI_FILE_BYTES + 1, file) : 0;
    int status = SLEET_OK;
    if (!file || ferror(file))
        status = error_set(error, SLEET_ERROR_SYSTEM, "cannot read it: %s", strerror(errno));
    else if (*length == 0) /* as a save that failed leaves it, and would revoke everyone */
        status = error_set(error, SLEET_ERROR_INVALID,
                           "it is empty; to list no tenants, leave a comment in it");
    else if (*length > INI_FILE_BYTES)
        status =
            error_set(error, SLEET_ERROR_LIMIT, "it is longer than %d MiB", INI_FILE_BYTES >> 20);
    if (file)
        fclose(file);
    if (status == SLEET_OK)
        return text;
    free(text);
    return NULL;
}
