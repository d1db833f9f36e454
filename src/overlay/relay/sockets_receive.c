#include "overlay/relay/sockets.h"

#include "io/clock.h"

#include <netinet/udp.h>

/* About this much is still in the cache when the kernel copies it out again. */
enum { BATCH_BYTES = 256 * 1024 };

static void make_ready(struct relay_port *port, size_t index)
{
    struct udp_receive_slot *slot = &port->slots[index];
    slot->buffer = (struct iovec){port->buffers[index], sizeof port->buffers[index]};
    port->messages[index].msg_hdr = (struct msghdr){
        .msg_name = &slot->source,
        .msg_namelen = sizeof slot->source,
        .msg_iov = &slot->buffer,
        .msg_iovlen = 1,
        .msg_control = slot->control,
        .msg_controllen = sizeof slot->control,
    };
}

void relay_port_init(struct relay_port *port, const struct relay_sockets *sockets, size_t worker)
{
    port->sockets = sockets;
    port->listening = sockets->listening[worker];
    port->batch_limit = RELAY_RECEIVE_BATCH;
    for (size_t index = 0; index < RELAY_RECEIVE_BATCH; index++)
        make_ready(port, index);
}

static void read_note(const struct cmsghdr *note, uint64_t wall_ns, struct relay_datagram *datagram,
                      uint32_t *drops)
{
    const void *data = CMSG_DATA(note);
    int level = note->cmsg_level, type = note->cmsg_type;
    if (level == SOL_SOCKET && type == SCM_TIMESTAMPNS)
        datagram->waited_ns = excess(wall_ns, timespec_to_ns(*(const struct timespec *)data));
    else if (level == SOL_SOCKET && type == SO_RXQ_OVFL)
        *drops = *(const uint32_t *)data;
    else if (level == SOL_UDP && type == UDP_GRO)
        datagram->packet_bytes = *(const unsigned *)data;
    else if (level == IPPROTO_IP && type == IP_TOS)
        datagram->traffic_class = *(const uint8_t *)data;
    else if (level == IPPROTO_IPV6 && type == IPV6_TCLASS)
        datagram->traffic_class = (uint8_t) * (const unsigned *)data;
    else if (level == IPPROTO_IP && type == IP_PKTINFO)
        datagram->local = host_from_ipv4(&((const struct in_pktinfo *)data)->ipi_addr);
    else if (level == IPPROTO_IPV6 && type == IPV6_PKTINFO)
        memcpy(datagram->local.bytes, &((const struct in6_pktinfo *)data)->ipi6_addr, HOST_BYTES);
}

size_t relay_port_receive(struct relay_port *port, uint64_t *drops)
{
    int count =
        recvmmsg(port->listening.descriptor, port->messages, port->batch_limit, MSG_DONTWAIT, NULL);
    if (count <= 0)
        return 0;
    uint64_t wall_ns = clock_read_ns(CLOCK_REALTIME);
    uint32_t drops_before = port->listening.drops;
    size_t bytes = 0;
    for (int index = 0; index < count; index++) {
        struct mmsghdr *message = &port->messages[index];
        port->datagrams[index] = (struct relay_datagram){
            .bytes = port->buffers[index],
            .length = message->msg_len,
            .from = socket_address_read(&port->slots[index].source.any),
            .local = port->sockets->address.host,
        };
        for (struct cmsghdr *note = CMSG_FIRSTHDR(&message->msg_hdr); note;
             note = CMSG_NXTHDR(&message->msg_hdr, note))
            read_note(note, wall_ns, &port->datagrams[index], &port->listening.drops);
        bytes += message->msg_len;
        make_ready(port, (size_t)index);
    }
    *drops += port->listening.drops - drops_before;
    port->batch_limit =
        (unsigned)clamp_u64(BATCH_BYTES * (size_t)count / (bytes + 1), 2, RELAY_RECEIVE_BATCH);
    return (size_t)count;
}
