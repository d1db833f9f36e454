/* The Unix sockets over which neighbours hand each other memory. None of this blocks. */
#include "io/shared_memory.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

struct abstract_address {
    union {
        struct sockaddr any;
        struct sockaddr_un local;
    };
    socklen_t size;
};

union descriptor_space {
    struct cmsghdr header;
    uint8_t bytes[CMSG_SPACE(LETTER_DESCRIPTORS * sizeof(int))];
};

static struct abstract_address address_of(uint64_t endpoint_id)
{
    struct abstract_address address = {.local.sun_family = AF_UNIX};
    int length = snprintf(address.local.sun_path + 1, sizeof address.local.sun_path - 1,
                          "sleet/%016" PRIx64, endpoint_id);
    address.size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
    return address;
}

static int create_socket(void)
{
    return socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

static int keep_if(bool wanted, int descriptor)
{
    if (!wanted && descriptor >= 0)
        close(descriptor);
    return wanted ? descriptor : -1;
}

static bool leads_to_our_user(int descriptor)
{
    /* Inside a user namespace, every user from outside it appears as this one. */
    enum { OVERFLOW_USER = 65534 };
    struct ucred credentials;
    socklen_t size = sizeof credentials;
    return getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &credentials, &size) == 0 &&
           credentials.uid == geteuid() && credentials.uid != OVERFLOW_USER;
}

int rendezvous_listen(uint64_t endpoint_id)
{
    struct abstract_address address = address_of(endpoint_id);
    int descriptor = create_socket();
    return keep_if(descriptor >= 0 && bind(descriptor, &address.any, address.size) == 0 &&
                       listen(descriptor, BOARD_SLOTS) == 0,
                   descriptor);
}

int rendezvous_call(uint64_t endpoint_id)
{
    struct abstract_address address = address_of(endpoint_id);
    int descriptor = create_socket();
    return keep_if(descriptor >= 0 && connect(descriptor, &address.any, address.size) == 0 &&
                       leads_to_our_user(descriptor),
                   descriptor);
}

int rendezvous_accept(int listener, bool *more)
{
    int descriptor = accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    *more = descriptor >= 0 || errno == ECONNABORTED;
    return keep_if(descriptor >= 0 && leads_to_our_user(descriptor), descriptor);
}

bool letter_send(int socket, const struct letter *letter, const int *descriptors, size_t count)
{
    union descriptor_space space = {.bytes = {0}};
    space.header.cmsg_len = CMSG_LEN(count * sizeof(int));
    space.header.cmsg_level = SOL_SOCKET;
    space.header.cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(&space.header), descriptors, count * sizeof(int));
    struct letter copy = *letter;
    struct msghdr message = {.msg_iov = &(struct iovec){&copy, sizeof copy},
                             .msg_iovlen = 1,
                             .msg_control = &space,
                             .msg_controllen = CMSG_SPACE(count * sizeof(int))};
    return sendmsg(socket, &message, MSG_NOSIGNAL) == sizeof copy;
}

bool letter_receive(int socket, struct letter *letter, int descriptors[LETTER_DESCRIPTORS])
{
    union descriptor_space space;
    struct msghdr message = {.msg_iov = &(struct iovec){letter, sizeof *letter},
                             .msg_iovlen = 1,
                             .msg_control = &space,
                             .msg_controllen = CMSG_LEN(LETTER_DESCRIPTORS * sizeof(int))};
    ssize_t length = recvmsg(socket, &message, MSG_CMSG_CLOEXEC);
    for (size_t index = 0; index < LETTER_DESCRIPTORS; index++)
        descriptors[index] = -1;
    struct cmsghdr *header = length < 0 ? NULL : CMSG_FIRSTHDR(&message);
    if (header && header->cmsg_level == SOL_SOCKET && header->cmsg_type == SCM_RIGHTS)
        memcpy(descriptors, CMSG_DATA(header), header->cmsg_len - CMSG_LEN(0));
    return length == sizeof *letter && letter->version == LETTER_VERSION &&
           letter->slot < BOARD_SLOTS;
}
