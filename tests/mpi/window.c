#include "window.h"

#include <stdlib.h>
#include <string.h>

static MPI_Info new_hints(const char *only_operation)
{
    MPI_Info hints;
    MPI_Info_create(&hints);
    if (only_operation) {
        MPI_Info_set(hints, "acc_single_intrinsic", "true"); /* Open MPI's; the rest are MPICH's */
        MPI_Info_set(hints, "which_accumulate_ops", only_operation);
        MPI_Info_set(hints, "accumulate_noncontig_dtype", "false");
        MPI_Info_set(hints, "accumulate_max_bytes", "8");
        MPI_Info_set(hints, "disable_shm_accumulate", "true");
    }
    return hints;
}

struct window open_window(size_t bytes, const char *only_operation)
{
    struct window window = {.owns_memory = check_round == 0};
    if (window.owns_memory) {
        window.memory = new_buffer(bytes);
        MPI_Win_create(window.memory, (MPI_Aint)bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD,
                       &window.handle);
    } else {
        MPI_Info hints = new_hints(only_operation);
        MPI_Win_allocate((MPI_Aint)bytes, 1, hints, MPI_COMM_WORLD, &window.memory, &window.handle);
        MPI_Info_free(&hints);
        memset(window.memory, 0, bytes);
    }
    settle(&window);
    return window;
}

void close_window(struct window *window)
{
    MPI_Win_free(&window->handle);
    if (window->owns_memory)
        free(window->memory);
}

void settle(const struct window *window)
{
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, window->handle);
    MPI_Win_unlock(rank, window->handle);
    MPI_Barrier(MPI_COMM_WORLD);
}

void count_operation(int target, int bytes)
{
    if (target != rank) {
        one_sided_operations++;
        one_sided_bytes += bytes;
    }
}

void count_update(int target)
{
    if (check_round == 1)
        count_operation(target, sizeof(int32_t));
}

void put(const struct window *window, int target, size_t offset, const void *from, int bytes)
{
    MPI_Put(from, bytes, MPI_BYTE, target, (MPI_Aint)offset, bytes, MPI_BYTE, window->handle);
    count_operation(target, bytes);
}

void get(const struct window *window, int target, size_t offset, void *to, int bytes)
{
    MPI_Get(to, bytes, MPI_BYTE, target, (MPI_Aint)offset, bytes, MPI_BYTE, window->handle);
    count_operation(target, bytes);
}

void require_distinct_tickets(const int64_t *tickets, int count)
{
    int total = count * ranks;
    unsigned char *holders = new_buffer(total);
    for (int i = 0; i < count; i++) {
        REQUIRE(tickets[i] >= 0 && tickets[i] < total);
        holders[tickets[i]]++;
    }
    MPI_Allreduce(MPI_IN_PLACE, holders, total, MPI_UNSIGNED_CHAR, MPI_SUM, MPI_COMM_WORLD);
    for (int ticket = 0; ticket < total; ticket++)
        REQUIRE(holders[ticket] == 1);
    free(holders);
}
