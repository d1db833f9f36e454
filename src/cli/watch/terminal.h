/* A terminal taken over for a full screen, which is given back on every way out but SIGKILL. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <termios.h>

/* A key that types a character is that character. */
enum terminal_event {
    EVENT_NOTHING = 256,
    EVENT_END, /* a signal asked for it, or the terminal has gone */
    EVENT_REDRAW,
    EVENT_UP,
    EVENT_DOWN,
    EVENT_PAGE_UP,
    EVENT_PAGE_DOWN,
    EVENT_FIRST,
    EVENT_LAST,
};

struct terminal {
    struct termios original;
    sigset_t original_mask;
    int signals;
    size_t rows, columns;
    char typed[64];
};

/* Whether standard input and output are a terminal that can move its cursor. */
bool terminal_is_usable(void);

/* False, with errno set, if it cannot. */
bool terminal_open(struct terminal *terminal);
void terminal_close(struct terminal *terminal);

/* Returns a character or an enum terminal_event. */
int terminal_await(struct terminal *terminal, int timeout_ms);

enum terminal_style { STYLE_PLAIN = 0, STYLE_BOLD = 1, STYLE_REVERSED = 7 };

/* Replaces a row, counted from 0, with as much of the text as fits. It shows after fflush(). */
void terminal_write_row(const struct terminal *terminal, size_t row, enum terminal_style style,
                        const char *text);
