#include "cli/watch/print.h"

#include "cli/failure.h"
#include "cli/json_line.h"
#include "io/route_text.h"

static void print_row(const struct row *row, void *address_width)
{
    char text[ROW_BYTES];
    row_format(row, *(const int *)address_width, text);
    puts(text);
}

int print_look_as_text(const struct survey *survey, const struct layout *layout)
{
    int address_width = rows_address_width(survey);
    char heading[ROW_BYTES];
    rows_format_heading(address_width, heading);
    puts(survey->shown.count ? heading : NOBODY_TO_WATCH);
    return rows_walk(survey, layout, print_row, &address_width) ? EXIT_OK : fail("out of memory");
}

/* Jansson's integers are signed. */
static json_int_t whole(uint64_t value)
{
    return (json_int_t)min_u64(value, INT64_MAX);
}

static json_t *microseconds_or_null(uint64_t duration_ns)
{
    return duration_ns ? json_real((double)duration_ns / MICROSECOND) : json_null();
}

static json_t *address_json(const struct address *address)
{
    char text[ADDRESS_TEXT_BYTES];
    address_format(address, text);
    return json_string(text);
}

static json_t *with_flow(json_t *object, const struct flow *flow, bool receives)
{
    json_object_set_new(object, "sent_mbit_s", json_real_or_null(flow->sent_bits_per_second / 1e6));
    if (receives)
        json_object_set_new(object, "received_mbit_s",
                            json_real_or_null(flow->received_bits_per_second / 1e6));
    json_object_set_new(object, "loss_percent", json_real_or_null(100 * flow->loss));
    return object;
}

static json_t *endpoint_json(const struct subject *subject)
{
    const struct report_view *report = &subject->report;
    json_t *object = json_pack(
        "{ss si ss so so ss}", "type", "endpoint", "pid", subject->process, "name", subject->name,
        "rank", subject->head.rank >= 0 ? json_integer(subject->head.rank) : json_null(), "address",
        subject->state == SUBJECT_INCOMPATIBLE ? json_null() : address_json(&subject->head.address),
        "state", subject_state_word(subject));
    if (subject->state != SUBJECT_RUNNING)
        return object;
    json_t *counters = json_object();
    for (size_t index = 0; index < report->counter_count; index++)
        json_object_set_new(counters, report->counters[index].name,
                            json_integer(whole(report->counters[index].value)));
    json_object_update_new(with_flow(object, &report->flow, true),
                           json_pack("{sI sb sI so}", "peers", whole(report->peer_count),
                                     "cut_short", subject->head.flags & WATCH_CUT_SHORT,
                                     "memory_bytes", whole(report->facts.memory_bytes), "counters",
                                     counters));
    return object;
}

static json_t *path_json(const struct path_view *path)
{
    const struct watch_path *facts = &path->facts;
    char route[ROUTE_TEXT_BYTES];
    route_format(&path->route, route);
    return with_flow(json_pack("{si so ss ss so sf sI si}", "local_port", facts->local_port,
                               "destination", address_json(&facts->destination), "via", route,
                               "state", path_state_word(facts), "round_trip_us",
                               microseconds_or_null(facts->round_trip_ns), "queue_delay_us",
                               (double)facts->queue_delay_ns / MICROSECOND, "window_bytes",
                               whole(facts->window_bytes), "packet_bytes", facts->packet_bytes),
                     &path->flow, false);
}

static json_t *peer_json(const struct subject *subject, const struct peer_view *peer,
                         bool with_paths)
{
    const struct watch_peer *facts = &peer->facts;
    json_t *object = json_pack(
        "{ss si so so ss sI sb sb so sI sI sI si si si}", "type", "peer", "pid", subject->process,
        "endpoint", address_json(&subject->head.address), "address", address_json(&facts->address),
        "state", peer_state_word(facts), "tenant", whole(facts->tenant), "encrypted",
        facts->encrypted, "shared_memory", facts->shares_memory, "round_trip_us",
        microseconds_or_null(facts->round_trip_ns), "window_bytes", whole(facts->window_bytes),
        "in_flight_bytes", whole(facts->in_flight_bytes), "queued_bytes",
        whole(facts->queued_bytes), "packet_bytes", facts->packet_bytes, "paths_working",
        facts->paths_working, "paths_in_use", facts->paths_in_use);
    with_flow(object, &peer->flow, true);
    if (!with_paths)
        return object;
    struct path_view paths[MAX_PEER_PATHS];
    json_t *list = json_array();
    for (size_t index = 0, count = peer_view_paths(peer, paths); index < count; index++)
        json_array_append_new(list, path_json(&paths[index]));
    json_object_set_new(object, "paths", list);
    return object;
}

static void print_json_row(const struct row *row, void *with_paths)
{
    json_line_print(row->peer ? peer_json(row->subject, row->peer, *(const bool *)with_paths)
                              : endpoint_json(row->subject));
}

int print_look_as_json(const struct survey *survey, const struct layout *layout)
{
    bool with_paths = layout->all_paths;
    return rows_walk(survey, &(struct layout){.sort = layout->sort}, print_json_row, &with_paths)
               ? EXIT_OK
               : fail("out of memory");
}
