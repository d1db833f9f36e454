/* Opening and closing the sockets. Nothing here needs a privilege or a sysctl. */
#include "io/udp.h"

#include "base/error.h"

#include <errno.h>
#include <netinet/ip.h>
#include <netinet/udp.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

/* A longer queue in the socket would only delay small messages and push data out of the cache. */
static const uint64_t MOST_RECEIVE_ROOM_BYTES = MEBIBYTE;

static bool set_option(int descriptor, int level, int name, uint64_t value)
{
    return setsockopt(descriptor, level, name, &(int){(int)value}, sizeof(int)) == 0;
}

int udp_mark_of(uint8_t traffic_class)
{
    static const uint8_t CODE_POINTS[] = {[CLASS_DEFAULT] = IPTOS_CLASS_CS0,
                                          [CLASS_LATENCY] = IPTOS_DSCP_EF,
                                          [CLASS_BULK] = IPTOS_DSCP_AF11};
    return CODE_POINTS[traffic_class] | IPTOS_ECN_ECT0;
}

/* Each of these only makes things better, so a kernel may refuse any. */
static void tune(const struct udp *udp, struct udp_socket *socket)
{
    int descriptor = socket->descriptor;
    set_option(descriptor, SOL_SOCKET, SO_RCVBUF, udp->socket_buffer_bytes);
    set_option(descriptor, SOL_SOCKET, SO_SNDBUF, udp->socket_buffer_bytes);
    set_option(descriptor, SOL_SOCKET, SO_RXQ_OVFL, 1);
    set_option(descriptor, SOL_SOCKET, SO_TIMESTAMPNS, 1);
    /* Never fragment, and ignore what ICMP claims. An IPv6 socket may carry IPv4 too. */
    set_option(descriptor, IPPROTO_IP, IP_MTU_DISCOVER, IP_PMTUDISC_PROBE);
    set_option(descriptor, IPPROTO_IP, IP_TOS, udp_mark_of(udp->traffic_class));
    set_option(descriptor, IPPROTO_IP, IP_RECVTOS, 1);
    if (socket->family == AF_INET6) {
        set_option(descriptor, IPPROTO_IPV6, IPV6_V6ONLY, 0);
        set_option(descriptor, IPPROTO_IPV6, IPV6_MTU_DISCOVER, IPV6_PMTUDISC_PROBE);
        set_option(descriptor, IPPROTO_IPV6, IPV6_DONTFRAG, 1);
        set_option(descriptor, IPPROTO_IPV6, IPV6_TCLASS, udp_mark_of(udp->traffic_class));
        set_option(descriptor, IPPROTO_IPV6, IPV6_RECVTCLASS, 1);
    }
    if (udp->offload) {
        socket->segments = set_option(descriptor, SOL_UDP, UDP_SEGMENT, 0);
        set_option(descriptor, SOL_UDP, UDP_GRO, 1);
    }
}

bool udp_socket_create(const struct udp *udp, struct udp_socket *created, int family)
{
    *created = (struct udp_socket){.family = family};
    created->descriptor = socket(family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (created->descriptor >= 0)
        tune(udp, created);
    return created->descriptor >= 0;
}

static int bind_failure(const struct address *address, struct sleet_error *error)
{
    int cause = errno;
    char text[ADDRESS_TEXT_BYTES];
    address_format(address, text);
    if (cause == EADDRINUSE)
        return error_set(
            error, SLEET_ERROR_ADDRESS_IN_USE,
            "cannot listen on %s: the port is in use; stop what has it, or choose another", text);
    return error_set(error, SLEET_ERROR_ADDRESS, "cannot listen on %s: %s", text,
                     cause == EADDRNOTAVAIL ? "this host does not have that address"
                                            : strerror(cause));
}

/* Leaves the port that it got in `address`. */
static int open_socket(struct udp *udp, struct address *address, struct sleet_error *error)
{
    struct udp_socket *opened = &udp->sockets[udp->socket_count];
    if (!udp_socket_create(udp, opened, host_is_ipv4(&address->host) ? AF_INET : AF_INET6))
        return error_set(error, SLEET_ERROR_SYSTEM, "cannot open a UDP socket: %s",
                         strerror(errno));
    uint8_t index = udp->socket_count++;

    union socket_address local;
    socklen_t size = socket_address_from(&local, opened->family, address);
    if (bind(opened->descriptor, &local.any, size) != 0 ||
        getsockname(opened->descriptor, &local.any, &size) != 0)
        return bind_failure(address, error);
    address->port = socket_address_read(&local.any).port;
    if (index >= udp->listening_count &&
        epoll_ctl(udp->side_epoll, EPOLL_CTL_ADD, opened->descriptor,
                  &(struct epoll_event){EPOLLIN, {.u32 = index}}) != 0)
        return error_set(error, SLEET_ERROR_SYSTEM, "cannot watch a UDP socket: %s",
                         strerror(errno));
    return SLEET_OK;
}

static void close_sockets(struct udp *udp)
{
    while (udp->socket_count)
        close(udp->sockets[--udp->socket_count].descriptor);
}

static int open_sockets(struct udp *udp, const struct config *config, struct placement *placement,
                        struct sleet_error *error)
{
    struct local_setup *local = &placement->local;
    struct host everywhere =
        placement->ipv4_only ? host_from_ipv4(&(struct in_addr){INADDR_ANY}) : (struct host){{0}};
    udp->listening_count = local->identity.host_count;
    local->socket_count = (uint8_t)max_u64(config->paths, udp->listening_count);
    for (uint8_t index = 0; index < local->socket_count; index++) {
        struct address address = {
            local->bound ? local->identity.hosts[index % udp->listening_count] : everywhere, 0};
        if (index < udp->listening_count)
            address.port = index ? local->socket_ports[0] : local->identity.port;
        int status = open_socket(udp, &address, error);
        if (status != SLEET_OK) {
            close_sockets(udp);
            return status;
        }
        local->socket_ports[index] = address.port;
    }
    local->identity.port = local->socket_ports[0];
    return SLEET_OK;
}

static bool kernel_has_ipv6(void)
{
    int descriptor = socket(AF_INET6, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (descriptor < 0)
        return errno != EAFNOSUPPORT;
    close(descriptor);
    return true;
}

/* The kernel charges for whole buffers, so only part of what it reports holds payload. */
static uint64_t receive_room_bytes(const struct udp *udp)
{
    int bytes = 0;
    getsockopt(udp->sockets[0].descriptor, SOL_SOCKET, SO_RCVBUF, &bytes,
               &(socklen_t){sizeof bytes});
    return min_u64((uint64_t)bytes * 5 / 8, MOST_RECEIVE_ROOM_BYTES);
}

int udp_open(struct udp *udp, const struct config *config, struct placement *placement,
             struct sleet_error *error)
{
    *udp = (struct udp){.socket_buffer_bytes = config->socket_buffer_bytes,
                        .offload = config->offload,
                        .traffic_class = (uint8_t)config->traffic_class,
                        .batch_limit = UDP_RECEIVE_BATCH};
    udp->side_epoll = epoll_create1(EPOLL_CLOEXEC);
    if (udp->side_epoll < 0)
        return error_set(error, SLEET_ERROR_SYSTEM, "cannot create an epoll set: %s",
                         strerror(errno));
    placement->ipv4_only = placement->ipv4_only || !kernel_has_ipv6();
    int status = open_sockets(udp, config, placement, error);
    /* The free port that the first interface got may be taken on another. */
    for (int tries = 0;
         tries < 16 && status == SLEET_ERROR_ADDRESS_IN_USE && !placement->local.identity.port;
         tries++)
        status = open_sockets(udp, config, placement, error);
    if (status == SLEET_OK &&
        !(udp->buffers = malloc((size_t)UDP_RECEIVE_BATCH * UDP_RECEIVE_BUFFER_BYTES)))
        status = error_set(error, SLEET_ERROR_NO_MEMORY, "out of memory");
    if (status != SLEET_OK) {
        udp_close(udp);
        return status;
    }
    for (size_t index = 0; index < UDP_RECEIVE_BATCH; index++) {
        struct udp_receive_slot *slot = &udp->slots[index];
        slot->buffer = (struct iovec){udp->buffers + index * UDP_RECEIVE_BUFFER_BYTES,
                                      UDP_RECEIVE_BUFFER_BYTES};
        udp->messages[index].msg_hdr = (struct msghdr){&slot->source,
                                                       sizeof slot->source,
                                                       &slot->buffer,
                                                       1,
                                                       slot->control,
                                                       sizeof slot->control,
                                                       0};
    }
    placement->local.receive_room_bytes = receive_room_bytes(udp);
    return SLEET_OK;
}

void udp_close(struct udp *udp)
{
    close_sockets(udp);
    for (size_t index = 0; index < MAX_SOCKETS; index++)
        udp_twin_close(&udp->twins[index]);
    close(udp->side_epoll);
    free(udp->buffers);
}
