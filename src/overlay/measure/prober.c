#include "overlay/measure/prober.h"

#include "io/clock.h"
#include "io/resolve.h"

#include <errno.h>
#include <unistd.h>

/* So that a flood on one socket cannot keep the caller from its deadlines. */
enum { MOST_READS_AT_ONCE = 256 };
enum { SINK_LANES = 8 };

/* Returns its index, or a negative errno. */
static int socket_for(struct prober *prober, size_t lane, int family)
{
    for (size_t index = 0; index < prober->count; index++)
        if (prober->uses[index].lane == lane && prober->uses[index].family == family)
            return (int)index;
    int descriptor = socket(family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor < 0)
        return -errno;
    union socket_address local;
    socklen_t length = socket_address_from(&local, family, &(struct address){0});
    if (setsockopt(descriptor, SOL_SOCKET, SO_TIMESTAMPNS, &(int){1}, sizeof(int)) != 0 ||
        bind(descriptor, &local.any, length) != 0 ||
        getsockname(descriptor, &local.any, &length) != 0) {
        int cause = errno;
        close(descriptor);
        return -cause;
    }
    size_t index = prober->count++;
    prober->sockets[index] = (struct pollfd){.fd = descriptor, .events = POLLIN};
    prober->uses[index].lane = lane;
    prober->uses[index].family = family;
    prober->uses[index].port = socket_address_read(&local.any).port;
    return (int)index;
}

int prober_send(struct prober *prober, size_t lane, const struct probe *probe)
{
    const struct address *first_hop = probe_first_hop(probe);
    int family = host_is_ipv4(&first_hop->host) ? AF_INET : AF_INET6;
    int index = socket_for(prober, lane, family);
    if (index < 0)
        return index;
    uint8_t packet[MAX_PROBE_BYTES];
    size_t length = probe_write(probe, prober->keys, prober->uses[index].port, packet);
    union socket_address target;
    socklen_t target_length = socket_address_from(&target, family, first_hop);
    if (sendto(prober->sockets[index].fd, packet, length, 0, &target.any, target_length) < 0)
        return -errno;
    return prober->uses[index].port;
}

/* The kernel's stamp leaves out the time that this thread waited for a core. It is on the wall
 * clock, which may have been set meanwhile, so an unlikely age is not believed. */
static uint64_t arrival_ns(struct msghdr *message)
{
    const struct cmsghdr *control = CMSG_FIRSTHDR(message);
    if (!control || control->cmsg_type != SCM_TIMESTAMPNS)
        return monotonic_ns();
    struct timespec stamp;
    memcpy(&stamp, CMSG_DATA(control), sizeof stamp);
    uint64_t age_ns = clock_read_ns(CLOCK_REALTIME) - timespec_to_ns(stamp);
    return monotonic_ns() - (age_ns < SECOND ? age_ns : 0);
}

static void drain(const struct prober *prober, int descriptor, answer_taker *take, void *context)
{
    for (int reads = 0; reads < MOST_READS_AT_ONCE; reads++) {
        uint8_t packet[MAX_PROBE_BYTES];
        _Alignas(struct cmsghdr) uint8_t control[CMSG_SPACE(sizeof(struct timespec))];
        struct msghdr message = {.msg_iov = &(struct iovec){packet, sizeof packet},
                                 .msg_iovlen = 1,
                                 .msg_control = control,
                                 .msg_controllen = sizeof control};
        ssize_t length = recvmsg(descriptor, &message, 0);
        if (length < 0)
            return;
        struct answer answer;
        if (answer_read(packet, (size_t)length, prober->keys, &answer))
            take(context, &answer, arrival_ns(&message));
    }
}

void prober_await(struct prober *prober, uint64_t deadline_ns, answer_taker *take, void *context)
{
    struct timespec patience = timespec_from_ns(excess(deadline_ns, monotonic_ns()));
    if (ppoll(prober->sockets, prober->count, &patience, NULL) <= 0)
        return;
    for (size_t index = 0; index < prober->count; index++)
        if (prober->sockets[index].revents)
            drain(prober, prober->sockets[index].fd, take, context);
}

void prober_close(struct prober *prober)
{
    while (prober->count)
        close(prober->sockets[--prober->count].fd);
}

/* A probe that the kernel refuses is lost like any other. */
static void send_on_any_lane(void *context, const struct probe *probe)
{
    prober_send(context, probe->id % SINK_LANES, probe);
}

struct probe_sink prober_sink(struct prober *prober)
{
    return (struct probe_sink){send_on_any_lane, prober};
}
