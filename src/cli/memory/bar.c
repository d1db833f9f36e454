#include "cli/memory/bar.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/units.h"
#include "io/clock.h"

static const uint64_t REDRAW_NS = 100 * MILLISECOND;
static const char FULL[] = "##############################";

enum { LINE_BYTES = 256, USUAL_COLUMNS = 80, FIGURE_COLUMNS = 56 };

static int terminal_columns(void)
{
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col
                                                                       : USUAL_COLUMNS;
}

static void draw(const struct bar *bar, bool finished)
{
    double seconds = (double)max_u64(monotonic_ns() - bar->started_ns, 1) / SECOND;
    double done = (double)bar->done_bytes;
    int columns = terminal_columns();
    char line[LINE_BYTES];
    char *at = line;
    if (finished || bar->total_bytes) {
        double share = finished ? 1 : min_double(done / (double)bar->total_bytes, 1);
        int width = (int)clamp_double(columns - FIGURE_COLUMNS, 5, sizeof FULL - 1);
        at +=
            sprintf(at, "[%-*.*s] %3d%%  ", width, (int)(share * width), FULL, (int)(share * 100));
    }
    at += sprintf(at, "%s  %s", units_size(bar->done_bytes).text,
                  units_rate(8 * done / seconds).text);
    if (!finished && bar->done_bytes && bar->done_bytes < bar->total_bytes)
        sprintf(at, "  %.0f s left", seconds * (double)(bar->total_bytes - bar->done_bytes) / done);
    /* A line that wrapped could not be drawn over. */
    fprintf(stderr, "\r%.*s\033[K%s", columns - 1, line, finished ? "\n" : "");
}

struct bar bar_begin(bool wanted, uint64_t total_bytes)
{
    struct bar bar = {.shown = wanted && isatty(STDERR_FILENO),
                      .total_bytes = total_bytes,
                      .started_ns = monotonic_ns()};
    bar_advance(&bar, 0);
    return bar;
}

void bar_advance(struct bar *bar, uint64_t bytes)
{
    bar->done_bytes += bytes;
    if (!bar->shown || monotonic_ns() < bar->due_ns)
        return;
    bar->due_ns = monotonic_ns() + REDRAW_NS;
    draw(bar, false);
}

void bar_end(struct bar *bar, bool succeeded)
{
    if (bar->shown && succeeded)
        draw(bar, true);
    else if (bar->shown)
        fputs("\r\033[K", stderr);
    bar->shown = false;
}
