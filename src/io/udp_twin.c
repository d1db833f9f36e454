/* Twins: connected copies of side sockets. An unconnected socket looks up the route for every send,
 * which is a tenth of a small message's latency. A twin has the same port as its socket, so packets
 * take the same path, and nothing above the driver can tell. */
#include "io/udp.h"

#include <sys/epoll.h>
#include <unistd.h>

/* Opening one costs about as much as it saves on this many sends. */
enum { SENDS_TO_EARN_TWIN = 64 };

static void allow_sharing(int descriptor, int allowed)
{
    setsockopt(descriptor, SOL_SOCKET, SO_REUSEPORT, &allowed, sizeof allowed);
}

void udp_twin_close(struct udp_twin *twin)
{
    if (twin->open)
        close(twin->socket.descriptor);
    *twin = (struct udp_twin){0};
}

/* A forked child may hold the socket open, and then closing alone would leave it in the set. */
void udp_twin_drop(struct udp *udp, uint8_t socket)
{
    struct udp_twin *twin = &udp->twins[socket];
    if (twin->open)
        epoll_ctl(udp->side_epoll, EPOLL_CTL_DEL, twin->socket.descriptor, NULL);
    udp_twin_close(twin);
}

/* The twin also receives what its destination sends to that port, so it joins the side sockets. */
static void open_twin(struct udp *udp, const struct burst *burst)
{
    const struct udp_socket *original = &udp->sockets[burst->socket];
    struct udp_twin *twin = &udp->twins[burst->socket];
    udp_twin_drop(udp, burst->socket);
    twin->destination = burst->destination;
    twin->open = udp_socket_create(udp, &twin->socket, original->family);
    if (!twin->open)
        return;
    int descriptor = twin->socket.descriptor;
    union socket_address address;
    socklen_t size = sizeof address;
    allow_sharing(original->descriptor, 1);
    allow_sharing(descriptor, 1);
    bool bound = getsockname(original->descriptor, &address.any, &size) == 0 &&
                 bind(descriptor, &address.any, size) == 0;
    allow_sharing(original->descriptor, 0);
    allow_sharing(descriptor, 0);
    size = socket_address_from(&address, original->family, &burst->destination);
    struct epoll_event event = {EPOLLIN, {.u32 = burst->socket}};
    if (!bound || connect(descriptor, &address.any, size) != 0 ||
        epoll_ctl(udp->side_epoll, EPOLL_CTL_ADD, descriptor, &event) != 0)
        udp_twin_close(twin);
}

int udp_twin_for(struct udp *udp, const struct burst *burst)
{
    struct udp_twin *twin = &udp->twins[burst->socket];
    if (burst->socket < udp->listening_count)
        return -1;
    if (twin->open && address_equals(&twin->destination, &burst->destination)) {
        twin->repeats = 0;
        return twin->socket.descriptor;
    }
    twin->repeats = address_equals(&twin->candidate, &burst->destination) ? twin->repeats + 1 : 0;
    twin->candidate = burst->destination;
    if (twin->repeats == SENDS_TO_EARN_TWIN)
        open_twin(udp, burst);
    return -1;
}
