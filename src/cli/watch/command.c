/* The command lines of `sleet top` and `sleet stat`. */
#include "base/quantity.h"
#include "cli/commands.h"
#include "cli/failure.h"
#include "cli/flags.h"
#include "cli/interrupt.h"
#include "cli/json_line.h"
#include "cli/values.h"
#include "cli/watch/print.h"
#include "cli/watch/screen.h"
#include "cli/watch/terminal.h"
#include "io/clock.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <strings.h>

static const char top_synopsis[] =
    "Usage: sleet top [FLAG...] [PID...]\n"
    "\n"
    "Shows the Sleet endpoints of this user's processes, or of those named, and their peers, "
    "live.\n"
    "The arrow keys move, Enter unfolds a peer's paths or an endpoint's counters, s changes the\n"
    "order, and q quits. Into a pipe, it prints one table after another.";

static const char stat_synopsis[] =
    "Usage: sleet stat [FLAG...] [PID...]\n"
    "\n"
    "Prints the Sleet endpoints of this user's processes, or of those named: their counters, and\n"
    "each peer and path with its state, rate, round trip, loss and window.";

#define INTERVAL_HELP "The time that rates cover, from 100ms to 10s (default 1s)"
#define SORT_ARGUMENT "rate|loss|rtt|address"

_Static_assert(WATCH_LEASE_SECONDS > 10, "an endpoint must go on counting between two looks");

/* Each text is NULL unless its flag was given. */
struct arguments {
    bool is_top;
    const char *interval, *count, *sort, *paths, *no_paths, *json;
};

static int read_schedule(const struct arguments *given, struct schedule *schedule)
{
    *schedule = (struct schedule){SECOND, given->is_top ? NEVER : 1};
    int code =
        value_read_time("--interval", given->interval, "100ms", "10s", &schedule->interval_ns);
    if (code != EXIT_OK)
        return code;
    return value_read_count("--count", given->count, 1, UINT32_MAX, &schedule->count);
}

static int read_layout(const struct arguments *given, struct layout *layout)
{
    *layout = (struct layout){.sort = given->is_top ? SORT_RATE : SORT_ADDRESS,
                              .all_counters = !given->is_top,
                              .all_paths = given->is_top ? given->paths != NULL : !given->no_paths};
    if (!given->sort)
        return EXIT_OK;
    for (layout->sort = 0; layout->sort < SORT_KEYS; layout->sort++)
        if (strcasecmp(given->sort, SORT_WORDS[layout->sort]) == 0)
            return EXIT_OK;
    return fail_usage("--sort: '%s' is not one of " SORT_ARGUMENT, given->sort);
}

static int read_processes(const struct command_line *line, pid_t *processes)
{
    for (int index = 0; index < line->operand_count; index++) {
        uint64_t number;
        if (!quantity_parse_count(line->operands[index], &number) || !number || number > INT_MAX)
            return fail_usage("'%s' is not a process ID", line->operands[index]);
        processes[index] = (pid_t)number;
    }
    return EXIT_OK;
}

static int check_processes(const struct survey *survey)
{
    for (size_t index = 0; index < survey->process_count; index++) {
        struct subject_list found = {0};
        bool searched = subjects_find_in(&found, survey->processes[index]);
        free(found.all);
        if (!searched)
            return survey_fail(ENOMEM);
        if (!found.count)
            return fail("process %d has no Sleet endpoint to show: check that it runs, as this "
                        "user, and without SLEET_WATCH=off",
                        survey->processes[index]);
    }
    return EXIT_OK;
}

/* False if a signal has asked for the end. */
static bool sleep_until(uint64_t until_ns)
{
    struct timespec until = timespec_from_ns(until_ns);
    while (!interrupt_requested() &&
           clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR)
        continue;
    return !interrupt_requested();
}

static int print_look(const struct survey *survey, const struct layout *layout,
                      const struct arguments *given)
{
    if (given->is_top && given->json)
        json_line_print(json_pack("{ss sI sI}", "type", "look", "unix_time_ms",
                                  (json_int_t)(clock_read_ns(CLOCK_REALTIME) / MILLISECOND),
                                  "endpoints", (json_int_t)survey->shown.count));
    int code =
        given->json ? print_look_as_json(survey, layout) : print_look_as_text(survey, layout);
    if (given->is_top && !given->json)
        putchar('\n');
    return code;
}

static bool anybody_answered(const struct survey *survey)
{
    for (size_t index = 0; index < survey->shown.count; index++)
        if (survey->shown.all[index].state == SUBJECT_RUNNING)
            return true;
    return false;
}

/* The first look only gives the second something to be compared with. */
static int print_looks(struct survey *survey, const struct layout *layout,
                       const struct schedule *schedule, const struct arguments *given)
{
    int code = EXIT_OK;
    uint64_t due_ns = 0;
    for (uint64_t look = 0;
         look <= schedule->count && code == EXIT_OK && !ferror(stdout) && sleep_until(due_ns);
         look++) {
        due_ns = monotonic_ns() + schedule->interval_ns;
        if (!survey_begin(survey))
            return survey_fail(errno);
        while (!survey_collect(survey))
            if (!sleep_until(monotonic_ns() + SURVEY_POLL_MILLISECONDS * MILLISECOND))
                return EXIT_OK;
        if (!given->is_top && !anybody_answered(survey))
            return print_look(survey, layout, given);
        if (look)
            code = print_look(survey, layout, given);
    }
    return code;
}

static int watch(struct survey *survey, const struct arguments *given)
{
    struct schedule schedule;
    struct layout layout;
    int code = read_schedule(given, &schedule);
    if (code == EXIT_OK)
        code = read_layout(given, &layout);
    if (code == EXIT_OK)
        code = check_processes(survey);
    if (code != EXIT_OK)
        return code;
    survey->wants_all_paths = layout.all_paths;
    if (given->is_top && !given->json && terminal_is_usable())
        return screen_run(survey, &layout, &schedule);
    if (given->is_top)
        interrupt_catch();
    return print_looks(survey, &layout, &schedule, given);
}

static int run(const struct command_line *line, void *arguments)
{
    pid_t *processes = calloc((size_t)line->operand_count + 1, sizeof *processes);
    if (!processes)
        return fail("out of memory");
    struct survey survey = {.processes = processes, .process_count = (size_t)line->operand_count};
    int code = read_processes(line, processes);
    if (code == EXIT_OK)
        code = watch(&survey, arguments);
    survey_free(&survey);
    free(processes);
    return code;
}

int top_command(int argc, char **argv)
{
    struct arguments given = {.is_top = true};
    const struct flag flags[] = {
        {"interval", "TIME", INTERVAL_HELP, &given.interval},
        {"count", "COUNT", "End after this many intervals", &given.count},
        {"sort", SORT_ARGUMENT, "The order of endpoints and peers (default rate)", &given.sort},
        {"paths", NULL, "Show the paths of every peer", &given.paths},
        {"json", NULL, "Print one JSON object a line", &given.json},
        {0},
    };
    struct command_line line = {.synopsis = top_synopsis, .flags = flags};
    return flags_run(&line, argc, argv, run, &given);
}

int stat_command(int argc, char **argv)
{
    struct arguments given = {0};
    const struct flag flags[] = {
        {"interval", "TIME", INTERVAL_HELP, &given.interval},
        {"sort", SORT_ARGUMENT, "The order of endpoints and peers (default address)", &given.sort},
        {"no-paths", NULL, "Leave out the paths", &given.no_paths},
        {"json", NULL, "Print one JSON object a line", &given.json},
        {0},
    };
    struct command_line line = {.synopsis = stat_synopsis, .flags = flags};
    return flags_run(&line, argc, argv, run, &given);
}
