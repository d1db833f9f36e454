#include "overlay/directory/directory.h"

#include "base/error.h"
#include "io/clock.h"
#include "overlay/ticker.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const uint64_t FILE_PERIOD_NS = 250 * MILLISECOND;
static const uint64_t FILE_RETRY_NS = 10 * SECOND;
static const uint64_t ETCD_PERIOD_NS = SECOND;

enum health { SOUND, FLAWED, UNREADABLE };

struct directory {
    struct directory_settings settings;
    struct ticker ticker;
    struct etcd *etcd; /* NULL for a file */
    enum health health;
    bool lacks_us;             /* of etcd's latest listing */
    uint64_t forgets_after_ns; /* of etcd */
    struct stat seen, read;    /* of the file: at the last look, and when it was last parsed */
    uint64_t retry_ns;         /* of a file that failed, since a host may resolve later */
    pthread_mutex_t lock;      /* for the rest */
    bool has_changed, is_known;
    struct node_list list;
};

bool directory_is_etcd(const char *place)
{
    return strstr(place, "://");
}

static void publish(struct directory *directory, const struct node_list *list)
{
    pthread_mutex_lock(&directory->lock);
    directory->has_changed |=
        !directory->is_known || list->count != directory->list.count ||
        memcmp(list->nodes, directory->list.nodes, list->count * sizeof *list->nodes) != 0;
    directory->is_known = true;
    directory->list = *list;
    pthread_mutex_unlock(&directory->lock);
}

bool directory_take_change(struct directory *directory, struct node_list *list)
{
    pthread_mutex_lock(&directory->lock);
    bool has_changed = directory->has_changed;
    if (has_changed)
        *list = directory->list;
    directory->has_changed = false;
    pthread_mutex_unlock(&directory->lock);
    return has_changed;
}

static void note_health(struct directory *directory, enum health health, const char *trouble)
{
    char message[2 * SLEET_REASON_BYTES];
    if (health == SOUND)
        snprintf(message, sizeof message, "the nodes at %s can be read again",
                 directory->settings.place);
    else
        snprintf(message, sizeof message, "%s; going on with the known nodes (%zu)", trouble,
                 directory->list.count);
    if (directory->health != health && !directory->ticker.stopping)
        directory->settings.warn(message);
    directory->health = health;
}

/* ---- A file ---- */

static bool load_file(const char *path, struct node_list *list, struct sleet_error *error)
{
    char text[MAX_NODE_FILE_BYTES + 1];
    struct stat status;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    ssize_t length = -1;
    if (descriptor < 0 || fstat(descriptor, &status) != 0 ||
        (S_ISREG(status.st_mode) && (length = read(descriptor, text, sizeof text)) < 0))
        error_set(error, SLEET_ERROR_SYSTEM, "cannot read it: %s", strerror(errno));
    else if (length < 0)
        error_set(error, SLEET_ERROR_INVALID, "it must be a plain file, to be read again");
    else if (length > MAX_NODE_FILE_BYTES)
        error_set(error, SLEET_ERROR_LIMIT, "it is longer than %d KiB", MAX_NODE_FILE_BYTES >> 10);
    if (descriptor >= 0)
        close(descriptor);
    return length >= 0 && length <= MAX_NODE_FILE_BYTES &&
           node_list_parse(text, (size_t)length, list, error);
}

/* All zeros if there is none. */
static struct stat look_at(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status : (struct stat){0};
}

static bool is_same_version(const struct stat *a, const struct stat *b)
{
    return a->st_ino == b->st_ino && a->st_size == b->st_size &&
           timespec_to_ns(a->st_ctim) == timespec_to_ns(b->st_ctim);
}

static bool read_file(struct directory *directory, struct sleet_error *error)
{
    const char *path = directory->settings.place;
    struct node_list list = {0};
    struct sleet_error cause;
    bool is_excused = directory->settings.may_be_missing && !directory->seen.st_ino;
    bool loaded = is_excused || load_file(path, &list, &cause);
    directory->read = directory->seen;
    directory->retry_ns = loaded ? NEVER : monotonic_ns() + FILE_RETRY_NS;
    if (loaded)
        publish(directory, &list);
    else
        error_set(error, SLEET_ERROR_SYSTEM, "nodes file %.100s: %s", path, cause.reason);
    return loaded;
}

/* It waits for the file to rest, so as not to read one that is half written. */
static uint64_t follow_file(void *context)
{
    struct directory *directory = context;
    struct stat before = directory->seen;
    directory->seen = look_at(directory->settings.place);
    bool is_new = !is_same_version(&directory->seen, &directory->read);
    if (is_same_version(&directory->seen, &before) &&
        (is_new || monotonic_ns() >= directory->retry_ns)) {
        struct sleet_error error;
        bool loaded = read_file(directory, &error);
        if (is_new && !loaded)
            directory->health = SOUND; /* so that each wrong version is named */
        note_health(directory, loaded ? SOUND : UNREADABLE, error.reason);
    }
    return FILE_PERIOD_NS;
}

/* ---- etcd ---- */

static void take_listing(struct directory *directory, struct etcd_listing *listing)
{
    directory->lacks_us =
        !listing->has_more && !node_list_has(&listing->list, &directory->settings.advertised);
    /* After an outage, nodes need a moment to register again, and must not be dropped meanwhile. */
    for (size_t index = 0;
         monotonic_ns() < directory->forgets_after_ns && index < directory->list.count; index++)
        node_list_add(&listing->list, &directory->list.nodes[index]);
    publish(directory, &listing->list);
    struct sleet_error flaw;
    if (listing->has_more)
        error_set(&flaw, SLEET_ERROR_LIMIT, "etcd lists more than %d nodes", MAX_NODES);
    else
        error_set(&flaw, SLEET_ERROR_ADDRESS, "%zu of etcd's entries name no usable address",
                  listing->ignored);
    note_health(directory, listing->has_more || listing->ignored ? FLAWED : SOUND, flaw.reason);
}

static uint64_t follow_etcd(void *context)
{
    struct directory *directory = context;
    const struct directory_settings *settings = &directory->settings;
    struct etcd_listing listing;
    struct sleet_error error;
    bool is_registered =
        !settings->advertised.port ||
        etcd_register(directory->etcd, &settings->advertised, directory->lacks_us, &error);
    if (is_registered && etcd_list(directory->etcd, settings->allows_loopback, &listing, &error)) {
        take_listing(directory, &listing);
    } else {
        directory->forgets_after_ns = monotonic_ns() + 2 * ETCD_LEASE_SECONDS * SECOND;
        note_health(directory, UNREADABLE, error.reason);
    }
    return ETCD_PERIOD_NS;
}

static int connect_source(struct directory *directory, struct sleet_error *error)
{
    struct directory_settings *settings = &directory->settings;
    struct etcd_settings *etcd = &settings->etcd;
    etcd->urls = settings->place;
    if (directory_is_etcd(settings->place))
        return etcd_open(etcd, &directory->ticker.stopping, &directory->etcd, error);
    directory->seen = look_at(settings->place);
    return read_file(directory, error) ? SLEET_OK : SLEET_ERROR_SYSTEM;
}

int directory_open(const struct directory_settings *settings, struct directory **opened,
                   struct sleet_error *error)
{
    struct directory *directory = calloc(1, sizeof *directory);
    if (!directory)
        return error_set(error, SLEET_ERROR_NO_MEMORY, "out of memory");
    directory->settings = *settings;
    pthread_mutex_init(&directory->lock, NULL);
    int status = connect_source(directory, error);
    if (status == SLEET_OK)
        status = ticker_start(&directory->ticker, directory->etcd ? follow_etcd : follow_file,
                              directory, error);
    if (status == SLEET_OK)
        *opened = directory;
    else
        directory_close(directory);
    return status;
}

void directory_close(struct directory *directory)
{
    ticker_stop(&directory->ticker);
    if (directory->etcd) {
        etcd_withdraw(directory->etcd);
        etcd_close(directory->etcd);
    }
    pthread_mutex_destroy(&directory->lock);
    free(directory);
}
