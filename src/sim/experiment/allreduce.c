#include "sim/experiment/allreduce.h"

#include "sim/experiment/member.h"
#include "sim/experiment/observe.h"

#include <stdlib.h>

enum { WATCHES = 1000 }; /* in a run that takes the time on the wire */

struct player {
    struct sim_member member;
    struct allreduce_result *result;
};

struct game {
    const struct experiment *experiment;
    struct allreduce_result *result;
    struct sim_network *network;
    struct player *players;
    struct scheduled_fault faults[EXPERIMENT_MAX_FAULTS];
};

double allreduce_wire_ns(const struct experiment *experiment)
{
    return group_bus_factor(experiment->network.hosts) * 8 *
           (double)experiment->workload.size_bytes * SECOND /
           (double)experiment->network.edge_bits_per_second;
}

static void on_completion(void *context, uint32_t host, const struct sleet_completion *completion)
{
    struct game *game = context;
    sim_member_take(&game->players[host].member, completion);
}

static void on_return(struct sim_member *member)
{
    struct allreduce_result *result = CONTAINER_OF(member, struct player, member)->result;
    if (group_outcome(member->group, result->failed ? NULL : &result->first_failure) == SLEET_OK)
        result->finished++;
    else
        result->failed++;
    sim_interrupt(member->place.network);
}

static bool all_returned(const struct game *game)
{
    return game->result->finished + game->result->failed == game->experiment->network.hosts;
}

static enum experiment_outcome join(struct game *game)
{
    uint32_t hosts = game->experiment->network.hosts;
    for (uint32_t host = 0; host < hosts; host++) {
        struct player *player = &game->players[host];
        *player =
            (struct player){{.place = {game->network, host}, .on_return = on_return}, game->result};
        if (!sim_start_host(game->network, host, &game->experiment->host) ||
            !sim_member_open(&player->member, host, hosts, 0))
            return EXPERIMENT_NO_MEMORY;
        sim_member_join(&player->member, game->experiment->host.config.timeout_ns);
    }
    while (!all_returned(game))
        if (sim_run(game->network, NEVER) == SIM_NO_MEMORY)
            return EXPERIMENT_NO_MEMORY;
    return game->result->failed ? EXPERIMENT_NOT_CONNECTED : EXPERIMENT_RAN;
}

static void call_all(struct game *game, float *vectors)
{
    size_t count = game->experiment->workload.size_bytes / sizeof *vectors;
    game->result->finished = 0;
    for (uint32_t host = 0; host < game->experiment->network.hosts; host++) {
        uint8_t *vector = (uint8_t *)(vectors + host * count);
        sim_member_call(
            &game->players[host].member,
            &(struct call){{count, CALL_ALLREDUCE, SLEET_FLOAT32, SLEET_ADD, 0}, vector, vector});
    }
}

static enum experiment_outcome play(struct game *game, float *vectors, experiment_watcher *watcher,
                                    void *context)
{
    const struct experiment *experiment = game->experiment;
    struct allreduce_result *result = game->result;
    uint32_t hosts = experiment->network.hosts;
    struct counters earlier = observe_counters(game->network, hosts, &(struct counters){0});
    uint64_t origin_ns = sim_now_ns(game->network);
    double wire_ns = max_double(allreduce_wire_ns(experiment), 1);
    experiment_schedule_faults(experiment, game->network, game->faults);
    call_all(game, vectors);
    for (bool wanted = true;
         wanted && !all_returned(game) && result->elapsed_ns < experiment->until_ns;) {
        uint64_t next_ns =
            result->elapsed_ns + max_u64((uint64_t)wire_ns, result->elapsed_ns) / WATCHES + 1;
        if (sim_run(game->network, origin_ns + min_u64(next_ns, experiment->until_ns)) ==
            SIM_NO_MEMORY)
            return EXPERIMENT_NO_MEMORY;
        result->elapsed_ns = sim_now_ns(game->network) - origin_ns;
        wanted = watcher(context,
                         &(struct progress){result->elapsed_ns, result->finished + result->failed,
                                            min_double((double)result->elapsed_ns / wire_ns, 1)});
    }
    if (!result->failed && all_returned(game))
        result->counters = observe_counters(game->network, hosts, &earlier);
    return EXPERIMENT_RAN;
}

enum experiment_outcome allreduce_run(const struct experiment *experiment, float *vectors,
                                      experiment_watcher *watcher, void *context,
                                      struct allreduce_result *result)
{
    *result = (struct allreduce_result){0};
    struct sim_setup setup = experiment->network;
    struct game game = {experiment, result, .players = calloc(setup.hosts, sizeof *game.players)};
    setup.on_completion = on_completion;
    setup.context = &game;
    game.network = game.players ? sim_create(&setup) : NULL;
    enum experiment_outcome outcome = game.network ? join(&game) : EXPERIMENT_NO_MEMORY;
    if (outcome == EXPERIMENT_RAN)
        outcome = play(&game, vectors, watcher, context);
    sim_destroy(game.network);
    for (uint32_t host = 0; game.players && host < setup.hosts; host++)
        group_destroy(game.players[host].member.group);
    free(game.players);
    return outcome;
}
