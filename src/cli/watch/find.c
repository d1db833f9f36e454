/* Finding endpoints by the descriptors that /proc lists. */
#include "cli/watch/subject.h"

#include "base/quantity.h"
#include "cli/text.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PATH_BYTES = 64 };

struct process_facts {
    bool is_ours;
    bool is_stopped;
    long threads;
    long own_number; /* in its own PID namespace */
};

/* The kernel escapes the name in this file, so that it cannot pose as another line. */
static struct process_facts read_facts(pid_t process)
{
    struct process_facts facts = {.own_number = process};
    char path[PATH_BYTES], *line = NULL;
    snprintf(path, sizeof path, "/proc/%d/status", process);
    FILE *file = fopen(path, "re");
    if (!file)
        return facts;
    for (size_t size = 0; getline(&line, &size, file) > 0;) {
        char *value = strchr(line, '\t');
        if (!value)
            continue;
        *value++ = '\0';
        const char *second = strchr(value, '\t'), *last = strrchr(value, '\t');
        if (strcmp(line, "State:") == 0)
            facts.is_stopped = *value == 'T' || *value == 't';
        else if (strcmp(line, "Uid:") == 0)
            facts.is_ours = second && strtoul(second, NULL, 10) == geteuid();
        else if (strcmp(line, "NSpid:") == 0)
            facts.own_number = strtol(last ? last : value, NULL, 10);
        else if (strcmp(line, "Threads:") == 0)
            facts.threads = strtol(value, NULL, 10);
    }
    free(line);
    fclose(file);
    return facts;
}

/* A process names itself with any bytes, and the kernel may cut a character in two. */
static void read_name(pid_t process, char name[PROCESS_NAME_BYTES])
{
    char path[PATH_BYTES];
    snprintf(path, sizeof path, "/proc/%d/comm", process);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, name, PROCESS_NAME_BYTES);
    if (file >= 0)
        close(file);
    name[length > 0 ? length - 1 : 0] = '\0';
    text_make_utf8(name);
}

/* To open a device or a socket may act on it, so what is there is first pinned and looked at. */
int process_open_descriptor(pid_t process, int descriptor, mode_t type, ino_t inode, int flags)
{
    char path[PATH_BYTES];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", process, descriptor);
    int pinned = open(path, O_PATH | O_CLOEXEC);
    if (pinned < 0)
        return -1;
    struct stat file;
    bool matches =
        fstat(pinned, &file) == 0 && (file.st_mode & S_IFMT) == type && file.st_ino == inode;
    snprintf(path, sizeof path, "/proc/self/fd/%d", pinned);
    int opened = matches ? open(path, flags | O_NONBLOCK | O_CLOEXEC) : -1;
    close(pinned);
    return opened;
}

/* False for anything but a number. */
static bool entry_number(const struct dirent *entry, int *number)
{
    uint64_t value = 0;
    bool is_number = quantity_parse_count(entry->d_name, &value) && value <= INT_MAX;
    *number = (int)value;
    return is_number;
}

/* Fills in the descriptor, the inode and the head. */
static bool is_watch_file(DIR *folder, const struct dirent *entry, struct subject *subject)
{
    static const char LINK[] = "/memfd:" WATCH_FILE_NAME " (deleted)";
    char link[sizeof LINK];
    struct stat status;
    if (!entry_number(entry, &subject->descriptor) ||
        readlinkat(dirfd(folder), entry->d_name, link, sizeof link) != sizeof LINK - 1 ||
        memcmp(link, LINK, sizeof LINK - 1) != 0 ||
        fstatat(dirfd(folder), entry->d_name, &status, 0) != 0)
        return false;
    subject->inode = status.st_ino;
    int file = process_open_descriptor(subject->process, subject->descriptor, S_IFREG,
                                       subject->inode, O_RDONLY);
    if (file < 0)
        return false;
    ssize_t length = pread(file, &subject->head, sizeof subject->head, 0);
    close(file);
    return length >= (ssize_t)offsetof(struct watch_head, doorbell_inode) &&
           memcmp(subject->head.magic, WATCH_MAGIC, sizeof subject->head.magic) == 0;
}

static bool add(struct subject_list *list, struct subject *subject)
{
    if (subject->head.version != WATCH_VERSION) {
        subject->head = (struct watch_head){.rank = WATCH_NO_RANK};
        subject->state = SUBJECT_INCOMPATIBLE;
    }
    read_name(subject->process, subject->name);
    /* The room doubles at each power of two. */
    if (!(list->count & (list->count - 1))) {
        struct subject *all = reallocarray(list->all, 2 * list->count + 1, sizeof *all);
        if (!all)
            return false;
        list->all = all;
    }
    list->all[list->count++] = *subject;
    return true;
}

bool subjects_find_in(struct subject_list *list, pid_t process)
{
    struct process_facts facts = read_facts(process);
    char path[PATH_BYTES];
    snprintf(path, sizeof path, "/proc/%d/fd", process);
    /* An endpoint has a thread of its own, which rules most processes out. */
    DIR *folder = facts.is_ours && facts.threads > 1 ? opendir(path) : NULL;
    if (!folder)
        return true;
    bool fits = true;
    for (const struct dirent *entry; fits && (entry = readdir(folder));) {
        struct subject subject = {.process = process,
                                  .state = facts.is_stopped ? SUBJECT_STOPPED : SUBJECT_ASKED};
        if (is_watch_file(folder, entry, &subject) && subject.head.process == facts.own_number)
            fits = add(list, &subject);
    }
    closedir(folder);
    return fits;
}

bool subjects_find_all(struct subject_list *list)
{
    DIR *folder = opendir("/proc");
    if (!folder)
        return false;
    bool fits = true;
    int process;
    for (const struct dirent *entry; fits && (entry = readdir(folder));)
        fits = !entry_number(entry, &process) || subjects_find_in(list, process);
    closedir(folder);
    return fits;
}
