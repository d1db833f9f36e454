#include "cli/memory/output.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "cli/interrupt.h"

enum { MOST_LINKS = 40 };

bool output_is_standard(const char *path)
{
    struct stat named, standard;
    return strcmp(path, "-") == 0 ||
           (stat(path, &named) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
            named.st_dev == standard.st_dev && named.st_ino == standard.st_ino);
}

static bool refuse(int cause)
{
    errno = cause;
    return false;
}

/* `name` in the folder that `path` is in. */
static bool name_beside(const char *path, const char *name, char result[PATH_MAX])
{
    const char *slash = strrchr(path, '/');
    int folder_length = slash && *name != '/' ? (int)(slash + 1 - path) : 0;
    int length = snprintf(result, PATH_MAX, "%.*s%s", folder_length, path, name);
    return (length >= 0 && length < PATH_MAX) || refuse(ENAMETOOLONG);
}

/* Stops at a link of /proc, such as /dev/fd/3 is: that stands for an open file, not for a path. */
static bool follow_links(char path[PATH_MAX], bool *is_descriptor)
{
    for (int links = 0; links < MOST_LINKS; links++) {
        char target[PATH_MAX], next[PATH_MAX];
        struct statfs system;
        ssize_t length = readlink(path, target, sizeof target - 1);
        if (length < 0)
            return true;
        target[length] = '\0';
        *is_descriptor = name_beside(path, ".", next) && statfs(next, &system) == 0 &&
                         system.f_type == PROC_SUPER_MAGIC;
        if (*is_descriptor)
            return true;
        if (!name_beside(path, target, next))
            return false;
        memcpy(path, next, PATH_MAX);
    }
    return refuse(ELOOP);
}

/* `old` is the file that it will replace, or NULL. */
static bool open_temporary(struct output *output, const struct stat *old)
{
    char name[PATH_MAX];
    if ((old && access(output->path, W_OK) != 0) ||
        !name_beside(output->path, ".sleet-get-XXXXXX", name))
        return false;
    /* From here on there is something to remove, so signals must not end the process. */
    interrupt_catch();
    signal(SIGXFSZ, SIG_IGN);
    output->descriptor = mkostemp(name, O_CLOEXEC);
    if (output->descriptor < 0)
        return false;
    memcpy(output->temporary, name, sizeof name);
    mode_t mask = umask(0);
    umask(mask);
    /* Only root may give a file away, and some file systems have neither owners nor modes. */
    if (old && fchown(output->descriptor, old->st_uid, old->st_gid) != 0 && errno != EPERM &&
        errno != EINVAL)
        return false;
    return fchmod(output->descriptor, old ? old->st_mode & ACCESSPERMS : DEFFILEMODE & ~mask) ==
               0 ||
           errno == EPERM;
}

bool output_open(struct output *output, const char *path)
{
    *output = (struct output){.descriptor = -1};
    bool is_descriptor = strcmp(path, "-") == 0;
    if (!*path)
        return refuse(ENOENT);
    if (!name_beside("", path, output->path) ||
        (!is_descriptor && !follow_links(output->path, &is_descriptor)))
        return false;
    struct stat old;
    if (is_descriptor && output_is_standard(path))
        output->descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    else if (stat(output->path, &old) != 0)
        return errno == ENOENT && open_temporary(output, NULL);
    else if (S_ISREG(old.st_mode) && !is_descriptor)
        return open_temporary(output, &old);
    else
        output->descriptor = open(output->path, O_WRONLY | O_CLOEXEC | O_NOCTTY |
                                                    (S_ISREG(old.st_mode) ? O_APPEND : 0));
    return output->descriptor >= 0;
}

bool output_write(struct output *output, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t written = write(output->descriptor, (const char *)bytes + done, length - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = output->descriptor, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return false;
    }
    return true;
}

bool output_finish(struct output *output)
{
    if (!*output->temporary)
        return true;
    if (fsync(output->descriptor) != 0 || rename(output->temporary, output->path) != 0)
        return false;
    *output->temporary = '\0';
    return true;
}

void output_close(struct output *output)
{
    if (*output->temporary)
        unlink(output->temporary);
    if (output->descriptor >= 0)
        close(output->descriptor);
}
