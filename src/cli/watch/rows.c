#include "cli/watch/rows.h"

#include "cli/text.h"
#include "cli/units.h"
#include "io/route_text.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define COLUMNS "%-*s %-7s %11s %11s %7s %6s %8s"

const char NOBODY_TO_WATCH[] = "No process of this user has a Sleet endpoint to show.";

static const struct unit_text NOT_KNOWN = {"-"};

struct walk {
    const struct layout *layout;
    void (*visit)(const struct row *row, void *context);
    void *context;
};

static bool is_unfolded(const struct walk *walk, const struct row_identity *identity)
{
    const struct row_identity *unfolded = &walk->layout->unfolded;
    return unfolded->inode == identity->inode && unfolded->peer_handle == identity->peer_handle;
}

static void walk_peer(const struct walk *walk, const struct subject *subject,
                      const struct peer_view *peer)
{
    struct row row = {{subject->inode, peer->facts.handle, ROW_PEER, 0}, subject, peer, NULL};
    walk->visit(&row, walk->context);
    if (!walk->layout->all_paths && !is_unfolded(walk, &row.identity))
        return;
    struct path_view paths[MAX_PEER_PATHS];
    size_t count = peer_view_paths(peer, paths);
    for (row.identity.kind = ROW_PATH; row.identity.index < count; row.identity.index++) {
        row.path = &paths[row.identity.index];
        walk->visit(&row, walk->context);
    }
}

static bool walk_subject(const struct walk *walk, const struct subject *subject)
{
    const struct report_view *report = &subject->report;
    struct row row = {.identity = {subject->inode, 0, ROW_ENDPOINT, 0}, .subject = subject};
    walk->visit(&row, walk->context);
    bool has_counters = walk->layout->all_counters || is_unfolded(walk, &row.identity);
    row.identity.kind = ROW_COUNTER;
    /* What is 0 is left out, so that a drop stands out. */
    for (; has_counters && row.identity.index < report->counter_count; row.identity.index++)
        if (report->counters[row.identity.index].value)
            walk->visit(&row, walk->context);
    const struct peer_view **peers = survey_sort_peers(subject, walk->layout->sort);
    bool sorted = peers;
    for (size_t index = 0; sorted && index < report->peer_count; index++)
        walk_peer(walk, subject, peers[index]);
    free(peers);
    return sorted;
}

bool rows_walk(const struct survey *survey, const struct layout *layout,
               void (*visit)(const struct row *row, void *context), void *context)
{
    const struct subject **subjects = survey_sort_subjects(survey, layout->sort);
    bool walked = subjects;
    for (size_t index = 0; walked && index < survey->shown.count; index++)
        walked = walk_subject(&(struct walk){layout, visit, context}, subjects[index]);
    free(subjects);
    return walked;
}

int rows_address_width(const struct survey *survey)
{
    size_t width = strlen("  from :65535");
    for (size_t subject = 0; subject < survey->shown.count; subject++) {
        const struct report_view *report = &survey->shown.all[subject].report;
        for (size_t peer = 0; peer < report->peer_count; peer++) {
            char address[ADDRESS_TEXT_BYTES];
            address_format(&report->peers[peer].facts.address, address);
            width = max_u64(width, strlen(address));
        }
    }
    return (int)width;
}

__attribute__((format(printf, 2, 3))) static void append(char text[ROW_BYTES], const char *format,
                                                         ...)
{
    size_t length = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + length, ROW_BYTES - length, format, arguments);
    va_end(arguments);
}

static struct unit_text rate_text(double bits_per_second)
{
    return isnan(bits_per_second) ? NOT_KNOWN : units_rate(bits_per_second);
}

static struct unit_text loss_text(double loss)
{
    struct unit_text result = NOT_KNOWN;
    if (!isnan(loss))
        snprintf(result.text, sizeof result.text, "%.*f%%", loss < 0.1 ? 2 : 0, 100 * loss);
    return result;
}

void rows_format_heading(int address_width, char text[ROW_BYTES])
{
    snprintf(text, ROW_BYTES, "  " COLUMNS "  %s", address_width, "PEER", "STATE", "SENT",
             "RECEIVED", "RTT", "LOSS", "WINDOW", "DETAIL");
}

static void format_columns(char text[ROW_BYTES], int width, const char *name, const char *state,
                           const struct flow *flow, uint64_t round_trip_ns, uint64_t window_bytes)
{
    append(text, "  " COLUMNS, width, name, state, rate_text(flow->sent_bits_per_second).text,
           rate_text(flow->received_bits_per_second).text,
           (round_trip_ns ? units_duration(round_trip_ns) : NOT_KNOWN).text,
           loss_text(flow->loss).text, units_size(window_bytes).text);
}

static void format_endpoint(const struct subject *subject, char text[ROW_BYTES])
{
    char address[ADDRESS_TEXT_BYTES];
    address_format(&subject->head.address, address);
    append(text, "%s[%d]", subject->name, subject->process);
    text_make_printable(text);
    if (subject->head.rank >= 0)
        append(text, " rank %d", subject->head.rank);
    if (subject->state != SUBJECT_INCOMPATIBLE)
        append(text, " on %s", address);
    if (subject->state != SUBJECT_RUNNING) {
        append(text, ": %s", subject_state_word(subject));
        return;
    }
    const struct report_view *report = &subject->report;
    append(text, ": sent %s, received %s, loss %s, %s%zu peer%s",
           rate_text(report->flow.sent_bits_per_second).text,
           rate_text(report->flow.received_bits_per_second).text, loss_text(report->flow.loss).text,
           subject->head.flags & WATCH_CUT_SHORT ? "more than " : "", report->peer_count,
           report->peer_count == 1 ? "" : "s");
}

static void format_peer(const struct peer_view *peer, int width, char text[ROW_BYTES])
{
    const struct watch_peer *facts = &peer->facts;
    char address[ADDRESS_TEXT_BYTES];
    address_format(&facts->address, address);
    format_columns(text, width, address, peer_state_word(facts), &peer->flow, facts->round_trip_ns,
                   facts->window_bytes);
    if (facts->shares_memory)
        append(text, "  shared memory");
    else if (facts->paths)
        append(text, "  %u/%u paths up, %u used", facts->paths_working, facts->paths,
               facts->paths_in_use);
    if (facts->encrypted)
        append(text, ", encrypted");
    if (facts->tenant)
        append(text, "%s tenant %u", facts->paths ? "," : " ", facts->tenant);
}

static void format_path(const struct row *row, int width, char text[ROW_BYTES])
{
    const struct watch_path *facts = &row->path->facts;
    char name[ADDRESS_TEXT_BYTES], destination[ADDRESS_TEXT_BYTES], route[ROUTE_TEXT_BYTES];
    snprintf(name, sizeof name, "  from :%u", facts->local_port);
    format_columns(text, width, name, path_state_word(facts), &row->path->flow,
                   facts->round_trip_ns, facts->window_bytes);
    if (facts->packet_bytes)
        append(text, "  packets of %u B", facts->packet_bytes);
    address_format(&facts->destination, destination);
    if (!address_equals(&facts->destination, &row->peer->facts.address))
        append(text, "  to %s", destination);
    route_format(&row->path->route, route);
    if (row->path->route.count)
        append(text, "  via %s", route);
}

void row_format(const struct row *row, int address_width, char text[ROW_BYTES])
{
    const struct watch_counter *counters = row->subject->report.counters;
    *text = '\0';
    switch (row->identity.kind) {
    case ROW_ENDPOINT:
        format_endpoint(row->subject, text);
        break;
    case ROW_COUNTER:
        append(text, "    %-30s %15" PRIu64, counters[row->identity.index].name,
               counters[row->identity.index].value);
        break;
    case ROW_PEER:
        format_peer(row->peer, address_width, text);
        break;
    case ROW_PATH:
        format_path(row, address_width, text);
        break;
    }
}
