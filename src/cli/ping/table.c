#include "cli/ping/table.h"

#include <inttypes.h>

#include "cli/json_line.h"
#include "cli/units.h"
#include "io/clock.h"
#include "io/route_text.h"

#define FIGURES_FORMAT " %5s %6s %8s %8s %8s %8s\n"

enum { LABEL_BYTES = ROUTE_TEXT_BYTES + 16 };

static uint64_t mean_ns(const struct gauge *gauge)
{
    return gauge->delay_sum_ns / max_u64(gauge->answered, 1);
}

static uint64_t jitter_ns(const struct gauge *gauge)
{
    return gauge->change_sum_ns / max_u64(excess(gauge->answered, 1), 1);
}

static double loss_percent(const struct gauge *gauge, bool is_final)
{
    uint64_t settled = gauge->sent - (is_final ? 0 : gauge_read(gauge, monotonic_ns()).pending);
    return 100.0 * (double)(settled - gauge->answered) / (double)max_u64(settled, 1);
}

/* Steps count from 1 in the order of travel, and the last is the destination. */
static const struct gauge *describe_step(const struct survey *survey,
                                         const struct surveyed_route *route, size_t lane,
                                         size_t step, char address[ADDRESS_TEXT_BYTES])
{
    size_t hop = step > survey_hop_count(route) ? DESTINATION_HOP : step;
    const struct address *place = hop ? &route->relays[hop] : &survey->destination;
    *address = '\0';
    if (place->port)
        address_format(place, address);
    return &route->paths[lane].hops[hop];
}

struct printer {
    FILE *stream;
    bool is_final;
    int label_width;
    size_t lines;
};

static struct unit_text delay_text(bool is_known, uint64_t delay_ns)
{
    return is_known ? units_duration(delay_ns) : (struct unit_text){"-"};
}

static void print_row(struct printer *printer, const char *label, const struct gauge *gauge)
{
    printer->lines++;
    printer->label_width = (int)max_u64((uint64_t)printer->label_width, strlen(label));
    if (!printer->stream)
        return;
    char sent[24], lost[24];
    snprintf(sent, sizeof sent, "%" PRIu64, gauge->sent);
    snprintf(lost, sizeof lost, "%.1f%%", loss_percent(gauge, printer->is_final));
    fprintf(printer->stream, "%-*s" FIGURES_FORMAT, printer->label_width, label, sent, lost,
            delay_text(gauge->answered, gauge->least_ns).text,
            delay_text(gauge->answered, mean_ns(gauge)).text,
            delay_text(gauge->answered, gauge->most_ns).text,
            delay_text(gauge->answered > 1, jitter_ns(gauge)).text);
}

static void print_path(struct printer *printer, const struct survey *survey,
                       const struct surveyed_route *route, size_t lane)
{
    char text[ROUTE_TEXT_BYTES], label[LABEL_BYTES];
    survey_format_route(survey, &route->route, text);
    const struct surveyed_path *path = &route->paths[lane];
    snprintf(label, sizeof label, "%5d %s%s", path->source_port, text,
             route->is_current ? "" : " (left)");
    if (!survey->traces) {
        print_row(printer, label, &path->hops[DESTINATION_HOP]);
        return;
    }
    printer->lines++;
    if (printer->stream)
        fprintf(printer->stream, "%s\n", label);
    for (size_t step = 1; step <= survey_hop_count(route) + 1U; step++) {
        const struct gauge *gauge = describe_step(survey, route, lane, step, text);
        snprintf(label, sizeof label, "%7zu %s", step, *text ? text : "?");
        print_row(printer, label, gauge);
    }
}

static void print_paths(struct printer *printer, const struct survey *survey)
{
    for (size_t index = 0; index < survey->route_count; index++)
        for (size_t lane = 0; lane < survey->path_count; lane++)
            print_path(printer, survey, &survey->routes[index], lane);
}

size_t table_print(const struct survey *survey, bool is_final, FILE *stream)
{
    const char *heading = survey->traces ? " Port Route, and its hops" : " Port Route";
    struct printer measure = {.label_width = (int)strlen(heading), .lines = 1};
    print_paths(&measure, survey);
    if (stream) {
        fprintf(stream, "%-*s" FIGURES_FORMAT, measure.label_width, heading, "Sent", "Lost",
                "Least", "Mean", "Most", "Jitter");
        print_paths(&(struct printer){stream, is_final, measure.label_width, 0}, survey);
    }
    return measure.lines;
}

static json_t *microseconds(bool is_known, uint64_t time_ns)
{
    return is_known ? json_real((double)time_ns / MICROSECOND) : json_null();
}

/* Adds them to `object`, and returns it. */
static json_t *with_figures(json_t *object, const struct gauge *gauge)
{
    json_object_update_new(
        object, json_pack("{sI sI sf so so so so}", "sent", (json_int_t)gauge->sent, "answered",
                          (json_int_t)gauge->answered, "loss_percent", loss_percent(gauge, true),
                          "min_us", microseconds(gauge->answered, gauge->least_ns), "mean_us",
                          microseconds(gauge->answered, mean_ns(gauge)), "max_us",
                          microseconds(gauge->answered, gauge->most_ns), "jitter_us",
                          microseconds(gauge->answered > 1, jitter_ns(gauge))));
    return object;
}

static json_t *describe_hops(const struct survey *survey, const struct surveyed_route *route,
                             size_t lane)
{
    json_t *hops = json_array();
    for (size_t step = 1; step <= survey_hop_count(route) + 1U; step++) {
        char address[ADDRESS_TEXT_BYTES];
        const struct gauge *gauge = describe_step(survey, route, lane, step, address);
        json_t *hop = json_pack("{si ss?}", "hop", (int)step, "address", *address ? address : NULL);
        json_array_append_new(hops, with_figures(hop, gauge));
    }
    return hops;
}

void table_print_json(const struct survey *survey)
{
    json_t *routes = json_array();
    for (const struct surveyed_route *route = survey->routes;
         route < survey->routes + survey->route_count; route++) {
        char text[ROUTE_TEXT_BYTES];
        survey_format_route(survey, &route->route, text);
        for (size_t lane = 0; lane < survey->path_count; lane++) {
            const struct surveyed_path *path = &route->paths[lane];
            json_t *line = with_figures(json_pack("{ss ss si}", "type", "path", "route", text,
                                                  "source_port", path->source_port),
                                        &path->hops[DESTINATION_HOP]);
            if (survey->traces)
                json_object_set_new(line, "hops", describe_hops(survey, route, lane));
            json_line_print(line);
        }
        struct sleet_error why;
        bool works = survey_route_works(survey, route);
        if (!works)
            survey_explain(survey, route, &why);
        json_array_append_new(routes, json_pack("{ss sb ss?}", "route", text, "works", works,
                                                "failure", works ? NULL : why.reason));
    }
    char destination[ADDRESS_TEXT_BYTES];
    address_format(&survey->destination, destination);
    json_line_print(json_pack("{ss ss sb so}", "type", "summary", "destination", destination,
                              "needs_key", survey->needs_key, "routes", routes));
}
