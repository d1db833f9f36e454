/* Several threads of each rank inside MPI at once, under MPI_THREAD_MULTIPLE. */
#include <pthread.h>
#include <stdlib.h>

#include "window.h"

enum { THREADS = 3, STEPS = 12 };

struct worker {
    pthread_t thread;
    int index;
    const struct window *window;
    int64_t *tickets;
};

static void run_workers(void *(*work)(void *), const struct window *window, int64_t *tickets)
{
    struct worker workers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        workers[i] = (struct worker){.index = i, .window = window, .tickets = tickets};
        REQUIRE(pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0);
    }
    for (int i = 0; i < THREADS; i++)
        REQUIRE(pthread_join(workers[i].thread, NULL) == 0);
}

/* Each thread talks to its twin at the partner, and both directions are busy at once. */
static void *exchange_messages(void *argument)
{
    static const int sizes[] = {SMALL_BYTES, MEDIUM_BYTES, SMALL_BYTES, LARGE_BYTES / 8};
    const struct worker *worker = argument;
    for (int step = 0; step < STEPS; step++) {
        int tag = step * THREADS + worker->index, bytes = sizes[(step + worker->index) % 4];
        unsigned char *message = new_message(bytes, tag);
        MPI_Request request;
        MPI_Issend(message, bytes, MPI_BYTE, partner, tag, MPI_COMM_WORLD, &request);
        receive_message(step % 2 ? partner : MPI_ANY_SOURCE, tag, bytes);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        free(message);
    }
    return NULL;
}

void check_threaded_messages(void)
{
    run_workers(exchange_messages, NULL, NULL);
}

/* Each operation has a request, because in Open MPI 4.1 a flush can return early while another
 * thread is in one, over libfabric's own provider too. */
static void *use_window(void *argument)
{
    const struct worker *worker = argument;
    MPI_Win window = worker->window->handle;
    MPI_Aint slot = (MPI_Aint)sizeof(int64_t) + worker->index * MEDIUM_BYTES;
    unsigned char *own = new_buffer(MEDIUM_BYTES), *fetched = new_buffer(MEDIUM_BYTES);
    for (int step = 0; step < STEPS; step++) {
        int64_t one = 1, *ticket = &worker->tickets[step * THREADS + worker->index];
        MPI_Request request;
        MPI_Rget_accumulate(&one, 1, MPI_INT64_T, ticket, 1, MPI_INT64_T, 0, 0, 1, MPI_INT64_T,
                            MPI_SUM, window, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        fill(own, MEDIUM_BYTES, (int)*ticket);
        MPI_Rput(own, MEDIUM_BYTES, MPI_BYTE, partner, slot, MEDIUM_BYTES, MPI_BYTE, window,
                 &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Win_flush(partner, window);
        MPI_Rget(fetched, MEDIUM_BYTES, MPI_BYTE, partner, slot, MEDIUM_BYTES, MPI_BYTE, window,
                 &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        count_operation(partner, MEDIUM_BYTES);
        count_operation(partner, MEDIUM_BYTES);
        require_contents(fetched, MEDIUM_BYTES, (int)*ticket);
    }
    free(own);
    free(fetched);
    return NULL;
}

void check_threaded_window(void)
{
    int64_t tickets[THREADS * STEPS];
    struct window window = open_window(sizeof(int64_t) + THREADS * MEDIUM_BYTES, "sum");
    MPI_Win_lock_all(0, window.handle);
    run_workers(use_window, &window, tickets);
    MPI_Win_unlock_all(window.handle);
    require_distinct_tickets(tickets, THREADS * STEPS);
    close_window(&window);
}
