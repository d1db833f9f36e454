/* What two doctors say to each other. A request names the socket, the port and the size of its
 * answer, so each direction of each path can be tried alone, and the server remembers nothing. */
#pragma once

#include "io/udp.h"
#include "wire/key.h"

enum { ECHO_BYTES = 84, MAX_ECHO_BYTES = 65535 };

struct echo {
    bool is_answer;
    uint64_t session; /* these two come back as they went */
    uint32_t label;
    uint64_t cookie; /* shows that the caller receives at its address */

    /* In a request with the right cookie. Any other gets the shortest answer, at its source. */
    uint8_t answer_socket;
    uint16_t answer_port; /* an answer has its request's source port here, which NAT may change */
    uint16_t answer_bytes;

    /* In an answer. */
    uint8_t socket_count;
    uint16_t side_port; /* one that the kernel chose, as an MPI rank's is */
    uint32_t mtu_bytes;
    struct host own_host; /* the address that Sleet would give out there */
    struct host caller;
};

/* The same sockets as an endpoint has. The first is the one that listens. */
struct echo_sockets {
    struct udp udp;
    struct local_setup local;
    struct derived_keys keys; /* of a key of zeros if there is none */
};

struct datagram {
    uint8_t socket;
    struct address source;
    size_t length;
    uint8_t bytes[MAX_ECHO_BYTES];
};

/* Returns an enum exit_code. */
int echo_open(struct echo_sockets *sockets, const struct config *config);
void echo_close(struct echo_sockets *sockets);

/* These two return 0 or an errno. An echo is padded to `length`. */
int echo_send_bytes(const struct echo_sockets *sockets, uint8_t socket,
                    const struct address *destination, const void *bytes, size_t length);
int echo_send(const struct echo_sockets *sockets, uint8_t socket, const struct address *destination,
              const struct echo *echo, size_t length);

/* Waits until something comes or the time is up, and hands over what has come. */
void echo_receive(const struct echo_sockets *sockets, uint64_t deadline_ns,
                  void (*take)(void *context, const struct datagram *datagram), void *context);

MUST_CHECK bool echo_read(const struct echo_sockets *sockets, const struct datagram *datagram,
                          struct echo *echo);

/* The MTU that Sleet would start from towards this host. */
uint32_t echo_mtu_bytes(const struct echo_sockets *sockets, const struct host *towards);

/* Answers until the deadline, or SIGINT or SIGTERM. Returns an enum exit_code. */
int echo_serve(const struct echo_sockets *sockets, uint64_t deadline_ns, bool has_key, bool json);
