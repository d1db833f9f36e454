#include "cli/interrupt.h"

#include <signal.h>
#include <stddef.h>

static volatile sig_atomic_t requested, hung_up;

static void note_request(int number)
{
    if (number == SIGHUP)
        hung_up = 1;
    else
        requested = 1;
}

void interrupt_catch(void)
{
    struct sigaction action = {.sa_handler = note_request, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

void interrupt_catch_as_server(void)
{
    interrupt_catch();
    signal(SIGPIPE, SIG_IGN);
}

bool interrupt_requested(void)
{
    return requested;
}

void interrupt_catch_hangup(void)
{
    struct sigaction action = {.sa_handler = note_request, .sa_flags = SA_RESTART};
    sigaction(SIGHUP, &action, NULL);
}

bool interrupt_take_hangup(void)
{
    if (!hung_up)
        return false;
    hung_up = 0;
    return true;
}
