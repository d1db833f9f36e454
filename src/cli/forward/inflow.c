#include "cli/forward/inflow.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

enum { PIECES_IN_A_WRITE = 64 };

struct piece {
    struct list link;
    uint32_t length, written;
    uint8_t bytes[];
};

static uint64_t span_of(size_t length)
{
    return length + DATA_OVERHEAD;
}

static void set_window(struct inflow *inflow, uint64_t window_bytes)
{
    budget_give(inflow->budget, RESOURCE_BYTES, inflow->window_bytes);
    budget_take(inflow->budget, RESOURCE_BYTES, window_bytes);
    inflow->window_bytes = window_bytes;
    inflow->limit = inflow->written + window_bytes;
}

void inflow_init(struct inflow *inflow, struct budget *budget, struct pool *pool, uint64_t seed)
{
    *inflow = (struct inflow){.budget = budget, .pool = pool, .early.seed = seed};
    list_init(&inflow->ready);
    set_window(inflow, budget_window_bytes(budget, FIRST_WINDOW_BYTES));
}

static void free_piece(void *piece, void *unused)
{
    (void)unused;
    free(piece);
}

void inflow_free(struct inflow *inflow)
{
    map_drain(&inflow->early, inflow->pool, free_piece, NULL);
    for (struct list *link; (link = list_pop(&inflow->ready));)
        free(CONTAINER_OF(link, struct piece, link));
    set_window(inflow, 0);
}

/* Pieces that overlap would never come into order, so their sum is checked as well. */
static bool fits(const struct inflow *inflow, uint64_t position, uint64_t span)
{
    return position >= inflow->arrived && span <= excess(inflow->limit, position) &&
           inflow->held + span <= inflow->window_bytes && !map_get(&inflow->early, position);
}

enum inflow_result inflow_add(struct inflow *inflow, const struct frame *frame)
{
    uint64_t span = span_of(frame->length);
    if (!fits(inflow, frame->number, span))
        return INFLOW_VIOLATION;
    struct piece *piece = malloc(sizeof *piece + frame->length);
    bool early = frame->number > inflow->arrived;
    if (!piece || (early && !map_put(&inflow->early, inflow->pool, frame->number, piece))) {
        free(piece);
        return INFLOW_NO_MEMORY;
    }
    *piece = (struct piece){.length = (uint32_t)frame->length};
    memcpy(piece->bytes, frame->bytes, frame->length);
    inflow->held += span;
    inflow->furthest = max_u64(inflow->furthest, frame->number + span);
    for (; !early && piece; piece = map_get(&inflow->early, inflow->arrived)) {
        map_remove(&inflow->early, inflow->pool, inflow->arrived, piece);
        list_append(&inflow->ready, &piece->link);
        inflow->arrived += span_of(piece->length);
    }
    return INFLOW_TAKEN;
}

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): it does not see that a popped piece has left the list */
static void consume(struct inflow *inflow, size_t length)
{
    while (length) {
        struct piece *piece = CONTAINER_OF(inflow->ready.next, struct piece, link);
        uint32_t taken = (uint32_t)min_u64(length, piece->length - piece->written);
        piece->written += taken;
        length -= taken;
        if (piece->written == piece->length) {
            inflow->written += span_of(piece->length);
            inflow->held -= span_of(piece->length);
            list_pop(&inflow->ready);
            free(piece);
        }
    }
}

int inflow_write(struct inflow *inflow, int socket)
{
    while (!list_is_empty(&inflow->ready)) {
        struct iovec parts[PIECES_IN_A_WRITE];
        struct msghdr message = {.msg_iov = parts};
        LIST_FOR_EACH (link, &inflow->ready) {
            struct piece *piece = CONTAINER_OF(link, struct piece, link);
            parts[message.msg_iovlen++] =
                (struct iovec){piece->bytes + piece->written, piece->length - piece->written};
            if (message.msg_iovlen == PIECES_IN_A_WRITE)
                break;
        }
        ssize_t length = sendmsg(socket, &message, MSG_NOSIGNAL);
        if (length < 0)
            return errno;
        consume(inflow, (size_t)length);
    }
    return 0;
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */

bool inflow_extend(struct inflow *inflow)
{
    uint64_t open_bytes = inflow->limit - inflow->written;
    if (open_bytes > inflow->window_bytes - inflow->window_bytes / 4)
        return false;
    /* A larger window is of use only while the reader keeps up. */
    uint64_t wanted_bytes = inflow->window_bytes;
    if (list_is_empty(&inflow->ready))
        wanted_bytes += inflow->window_bytes - open_bytes;
    uint64_t window_bytes = max_u64(budget_window_bytes(inflow->budget, wanted_bytes), open_bytes);
    set_window(inflow, window_bytes);
    return window_bytes > open_bytes;
}
