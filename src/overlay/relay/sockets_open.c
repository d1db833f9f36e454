#include "overlay/relay/sockets.h"

#include "base/error.h"

#include <errno.h>
#include <linux/filter.h>
#include <unistd.h>

/* Where the kernel finds what it steers by: in the segment-routing header, and in those of IP. */
enum {
    AT_LENGTH = 1,
    AT_FAMILY = 3,
    AT_FLAGS = 4,
    AT_SEGMENTS_LEFT_IPV4 = 30,
    AT_SEGMENTS_LEFT_IPV6 = 42,
    AT_SOURCE_IPV4 = 12,
    AT_SOURCE_PORT_IPV4 = 20,
    AT_SOURCE_END_IPV6 = 20,
    AT_SOURCE_PORT_IPV6 = 40,
};

#define LOAD(size, offset) BPF_STMT(BPF_LD | (size) | BPF_ABS, (uint32_t)(offset))
#define JUMP_IF(test, value, then, otherwise) \
    BPF_JUMP(BPF_JMP | (test) | BPF_K, value, then, otherwise)

static bool attach(int descriptor, int option, struct sock_filter *code, size_t length)
{
    struct sock_fprog program = {(unsigned short)length, code};
    return setsockopt(descriptor, SOL_SOCKET, option, &program, sizeof program) == 0;
}

/* The sockets of a port are numbered as they were bound: the endpoint's is 0. It gets packets with
 * no route, and those at the end of theirs that are neither probes nor a node's own kinds. A packet
 * too short for a load goes there too. The rest go to a worker by their sender, to stay in order.
 */
static bool steer(int descriptor, size_t workers)
{
    /* clang-format off */
    struct sock_filter code[] = {
        /*  0 */ LOAD(BPF_B, 0),
        /*  1 */ JUMP_IF(BPF_JEQ, SROU_MAGIC, 0, 13),
        /*  2 */ LOAD(BPF_B, AT_FAMILY),
        /*  3 */ JUMP_IF(BPF_JEQ, 1, 0, 2),
        /*  4 */ LOAD(BPF_B, AT_SEGMENTS_LEFT_IPV4),
        /*  5 */ BPF_STMT(BPF_JMP | BPF_JA, 1),
        /*  6 */ LOAD(BPF_B, AT_SEGMENTS_LEFT_IPV6),
        /*  7 */ JUMP_IF(BPF_JEQ, 0, 0, 8),
        /*  8 */ LOAD(BPF_B, AT_FLAGS),
        /*  9 */ JUMP_IF(BPF_JSET, 0x0f, 6, 0),
        /* 10 */ LOAD(BPF_B, AT_LENGTH),
        /* 11 */ BPF_STMT(BPF_MISC | BPF_TAX, 0),
        /* 12 */ BPF_STMT(BPF_LD | BPF_B | BPF_IND, 0),
        /* 13 */ JUMP_IF(BPF_JGE, PACKET_REGISTRATION, 0, 1),
        /* 14 */ JUMP_IF(BPF_JGE, 0x80, 0, 1),
        /* 15 */ BPF_STMT(BPF_RET | BPF_K, 0),
        /* 16 */ LOAD(BPF_B, SKF_NET_OFF),
        /* 17 */ JUMP_IF(BPF_JGE, 0x60, 4, 0),
        /* 18 */ LOAD(BPF_W, SKF_NET_OFF + AT_SOURCE_IPV4),
        /* 19 */ BPF_STMT(BPF_MISC | BPF_TAX, 0),
        /* 20 */ LOAD(BPF_H, SKF_NET_OFF + AT_SOURCE_PORT_IPV4),
        /* 21 */ BPF_STMT(BPF_JMP | BPF_JA, 3),
        /* 22 */ LOAD(BPF_W, SKF_NET_OFF + AT_SOURCE_END_IPV6),
        /* 23 */ BPF_STMT(BPF_MISC | BPF_TAX, 0),
        /* 24 */ LOAD(BPF_H, SKF_NET_OFF + AT_SOURCE_PORT_IPV6),
        /* 25 */ BPF_STMT(BPF_ALU | BPF_ADD | BPF_X, 0),
        /* 26 */ BPF_STMT(BPF_ALU | BPF_MUL | BPF_K, 2654435761U),
        /* 27 */ BPF_STMT(BPF_ALU | BPF_RSH | BPF_K, 16),
        /* 28 */ BPF_STMT(BPF_ALU | BPF_MOD | BPF_K, (uint32_t)workers),
        /* 29 */ BPF_STMT(BPF_ALU | BPF_ADD | BPF_K, 1),
        /* 30 */ BPF_STMT(BPF_RET | BPF_A, 0),
    };
    /* clang-format on */
    return attach(descriptor, SO_ATTACH_REUSEPORT_CBPF, code, ARRAY_LENGTH(code));
}

static bool turn_on(int descriptor, int level, int option)
{
    return setsockopt(descriptor, level, option, &(int){1}, sizeof(int)) == 0;
}

static bool open_socket(struct udp_socket *opened, const struct config *config,
                        const struct address *address)
{
    struct udp like = {.socket_buffer_bytes = config->socket_buffer_bytes,
                       .offload = config->offload};
    if (!udp_socket_create(&like, opened, host_is_ipv4(&address->host) ? AF_INET : AF_INET6))
        return false;
    union socket_address local;
    socklen_t size = socket_address_from(&local, opened->family, address);
    return (!address->port || turn_on(opened->descriptor, SOL_SOCKET, SO_REUSEPORT)) &&
           bind(opened->descriptor, &local.any, size) == 0;
}

/* The endpoint's socket allows others only now that it is bound, so a second node on the port is
 * refused instead of being given half of the packets. */
static bool open_listening(struct relay_sockets *sockets, const struct config *config,
                           size_t workers, int shared)
{
    if (!turn_on(shared, SOL_SOCKET, SO_REUSEPORT))
        return false;
    while (sockets->listening_count < workers) {
        struct udp_socket *opened = &sockets->listening[sockets->listening_count++];
        if (!open_socket(opened, config, &sockets->address) ||
            !(opened->family == AF_INET
                  ? turn_on(opened->descriptor, IPPROTO_IP, IP_PKTINFO)
                  : turn_on(opened->descriptor, IPPROTO_IPV6, IPV6_RECVPKTINFO)))
            return false;
    }
    return steer(shared, workers);
}

/* Nobody reads them, so they take nothing in. */
static bool open_side(struct relay_sockets *sockets, const struct config *config)
{
    struct sock_filter take_nothing = BPF_STMT(BPF_RET | BPF_K, 0);
    while (sockets->side_count < config->paths) {
        struct udp_socket *opened = &sockets->side[sockets->side_count++];
        if (!open_socket(opened, config, &(struct address){sockets->address.host, 0}) ||
            !attach(opened->descriptor, SO_ATTACH_FILTER, &take_nothing, 1))
            return false;
    }
    return true;
}

int relay_sockets_open(struct relay_sockets *sockets, const struct config *config,
                       const struct address *address, size_t workers, int shared,
                       struct sleet_error *error)
{
    *sockets = (struct relay_sockets){.address = *address};
    if (open_listening(sockets, config, workers, shared) && open_side(sockets, config))
        return SLEET_OK;
    int cause = errno;
    char text[ADDRESS_TEXT_BYTES];
    address_format(address, text);
    int status = error_set(error, SLEET_ERROR_SYSTEM, "cannot open the relay's sockets on %s: %s",
                           text, strerror(cause));
    relay_sockets_close(sockets);
    return status;
}

void relay_sockets_close(struct relay_sockets *sockets)
{
    while (sockets->listening_count)
        close(sockets->listening[--sockets->listening_count].descriptor);
    while (sockets->side_count)
        close(sockets->side[--sockets->side_count].descriptor);
}
