#include "cli/sim/progress.h"

#include <unistd.h>

#include "cli/interrupt.h"
#include "cli/units.h"
#include "io/clock.h"

#define ERASE_LINE "\r\033[K"

struct progress_line progress_begin(const struct planned_run *run, const char *parts,
                                    uint64_t interval_ns)
{
    return (struct progress_line){.run = run,
                                  .parts = parts,
                                  .interval_ns = interval_ns,
                                  .due_ns = monotonic_ns() + interval_ns};
}

bool progress_watch(void *context, const struct progress *progress)
{
    struct progress_line *line = context;
    if (line->interval_ns && monotonic_ns() >= line->due_ns) {
        line->due_ns = monotonic_ns() + line->interval_ns;
        line->on_screen = isatty(STDERR_FILENO);
        fprintf(stderr, "%s%s: %.0f%%, %u of %u %s, %s simulated%s",
                line->on_screen ? ERASE_LINE : "", line->run->name, 100 * progress->share_done,
                progress->flows_ended, line->run->experiment.workload.flows, line->parts,
                units_duration(progress->elapsed_ns).text, line->on_screen ? "" : "\n");
    }
    return !interrupt_requested();
}

void progress_end(const struct progress_line *line)
{
    if (line->on_screen)
        fputs(ERASE_LINE, stderr);
}
