#include "overlay/ticker.h"

#include "base/error.h"
#include "io/clock.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

static void *run(void *context)
{
    struct ticker *ticker = context;
    while (!ticker->stopping) {
        uint64_t rest_ns = ticker->tick(ticker->context);
        struct timespec rest = timespec_from_ns(rest_ns);
        if (rest_ns)
            ppoll(&(struct pollfd){.fd = ticker->wake_descriptor, .events = POLLIN}, 1, &rest,
                  NULL);
    }
    return NULL;
}

int ticker_start(struct ticker *ticker, uint64_t (*tick)(void *context), void *context,
                 struct sleet_error *error)
{
    ticker->tick = tick;
    ticker->context = context;
    ticker->wake_descriptor = eventfd(0, EFD_CLOEXEC);
    if (ticker->wake_descriptor < 0)
        return error_set(error, SLEET_ERROR_SYSTEM, "cannot open an eventfd: %s", strerror(errno));
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int cause = pthread_create(&ticker->thread, NULL, run, ticker);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    ticker->has_started = !cause;
    if (!cause)
        return SLEET_OK;
    close(ticker->wake_descriptor);
    return error_set(error, SLEET_ERROR_SYSTEM, "cannot start a thread: %s", strerror(cause));
}

void ticker_stop(struct ticker *ticker)
{
    if (!ticker->has_started)
        return;
    ticker->stopping = true;
    eventfd_write(ticker->wake_descriptor, 1);
    pthread_join(ticker->thread, NULL);
    close(ticker->wake_descriptor);
    ticker->has_started = false;
}
