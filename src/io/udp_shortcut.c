/* Shortcuts: connected twins of side sockets. An unconnected socket looks up the route for every
 * packet, which is a tenth of a small message's latency. A twin has the same port as its socket, so
 * packets take the same path, and nothing above the driver can tell. */
#include "io/udp.h"

#include <sys/epoll.h>
#include <unistd.h>

/* Opening one costs about as much as it saves on this many packets. */
enum { SENDS_TO_EARN_SHORTCUT = 64 };

static bool is_for(const struct udp_shortcut *shortcut, const struct burst *burst)
{
    return shortcut->twin_of == burst->socket &&
           shortcut->destination.port == burst->destination.port &&
           host_equals(&shortcut->destination.host, &burst->destination.host);
}

static void allow_sharing(int descriptor, int allowed)
{
    setsockopt(descriptor, SOL_SOCKET, SO_REUSEPORT, &allowed, sizeof allowed);
}

void udp_shortcut_close(struct udp_shortcut *shortcut)
{
    if (shortcut->open)
        close(shortcut->socket.descriptor);
    *shortcut = (struct udp_shortcut){0};
}

/* The twin also receives what its destination sends to that port, so it joins the side sockets. */
static void open_shortcut(struct udp *udp, size_t index, const struct burst *burst)
{
    const struct udp_socket *original = &udp->sockets[burst->socket];
    struct udp_shortcut *shortcut = &udp->shortcuts[index];
    udp_shortcut_close(shortcut);
    shortcut->twin_of = burst->socket;
    shortcut->destination = burst->destination;
    shortcut->open = udp_socket_create(udp, &shortcut->socket, original->family);
    if (!shortcut->open)
        return;
    int twin = shortcut->socket.descriptor;
    union socket_address address;
    socklen_t size = sizeof address;
    allow_sharing(original->descriptor, 1);
    allow_sharing(twin, 1);
    bool ready = getsockname(original->descriptor, &address.any, &size) == 0 &&
                 bind(twin, &address.any, size) == 0;
    allow_sharing(original->descriptor, 0);
    allow_sharing(twin, 0);
    size = socket_address_from(&address, original->family, &burst->destination);
    struct epoll_event event = {EPOLLIN, {.u32 = (uint32_t)(MAX_SOCKETS + index)}};
    if (!ready || connect(twin, &address.any, size) != 0 ||
        epoll_ctl(udp->side_epoll, EPOLL_CTL_ADD, twin, &event) != 0)
        udp_shortcut_close(shortcut);
}

static void count_toward_shortcut(struct udp *udp, const struct burst *burst)
{
    struct udp_socket *socket = &udp->sockets[burst->socket];
    if (socket->repeats && (socket->last_destination.port != burst->destination.port ||
                            !host_equals(&socket->last_destination.host, &burst->destination.host)))
        socket->repeats = 0;
    socket->last_destination = burst->destination;
    if (++socket->repeats < SENDS_TO_EARN_SHORTCUT)
        return;
    socket->repeats = 0;
    /* One that is in use gets a second chance, so that many busy peers do not evict each other. */
    size_t index = udp->next_shortcut++ % UDP_SHORTCUTS;
    if (!udp->shortcuts[index].used)
        open_shortcut(udp, index, burst);
    udp->shortcuts[index].used = false;
}

bool udp_shortcut_send(struct udp *udp, const struct burst *burst)
{
    if (burst->socket < udp->listening_count)
        return false;
    for (struct udp_shortcut *shortcut = udp->shortcuts; shortcut < udp->shortcuts + UDP_SHORTCUTS;
         shortcut++) {
        if (!shortcut->open || !is_for(shortcut, burst))
            continue;
        shortcut->used = true;
        if (send(shortcut->socket.descriptor, burst->bytes, burst->length, 0) >= 0)
            return true;
        /* An ICMP error, or an address that has gone. The plain socket is not troubled by those. */
        udp_shortcut_close(shortcut);
        return false;
    }
    count_toward_shortcut(udp, burst);
    return false;
}
