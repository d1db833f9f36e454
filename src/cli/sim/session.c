#include "cli/sim/session.h"

#include <errno.h>
#include <string.h>

#include "cli/failure.h"
#include "cli/interrupt.h"
#include "cli/sim/progress.h"
#include "cli/sim/report.h"
#include "cli/units.h"
#include "sim/experiment/plot.h"

static int run_one(const struct sim_output *output, struct sim_report *report)
{
    const struct experiment *experiment = &report->run->experiment;
    struct progress_line line = progress_begin(report->run, "flows", output->progress_interval_ns);
    enum experiment_outcome outcome =
        experiment_run(experiment, progress_watch, &line, &report->result);
    progress_end(&line);
    if (outcome == EXPERIMENT_NOT_CONNECTED)
        return fail("%s: the connections did not open: %s; check --timeout and --max-peers",
                    report->run->name, sleet_status_text(report->result.first_failure));
    if (outcome == EXPERIMENT_NO_MEMORY || !report_summarize(report))
        return fail("%s: out of memory; lower --size, --flows or --hosts", report->run->name);
    if (output->json)
        report_print_json(report);
    return EXIT_OK;
}

static int fail_to_plot(const char *path)
{
    return fail("cannot write the plot to '%s': %s", path, strerror(errno));
}

static int write_plot(const char *path, const struct sim_report *reports, size_t count)
{
    struct plotted runs[MAX_RUNS];
    for (size_t index = 0; index < count; index++)
        runs[index] = (struct plotted){reports[index].run->name, &reports[index].result};
    char title[TITLE_BYTES];
    report_write_title(&reports[0].run->experiment, title);
    FILE *file = fopen(path, "we");
    if (!file)
        return fail_to_plot(path);
    bool written = plot_results(file, title, runs, count) && !ferror(file);
    return fclose(file) == 0 && written ? EXIT_OK : fail_to_plot(path);
}

/* Finds a bad path before a long run rather than after it, and spares a plot that is there. */
static int check_plot_path(const char *path)
{
    FILE *file = fopen(path, "ae");
    return file && fclose(file) == 0 ? EXIT_OK : fail_to_plot(path);
}

static int judge(const struct sim_report *report)
{
    const struct result *result = &report->result;
    uint64_t measure_from_ns = report->run->experiment.measure_from_ns;
    if (result->failed)
        return fail("%s: %u of %u flows failed: %s", report->run->name, result->failed,
                    result->flow_count, sleet_status_text(result->first_failure));
    if (result->elapsed_ns < measure_from_ns)
        return fail(
            "%s: the run ended at %s, before --measure-from, so its figures cover all of it",
            report->run->name, units_duration(result->elapsed_ns).text);
    return EXIT_OK;
}

static int conclude(const struct sim_output *output, const struct sim_report *reports, size_t count)
{
    if (!output->json)
        report_print_table(reports, count);
    int code = output->plot_path ? write_plot(output->plot_path, reports, count) : EXIT_OK;
    if (code == EXIT_OK && interrupt_requested())
        return fail("interrupted");
    for (size_t index = 0; index < count && code == EXIT_OK; index++)
        code = judge(&reports[index]);
    return code;
}

int sim_session_run(const struct sim_plan *plan, const struct sim_output *output)
{
    struct sim_report reports[MAX_RUNS];
    size_t count = 0;
    int code = output->plot_path ? check_plot_path(output->plot_path) : EXIT_OK;
    if (code != EXIT_OK)
        return code;
    interrupt_catch();
    do {
        reports[count].run = &plan->runs[count];
        code = run_one(output, &reports[count++]);
    } while (code == EXIT_OK && count < plan->run_count && !interrupt_requested());
    if (code == EXIT_OK)
        code = conclude(output, reports, count);
    for (size_t index = 0; index < count; index++)
        result_release(&reports[index].result);
    return code;
}
