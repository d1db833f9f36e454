#include "io/udp.h"

#include "io/clock.h"

#include <netinet/ip.h>
#include <netinet/udp.h>
#include <sys/epoll.h>

/* A batch of about this size is still in the cache when it is checked and copied into place. */
enum { BATCH_BYTES = 128 * 1024 };

/* After a small packet with no ECN mark, this many more may be read bare before one is looked at.
 */
enum { SMALL_BYTES = 512, BARE_READS = 15 };

static int control_int(const struct cmsghdr *control)
{
    int value;
    memcpy(&value, CMSG_DATA(control), sizeof value);
    return value;
}

/* The kernel stamps packets with the wall clock, so only a stamp's age is of use. */
static void read_control(struct msghdr *message, struct udp_socket *socket, uint64_t wall_ns,
                         struct arrival *arrival, struct udp_batch *batch)
{
    for (struct cmsghdr *control = CMSG_FIRSTHDR(message); control;
         control = CMSG_NXTHDR(message, control)) {
        int level = control->cmsg_level;
        int type = control->cmsg_type;
        if (level == SOL_SOCKET && type == SCM_TIMESTAMPNS) {
            struct timespec stamp;
            memcpy(&stamp, CMSG_DATA(control), sizeof stamp);
            arrival->arrived_ns = excess(batch->now_ns, excess(wall_ns, timespec_to_ns(stamp)));
        } else if (level == SOL_SOCKET && type == SO_RXQ_OVFL) {
            uint32_t total = (uint32_t)control_int(control);
            batch->drops += total - socket->drops;
            socket->drops = total;
        } else if (level == SOL_UDP && type == UDP_GRO && control_int(control) > 0) {
            arrival->packet_bytes = (size_t)control_int(control);
        } else if (level == IPPROTO_IP && type == IP_TOS) {
            arrival->marked = IPTOS_ECN(*CMSG_DATA(control)) == IPTOS_ECN_CE;
        } else if (level == IPPROTO_IPV6 && type == IPV6_TCLASS) {
            arrival->marked = IPTOS_ECN(control_int(control)) == IPTOS_ECN_CE;
        }
    }
}

static size_t read_datagrams(struct udp *udp, int descriptor, unsigned limit)
{
    if (limit > 1) {
        int count = recvmmsg(descriptor, udp->messages, limit, MSG_DONTWAIT, NULL);
        return count > 0 ? (size_t)count : 0;
    }
    ssize_t length = recvmsg(descriptor, &udp->messages[0].msg_hdr, MSG_DONTWAIT);
    udp->messages[0].msg_len = (unsigned)length;
    return length >= 0;
}

/* The kernel's notes on a packet cost a tenth of its latency, and a small packet that is read the
 * moment it comes can do without: it arrived now, and the count of drops is a running one. */
static void read_bare(struct udp *udp, int descriptor, uint8_t socket, struct udp_batch *batch)
{
    struct udp_receive_slot *slot = &udp->slots[0];
    ssize_t length = recvfrom(descriptor, slot->buffer.iov_base, slot->buffer.iov_len, MSG_DONTWAIT,
                              &slot->source.any, &(socklen_t){sizeof slot->source});
    batch->count = length >= 0;
    batch->full = batch->count;
    batch->drops = 0;
    if (!batch->count)
        return;
    batch->now_ns = monotonic_ns();
    batch->arrivals[0] = (struct arrival){
        .bytes = slot->buffer.iov_base,
        .length = (size_t)length,
        .arrived_ns = batch->now_ns,
        .source = socket_address_read(&slot->source.any),
        .socket = socket,
        .hurried = true,
    };
    udp->bare_reads_left = length <= SMALL_BYTES ? udp->bare_reads_left - 1 : 0;
}

void udp_receive(struct udp *udp, uint8_t socket, bool expect_one, struct udp_batch *batch)
{
    struct udp_socket *from = &udp->sockets[socket];
    struct udp_twin *twin = &udp->twins[socket];
    if (expect_one && !twin->open && udp->bare_reads_left) {
        read_bare(udp, from->descriptor, socket, batch);
        return;
    }
    unsigned limit = expect_one ? 1 : udp->batch_limit;
    batch->count = read_datagrams(udp, from->descriptor, limit);
    batch->full = batch->count == limit;
    if (!batch->count && twin->open) {
        from = &twin->socket;
        batch->count = read_datagrams(udp, from->descriptor, limit);
        batch->full = batch->count == limit;
    }
    batch->drops = 0;
    if (!batch->count)
        return;
    /* In this order, being preempted in between makes packets look late and never early. */
    uint64_t wall_ns = clock_read_ns(CLOCK_REALTIME);
    batch->now_ns = monotonic_ns();
    size_t bytes = 0;
    for (size_t index = 0; index < batch->count; index++) {
        struct mmsghdr *message = &udp->messages[index];
        struct udp_receive_slot *slot = &udp->slots[index];
        batch->arrivals[index] = (struct arrival){
            .bytes = slot->buffer.iov_base,
            .length = message->msg_len,
            .packet_bytes = message->msg_len,
            .arrived_ns = batch->now_ns,
            .source = socket_address_read(&slot->source.any),
            .socket = socket,
        };
        read_control(&message->msg_hdr, from, wall_ns, &batch->arrivals[index], batch);
        message->msg_hdr.msg_namelen = sizeof slot->source;
        message->msg_hdr.msg_controllen = sizeof slot->control;
        bytes += message->msg_len;
        bool plain = message->msg_len <= SMALL_BYTES && !batch->arrivals[index].marked;
        udp->bare_reads_left = plain ? BARE_READS : 0;
    }
    udp->batch_limit =
        (unsigned)clamp_u64(BATCH_BYTES * batch->count / (bytes + 1), 2, UDP_RECEIVE_BATCH);
}

uint64_t udp_ready_side_sockets(const struct udp *udp)
{
    struct epoll_event events[2 * MAX_SOCKETS];
    int count = epoll_wait(udp->side_epoll, events, (int)ARRAY_LENGTH(events), 0);
    uint64_t ready = 0;
    for (int index = 0; index < count; index++)
        ready |= bit(events[index].data.u32);
    return ready;
}
