#include "cli/watch/screen.h"

#include "cli/failure.h"
#include "cli/watch/terminal.h"
#include "io/clock.h"

#include <errno.h>
#include <stdio.h>

enum { HEADING_ROWS = 2 };

struct screen {
    struct terminal terminal;
    struct survey *survey;
    struct layout layout;
    bool has_looked;
    struct row_identity selected;
    size_t cursor; /* the selected row's place, among all */
    size_t first_shown;
    size_t row_count;
    size_t walked;
    int address_width;
};

static size_t page_rows(const struct screen *screen)
{
    return max_u64(excess(screen->terminal.rows, HEADING_ROWS), 1);
}

/* The cursor stays on its row when the order changes. */
static void follow_selection(const struct row *row, void *context)
{
    struct screen *screen = context;
    const struct row_identity *own = &row->identity, *selected = &screen->selected;
    if (own->inode == selected->inode && own->peer_handle == selected->peer_handle &&
        own->kind == selected->kind && own->index == selected->index)
        screen->cursor = screen->row_count;
    screen->row_count++;
}

static void draw_row(const struct row *row, void *context)
{
    struct screen *screen = context;
    size_t place = screen->walked++;
    if (place < screen->first_shown || place - screen->first_shown >= page_rows(screen))
        return;
    char text[ROW_BYTES];
    row_format(row, screen->address_width, text);
    enum terminal_style style = row->identity.kind == ROW_ENDPOINT ? STYLE_BOLD : STYLE_PLAIN;
    if (place == screen->cursor) {
        screen->selected = row->identity;
        style = STYLE_REVERSED;
    }
    terminal_write_row(&screen->terminal, HEADING_ROWS + place - screen->first_shown, style, text);
}

static void draw_heading(const struct screen *screen)
{
    char text[ROW_BYTES];
    size_t count = screen->survey->shown.count;
    snprintf(text, sizeof text,
             "%zu endpoint%s by %-7s  arrows: move  Enter: paths, counters  s: sort  q: quit",
             count, count == 1 ? "" : "s", SORT_WORDS[screen->layout.sort]);
    terminal_write_row(&screen->terminal, 0, STYLE_PLAIN, text);
    rows_format_heading(screen->address_width, text);
    terminal_write_row(&screen->terminal, 1, STYLE_BOLD, text);
}

static void draw(struct screen *screen)
{
    screen->row_count = screen->walked = 0;
    rows_walk(screen->survey, &screen->layout, follow_selection, screen);
    size_t page = page_rows(screen);
    screen->cursor = min_u64(screen->cursor, excess(screen->row_count, 1));
    screen->first_shown = clamp_u64(min_u64(screen->first_shown, excess(screen->row_count, page)),
                                    excess(screen->cursor + 1, page), screen->cursor);
    screen->address_width = rows_address_width(screen->survey);
    draw_heading(screen);
    rows_walk(screen->survey, &screen->layout, draw_row, screen);
    for (size_t row = excess(screen->walked, screen->first_shown); row < page; row++)
        terminal_write_row(&screen->terminal, HEADING_ROWS + row, STYLE_PLAIN,
                           row == 0 && screen->has_looked ? NOBODY_TO_WATCH : "");
    /* Until the user moves, the top of the table stays in view. */
    if (!screen->cursor)
        screen->selected.index = SIZE_MAX;
    fflush(stdout);
}

static void move_to(struct screen *screen, size_t place)
{
    screen->cursor = place;
    screen->selected = (struct row_identity){0};
}

/* Returns whether another look is needed, to bring paths. */
static bool fold_or_unfold(struct screen *screen)
{
    struct row_identity *unfolded = &screen->layout.unfolded, *selected = &screen->selected;
    bool folds =
        unfolded->inode == selected->inode && unfolded->peer_handle == selected->peer_handle;
    selected->kind = selected->peer_handle ? ROW_PEER : ROW_ENDPOINT;
    selected->index = 0;
    *unfolded = folds ? (struct row_identity){0} : *selected;
    ino_t before = screen->survey->wants_paths_of;
    screen->survey->wants_paths_of = unfolded->peer_handle ? unfolded->inode : 0;
    return screen->survey->wants_paths_of && screen->survey->wants_paths_of != before;
}

/* Returns whether another look is needed at once. */
static bool obey(struct screen *screen, int event)
{
    if (event == EVENT_UP || event == 'k')
        move_to(screen, excess(screen->cursor, 1));
    else if (event == EVENT_DOWN || event == 'j')
        move_to(screen, screen->cursor + 1);
    else if (event == EVENT_PAGE_UP)
        move_to(screen, excess(screen->cursor, page_rows(screen)));
    else if (event == EVENT_PAGE_DOWN)
        move_to(screen, screen->cursor + page_rows(screen));
    else if (event == EVENT_FIRST || event == EVENT_LAST)
        move_to(screen, event == EVENT_FIRST ? 0 : screen->row_count);
    else if (event == 's')
        screen->layout.sort = (screen->layout.sort + 1) % SORT_KEYS;
    return (event == '\n' || event == ' ') && fold_or_unfold(screen);
}

/* False, with errno set, if a look cannot begin. */
static bool show(struct screen *screen, const struct schedule *schedule)
{
    uint64_t due_ns = 0, looks = 0;
    bool is_looking = false;
    for (int event = EVENT_REDRAW;
         event != EVENT_END && event != 'q' && looks <= schedule->count;) {
        if (obey(screen, event))
            due_ns = 0;
        if (!is_looking && monotonic_ns() >= due_ns) {
            if (!survey_begin(screen->survey))
                return false;
            due_ns = monotonic_ns() + schedule->interval_ns;
            is_looking = true;
        }
        bool has_news = is_looking && survey_collect(screen->survey);
        is_looking &= !has_news;
        screen->has_looked |= has_news;
        looks += has_news;
        if (has_news || event != EVENT_NOTHING)
            draw(screen);
        event =
            terminal_await(&screen->terminal,
                           is_looking ? SURVEY_POLL_MILLISECONDS
                                      : (int)(excess(due_ns, monotonic_ns()) / MILLISECOND) + 1);
    }
    return true;
}

int screen_run(struct survey *survey, const struct layout *layout, const struct schedule *schedule)
{
    struct screen screen = {.survey = survey, .layout = *layout};
    if (!terminal_open(&screen.terminal))
        return fail("cannot use the terminal: %s", strerror(errno));
    int cause = show(&screen, schedule) ? 0 : errno;
    terminal_close(&screen.terminal);
    return cause ? survey_fail(cause) : EXIT_OK;
}
