/* These bypass stdio, whose buffers would keep a copy of the key. */
#include "io/key_file.h"

#include "base/config.h"
#include "base/error.h"
#include "io/file_limit.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_KEY_FILE_BYTES = 4096, KEY_DIGITS = 2 * KEY_BYTES };

/* Someone may have put the key itself where its file's name belongs. */
static bool may_hold_a_key(const char *path)
{
    for (const char *at = path; *at; at++)
        if (strspn(at, "0123456789abcdefABCDEF") >= KEY_DIGITS)
            return true;
    return strcasestr(path, "sleet-key-1:");
}

static int fail(const char *path, const char *what, const char *cause, struct sleet_error *error)
{
    if (may_hold_a_key(path))
        return error_set(error, SLEET_ERROR_KEY_FILE,
                         "the key file %s%s; its name is not shown, because it looks like a key",
                         what, cause);
    /* The end of a long path says more than its start. */
    size_t hidden = excess(strlen(path), 120);
    return error_set(error, SLEET_ERROR_KEY_FILE, "key file '%s%s' %s%s", hidden ? "..." : "",
                     path + hidden, what, cause);
}

/* Returns the length, or -1 with errno set. A pipe is read to its end, but not waited for if it has
 * no writer. */
static ssize_t read_whole(const char *path, char *text, size_t capacity)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (descriptor < 0)
        return -1;
    size_t length = 0;
    ssize_t count = fcntl(descriptor, F_SETFL, 0) < 0 ? -1 : 1;
    while (count > 0 && length < capacity) {
        count = TEMP_FAILURE_RETRY(read(descriptor, text + length, capacity - length));
        length += count > 0 ? (size_t)count : 0;
    }
    int cause = errno;
    close(descriptor);
    errno = cause;
    return count < 0 ? -1 : (ssize_t)length;
}

static int read_job_key(struct key *key, struct sleet_error *error)
{
    const char *text = secure_getenv(JOB_KEY_VARIABLE);
    const char *fault = text ? key_parse(text, strlen(text), key) : "is not set";
    return fault ? error_set(error, SLEET_ERROR_KEY_FILE, JOB_KEY_VARIABLE " %s", fault) : SLEET_OK;
}

int key_file_read(const char *path, struct key *key, struct sleet_error *error)
{
    if (strcmp(path, JOB_KEY_FILE) == 0)
        return read_job_key(key, error);
    char text[MAX_KEY_FILE_BYTES + 1];
    ssize_t length = read_whole(path, text, sizeof text);
    const char *cause = length < 0 ? strerror(errno) : "";
    const char *fault = "cannot be read: ";
    if (length > MAX_KEY_FILE_BYTES)
        fault = "is not a Sleet key: it is longer than 4 KiB";
    else if (length >= 0)
        fault = key_parse(text, (size_t)length, key);
    wipe(text, sizeof text);
    return fault ? fail(path, fault, cause, error) : SLEET_OK;
}

/* These two return 0 or an errno. */

static int write_key(int descriptor, const struct key *key)
{
    char text[KEY_TEXT_BYTES];
    size_t length = key_format(key, text);
    int cause = file_limit_allows(length) ? 0 : EFBIG;
    for (size_t written = 0; !cause && written < length;) {
        ssize_t count = TEMP_FAILURE_RETRY(write(descriptor, text + written, length - written));
        cause = count < 0 ? errno : 0;
        written += (size_t)count;
    }
    wipe(text, sizeof text);
    return !cause && fsync(descriptor) != 0 ? errno : cause;
}

/* A file lasts only once its name does. A folder that we may not read cannot be asked. */
static int sync_folder(const char *path)
{
    char copy[PATH_MAX];
    (void)snprintf(copy, sizeof copy, "%s", path);
    int descriptor = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return errno == EACCES ? 0 : errno;
    int cause = fsync(descriptor) != 0 && errno != EINVAL ? errno : 0;
    close(descriptor);
    return cause;
}

int key_file_create(const char *path, const struct key *key, struct sleet_error *error)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (descriptor < 0 && errno == EEXIST)
        return fail(path, "already exists, and a key is never overwritten", "", error);
    if (descriptor < 0)
        return fail(path, "cannot be created: ", strerror(errno), error);
    int cause = write_key(descriptor, key);
    close(descriptor);
    if (!cause)
        cause = sync_folder(path);
    if (!cause)
        return SLEET_OK;
    unlink(path);
    return fail(path, "cannot be written: ", strerror(cause), error);
}
