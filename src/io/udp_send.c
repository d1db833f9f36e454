#include "io/udp.h"

#include <errno.h>
#include <netinet/udp.h>

/* The control messages of one send. */
struct notes {
    size_t length;
    _Alignas(struct cmsghdr) uint8_t bytes[2 * CMSG_SPACE(sizeof(int))];
};

static void add_note(struct notes *notes, int level, int type, const void *value, size_t size)
{
    uint8_t *note = memset(notes->bytes + notes->length, 0, CMSG_SPACE(size));
    struct cmsghdr head = {.cmsg_len = CMSG_LEN(size), .cmsg_level = level, .cmsg_type = type};
    memcpy(note, &head, sizeof head);
    memcpy(note + CMSG_LEN(0), value, size);
    notes->length += CMSG_SPACE(size);
}

/* The destination's family says which note counts, since an IPv6 socket may carry IPv4. */
static void begin_notes(struct notes *notes, const struct udp *udp, const struct burst *burst)
{
    notes->length = 0;
    if (burst->traffic_class == udp->traffic_class)
        return;
    int mark = udp_mark_of(burst->traffic_class);
    if (host_is_ipv4(&burst->destination.host))
        add_note(notes, IPPROTO_IP, IP_TOS, &mark, sizeof mark);
    else
        add_note(notes, IPPROTO_IPV6, IPV6_TCLASS, &mark, sizeof mark);
}

/* Datagrams for one socket, gathered for one sendmmsg(). */
struct outbox {
    const struct udp *udp;
    struct udp_socket *socket;
    struct counters *counters;
    unsigned count;
    struct mmsghdr messages[MAX_BURST_PACKETS];
    struct iovec buffers[MAX_BURST_PACKETS];
    union socket_address destinations[MAX_BURST_PACKETS];
    struct notes notes[MAX_BURST_PACKETS];
};

/* Returns how many the kernel took. */
static unsigned flush(struct outbox *outbox)
{
    unsigned taken = 0;
    int descriptor = outbox->socket->descriptor;
    if (outbox->count == 1 && !outbox->notes[0].length) {
        /* The simplest call is the quickest, and a lone packet is the one that someone waits for.
         */
        const struct msghdr *only = &outbox->messages[0].msg_hdr;
        taken = sendto(descriptor, only->msg_iov->iov_base, only->msg_iov->iov_len, 0,
                       &outbox->destinations[0].any, only->msg_namelen) >= 0;
    } else {
        for (unsigned next = 0; next < outbox->count;) {
            int sent = sendmmsg(descriptor, &outbox->messages[next], outbox->count - next, 0);
            taken += sent > 0 ? (unsigned)sent : 0;
            next += sent > 0 ? (unsigned)sent : 1;
        }
    }
    outbox->counters->send_errors += outbox->count - taken;
    outbox->count = 0;
    return taken;
}

static void add_packets(struct outbox *outbox, const struct burst *burst)
{
    for (size_t offset = 0; offset < burst->length; offset += burst->packet_bytes) {
        if (outbox->count == MAX_BURST_PACKETS)
            flush(outbox);
        unsigned index = outbox->count++;
        outbox->buffers[index] = (struct iovec){
            burst->bytes + offset, min_u64(burst->packet_bytes, burst->length - offset)};
        begin_notes(&outbox->notes[index], outbox->udp, burst);
        outbox->messages[index].msg_hdr = (struct msghdr){
            .msg_name = &outbox->destinations[index],
            .msg_namelen = socket_address_from(&outbox->destinations[index], outbox->socket->family,
                                               &burst->destination),
            .msg_iov = &outbox->buffers[index],
            .msg_iovlen = 1,
            .msg_control = outbox->notes[index].bytes,
            .msg_controllen = outbox->notes[index].length,
        };
    }
}

/* Returns 0, or errno. */
static int send_whole(const struct udp *udp, int descriptor, union socket_address *destination,
                      socklen_t destination_size, const struct burst *burst)
{
    struct notes notes;
    begin_notes(&notes, udp, burst);
    if (burst->length > burst->packet_bytes)
        add_note(&notes, SOL_UDP, UDP_SEGMENT, &(uint16_t){(uint16_t)burst->packet_bytes},
                 sizeof(uint16_t));
    struct msghdr message = {
        .msg_name = destination,
        .msg_namelen = destination_size,
        .msg_iov = &(struct iovec){burst->bytes, burst->length},
        .msg_iovlen = 1,
        .msg_control = notes.bytes,
        .msg_controllen = notes.length,
    };
    return sendmsg(descriptor, &message, 0) < 0 ? errno : 0;
}

static void send_with_offload(struct outbox *outbox, const struct burst *burst)
{
    flush(outbox);
    union socket_address destination;
    socklen_t size = socket_address_from(&destination, outbox->socket->family, &burst->destination);
    int cause = send_whole(outbox->udp, outbox->socket->descriptor, &destination, size, burst);
    size_t packets = (burst->length + burst->packet_bytes - 1) / burst->packet_bytes;
    if (cause != EIO && cause != EINVAL && cause != EOPNOTSUPP && cause != ENOPROTOOPT) {
        outbox->counters->send_errors += cause ? packets : 0;
        return;
    }
    /* The same errors can mean a bad size or route. The offload is to blame if plain sends work. */
    add_packets(outbox, burst);
    if (flush(outbox) == packets) {
        outbox->socket->segments = false;
        outbox->counters->offload_refusals++;
    }
}

/* An IPv4 socket cannot name an IPv6 host. */
static bool can_address(const struct udp_socket *socket, const struct burst *burst)
{
    return socket->family == AF_INET6 || host_is_ipv4(&burst->destination.host);
}

static bool send_by_twin(struct udp *udp, const struct burst *burst)
{
    bool lone = burst->length <= burst->packet_bytes;
    const struct udp_socket *socket = &udp->sockets[burst->socket];
    int twin =
        (lone || socket->segments) && can_address(socket, burst) ? udp_twin_for(udp, burst) : -1;
    if (twin < 0)
        return false;
    if (lone && burst->traffic_class == udp->traffic_class
            ? send(twin, burst->bytes, burst->length, 0) >= 0
            : send_whole(udp, twin, NULL, 0, burst) == 0)
        return true;
    /* Perhaps an ICMP error, or an address that has gone. The plain socket is not troubled by
     * those. */
    udp_twin_drop(udp, burst->socket);
    return false;
}

void udp_send(struct udp *udp, const struct burst *bursts, size_t count, struct counters *counters)
{
    if (count == 1 && send_by_twin(udp, bursts))
        return;
    struct outbox outbox;
    outbox.socket = &udp->sockets[bursts->socket];
    outbox.udp = udp;
    outbox.counters = counters;
    outbox.count = 0;
    for (const struct burst *burst = bursts; burst < bursts + count; burst++) {
        if (outbox.socket != &udp->sockets[burst->socket]) {
            flush(&outbox);
            outbox.socket = &udp->sockets[burst->socket];
        }
        if (!can_address(outbox.socket, burst))
            counters->send_errors++;
        else if (burst->length > burst->packet_bytes && outbox.socket->segments)
            send_with_offload(&outbox, burst);
        else
            add_packets(&outbox, burst);
    }
    flush(&outbox);
}
