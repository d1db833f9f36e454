/* Setting a shortcut up, once the connection is open:
 *
 *     caller                          listener
 *     offer: board, rings      ->     attaches
 *     attaches                 <-     answer: board
 *
 * Neither writes to a ring before the other has attached, so either may give up at any step. */
#include "io/shared_memory.h"

#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

enum { LISTENER_SLOT = BOARD_SLOTS, MOST_EVENTS = 64 };

static const size_t RINGS_BYTES = 2 * sizeof(struct ring);

static struct shared_memory *driver_of(struct shortcut_set *set)
{
    return CONTAINER_OF(set, struct shared_memory, set);
}

static struct neighbour *neighbour_of(struct shortcut *shortcut)
{
    return CONTAINER_OF(shortcut, struct neighbour, shortcut);
}

static void close_if_open(int descriptor)
{
    if (descriptor >= 0)
        close(descriptor);
}

/* A neighbour costs a descriptor, and the program must be left enough of its own. */
static uint16_t usable_slots(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    return (uint16_t)min_u64(limit.rlim_cur / 4, BOARD_SLOTS);
}

/* Takes the socket over, which may be -1. NULL if there is no room. */
static struct neighbour *adopt(struct shared_memory *driver, int socket, enum neighbour_state state)
{
    uint16_t slots = socket < 0 ? 0 : usable_slots();
    uint16_t slot = 0;
    while (slot < slots && driver->neighbours[slot])
        slot++;
    struct pool *pool = driver->transport->pool;
    struct neighbour *neighbour = slot < slots ? pool_take(pool, sizeof *neighbour) : NULL;
    if (!neighbour || epoll_ctl(driver->epoll, EPOLL_CTL_ADD, socket,
                                &(struct epoll_event){EPOLLIN, {.u32 = slot}}) != 0) {
        pool_give(pool, neighbour, sizeof *neighbour);
        close_if_open(socket);
        return NULL;
    }
    *neighbour = (struct neighbour){.shortcut.slot = slot, .state = state, .socket = socket};
    driver->neighbours[slot] = neighbour;
    return neighbour;
}

static void dismiss(struct shared_memory *driver, struct neighbour *neighbour)
{
    /* Closing alone would do neither while a forked child has a copy. */
    epoll_ctl(driver->epoll, EPOLL_CTL_DEL, neighbour->socket, NULL);
    shutdown(neighbour->socket, SHUT_RDWR);
    driver->neighbours[neighbour->shortcut.slot] = NULL;
    close(neighbour->socket);
    segment_unmap(neighbour->rings, RINGS_BYTES);
    segment_unmap(neighbour->shortcut.peer_board, sizeof(struct board));
    pool_give(driver->transport->pool, neighbour, sizeof *neighbour);
}

static void offer(struct shortcut_set *set, uint64_t endpoint_id, uint64_t local_id,
                  uint64_t remote_id)
{
    struct shared_memory *driver = driver_of(set);
    struct neighbour *neighbour = adopt(driver, rendezvous_call(endpoint_id), NEIGHBOUR_OFFERED);
    if (!neighbour)
        return;
    int descriptors[] = {driver->board_descriptor, segment_create(RINGS_BYTES)};
    neighbour->rings = segment_map(descriptors[1], RINGS_BYTES);
    neighbour->endpoint_id = endpoint_id;
    neighbour->local_id = local_id;
    /* Odd, so that no stamp is the 0 of untouched memory. */
    neighbour->shortcut.stamp_origin = secret_draw(driver->transport) | 1;
    struct letter letter = {LETTER_VERSION, neighbour->shortcut.slot,
                            driver->transport->local.identity.endpoint_id, remote_id,
                            neighbour->shortcut.stamp_origin};
    if (!neighbour->rings || !letter_send(neighbour->socket, &letter, descriptors, 2))
        dismiss(driver, neighbour);
    close_if_open(descriptors[1]);
}

static void wake(struct shortcut *shortcut)
{
    send(neighbour_of(shortcut)->socket, "", 1, MSG_NOSIGNAL);
}

static void release(struct shortcut_set *set, struct shortcut *shortcut)
{
    dismiss(driver_of(set), neighbour_of(shortcut));
}

static const struct shortcut_driver CALLS = {.offer = offer, .wake = wake, .release = release};

/* Maps what came with the offer or the answer. */
static bool read_letter(struct neighbour *neighbour)
{
    struct shortcut *shortcut = &neighbour->shortcut;
    bool listens = neighbour->state == NEIGHBOUR_ACCEPTED;
    struct letter letter;
    int descriptors[LETTER_DESCRIPTORS];
    if (letter_receive(neighbour->socket, &letter, descriptors)) {
        shortcut->peer_slot = (uint16_t)letter.slot;
        shortcut->peer_board = segment_map(descriptors[0], sizeof(struct board));
        if (listens) {
            neighbour->rings = segment_map(descriptors[1], RINGS_BYTES);
            neighbour->endpoint_id = letter.endpoint_id;
            neighbour->local_id = letter.connection_id;
            shortcut->stamp_origin = letter.stamp_origin;
        }
    }
    close_if_open(descriptors[0]);
    close_if_open(descriptors[1]);
    if (!shortcut->peer_board || !neighbour->rings)
        return false;
    shortcut->outbound = &neighbour->rings[listens];
    shortcut->inbound = &neighbour->rings[!listens];
    return true;
}

static void take_up(struct shared_memory *driver, struct neighbour *neighbour)
{
    struct letter answer = {.version = LETTER_VERSION, .slot = neighbour->shortcut.slot};
    bool listens = neighbour->state == NEIGHBOUR_ACCEPTED;
    if (!read_letter(neighbour) || !shortcut_attach(driver->transport, &neighbour->shortcut,
                                                    neighbour->endpoint_id, neighbour->local_id)) {
        dismiss(driver, neighbour);
        return;
    }
    neighbour->state = NEIGHBOUR_ATTACHED;
    if (listens && !letter_send(neighbour->socket, &answer, &driver->board_descriptor, 1))
        shortcut_detach(&neighbour->shortcut);
}

/* The listener reports edges, so that a caller whom we have no descriptor for cannot make us spin.
 */
static bool watch_listener(const struct shared_memory *driver, int operation)
{
    return epoll_ctl(driver->epoll, operation, driver->listener,
                     &(struct epoll_event){EPOLLIN | EPOLLET, {.u32 = LISTENER_SLOT}}) == 0;
}

static void accept_callers(struct shared_memory *driver)
{
    bool more = true;
    for (size_t count = 0; more && count < MOST_EVENTS; count++)
        adopt(driver, rendezvous_accept(driver->listener, &more), NEIGHBOUR_ACCEPTED);
    if (more)
        watch_listener(driver, EPOLL_CTL_MOD);
}

KEPT_APART void shared_memory_attend(struct shared_memory *driver, void (*catch_up)(void *argument),
                                     void *argument)
{
    struct epoll_event events[MOST_EVENTS];
    int count = epoll_wait(driver->epoll, events, MOST_EVENTS, 0);
    bool hung_up[BOARD_SLOTS] = {false};
    bool any_hung_up = false;
    for (int index = 0; index < count; index++) {
        uint32_t slot = events[index].data.u32;
        if (slot == LISTENER_SLOT)
            accept_callers(driver);
        else if (driver->neighbours[slot]->state != NEIGHBOUR_ATTACHED)
            take_up(driver, driver->neighbours[slot]);
        else if (events[index].events & (EPOLLHUP | EPOLLERR))
            any_hung_up = hung_up[slot] = true;
        else
            recv(driver->neighbours[slot]->socket, &(char){0}, 1, 0);
    }
    if (!any_hung_up)
        return;
    /* This may free a slot and offer it to someone new, but attaches nobody. */
    catch_up(argument);
    for (size_t slot = 0; slot < BOARD_SLOTS; slot++)
        if (hung_up[slot] && driver->set.attached[slot])
            shortcut_hang_up(driver->set.attached[slot]);
}

bool shared_memory_open(struct shared_memory *driver, struct transport *transport)
{
    driver->transport = transport;
    driver->listener = rendezvous_listen(transport->local.identity.endpoint_id);
    driver->epoll = epoll_create1(EPOLL_CLOEXEC);
    driver->board_descriptor = segment_create(sizeof(struct board));
    driver->set.driver = &CALLS;
    driver->set.board = segment_map(driver->board_descriptor, sizeof(struct board));
    list_init(&driver->set.watched);
    if (!driver->set.board || !watch_listener(driver, EPOLL_CTL_ADD)) {
        shared_memory_close(driver);
        return false;
    }
    transport->shortcuts = &driver->set;
    return true;
}

void shared_memory_close_descriptors(const struct shared_memory *driver)
{
    if (!driver->transport)
        return;
    for (size_t slot = 0; slot < BOARD_SLOTS; slot++)
        if (driver->neighbours[slot])
            close(driver->neighbours[slot]->socket);
    close_if_open(driver->listener);
    close_if_open(driver->epoll);
    close_if_open(driver->board_descriptor);
}

void shared_memory_close(struct shared_memory *driver)
{
    if (!driver->transport)
        return;
    for (size_t slot = 0; slot < BOARD_SLOTS; slot++)
        if (driver->neighbours[slot])
            dismiss(driver, driver->neighbours[slot]);
    shared_memory_close_descriptors(driver);
    segment_unmap(driver->set.board, sizeof(struct board));
    pool_drain(driver->transport->pool);
    driver->transport->shortcuts = NULL;
    driver->transport = NULL;
}
