/* The smaller formats: a group's messages, a memory file's log, the reports that `sleet top` reads,
 * and the packets of `sleet doctor`. */
#include "fuzz.h"

#include "cli/doctor/echo.h"
#include "cli/watch/report.h"
#include "memory/group/messages.h"
#include "memory/store/format.h"

#include <stdlib.h>

enum { PARSER_GROUP, PARSER_LOG, PARSER_REPORT, PARSER_ECHO, PARSERS };

static void fuzz_group(struct reader input)
{
    enum { MEMBERS = 300 };
    size_t length = reader_left(&input);
    uint8_t again[APPLICATION_BYTES];
    char text[TERMS_TEXT_BYTES];
    struct application application;
    struct notice notice;
    struct ballot ballot;
    if (application_read(input.at, length, &application) && application.version == GROUP_VERSION)
        CHECK(application.rank < application.size && application.identity.host_count);
    if (notice_read(input.at, length, &notice)) {
        notice_write(again, &notice);
        CHECK(memcmp(again, input.at, NOTICE_BYTES) == 0);
    }
    if (ballot_read(input.at, length, MEMBERS, &ballot)) {
        ballot_write(again, &ballot);
        CHECK(memcmp(again, input.at, BALLOT_BYTES) == 0 && ballot.dissent.rank < MEMBERS);
        terms_format(&ballot.first.terms, text);
        CHECK(*text);
    }
}

/* Adds the checksum, so that inputs get past it. */
static void fuzz_log(struct reader input)
{
    uint8_t sealed[MAX_RECORD_BYTES], again[MAX_RECORD_BYTES];
    size_t length = min_u64(reader_left(&input), sizeof sealed - CHECKSUM_BYTES);
    read_bytes(&input, sealed, length);
    struct reader reader = reader_over(sealed, checksum_seal(sealed, length));
    struct log_record record;
    char name[SLEET_MAX_REGION_NAME_BYTES + 1];
    if (!log_record_read(&reader, &record, name))
        return;
    size_t written = log_record_write(&record, again);
    CHECK(written == (size_t)(reader.at - sealed) && memcmp(again, sealed, written) == 0);
}

static void fuzz_report(struct reader input)
{
    static struct path_view paths[MAX_PEER_PATHS];
    size_t length = reader_left(&input);
    struct report_view views[2];
    for (size_t index = 0; index < ARRAY_LENGTH(views); index++)
        if (!report_view_parse(&views[index], fuzz_copy(input.at, length), length))
            return;
    views[1].facts.at_ns += SECOND;
    for (size_t index = 0; index < views[1].peer_count; index++)
        views[1].peers[index].facts.at_ns += SECOND;
    report_view_compare(&views[1], &views[0]);
    for (size_t index = 0; index < views[1].peer_count; index++) {
        const struct peer_view *peer = &views[1].peers[index];
        CHECK(*peer_state_word(&peer->facts));
        for (size_t count = peer_view_paths(peer, paths); count--;)
            CHECK(*path_state_word(&paths[count].facts));
    }
    report_view_free(&views[0]);
    report_view_free(&views[1]);
}

static void fuzz_echo(struct reader input)
{
    static struct echo_sockets sockets;
    static struct datagram datagram;
    struct echo echo;
    key_derive(&(struct key){{1}}, &sockets.keys);
    datagram.length = min_u64(reader_left(&input), sizeof datagram.bytes);
    read_bytes(&input, datagram.bytes, datagram.length);
    CHECK(!echo_read(&sockets, &datagram, &echo));
}

void fuzz_one(struct reader input)
{
    static void (*const PARSE[PARSERS])(struct reader) = {fuzz_group, fuzz_log, fuzz_report,
                                                          fuzz_echo};
    uint8_t parser = read_u8(&input) % PARSERS;
    PARSE[parser](input);
}

static void write_empty_record(struct writer *writer, enum watch_kind kind, uint16_t length)
{
    write_bytes(writer, &(struct watch_label){kind, length}, sizeof(struct watch_label));
    write_span(writer, length);
}

void fuzz_seeds(seed_taker *take)
{
    uint8_t bytes[MAX_RECORD_BYTES] = {0};
    struct writer writer = writer_over(bytes, sizeof bytes);
    write_empty_record(&writer, WATCH_ENDPOINT, sizeof(struct watch_endpoint));
    write_empty_record(&writer, WATCH_PEER, sizeof(struct watch_peer));
    write_empty_record(&writer, WATCH_RELAYS, sizeof(struct address));
    write_empty_record(&writer, WATCH_PATH, sizeof(struct watch_path));
    fuzz_take_tagged(take, PARSER_REPORT, bytes, (size_t)(writer.at - bytes));
    application_write(bytes, &(struct application){GROUP_VERSION, 1, 2, .identity.host_count = 1});
    fuzz_take_tagged(take, PARSER_GROUP, bytes, APPLICATION_BYTES);
    notice_write(bytes, &(struct notice){.cause = CAUSE_LOST});
    fuzz_take_tagged(take, PARSER_GROUP, bytes, NOTICE_BYTES);
    size_t length = log_record_write(&(struct log_record){RECORD_ALLOCATE, .name = "name"}, bytes);
    fuzz_take_tagged(take, PARSER_LOG, bytes, length - CHECKSUM_BYTES);
    fuzz_take_tagged(take, PARSER_ECHO, (char[ECHO_BYTES]){"doctor-1"}, ECHO_BYTES);
}
