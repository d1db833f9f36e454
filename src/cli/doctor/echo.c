#include "cli/doctor/echo.h"

#include <errno.h>
#include <openssl/crypto.h>
#include <poll.h>

#include "cli/failure.h"
#include "io/clock.h"
#include "io/key_file.h"
#include "wire/cursor.h"

/* The last character is the format's version. */
static const char MAGIC[8] = {'d', 'o', 'c', 't', 'o', 'r', '-', '1'};

enum { TAG_BYTES = 11, TAGGED_BYTES = ECHO_BYTES - TAG_BYTES, READS_AT_ONCE = 128 };

int echo_open(struct echo_sockets *sockets, const struct config *config)
{
    /* Merged datagrams would hide their sizes, and a cookie is good for one address. */
    struct config plain = *config;
    plain.offload = false;
    plain.interface[strcspn(plain.interface, ", \t")] = '\0';
    struct key key = {{0}};
    struct placement placement;
    struct sleet_error error;
    int status = *plain.key_file ? key_file_read(plain.key_file, &key, &error) : SLEET_OK;
    key_derive(&key, &sockets->keys);
    wipe(&key, sizeof key);
    if (status == SLEET_OK)
        status = placement_choose(&plain, &placement, &error);
    if (status == SLEET_OK)
        status = udp_open(&sockets->udp, &plain, &placement, &error);
    if (status != SLEET_OK)
        return fail_setup(status, &error);
    sockets->local = placement.local;
    return EXIT_OK;
}

void echo_close(struct echo_sockets *sockets)
{
    udp_close(&sockets->udp);
    wipe(&sockets->keys, sizeof sockets->keys);
}

uint32_t echo_mtu_bytes(const struct echo_sockets *sockets, const struct host *towards)
{
    const struct local_setup *local = &sockets->local;
    return (uint32_t)min_u64(
        host_is_loopback(towards) ? local->loopback_mtu_bytes : local->mtu_bytes, MAX_ECHO_BYTES);
}

int echo_send_bytes(const struct echo_sockets *sockets, uint8_t socket,
                    const struct address *destination, const void *bytes, size_t length)
{
    const struct udp_socket *from = &sockets->udp.sockets[socket];
    if (from->family == AF_INET && !host_is_ipv4(&destination->host))
        return EAFNOSUPPORT;
    union socket_address to;
    socklen_t size = socket_address_from(&to, from->family, destination);
    return sendto(from->descriptor, bytes, length, 0, &to.any, size) < 0 ? errno : 0;
}

int echo_send(const struct echo_sockets *sockets, uint8_t socket, const struct address *destination,
              const struct echo *echo, size_t length)
{
    static uint8_t bytes[MAX_ECHO_BYTES];
    struct writer writer = writer_over(bytes, ECHO_BYTES);
    write_bytes(&writer, MAGIC, sizeof MAGIC);
    write_u8(&writer, echo->is_answer);
    write_u64(&writer, echo->session);
    write_u32(&writer, echo->label);
    write_u64(&writer, echo->cookie);
    write_u8(&writer, echo->answer_socket);
    write_u16(&writer, echo->answer_port);
    write_u16(&writer, echo->answer_bytes);
    write_u8(&writer, echo->socket_count);
    write_u16(&writer, echo->side_port);
    write_u32(&writer, echo->mtu_bytes);
    write_bytes(&writer, echo->own_host.bytes, HOST_BYTES);
    write_bytes(&writer, echo->caller.bytes, HOST_BYTES);
    uint8_t tag[HASH_BYTES];
    hmac(&sockets->keys.seal, bytes, TAGGED_BYTES, tag);
    write_bytes(&writer, tag, TAG_BYTES);
    return echo_send_bytes(sockets, socket, destination, bytes,
                           clamp_u64(length, ECHO_BYTES, sizeof bytes));
}

bool echo_read(const struct echo_sockets *sockets, const struct datagram *datagram,
               struct echo *echo)
{
    if (datagram->length < ECHO_BYTES || memcmp(datagram->bytes, MAGIC, sizeof MAGIC) != 0)
        return false;
    struct reader reader = reader_over(datagram->bytes + sizeof MAGIC, TAGGED_BYTES - sizeof MAGIC);
    echo->is_answer = read_u8(&reader);
    echo->session = read_u64(&reader);
    echo->label = read_u32(&reader);
    echo->cookie = read_u64(&reader);
    echo->answer_socket = read_u8(&reader);
    echo->answer_port = read_u16(&reader);
    echo->answer_bytes = read_u16(&reader);
    echo->socket_count = read_u8(&reader);
    echo->side_port = read_u16(&reader);
    echo->mtu_bytes = read_u32(&reader);
    read_bytes(&reader, echo->own_host.bytes, HOST_BYTES);
    read_bytes(&reader, echo->caller.bytes, HOST_BYTES);
    uint8_t tag[HASH_BYTES];
    hmac(&sockets->keys.seal, datagram->bytes, TAGGED_BYTES, tag);
    return !reader.failed && CRYPTO_memcmp(tag, datagram->bytes + TAGGED_BYTES, TAG_BYTES) == 0;
}

static bool read_one(int descriptor, struct datagram *datagram)
{
    union socket_address source;
    ssize_t length = recvfrom(descriptor, datagram->bytes, sizeof datagram->bytes, 0, &source.any,
                              &(socklen_t){sizeof source});
    if (length < 0)
        return false;
    datagram->length = (size_t)length;
    datagram->source = socket_address_read(&source.any);
    return true;
}

void echo_receive(const struct echo_sockets *sockets, uint64_t deadline_ns,
                  void (*take)(void *context, const struct datagram *datagram), void *context)
{
    static struct datagram datagram;
    struct pollfd watched[MAX_SOCKETS];
    uint8_t count = sockets->udp.socket_count;
    for (uint8_t i = 0; i < count; i++)
        watched[i] = (struct pollfd){sockets->udp.sockets[i].descriptor, POLLIN, 0};
    struct timespec wait = timespec_from_ns(excess(deadline_ns, monotonic_ns()));
    if (ppoll(watched, count, &wait, NULL) <= 0)
        return;
    /* The listening socket comes last, since a fence to it stands for all that was sent before. */
    for (datagram.socket = count; datagram.socket-- > 0;) {
        const struct pollfd *ready = &watched[datagram.socket];
        for (int i = 0; ready->revents && i < READS_AT_ONCE && read_one(ready->fd, &datagram); i++)
            take(context, &datagram);
    }
}
