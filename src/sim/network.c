/* The network's beginning and end, and the loop that runs its events. */
#include "sim/model.h"

#include <stdlib.h>

/* Has one of the two functions. */
struct call {
    struct event event;
    model_action *action;
    void (*callback)(void *context);
    void *subject;
};

void sim_setup_init(struct sim_setup *setup)
{
    *setup = (struct sim_setup){
        .seed = 1,
        .hosts = 2,
        .hosts_per_leaf = 1,
        .spines = 4,
        .interfaces = 1,
        .edge_bits_per_second = 100 * GIGABIT,
        .uplink_bits_per_second = 100 * GIGABIT,
        .link_delay_ns = MICROSECOND,
        .buffer_bytes = MEBIBYTE,
    };
}

static bool is_possible(const struct sim_setup *setup)
{
    return setup->hosts && setup->hosts <= SIM_MAX_HOSTS && setup->hosts_per_leaf &&
           setup->spines && setup->interfaces && setup->interfaces <= SIM_MAX_INTERFACES &&
           setup->edge_bits_per_second && setup->uplink_bits_per_second;
}

struct sim_network *sim_create(const struct sim_setup *setup)
{
    struct sim_network *network = is_possible(setup) ? calloc(1, sizeof *network) : NULL;
    if (!network)
        return NULL;
    network->setup = *setup;
    network->random.state = scramble(setup->seed);
    network->hash_seed = random_next(&network->random);
    network->nodes = calloc(setup->hosts, sizeof *network->nodes);
    if (network->nodes && fabric_build(network))
        return network;
    free(network->nodes);
    free(network);
    return NULL;
}

void sim_destroy(struct sim_network *network)
{
    if (!network)
        return;
    for (uint32_t host = 0; host < network->setup.hosts; host++)
        sim_stop_host(network, host);
    for (size_t index = 0; index < network->port_count; index++)
        packet_queue_clear(network, &network->ports[index].queue);
    for (struct event *event; (event = event_queue_take(&network->events, NEVER));) {
        if (event->kind == EVENT_ARRIVAL)
            packet_destroy(network, CONTAINER_OF(event, struct packet, event));
        else if (event->kind == EVENT_CALL)
            pool_give(&network->pool, event, sizeof(struct call));
    }
    event_queue_destroy(&network->events);
    pool_drain(&network->pool);
    free(network->ports);
    free(network->nodes);
    free(network);
}

struct packet *packet_create(struct sim_network *network, const uint8_t *bytes, size_t length)
{
    struct packet *packet = pool_take(&network->pool, sizeof *packet + length);
    if (!packet) {
        network->out_of_memory = true;
        return NULL;
    }
    *packet = (struct packet){
        .event.kind = EVENT_ARRIVAL, .length = (uint16_t)length, .capacity = (uint16_t)length};
    memcpy(packet->bytes, bytes, length);
    network->totals.packets_in_network++;
    return packet;
}

void packet_destroy(struct sim_network *network, struct packet *packet)
{
    network->totals.packets_in_network--;
    pool_give(&network->pool, packet, sizeof *packet + packet->capacity);
}

void packet_queue_clear(struct sim_network *network, struct packet_queue *queue)
{
    for (struct packet *packet; (packet = packet_queue_pop(queue));)
        packet_destroy(network, packet);
}

void model_schedule_arrival(struct sim_network *network, struct packet *packet, uint64_t time_ns)
{
    if (event_queue_add(&network->events, &packet->event, time_ns))
        return;
    network->out_of_memory = true;
    packet_destroy(network, packet);
}

static void schedule_call(struct sim_network *network, uint64_t time_ns, struct call wanted)
{
    struct call *call = pool_take(&network->pool, sizeof *call);
    if (call) {
        *call = wanted;
        call->event.kind = EVENT_CALL;
        if (event_queue_add(&network->events, &call->event, time_ns))
            return;
    }
    network->out_of_memory = true;
    pool_give(&network->pool, call, sizeof *call);
}

void model_call_at(struct sim_network *network, uint64_t time_ns, model_action *action,
                   void *subject)
{
    schedule_call(network, time_ns, (struct call){.action = action, .subject = subject});
}

void sim_at(struct sim_network *network, uint64_t time_ns, void (*callback)(void *context),
            void *context)
{
    schedule_call(network, time_ns, (struct call){.callback = callback, .subject = context});
}

static void make_call(struct sim_network *network, struct call *call)
{
    if (call->action)
        call->action(network, call->subject);
    else
        call->callback(call->subject);
    pool_give(&network->pool, call, sizeof *call);
}

enum sim_outcome sim_run(struct sim_network *network, uint64_t until_ns)
{
    network->interrupted = false;
    while (!network->interrupted && !network->out_of_memory) {
        struct event *event = event_queue_take(&network->events, until_ns);
        if (!event) {
            if (until_ns != NEVER)
                network->events.now_ns = max_u64(network->events.now_ns, until_ns);
            return event_queue_is_empty(&network->events) ? SIM_IDLE : SIM_TIME_UP;
        }
        if (event->kind == EVENT_ARRIVAL)
            fabric_forward(network, CONTAINER_OF(event, struct packet, event));
        else if (event->kind == EVENT_PORT_FREE)
            port_on_free(network, CONTAINER_OF(event, struct port, freed));
        else
            make_call(network, CONTAINER_OF(event, struct call, event));
    }
    return network->out_of_memory ? SIM_NO_MEMORY : SIM_INTERRUPTED;
}

void sim_interrupt(struct sim_network *network)
{
    network->interrupted = true;
}

uint64_t sim_now_ns(const struct sim_network *network)
{
    return network->events.now_ns;
}

struct sim_totals sim_totals(const struct sim_network *network)
{
    return network->totals;
}
