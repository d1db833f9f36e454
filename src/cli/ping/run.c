#include "cli/ping/run.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/failure.h"
#include "cli/interrupt.h"
#include "cli/ping/table.h"
#include "io/clock.h"
#include "io/route_text.h"

#define WRAP_OFF "\033[?7l"
#define WRAP_ON "\033[?7h"
#define CLEAR_BELOW "\033[J"

static const uint64_t REDRAW_INTERVAL_NS = 200 * MILLISECOND;

/* It leaves the cursor on an empty line above the table, where other messages can go. A table that
 * the screen cannot hold is shown only at the end. */
static void redraw(const struct survey *survey)
{
    struct winsize screen = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &screen);
    size_t lines = 1 + table_print(survey, false, NULL);
    flockfile(stdout);
    fputs(CLEAR_BELOW, stdout);
    if (lines < screen.ws_row) {
        fputs(WRAP_OFF "\n", stdout);
        table_print(survey, false, stdout);
        printf(WRAP_ON "\033[%zuA", lines);
    }
    fflush(stdout);
    funlockfile(stdout);
}

struct run {
    struct survey *survey;
    bool is_live;
    uint64_t redraw_ns;
};

static void await_answers(struct run *run, uint64_t deadline_ns, bool is_last)
{
    do {
        if (run->is_live && monotonic_ns() >= run->redraw_ns) {
            redraw(run->survey);
            run->redraw_ns = monotonic_ns() + REDRAW_INTERVAL_NS;
        }
        survey_await(run->survey, min_u64(deadline_ns, monotonic_ns() + REDRAW_INTERVAL_NS));
    } while (monotonic_ns() < deadline_ns &&
             !(is_last ? survey_is_complete(run->survey) : interrupt_requested()));
}

static bool follow(struct survey *survey, struct finder *finder)
{
    struct route_list routes;
    finder_routes(finder, &routes);
    return survey_set_routes(survey, &routes);
}

static int judge(const struct survey *survey, const struct ping_plan *plan)
{
    int code = EXIT_OK;
    for (const struct surveyed_route *route = survey->routes;
         route < survey->routes + survey->route_count; route++) {
        if (!route->is_current || survey_route_works(survey, route))
            continue;
        char text[ROUTE_TEXT_BYTES];
        struct sleet_error why;
        survey_format_route(survey, &route->route, text);
        survey_explain(survey, route, &why);
        code = fail("route %s %s%s", text, why.reason,
                    route->route.count || route->has_wrong_key ? "" : plan->hint);
    }
    return code;
}

int ping_run(struct survey *survey, struct finder *finder, const struct ping_plan *plan)
{
    struct run run = {.survey = survey, .is_live = !plan->json && isatty(STDOUT_FILENO)};
    bool has_memory = true;
    for (uint64_t round = 0; round < plan->rounds && !interrupt_requested(); round++) {
        uint64_t next_ns = monotonic_ns() + plan->interval_ns;
        if (finder && !(has_memory = follow(survey, finder)))
            break;
        survey_send_round(survey);
        if (round + 1 < plan->rounds)
            await_answers(&run, next_ns, false);
    }
    if (!survey_is_complete(survey))
        await_answers(&run, monotonic_ns() + plan->wait_ns, true);
    finder_stop(finder);
    if (run.is_live)
        fputs(CLEAR_BELOW, stdout);
    if (!has_memory)
        return fail("out of memory");
    if (plan->json)
        table_print_json(survey);
    else
        table_print(survey, true, stdout);
    if (survey->needs_key && !plan->json)
        puts("The destination admits only callers with a key; --key-file checks one.");
    if (!survey->route_count || !survey->routes[0].paths[0].hops[DESTINATION_HOP].sent)
        return fail("interrupted");
    return judge(survey, plan);
}
