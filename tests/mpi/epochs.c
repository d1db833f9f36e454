/* Puts and gets, under each of MPI's ways to synchronize them. */
#include <stdlib.h>
#include <string.h>

#include "window.h"

static int next_rank(void)
{
    return (rank + 1) % ranks;
}

static int previous_rank(void)
{
    return (rank + ranks - 1) % ranks;
}

/* Every rank writes its slot at every rank, and then reads back what its neighbour was given. */
static void exchange_between_fences(int bytes)
{
    int total = ranks * bytes;
    struct window window = open_window(total, NULL);
    unsigned char *own = new_message(bytes, rank), *fetched = new_buffer(total);
    MPI_Win_fence(MPI_MODE_NOPRECEDE, window.handle);
    for (int target = 0; target < ranks; target++)
        put(&window, target, (size_t)rank * bytes, own, bytes);
    MPI_Win_fence(0, window.handle);
    get(&window, next_rank(), 0, fetched, total);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window.handle);
    for (int origin = 0; origin < ranks; origin++)
        require_contents(fetched + (size_t)origin * bytes, bytes, origin);
    REQUIRE(memcmp(window.memory, fetched, total) == 0);
    close_window(&window);
    free(own);
    free(fetched);
}

void check_fence(void)
{
    exchange_between_fences(SMALL_BYTES);
    exchange_between_fences(MEDIUM_BYTES);
    exchange_between_fences(LARGE_BYTES / 4);
}

static MPI_Group group_of(int member)
{
    MPI_Group world, group;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 1, &member, &group);
    MPI_Group_free(&world);
    return group;
}

void check_post_and_start(void)
{
    struct window window = open_window(LARGE_BYTES, NULL);
    MPI_Group origin = group_of(previous_rank()), target = group_of(next_rank());
    unsigned char *own = new_message(LARGE_BYTES, rank), *fetched = new_buffer(LARGE_BYTES);

    MPI_Win_post(origin, 0, window.handle);
    MPI_Win_start(target, 0, window.handle);
    put(&window, next_rank(), 0, own, LARGE_BYTES);
    MPI_Win_complete(window.handle);
    MPI_Win_wait(window.handle);
    require_contents(window.memory, LARGE_BYTES, previous_rank());

    MPI_Win_post(origin, MPI_MODE_NOPUT, window.handle);
    MPI_Win_start(target, 0, window.handle);
    get(&window, next_rank(), 0, fetched, LARGE_BYTES);
    MPI_Win_complete(window.handle);
    require_contents(fetched, LARGE_BYTES, rank);
    for (int done = 0; !done;)
        MPI_Win_test(window.handle, &done);

    MPI_Group_free(&origin);
    MPI_Group_free(&target);
    close_window(&window);
    free(own);
    free(fetched);
}

/* Only the lock keeps two ranks from taking the same ticket, or from seeing half of a record. */
void check_exclusive_lock(void)
{
    enum { TICKETS = 10, RECORD_BYTES = 5000 };
    struct {
        int64_t ticket;
        unsigned char bytes[RECORD_BYTES];
    } record;
    int64_t tickets[TICKETS];
    struct window window = open_window(sizeof record, NULL);
    for (int i = 0; i < TICKETS; i++) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, check_round, 0, window.handle);
        get(&window, check_round, 0, &record, sizeof record);
        MPI_Win_flush(check_round, window.handle);
        tickets[i] = record.ticket++;
        if (tickets[i] > 0)
            require_contents(record.bytes, RECORD_BYTES, (int)tickets[i]);
        fill(record.bytes, RECORD_BYTES, (int)record.ticket);
        put(&window, check_round, 0, &record, sizeof record);
        MPI_Win_unlock(check_round, window.handle);
    }
    require_distinct_tickets(tickets, TICKETS);
    close_window(&window);
}

/* A flush promises that the bytes are in place, so a message sent after it cannot overtake them. */
void check_flush(void)
{
    enum { STEPS = 20 };
    struct window window = open_window((size_t)STEPS * MEDIUM_BYTES, NULL);
    unsigned char *own = new_buffer(MEDIUM_BYTES), *slot = window.memory;
    MPI_Win_lock_all(0, window.handle);
    for (int step = 0; step < STEPS; step++, slot += MEDIUM_BYTES) {
        fill(own, MEDIUM_BYTES, step * ranks + rank);
        put(&window, next_rank(), (size_t)step * MEDIUM_BYTES, own, MEDIUM_BYTES);
        MPI_Win_flush_local(next_rank(), window.handle);
        memset(own, 0, MEDIUM_BYTES);
        if (step % 2)
            MPI_Win_flush(next_rank(), window.handle);
        else
            MPI_Win_flush_all(window.handle);
        MPI_Sendrecv(NULL, 0, MPI_BYTE, next_rank(), 0, NULL, 0, MPI_BYTE, previous_rank(), 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Win_sync(window.handle);
        require_contents(slot, MEDIUM_BYTES, step * ranks + previous_rank());
    }
    MPI_Win_unlock_all(window.handle);
    close_window(&window);
    free(own);
}

/* Under a shared lock and with requests, bytes go to every other block of the target, and back. */
void check_strided_requests(void)
{
    enum { BLOCKS = 50, BLOCK_BYTES = 100, BYTES = BLOCKS * BLOCK_BYTES };
    struct window window = open_window(2 * BYTES, NULL);
    unsigned char *own = new_message(BYTES, rank), *fetched = new_buffer(BYTES);
    MPI_Datatype strided;
    MPI_Type_vector(BLOCKS, BLOCK_BYTES, 2 * BLOCK_BYTES, MPI_BYTE, &strided);
    MPI_Type_commit(&strided);
    MPI_Request request;
    MPI_Win_lock(MPI_LOCK_SHARED, next_rank(), 0, window.handle);
    MPI_Rput(own, BYTES, MPI_BYTE, next_rank(), 0, 1, strided, window.handle, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Win_flush(next_rank(), window.handle);
    MPI_Rget(fetched, BYTES, MPI_BYTE, next_rank(), 0, 1, strided, window.handle, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    require_contents(fetched, BYTES, rank);
    MPI_Win_unlock(next_rank(), window.handle);
    settle(&window);

    fill(own, BYTES, previous_rank());
    const unsigned char *memory = window.memory;
    for (int i = 0; i < BYTES; i++) {
        int at = i + i / BLOCK_BYTES * BLOCK_BYTES;
        REQUIRE(memory[at] == own[i] && memory[at + BLOCK_BYTES] == 0);
    }
    MPI_Type_free(&strided);
    close_window(&window);
    free(own);
    free(fetched);
}

void check_dynamic_window(void)
{
    MPI_Win window;
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    unsigned char *own = new_message(MEDIUM_BYTES, rank), *attached = new_buffer(MEDIUM_BYTES);
    MPI_Aint here, there;
    MPI_Win_attach(window, attached, MEDIUM_BYTES);
    MPI_Get_address(attached, &here);
    MPI_Sendrecv(&here, 1, MPI_AINT, partner, 0, &there, 1, MPI_AINT, partner, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Win_fence(0, window);
    MPI_Put(own, MEDIUM_BYTES, MPI_BYTE, partner, there, MEDIUM_BYTES, MPI_BYTE, window);
    MPI_Win_fence(0, window);
    require_contents(attached, MEDIUM_BYTES, partner);
    MPI_Win_detach(window, attached);
    MPI_Win_free(&window);
    free(own);
    free(attached);
}

/* The target calls no MPI function until its partner has written its memory and read it back. */
void check_computing_target(void)
{
    struct window window = open_window(LARGE_BYTES, NULL);
    unsigned char *own = new_message(LARGE_BYTES, rank), *fetched = new_buffer(LARGE_BYTES);
    MPI_Win_lock_all(MPI_MODE_NOCHECK, window.handle);
    get(&window, partner, 0, fetched, 1); /* an MPI may need the target's help the first time */
    MPI_Win_flush(partner, window.handle);
    MPI_Barrier(MPI_COMM_WORLD);
    if (is_sender) {
        put(&window, partner, 0, own, LARGE_BYTES);
        MPI_Win_flush(partner, window.handle);
        get(&window, partner, 0, fetched, LARGE_BYTES);
        MPI_Win_flush(partner, window.handle);
        require_contents(fetched, LARGE_BYTES, rank);
        signal_partner();
    } else {
        await_partner();
        MPI_Win_sync(window.handle);
        require_contents(window.memory, LARGE_BYTES, partner);
    }
    MPI_Win_unlock_all(window.handle);
    close_window(&window);
    free(own);
    free(fetched);
}
