/* `sleet memory put`. Whatever stops it before the commit, closing the value undoes it. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/failure.h"
#include "cli/interrupt.h"
#include "cli/memory/verbs.h"

enum { LOOK_FOR_SIGNAL_MS = 100 };

struct upload {
    const struct memory_request *request;
    int input;
    uint64_t expected_bytes; /* 0 if that is not known */
    struct bar bar;
    uint8_t chunk[CHUNK_BYTES];
};

static bool open_input(struct upload *upload)
{
    const char *file = upload->request->file;
    upload->input = strcmp(file, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)
                                           : open(file, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    struct stat status;
    if (upload->input < 0 || fstat(upload->input, &status) != 0)
        return false;
    if (S_ISREG(status.st_mode))
        upload->expected_bytes =
            excess((uint64_t)status.st_size, (uint64_t)lseek(upload->input, 0, SEEK_CUR));
    errno = EISDIR;
    return !S_ISDIR(status.st_mode);
}

/* Returns what there is, 0 at the end or after a signal, or -1. */
static ssize_t read_chunk(struct upload *upload)
{
    while (!interrupt_requested()) {
        struct pollfd input = {.fd = upload->input, .events = POLLIN};
        int ready = poll(&input, 1, LOOK_FOR_SIGNAL_MS);
        if (!ready)
            continue;
        ssize_t length = ready < 0 ? -1 : read(upload->input, upload->chunk, CHUNK_BYTES);
        if (length >= 0 || (errno != EINTR && errno != EAGAIN))
            return length;
    }
    return 0;
}

static int copy_in(struct upload *upload, sleet_value *value)
{
    const struct memory_request *request = upload->request;
    struct bar *bar = &upload->bar;
    struct sleet_error error;
    *bar = bar_begin(!request->quiet && !isatty(upload->input), upload->expected_bytes);
    for (ssize_t length; (length = read_chunk(upload)) != 0; bar_advance(bar, (uint64_t)length)) {
        if (length < 0)
            return memory_fail_file(request, bar, "read");
        if (sleet_value_write(value, bar->done_bytes, upload->chunk, (size_t)length, &error) < 0)
            return memory_fail(request, bar, error.reason);
    }
    /* Ctrl-C also ends the program that feeds a pipe, which must not pass for the value's end. */
    if (interrupt_requested())
        return memory_fail(request, bar, "interrupted");
    if (sleet_value_commit(value, &error) < 0)
        return memory_fail(request, bar, error.reason);
    return memory_succeed(request, bar);
}

static int put_input(struct upload *upload)
{
    const struct memory_request *request = upload->request;
    sleet_pool *pool;
    sleet_value *value;
    struct sleet_error error;
    int code = memory_open_pool(request, &pool);
    if (code != EXIT_OK)
        return code;
    interrupt_catch();
    if (sleet_value_create(pool, request->name, upload->expected_bytes, &value, &error) < 0)
        code = memory_fail(request, &upload->bar, error.reason);
    else
        code = copy_in(upload, value);
    sleet_value_close(value);
    sleet_pool_close(pool);
    return code;
}

int memory_put(const struct memory_request *request)
{
    static struct upload upload;
    upload.request = request;
    int code =
        open_input(&upload) ? put_input(&upload) : memory_fail_file(request, &upload.bar, "read");
    if (upload.input >= 0)
        close(upload.input);
    return code;
}
