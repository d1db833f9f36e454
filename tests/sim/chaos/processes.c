/* Endpoints that start, crash and close, and the handles that they have for each other. */
#include "chaos.h"

#include <inttypes.h>

static void give_key(const struct process *process)
{
    struct transport *transport = &engine_of(process)->transport;
    REQUIRE(process->world, tenant_set_own_key(transport, &(struct key){{1, 2, 3}}) == SLEET_OK,
            "host %u cannot take its key", process->host);
    transport->keyring->epoch_bits = process->world->epoch_bits;
}

void process_start(struct world *world, uint32_t host)
{
    struct machine *machine = &world->machines[host];
    REQUIRE(world, world->process_count < MOST_PROCESSES, "the schedule has too many restarts");
    REQUIRE(world, sim_start_host(world->network, host, &machine->setup), "host %u cannot start",
            host);
    struct process *process = &world->processes[world->process_count++];
    *process = (struct process){.world = world, .host = host, .started_ns = now_ns(world)};
    for (uint32_t other = 0; other < world->setup.hosts; other++)
        process->knows[other].naming = (enum naming)below(world, NAMING_COUNT);
    /* A gateway does not turn its own host's packets round. */
    if (is_behind_gateway(world, host))
        process->knows[host].naming = BY_ADDRESS;
    if (machine->last_process)
        machine->disrupted_until_ns = now_ns(world);
    machine->process = process;
    machine->last_process = process;
    if (world->keyed)
        give_key(process);
    process->starting_bytes = inspect(process)->pool.live_bytes;
    engine_of(process)->pool.takes_until_failure = world->request.failing_allocation;
    trace(world,
          "host %u starts: %" PRIu64 " paths, MTU %u, congestion %" PRIu64 ", jitter %" PRIu64
          " ns, gateway %d",
          host, machine->setup.config.paths, machine->setup.mtu_bytes,
          machine->setup.config.congestion, machine->setup.config.jitter_ns,
          machine->setup.gateway);
}

void process_crash(struct process *process)
{
    struct world *world = process->world;
    trace(world, "host %u stops", process->host);
    audit_memory(process);
    ledger_note_left_behind(process);
    process->ended = true;
    world->machines[process->host].process = NULL;
    world->machines[process->host].disrupted_until_ns = NEVER;
    size_t leaked_bytes = sim_stop_host(world->network, process->host);
    regions_end_with(process);
    REQUIRE(world, !leaked_bytes, "host %u leaked %zu bytes", process->host, leaked_bytes);
}

bool process_has_postings_under_way(const struct process *process)
{
    const struct counters *counters = &inspect(process)->counters;
    return counters->messages_sent + process->failed_sends != process->sends ||
           counters->remote_operations + process->failed_accesses != process->accesses ||
           process->flushes_under_way;
}

static void linger(void *context)
{
    struct process *process = context;
    struct world *world = process->world;
    if (process->ended)
        return;
    bool closed = engine_is_closed(inspect(process));
    bool stalled = sim_host_is_stalled(world->network, process->host);
    if (stalled || (!closed && now_ns(world) < process->close_by_ns)) {
        sim_at(world->network, now_ns(world) + max_u64(world->step_gap_ns, now_ns(world) / 1000),
               linger, process);
        return;
    }
    REQUIRE(world, closed || !world->strict, "host %u cannot close on a healthy network",
            process->host);
    process->delivered_everything = engine_delivered_everything(inspect(process));
    REQUIRE(world, process->delivered_everything || !world->strict,
            "host %u closed with sends undelivered", process->host);
    REQUIRE(world, !process->delivered_everything || !process_has_postings_under_way(process),
            "host %u claims to have delivered sends that never completed", process->host);
    if (process->delivered_everything)
        accesses_settle_quiet(process);
    process_crash(process);
}

void process_close(struct process *process)
{
    struct world *world = process->world;
    trace(world, "host %u closes", process->host);
    world->machines[process->host].disrupted_until_ns = NEVER;
    world->machines[process->host].has_closed = true;
    process->close_by_ns =
        now_ns(world) + (world->strict ? 5 * SECOND : 1 + below(world, world->storm_ns));
    engine_begin_close(engine_of(process));
    sim_at(world->network, now_ns(world), linger, process);
}

struct process *process_ready(const struct world *world, uint32_t host)
{
    struct process *process = world->machines[host].process;
    return process && !process->close_by_ns && !sim_host_is_stalled(world->network, host) ? process
                                                                                          : NULL;
}

/* Hosts' addresses end in their number, behind a NAT too. */
bool process_names_host(const struct process *process, sleet_peer peer, uint32_t host)
{
    struct address address;
    return engine_peer_address(inspect(process), peer, &address) &&
           address.host.bytes[HOST_BYTES - 1] ==
               sim_address(host, 0).hosts[0].bytes[HOST_BYTES - 1];
}

void process_forget_peer(struct process *process, uint32_t host)
{
    struct acquaintance *known = &process->knows[host];
    if (!known->added)
        return;
    trace(process->world, "host %u removes its peer %" PRIx64, process->host, known->added);
    int status = engine_peer_remove(engine_of(process), known->added);
    REQUIRE(process->world, status == SLEET_OK, "removing a peer gave status %d", status);
    if (known->learned == known->added)
        known->learned = SLEET_ANY_PEER;
    known->added = SLEET_ANY_PEER;
}

static void add_peer(struct process *process, uint32_t host)
{
    struct world *world = process->world;
    struct acquaintance *known = &process->knows[host];
    const struct process *target = world->machines[host].last_process;
    enum naming naming =
        known->naming == BY_ANY_MEANS ? (enum naming)below(world, BY_ANY_MEANS) : known->naming;
    if (naming == BY_NAME && !target)
        return;
    struct identity identity =
        naming == BY_NAME
            ? sim_name(world->network, host)
            : sim_address(host, naming == BY_ADDRESS ? 0 : world->setup.interfaces - 1);
    int status = engine_peer_add(engine_of(process), &identity, &known->added);
    trace(world, "host %u adds host %u, naming %d, as peer %" PRIx64, process->host, host, naming,
          known->added);
    if (status != SLEET_OK)
        audit_failure(process, host, status, NULL);
    known->named = known->naming == BY_NAME ? target : NULL;
}

sleet_peer process_peer(struct process *process, uint32_t host, const struct process **named)
{
    struct world *world = process->world;
    struct acquaintance *known = &process->knows[host];
    *named = NULL;
    /* Nobody can call a host behind a gateway, only answer it. */
    if (is_behind_gateway(world, host) && host != process->host)
        return world->healed ? SLEET_ANY_PEER : known->learned;
    if (known->learned && !world->healed && chance(world, 0.1))
        return known->learned;
    if (known->named && known->named->ended && chance(world, 0.3))
        process_forget_peer(process, host);
    if (!known->added)
        add_peer(process, host);
    *named = known->named;
    return known->added;
}
