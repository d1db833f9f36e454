/* The function `mirror`: copies packets to a pcap file. Workers fill a ring in memory and the main
 * thread empties it, so a slow disk costs copies and never delays a packet. */
#include "base/error.h"
#include "base/quantity.h"
#include "io/clock.h"
#include "overlay/relay/function.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

enum { PACKETS, MISSED_FILE_FULL, MISSED_DISK_SLOW };

enum {
    RING_BYTES = 8 << 20,
    DEFAULT_FILE_BYTES = 64 << 20,
    LONGEST_PACKET_BYTES = 65535 + 40,
    RECORD_HEADER_BYTES = 16,
    IPV4_HEADER_BYTES = 20,
    IPV6_HEADER_BYTES = 40,
    UDP_HEADER_BYTES = 8,
    HOP_LIMIT = 64,
};

/* Big-endian, with times in nanoseconds, version 2.4, packets of up to 256 KiB, and raw IP. */
static const uint8_t FILE_HEADER[24] = {0xa1, 0xb2, 0x3c, 0x4d, 0, 2, 0, 4, [17] = 4, [23] = 101};

struct mirror {
    char *path;
    uint64_t most_file_bytes;
    uint64_t snap_bytes;
    int descriptor;
    uint8_t *ring; /* NULL until the file is open */
    /* Offsets in the file, and in the ring when wrapped. Both are between records. */
    _Atomic uint64_t queued, written;
    bool failing;
};

static const char *configure(void *state, const char *setting, const char *value)
{
    struct mirror *mirror = state;
    if (strcmp(setting, "file") == 0) {
        if (!*value || *value == '"' || *value == '\'')
            return "file must name a file, without quotes";
        mirror->path = strdup(value);
        return mirror->path ? NULL : "out of memory";
    }
    if (strcmp(setting, "max-size") == 0)
        return quantity_parse_size(value, &mirror->most_file_bytes) &&
                       mirror->most_file_bytes >= KIBIBYTE
                   ? NULL
                   : "max-size must be 1KiB or more, written like 64MiB";
    if (strcmp(setting, "snap-length") == 0)
        return quantity_parse_size(value, &mirror->snap_bytes) && mirror->snap_bytes >= 64
                   ? NULL
                   : "snap-length must be 64 bytes or more";
    return "a mirror's settings are type, tenants, file, max-size and snap-length";
}

/* A capture of ours is added to, and nothing else is touched. Returns NULL, or what is wrong. */
static const char *open_capture(struct mirror *mirror, const char *path)
{
    mirror->descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0600);
    struct stat status;
    if (mirror->descriptor < 0 || fstat(mirror->descriptor, &status) != 0)
        return strerror(errno);
    if (!S_ISREG(status.st_mode))
        return "it is not a regular file";
    if (flock(mirror->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return "another mirror writes to it; to change a mirror's settings, give it a new file";
    uint8_t header[sizeof FILE_HEADER];
    if (!status.st_size && write(mirror->descriptor, FILE_HEADER, sizeof header) < 0)
        return strerror(errno);
    if (pread(mirror->descriptor, header, sizeof header, 0) != sizeof header ||
        memcmp(header, FILE_HEADER, sizeof header) != 0)
        return "it holds something other than a mirror's capture";
    mirror->queued = mirror->written = max_u64((uint64_t)status.st_size, sizeof header);
    mirror->ring = malloc(RING_BYTES);
    return mirror->ring ? NULL : "out of memory";
}

static bool start(void *state, const char *folder, struct sleet_error *error)
{
    struct mirror *mirror = state;
    char *path;
    if (!mirror->path) {
        error_set(error, SLEET_ERROR_INVALID, "this mirror has no file");
        return false;
    }
    if (asprintf(&path, "%s%s", *mirror->path == '/' ? "" : folder, mirror->path) < 0) {
        error_set(error, SLEET_ERROR_NO_MEMORY, "out of memory");
        return false;
    }
    const char *fault = open_capture(mirror, path);
    free(path);
    if (fault) {
        error_set(error, SLEET_ERROR_SYSTEM, "cannot use this mirror's file: %s", fault);
        close(mirror->descriptor);
    }
    mirror->most_file_bytes =
        mirror->most_file_bytes ? mirror->most_file_bytes : DEFAULT_FILE_BYTES;
    mirror->snap_bytes = mirror->snap_bytes ? mirror->snap_bytes : LONGEST_PACKET_BYTES;
    return !fault;
}

static void write_ipv4_header(struct writer *writer, const struct function_packet *packet)
{
    uint8_t *header = writer->at;
    write_u16(writer, 0x4500 | packet->traffic_class);
    write_u16(writer, IPV4_HEADER_BYTES + UDP_HEADER_BYTES + packet->length);
    write_u32(writer, 0x4000); /* no ID, and do not fragment */
    write_u16(writer, HOP_LIMIT << 8 | IPPROTO_UDP);
    struct writer checksum = *writer;
    write_u16(writer, 0);
    write_bytes(writer, packet->from.host.bytes + HOST_BYTES - IPV4_BYTES, IPV4_BYTES);
    write_bytes(writer, packet->to.host.bytes + HOST_BYTES - IPV4_BYTES, IPV4_BYTES);
    uint32_t sum = 0;
    for (struct reader reader = reader_over(header, IPV4_HEADER_BYTES); reader_left(&reader);)
        sum += read_u16(&reader);
    write_u16(&checksum, 0xffff - sum % 0xffff);
}

static void write_ipv6_header(struct writer *writer, const struct function_packet *packet)
{
    write_u32(writer, 6U << 28 | (uint32_t)packet->traffic_class << 20);
    write_u16(writer, UDP_HEADER_BYTES + packet->length);
    write_u16(writer, IPPROTO_UDP << 8 | HOP_LIMIT);
    write_bytes(writer, packet->from.host.bytes, HOST_BYTES);
    write_bytes(writer, packet->to.host.bytes, HOST_BYTES);
}

/* The part of the ring for `length` bytes at `offset` in the file. */
static void locate(const struct mirror *mirror, uint64_t offset, size_t length,
                   struct iovec parts[2])
{
    size_t first = min_u64(length, RING_BYTES - offset % RING_BYTES);
    parts[0] = (struct iovec){mirror->ring + offset % RING_BYTES, first};
    parts[1] = (struct iovec){mirror->ring, length - first};
}

static void put(struct mirror *mirror, uint64_t offset, const uint8_t *bytes, size_t length)
{
    struct iovec parts[2];
    locate(mirror, offset, length, parts);
    memcpy(parts[0].iov_base, bytes, parts[0].iov_len);
    memcpy(parts[1].iov_base, bytes + parts[0].iov_len, parts[1].iov_len);
}

/* A socket does not show the IP and UDP headers, so they are made up from what it does tell. */
static bool process(void *state, const struct function_packet *packet, uint64_t *counters)
{
    struct mirror *mirror = state;
    bool ipv4 = host_is_ipv4(&packet->from.host);
    size_t whole =
        (ipv4 ? IPV4_HEADER_BYTES : IPV6_HEADER_BYTES) + UDP_HEADER_BYTES + packet->length;
    size_t kept = min_u64(whole, mirror->snap_bytes);
    uint64_t offset = mirror->queued, end = offset + RECORD_HEADER_BYTES + kept;
    if (end > mirror->most_file_bytes || end - mirror->written > RING_BYTES) {
        counters[end > mirror->most_file_bytes ? MISSED_FILE_FULL : MISSED_DISK_SLOW]++;
        return true;
    }
    uint8_t headers[RECORD_HEADER_BYTES + IPV6_HEADER_BYTES + UDP_HEADER_BYTES];
    struct writer writer = writer_over(headers, sizeof headers);
    uint64_t wall_ns = clock_read_ns(CLOCK_REALTIME);
    write_u32(&writer, wall_ns / SECOND);
    write_u32(&writer, wall_ns % SECOND);
    write_u32(&writer, kept);
    write_u32(&writer, whole);
    (ipv4 ? write_ipv4_header : write_ipv6_header)(&writer, packet);
    write_u16(&writer, packet->from.port);
    write_u16(&writer, packet->to.port);
    write_u16(&writer, UDP_HEADER_BYTES + packet->length);
    write_u16(&writer, 0);
    size_t header_bytes = (size_t)(writer.at - headers);
    put(mirror, offset, headers, header_bytes);
    put(mirror, offset + header_bytes, packet->bytes, end - offset - header_bytes);
    mirror->queued = end;
    counters[PACKETS]++;
    return true;
}

/* What cannot be written stays in the ring for the next try, and the file stays readable. */
static bool tick(void *state, struct sleet_error *error)
{
    struct mirror *mirror = state;
    uint64_t start_offset = mirror->written, end = mirror->queued;
    for (uint64_t offset = start_offset; offset < end;) {
        struct iovec parts[2];
        locate(mirror, offset, end - offset, parts);
        ssize_t length = pwritev(mirror->descriptor, parts, 2, (off_t)offset);
        if (length <= 0) {
            int cause = errno;
            bool whole = ftruncate(mirror->descriptor, (off_t)start_offset) == 0;
            error_set(error, SLEET_ERROR_SYSTEM, "cannot write to its file%s: %s",
                      whole ? "" : ", whose last packet is now cut short", strerror(cause));
            bool known = mirror->failing;
            mirror->failing = true;
            return known;
        }
        offset += (uint64_t)length;
    }
    mirror->written = end;
    mirror->failing = false;
    return true;
}

static void stop(void *state)
{
    struct mirror *mirror = state;
    if (mirror->ring)
        close(mirror->descriptor);
    free(mirror->ring);
    free(mirror->path);
}

const struct function_kind MIRROR_FUNCTION = {
    .name = "mirror",
    .state_bytes = sizeof(struct mirror),
    .counters = {"packets", "missed_file_full", "missed_disk_slow"},
    .configure = configure,
    .process = process,
    .start = start,
    .tick = tick,
    .stop = stop,
};
