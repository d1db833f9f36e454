#include <stdio.h>

#include "base/error.h"
#include "cli/ping/survey.h"
#include "io/route_text.h"

static void spell(const struct survey *survey, const struct address *segment, char *text)
{
    if (!segment_is_name(segment) || !segment_find_spelling(survey->spelling, segment, text))
        segment_format(segment, text);
}

void survey_format_route(const struct survey *survey, const struct route *route, char *text)
{
    route_format(route, text);
    for (size_t index = 0; index < route->count; index++) {
        if (index)
            *text++ = ',';
        spell(survey, &route->segments[index], text);
        text += strlen(text);
    }
}

static void explain_silence(const struct survey *survey, const struct surveyed_route *route,
                            struct sleet_error *why)
{
    char last[ADDRESS_TEXT_BYTES], suspect[ADDRESS_TEXT_BYTES], place[2 * ADDRESS_TEXT_BYTES];
    address_format(&route->relays[route->deepest_hop], last);
    address_format(route->route.count ? &route->suspect : &survey->destination, suspect);
    if (route->deepest_hop)
        snprintf(place, sizeof place, "after hop %d, %s", route->deepest_hop, last);
    else
        snprintf(place, sizeof place, "before hop 1");
    if (route->suspect_lacks_key)
        error_set(why, 0, "ends at hop %d: %s does not hold this key", route->deepest_hop + 1,
                  suspect);
    else if (route->has_names && route->deepest_hop)
        error_set(why, 0, "ends %s: nothing answers beyond it", place);
    else if (route->suspect_has_key && route->deepest_hop)
        error_set(why, 0, "ends %s: %s answers directly, but not from there", place, suspect);
    else if (route->suspect_has_key)
        error_set(why, 0, "ends at hop 1: %s answers, but does not relay", suspect);
    else
        error_set(why, 0, "ends %s: %s does not answer", place, suspect);
}

void survey_explain(const struct survey *survey, const struct surveyed_route *route,
                    struct sleet_error *why)
{
    const struct report *refusal = &route->refusal;
    char reporter[ADDRESS_TEXT_BYTES], subject[ADDRESS_TEXT_BYTES];
    if (route->has_wrong_key) {
        address_format(&survey->destination, subject);
        error_set(why, 0, "ends at hop %d: %s does not hold this key", survey_hop_count(route) + 1,
                  subject);
    } else if (refusal->hop) {
        address_format(&refusal->reporter, reporter);
        spell(survey, &refusal->subject, subject);
        error_set(why, 0, "ends at hop %d: %s %s %s", refusal->hop, reporter,
                  report_reason_text(refusal->reason), subject);
    } else if (route->send_errno && !route->deepest_hop) {
        error_set(why, 0, "ends before hop 1: this host cannot send there: %s",
                  strerror(route->send_errno));
    } else {
        explain_silence(survey, route, why);
    }
}
