/* The engine's beginning and end, and its completion queue. */
#include "ops/region.h"
#include "ops/tenants.h"
#include "transport/routing.h"

int engine_init(struct engine *engine, const struct config *config, const struct local_setup *local,
                uint64_t now_ns)
{
    *engine = (struct engine){.config = *config};
    struct transport *transport = &engine->transport;
    transport->config = &engine->config;
    transport->counters = &engine->counters;
    transport->pool = &engine->pool;
    transport->events = &PEER_EVENTS;
    transport->owner = engine;
    transport->local = *local;
    transport->now_ns = now_ns;
    transport_init(transport);

    engine->regions.seed = transport->map_seed;
    engine->coverage_secret = secret_draw(transport);
    list_init(&engine->unsettled);
    list_init(&engine->completed);
    list_init(&engine->posted);
    list_init(&engine->short_of_credit);
    for (size_t channel = 0; channel < SLEET_CHANNELS; channel++) {
        list_init(&engine->posted_for_any[channel]);
        list_init(&engine->unexpected[channel]);
    }
    engine->self = peer_create(engine);
    if (engine->self &&
        contact_register(transport, &engine->self->contact, &transport->local.identity))
        return SLEET_OK;
    engine_destroy(engine);
    return SLEET_ERROR_NO_MEMORY;
}

void engine_destroy(struct engine *engine)
{
    uint32_t cursor = 0;
    for (struct peer *peer; (peer = peer_next(engine, &cursor));) {
        contact_unregister(&engine->transport, &peer->contact);
        incoming_fail_all(peer, SLEET_ERROR_CANCELED);
        outgoing_fail_all(peer, SLEET_ERROR_CANCELED);
        access_drop_all(peer);
    }
    region_destroy_all(engine);
    match_destroy(engine);
    struct sleet_completion dropped;
    while (engine_read_completions(engine, &dropped, 1))
        continue;
    peer_table_destroy(engine);
    router_destroy(&engine->transport);
    tenants_destroy(&engine->transport);
    pool_drain(&engine->pool);
}

void engine_settle(struct engine *engine)
{
    for (struct list *link; (link = list_pop(&engine->unsettled));)
        peer_settle(CONTAINER_OF(link, struct peer, unsettled_link));
}

void engine_begin_close(struct engine *engine)
{
    engine->transport.closing = true;
    uint32_t cursor = 0;
    for (struct peer *peer; (peer = peer_next(engine, &cursor));)
        peer_touch(peer);
}

bool engine_is_closed(const struct engine *engine)
{
    return engine->transport.timers.count == 0 && !transport_has_output(&engine->transport);
}

bool engine_delivered_everything(const struct engine *engine)
{
    uint32_t cursor = 0;
    for (const struct peer *peer; (peer = peer_next(engine, &cursor));)
        if (peer->sends)
            return false;
    /* A failure that was never read is one that the program has not been told of. */
    LIST_FOR_EACH (link, &engine->completed) {
        const struct sleet_completion *unread =
            &CONTAINER_OF(link, struct operation, link)->completion;
        if (unread->operation != SLEET_RECEIVE && unread->status != SLEET_OK)
            return false;
    }
    return !engine->lost_a_send_while_closing;
}

void operation_complete(struct engine *engine, struct operation *operation, int status)
{
    list_remove(&operation->link);
    operation->completion.status = status;
    engine->counters.operations_failed += status != SLEET_OK;
    if (status == SLEET_OK && operation->completion.flags & SLEET_QUIET)
        pool_give(&engine->pool, operation, operation->allocated_bytes);
    else
        list_append(&engine->completed, &operation->link);
}

size_t engine_read_completions(struct engine *engine, struct sleet_completion *completions,
                               size_t capacity)
{
    size_t count = 0;
    for (struct list *link; count < capacity && (link = list_pop(&engine->completed));) {
        struct operation *operation = CONTAINER_OF(link, struct operation, link);
        completions[count++] = operation->completion;
        if (operation->completion.flags & SLEET_NOTICE)
            access_on_notice_read(operation);
        else
            pool_give(&engine->pool, operation, operation->allocated_bytes);
    }
    return count;
}
