#include "memory/pool/presence.h"

#include "base/error.h"
#include "io/clock.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum { BOOT_ID_BYTES = 36, LOOKS_A_SECOND = 10, UNKNOWN_SCOPE = 0 };

/* Abstract sockets are seen throughout one network namespace of one running kernel. */
static uint64_t own_scope(void)
{
    char boot_id[BOOT_ID_BYTES + 1] = "";
    struct stat namespace;
    int file = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return UNKNOWN_SCOPE;
    bool known = read(file, boot_id, BOOT_ID_BYTES) == BOOT_ID_BYTES &&
                 stat("/proc/thread-self/ns/net", &namespace) == 0;
    close(file);
    return known ? name_digest_of(boot_id).words[0] ^ namespace.st_ino : UNKNOWN_SCOPE;
}

static struct sockaddr_un address_of(const struct generation *generation)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "sleet-put-%016" PRIx64,
             generation->nonce);
    return address;
}

uint64_t presence_now_s(void)
{
    return clock_read_ns(CLOCK_REALTIME) / SECOND;
}

int presence_begin(struct generation *generation, struct sleet_error *error)
{
    *generation = (struct generation){.started_s = presence_now_s(), .scope = own_scope()};
    if (getentropy(&generation->nonce, sizeof generation->nonce) != 0)
        return error_set(error, SLEET_ERROR_SYSTEM, "the kernel gives no entropy");
    struct sockaddr_un address = address_of(generation);
    int held = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (held >= 0 && bind(held, (const struct sockaddr *)&address, sizeof address) == 0)
        return held;
    error_set(error, SLEET_ERROR_SYSTEM, "cannot open a local socket: %s", strerror(errno));
    if (held >= 0)
        close(held);
    return SLEET_ERROR_SYSTEM;
}

static bool socket_has_closed(const struct generation *generation)
{
    struct sockaddr_un address = address_of(generation);
    int probe = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (probe < 0)
        return false;
    bool closed = connect(probe, (const struct sockaddr *)&address, sizeof address) != 0 &&
                  errno == ECONNREFUSED;
    close(probe);
    return closed;
}

static bool read_lease(struct site *site, const struct holding *label, uint64_t *lease_s)
{
    uint64_t stored = 0;
    int status = sleet_memory_read(site->memory, &label->handle, 0, &stored, sizeof stored, NULL);
    *lease_s = be64toh(stored);
    return site_note(site, label->node, status) == SLEET_OK;
}

static bool lease_has_run_out(struct site *site, const struct holding *label)
{
    uint64_t first_s, later_s;
    if (!read_lease(site, label, &first_s) ||
        excess(presence_now_s(), max_u64(first_s, label->part.generation.started_s)) < LEASE_TERM_S)
        return false;
    for (uint64_t end_ns = monotonic_ns() + LEASE_WATCH_S * SECOND; monotonic_ns() < end_ns;) {
        struct timespec pause = timespec_from_ns(SECOND / LOOKS_A_SECOND);
        nanosleep(&pause, NULL);
        if (!read_lease(site, label, &later_s) || later_s != first_s)
            return false;
    }
    return true;
}

bool presence_has_ended(struct site *site, const struct holding *label)
{
    const struct generation *generation = &label->part.generation;
    if (generation->scope != UNKNOWN_SCOPE && generation->scope == own_scope())
        return socket_has_closed(generation);
    return lease_has_run_out(site, label);
}
