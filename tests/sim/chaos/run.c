/* One seed's run: the storm, the drain once the network has healed, two rounds of fresh traffic,
 * a rest, and an orderly close. */
#include "chaos.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static const uint64_t DRAIN_LIMIT_NS = 10 * SECOND;
static const uint64_t IDLE_BYTES_PER_PEER = 8 * KIBIBYTE;
static const uint64_t CIPHER_BYTES_PER_PEER = 6 * KIBIBYTE;

static void print_line(const struct world *world, const char *format, va_list arguments)
{
    printf("seed %" PRIu64 " at %.3f us: ", world->request.seed,
           world->network ? (double)now_ns(world) / MICROSECOND : 0);
    vprintf(format, arguments);
    putchar('\n');
}

void trace(const struct world *world, const char *format, ...)
{
    if (!world->request.trace)
        return;
    va_list arguments;
    va_start(arguments, format);
    print_line(world, format, arguments);
    va_end(arguments);
}

void violation(const struct world *world, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(world, format, arguments);
    va_end(arguments);
    fflush(stdout);
    _Exit(EXIT_FAILURE);
}

static void run_for(struct world *world, uint64_t duration_ns)
{
    enum sim_outcome outcome = sim_run(world->network, now_ns(world) + duration_ns);
    REQUIRE(world, outcome != SIM_NO_MEMORY, "the simulator is out of memory");
}

/* The counts alone can balance by chance, since a message that waits its turn is counted early. */
static bool has_receives_under_way(const struct process *process)
{
    const struct world *world = process->world;
    for (const struct receive_record *receive = world->receives;
         receive < world->receives + world->receive_count; receive++)
        if (receive->owner == process && receive->posted && !receive->completed &&
            !(receive->request.flags & SLEET_QUIET))
            return true;
    return inspect(process)->counters.messages_received + process->failed_receives !=
           process->receives;
}

static bool has_claim_to_redeem(const struct process *process)
{
    const struct world *world = process->world;
    for (size_t index = 0; index < world->receive_count; index++)
        if (world->receives[index].owner == process && world->receives[index].request.claim &&
            !world->receives[index].posted)
            return true;
    return false;
}

static bool is_closing(const struct process *process)
{
    return process->close_by_ns;
}

/* How long it may take to learn that a host has restarted, if nothing prompts its successor to say
 * so or its gateway keeps the question out. */
static uint64_t time_to_give_up_ns(const struct world *world)
{
    return world->has_restarts || world->request.failing_allocation ? 3 * world->timeout_ns : 0;
}

/* A flood drains only as its receiver takes messages, which it does between pauses. So until the
 * limit these stay short, and after it they need only see timeouts through. */
static uint64_t pause_ns(uint64_t elapsed_ns)
{
    uint64_t growing_ns = 10 * MICROSECOND + elapsed_ns / 8;
    return elapsed_ns < DRAIN_LIMIT_NS ? min_u64(growing_ns, 20 * MILLISECOND) : growing_ns;
}

/* Keeps every host running and receiving until `is_busy` holds for none. */
static void run_while(struct world *world, bool (*is_busy)(const struct process *process),
                      const char *what)
{
    bool may_time_out = !world->strict && is_behind_gateway(world, 1);
    uint64_t limit_ns = DRAIN_LIMIT_NS + (may_time_out ? time_to_give_up_ns(world) : 0);
    for (uint64_t start_ns = now_ns(world);;) {
        uint32_t busy_host = NO_HOST;
        for (uint32_t host = 0; host < world->setup.hosts; host++) {
            if (!world->machines[host].process)
                process_start(world, host);
            if (process_ready(world, host))
                workload_take_unexpected(world->machines[host].process);
        }
        run_for(world, pause_ns(now_ns(world) - start_ns));
        for (uint32_t host = 0; host < world->setup.hosts; host++)
            if (!world->machines[host].process || is_busy(world->machines[host].process))
                busy_host = host;
        if (busy_host == NO_HOST)
            return;
        REQUIRE(world, now_ns(world) - start_ns < limit_ns,
                "host %u still has %s on a healthy network", busy_host, what);
    }
}

static void drain(struct world *world)
{
    world->draining = true;
    run_while(world, is_closing, "a close to finish");
    run_while(world, has_claim_to_redeem, "a claim that it cannot redeem");
    run_while(world, process_has_postings_under_way, "sends, accesses or flushes under way");
    for (size_t index = 0; index < world->receive_count; index++)
        workload_cancel(&world->receives[index]);
    run_while(world, has_receives_under_way, "receives under way");
    for (uint32_t host = 0; host < world->setup.hosts; host++) {
        ledger_settle_quiet_receives(world->machines[host].process);
        accesses_settle_quiet(world->machines[host].process);
    }
    audit_delivery(world);
}

static void exchange_between_all(struct world *world)
{
    for (uint32_t from = 0; from < world->setup.hosts; from++) {
        struct process *process = world->machines[from].process;
        for (uint32_t to = 0; to < world->setup.hosts; to++) {
            if (!world->strict && process->knows[to].naming != BY_ADDRESS)
                process_forget_peer(process, to);
            workload_send(process, to, world->request.small ? 2000 : SLEET_MAX_EAGER_BYTES + 1);
            if (world->remote_share > 0)
                remote_use_each_kind(process, to);
        }
    }
    drain(world);
}

static void check_idle_memory(struct world *world)
{
    run_for(world, 5 * SECOND + time_to_give_up_ns(world));
    regions_thin_out(world);
    run_while(world, has_receives_under_way, "receives under way");
    for (uint32_t host = 0; host < world->setup.hosts; host++) {
        size_t live_bytes = sim_inspect(world->network, host)->pool.live_bytes;
        size_t key_bytes = world->keyed ? world->machines[host].process->starting_bytes +
                                              CIPHER_BYTES_PER_PEER * world->process_count
                                        : 0;
        REQUIRE(world, live_bytes <= IDLE_BYTES_PER_PEER * world->process_count + key_bytes,
                "host %u holds %zu bytes at rest", host, live_bytes);
    }
}

static void close_all(struct world *world)
{
    for (uint32_t host = 0; host < world->setup.hosts; host++) {
        process_close(world->machines[host].process);
        run_for(world, chance(world, 0.5) ? 0 : below(world, 8 * world->setup.link_delay_ns));
    }
    enum sim_outcome outcome =
        sim_run(world->network, now_ns(world) + DRAIN_LIMIT_NS + 2 * world->timeout_ns);
    REQUIRE(world, outcome == SIM_IDLE && !sim_totals(world->network).packets_in_network,
            "the network never falls silent");
}

struct result run_seed(struct request request)
{
    struct world *world = calloc(1, sizeof *world);
    if (!world)
        abort();
    world->request = request;
    world->random.state = scramble(request.seed);
    draw_world(world);
    world->network = sim_create(&world->setup);
    REQUIRE(world, world->network, "the simulator is out of memory");
    faults_schedule(world);
    workload_start(world);
    run_for(world, world->storm_ns);

    trace(world, "the storm ends");
    sim_heal(world->network);
    world->healed = true;
    drain(world);
    /* The first round may still meet a connection whose other end has gone. */
    exchange_between_all(world);
    trace(world, "nothing may fail from here on");
    world->strict = true;
    exchange_between_all(world);
    audit_order(world);
    check_idle_memory(world);
    close_all(world);
    regions_audit(world);

    struct result result = {sim_totals(world->network).digest, world->ran_out_of_memory};
    sim_destroy(world->network);
    ledger_free(world);
    regions_free(world);
    free(world);
    return result;
}
