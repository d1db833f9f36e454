#include "cli/watch/terminal.h"

#include "base/basics.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

/* The alternate screen, with no cursor and no wrapping; and back. */
#define ENTER_SCREEN "\033[?1049h\033[?25l\033[?7l"
#define LEAVE_SCREEN "\033[?7h\033[?25h\033[?1049l"

bool terminal_is_usable(void)
{
    const char *kind = getenv("TERM");
    return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) && kind && strcmp(kind, "dumb") != 0;
}

static void take(struct terminal *terminal)
{
    struct termios raw = terminal->original;
    raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    raw.c_cc[VMIN] = 1;
    raw.c_cc[VTIME] = 0;
    tcsetattr(STDIN_FILENO, TCSANOW, &raw);
    fputs(ENTER_SCREEN, stdout);
    fflush(stdout);
}

static void give_back(const struct terminal *terminal)
{
    fputs(LEAVE_SCREEN, stdout);
    fflush(stdout);
    tcsetattr(STDIN_FILENO, TCSANOW, &terminal->original);
}

static void measure(struct terminal *terminal)
{
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    terminal->rows = size.ws_row ? size.ws_row : 24;
    terminal->columns = size.ws_col ? size.ws_col : 80;
}

bool terminal_open(struct terminal *terminal)
{
    static const int SIGNALS[] = {SIGINT,  SIGTERM, SIGHUP,  SIGQUIT, SIGUSR1,
                                  SIGUSR2, SIGALRM, SIGTSTP, SIGCONT, SIGWINCH};
    sigset_t caught;
    sigemptyset(&caught);
    for (size_t index = 0; index < ARRAY_LENGTH(SIGNALS); index++)
        sigaddset(&caught, SIGNALS[index]);
    *terminal = (struct terminal){0};
    if (tcgetattr(STDIN_FILENO, &terminal->original) != 0)
        return false;
    terminal->signals = signalfd(-1, &caught, SFD_CLOEXEC);
    if (terminal->signals < 0)
        return false;
    sigprocmask(SIG_BLOCK, &caught, &terminal->original_mask);
    /* A frame goes out in one piece, or it would flicker. */
    static char frame[1 << 16];
    setvbuf(stdout, frame, _IOFBF, sizeof frame);
    take(terminal);
    measure(terminal);
    return true;
}

void terminal_close(struct terminal *terminal)
{
    give_back(terminal);
    close(terminal->signals);
    sigprocmask(SIG_SETMASK, &terminal->original_mask, NULL);
}

static int take_signal(struct terminal *terminal)
{
    struct signalfd_siginfo received = {0};
    if (read(terminal->signals, &received, sizeof received) != sizeof received)
        return EVENT_END;
    if (received.ssi_signo == SIGTSTP) {
        give_back(terminal);
        raise(SIGSTOP);
    } else if (received.ssi_signo == SIGCONT) {
        take(terminal);
    } else if (received.ssi_signo != SIGWINCH) {
        return EVENT_END;
    }
    measure(terminal);
    return received.ssi_signo == SIGTSTP ? EVENT_NOTHING : EVENT_REDRAW;
}

/* A sequence that is not known is dropped whole, so that its letters are not taken for commands. */
static int take_key(char *typed)
{
    static const struct {
        const char *ending;
        enum terminal_event event;
    } SEQUENCES[] = {{"A", EVENT_UP},         {"B", EVENT_DOWN},  {"5~", EVENT_PAGE_UP},
                     {"6~", EVENT_PAGE_DOWN}, {"H", EVENT_FIRST}, {"1~", EVENT_FIRST},
                     {"F", EVENT_LAST},       {"4~", EVENT_LAST}};
    int key = (unsigned char)typed[0];
    size_t length = 1;
    if (key == '\033' && (typed[1] == '[' || typed[1] == 'O')) {
        key = EVENT_NOTHING;
        for (size_t index = 0; index < ARRAY_LENGTH(SEQUENCES); index++)
            if (strncmp(typed + 2, SEQUENCES[index].ending, strlen(SEQUENCES[index].ending)) == 0)
                key = (int)SEQUENCES[index].event;
        length = min_u64(3 + strspn(typed + 2, "0123456789;"), strlen(typed));
    }
    memmove(typed, typed + length, strlen(typed + length) + 1);
    return key;
}

int terminal_await(struct terminal *terminal, int timeout_ms)
{
    if (!*terminal->typed) {
        struct pollfd awaited[] = {{terminal->signals, POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}};
        if (poll(awaited, ARRAY_LENGTH(awaited), timeout_ms) <= 0)
            return EVENT_NOTHING;
        if (awaited[0].revents)
            return take_signal(terminal);
        ssize_t length = read(STDIN_FILENO, terminal->typed, sizeof terminal->typed - 1);
        if (length <= 0)
            return EVENT_END;
        terminal->typed[length] = '\0';
    }
    return *terminal->typed ? take_key(terminal->typed) : EVENT_NOTHING;
}

void terminal_write_row(const struct terminal *terminal, size_t row, enum terminal_style style,
                        const char *text)
{
    size_t bytes = 0, characters = 0;
    for (; text[bytes]; bytes++) {
        bool starts_character = (text[bytes] & 0xc0) != 0x80;
        if (starts_character && characters == terminal->columns)
            break;
        characters += starts_character;
    }
    printf("\033[%zu;1H\033[%dm%.*s%*s\033[m", row + 1, style, (int)bytes, text,
           (int)(terminal->columns - characters), "");
}
