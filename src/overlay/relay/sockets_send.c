#include "overlay/relay/sockets.h"

#include <errno.h>
#include <netinet/udp.h>

enum { SEND_BATCH = MAX_SEND_PACKETS };

/* What a message to the kernel points at, besides its packets. */
struct envelope {
    union socket_address to;
    _Alignas(struct cmsghdr)
        uint8_t notes[2 * CMSG_SPACE(sizeof(int)) + CMSG_SPACE(sizeof(struct in6_pktinfo))];
};

static void *append_note(struct msghdr *message, int level, int type, size_t size)
{
    struct cmsghdr *note = (void *)((uint8_t *)message->msg_control + message->msg_controllen);
    memset(note, 0, CMSG_SPACE(size));
    note->cmsg_len = CMSG_LEN(size);
    note->cmsg_level = level;
    note->cmsg_type = type;
    message->msg_controllen += CMSG_SPACE(size);
    return CMSG_DATA(note);
}

static void note_source(struct msghdr *message, const struct host *local)
{
    if (host_is_ipv4(local)) {
        struct in_pktinfo *source = append_note(message, IPPROTO_IP, IP_PKTINFO, sizeof *source);
        memcpy(&source->ipi_spec_dst, local->bytes + HOST_BYTES - IPV4_BYTES, IPV4_BYTES);
    } else {
        struct in6_pktinfo *source =
            append_note(message, IPPROTO_IPV6, IPV6_PKTINFO, sizeof *source);
        memcpy(&source->ipi6_addr, local->bytes, HOST_BYTES);
    }
}

static const struct udp_socket *socket_for(const struct relay_port *port,
                                           const struct relay_send *send)
{
    return send->port == LISTENING_PORT ? &port->listening : &port->sockets->side[send->port - 1];
}

/* The destination's family says which notes count, since an IPv6 socket may carry IPv4. */
static struct msghdr address_to(const struct relay_port *port, const struct relay_send *send,
                                struct envelope *envelope, bool as_burst)
{
    struct msghdr message = {
        .msg_name = &envelope->to,
        .msg_namelen = socket_address_from(&envelope->to, port->listening.family, &send->to),
        .msg_iov = send->parts,
        .msg_iovlen = 2 * send->packets,
        .msg_control = envelope->notes,
    };
    bool ipv4 = host_is_ipv4(&send->to.host);
    *(int *)append_note(&message, ipv4 ? IPPROTO_IP : IPPROTO_IPV6, ipv4 ? IP_TOS : IPV6_TCLASS,
                        sizeof(int)) = send->traffic_class;
    if (send->port == LISTENING_PORT && host_is_wildcard(&port->sockets->address.host) &&
        host_is_ipv4(&send->local) == ipv4)
        note_source(&message, &send->local);
    if (as_burst)
        *(uint16_t *)append_note(&message, SOL_UDP, UDP_SEGMENT, sizeof(uint16_t)) =
            (uint16_t)send->packet_bytes;
    return message;
}

/* EINVAL is what a socket on loopback gets for an address beyond it. */
static enum send_outcome outcome_of(int cause)
{
    return cause == ENETUNREACH || cause == EHOSTUNREACH || cause == EACCES || cause == EINVAL ||
                   cause == EADDRNOTAVAIL || cause == EAFNOSUPPORT
               ? SEND_UNROUTABLE
               : SEND_DROPPED;
}

static void send_singly(const struct relay_port *port, struct relay_send *send)
{
    struct envelope envelope;
    struct mmsghdr messages[MAX_SEND_PACKETS];
    struct msghdr message = address_to(port, send, &envelope, false);
    message.msg_iovlen = 2;
    for (size_t index = 0; index < send->packets; index++, message.msg_iov += 2)
        messages[index].msg_hdr = message;
    send->outcome = SEND_DONE;
    for (size_t next = 0; next < send->packets;) {
        int sent = sendmmsg(socket_for(port, send)->descriptor, &messages[next],
                            (unsigned)(send->packets - next), 0);
        if (sent <= 0)
            send->outcome = outcome_of(errno);
        next += sent > 0 ? (size_t)sent : 1;
    }
}

/* These are all for one socket. A burst that is refused may be refused for its offload, or for the
 * size of some of its packets, so it is tried again packet by packet. */
static void send_together(const struct relay_port *port, struct relay_send *sends, size_t count)
{
    struct envelope envelopes[SEND_BATCH];
    struct mmsghdr messages[SEND_BATCH];
    for (size_t index = 0; index < count; index++) {
        messages[index].msg_hdr =
            address_to(port, &sends[index], &envelopes[index], sends[index].packets > 1);
        sends[index].outcome = SEND_DONE;
    }
    for (size_t next = 0; next < count;) {
        int sent = sendmmsg(socket_for(port, sends)->descriptor, &messages[next],
                            (unsigned)(count - next), 0);
        if (sent > 0)
            next += (size_t)sent;
        else if (sends[next].packets > 1 && errno != EAGAIN && errno != ENOBUFS)
            send_singly(port, &sends[next++]);
        else
            sends[next++].outcome = outcome_of(errno);
    }
}

/* A socket that is bound to an address has only its family. */
static bool can_reach(const struct relay_port *port, const struct relay_send *send)
{
    const struct host *bound = &port->sockets->address.host;
    return host_is_ipv4(bound) == host_is_ipv4(&send->to.host) ||
           (!host_is_ipv4(bound) && host_is_wildcard(bound));
}

static bool is_one_message(const struct relay_port *port, const struct relay_send *send)
{
    return can_reach(port, send) && (send->packets == 1 || port->listening.segments);
}

void relay_port_transmit(void *context, struct relay_send *sends, size_t count)
{
    const struct relay_port *port = context;
    for (struct relay_send *send = sends, *end = sends + count; send < end;) {
        size_t alike = 0;
        while (send + alike < end && alike < SEND_BATCH && send[alike].port == send->port &&
               is_one_message(port, &send[alike]))
            alike++;
        if (alike)
            send_together(port, send, alike);
        else if (can_reach(port, send))
            send_singly(port, send);
        else
            send->outcome = SEND_UNROUTABLE;
        send += alike ? alike : 1;
    }
}
