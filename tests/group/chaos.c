/* Groups on a faulty network. A seed draws the members, their hosts, their calls, how late each is,
 * the faults, and perhaps a member that dies or leaves. Every call must end, with the model's exact
 * bits or with the failure that is due.
 *
 * usage: group_chaos FIRST_SEED LAST_SEED */
#include "model.h"
#include "stage.h"

#include "base/quantity.h"
#include "memory/kernel/kernel.h"
#include "sim/random.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_STEPS = 7, NOBODY = MOST_HOSTS };
enum fate { LIVES, DIES, LEAVES };

static const uint64_t JOIN_WAIT_NS = 20 * SECOND;
static const uint64_t LONGEST_RUN_NS = 300 * SECOND;

/* Step 0 is the join. */
struct step {
    struct terms terms;
    uint32_t dissenter; /* makes `dissent` instead */
    struct terms dissent;
    uint8_t *result;
};

struct actor {
    uint32_t rank, host, step;
    struct model_call call;
    uint8_t *output_before;
    bool has_ended;
};

static struct world {
    uint64_t seed;
    struct random random;
    struct stage stage;
    uint32_t size, step_count;
    struct step steps[MOST_STEPS];
    struct actor actors[MOST_HOSTS]; /* by host */
    uint32_t leader_host, victim, fatal_step;
    enum fate fate;
    bool has_struck;
    uint32_t victim_step; /* the last that it began */
    uint32_t ended;
} world;

static struct {
    uint64_t exact, mismatched, lost;
} totals;

static void require(bool holds, const struct actor *actor, const char *what)
{
    if (holds)
        return;
    struct sleet_error error = {""};
    const struct group *group = world.stage.members[actor->host].group;
    if (group)
        group_outcome(group, &error);
    fprintf(stderr, "seed %" PRIu64 ", rank %u of %u, step %u: %s (%s)\n", world.seed, actor->rank,
            world.size, actor->step, what, error.reason);
    _Exit(1);
}

static uint32_t below(uint64_t limit)
{
    return (uint32_t)random_below(&world.random, limit);
}

static bool one_in(uint64_t chances)
{
    return below(chances) == 0;
}

static uint64_t draw_bytes(void)
{
    if (world.size <= 3 && one_in(40))
        return world.size * (MEBIBYTE + below(MEBIBYTE / 4)); /* more than one round of the lanes */
    const uint64_t choices[] = {0, below(8 * (uint64_t)world.size), below(32768), 32760 + below(24),
                                32768 + below(150000)};
    return choices[below(ARRAY_LENGTH(choices))];
}

static struct terms draw_terms(void)
{
    struct terms terms = {.kind = one_in(3) ? CALL_ALLREDUCE : 1 + below(CALL_BARRIER)};
    if (terms.kind == CALL_BARRIER)
        return terms;
    do {
        terms.type = 1 + below(SLEET_BFLOAT16);
        terms.function = terms_reduce(&terms) ? 1 + below(SLEET_XOR) : 0;
    } while (terms_reduce(&terms) && !kernel_find(terms.function, terms.type));
    terms.count = draw_bytes() / kernel_element_bytes(terms.type);
    terms.root = terms.kind == CALL_BROADCAST ? below(world.size) : 0;
    return terms;
}

/* Mostly the same call but for one term. */
static struct terms draw_dissent(struct terms terms)
{
    uint32_t choice = below(4);
    if (choice == 0 && terms.kind == CALL_BROADCAST)
        terms.root = (terms.root + 1) % world.size;
    else if (choice == 0 && terms_reduce(&terms))
        terms.function = terms.function == SLEET_ADD ? SLEET_MAX : SLEET_ADD;
    else if (choice == 1 && terms.kind != CALL_BARRIER)
        terms.count++;
    else if (choice == 2 && terms.kind != CALL_BARRIER && terms.function != SLEET_XOR)
        terms.type = terms.type == SLEET_INT32 ? SLEET_FLOAT32 : SLEET_INT32;
    else
        terms = draw_terms();
    return terms;
}

static void draw_steps(void)
{
    world.step_count = 2 + below(MOST_STEPS - 1);
    for (uint32_t index = 1; index < world.step_count; index++) {
        struct step *step = &world.steps[index];
        step->terms = draw_terms();
        step->dissent = world.size > 1 && one_in(6) ? draw_dissent(step->terms) : step->terms;
        step->dissenter = terms_equal(&step->terms, &step->dissent) ? NOBODY : below(world.size);
        step->result = model_result(world.seed * MOST_STEPS + index, world.size, &step->terms);
    }
    world.fate = world.size > 1 && one_in(2) ? (one_in(3) ? LEAVES : DIES) : LIVES;
    world.victim = world.fate == LIVES ? NOBODY : below(world.size);
    world.fatal_step =
        world.fate == DIES ? below(world.step_count) : 1 + below(world.step_count - 1);
}

/* Mostly none, but at times much longer than the `timeout`. */
static uint64_t draw_delay_ns(void)
{
    if (one_in(5 * (uint64_t)world.size))
        return 5 * SECOND;
    return one_in(3) ? below(200 * MICROSECOND) : 0;
}

static void after(uint64_t delay_ns, void (*callback)(void *context), void *context)
{
    sim_at(world.stage.network, sim_now_ns(world.stage.network) + delay_ns, callback, context);
}

static void release(struct actor *actor)
{
    model_release(&actor->call);
    free(actor->output_before);
    actor->output_before = NULL;
}

static void end(struct actor *actor)
{
    world.ended += !actor->has_ended;
    actor->has_ended = true;
    release(actor);
}

static void die(void *context)
{
    struct actor *actor = context;
    world.has_struck = true;
    sim_member_kill(&world.stage.members[actor->host]);
    end(actor);
}

static void check_failure(const struct actor *actor, const struct group *group)
{
    require(world.has_struck, actor, "it failed, but nobody has gone");
    struct sleet_error error;
    char name[16];
    int lost = group_lost_rank(group);
    group_outcome(group, &error);
    snprintf(name, sizeof name, "rank %d ", lost);
    /* One that comes after the group has failed finds no rank 0. */
    require(lost == (int)world.victim || (actor->step == 0 && lost == 0), actor,
            "it blames the wrong member");
    require(strncmp(error.reason, name, strlen(name)) == 0, actor, "it names nobody");
    require(world.fate == DIES || actor->step == world.fatal_step, actor,
            "a member that left failed a call that it had finished");
    totals.lost++;
}

static void check_outcome(const struct actor *actor, int status)
{
    const struct step *step = &world.steps[actor->step];
    require(!world.has_struck || actor->step <= world.victim_step, actor,
            "it succeeded without the member that has gone");
    if (actor->step == 0) {
        require(status == SLEET_OK, actor, "the join failed");
    } else if (step->dissenter != NOBODY) {
        require(status == SLEET_ERROR_MISMATCH, actor, "the calls differed unnoticed");
        require(!memcmp(actor->output_before, actor->call.call.output, actor->call.output.length),
                actor, "a mismatch changed the output");
        totals.mismatched++;
    } else {
        require(status == SLEET_OK, actor, "the call failed");
        require(model_output_is(&actor->call, step->result), actor, "wrong bits");
        totals.exact++;
    }
}

static void take_step(void *context);

static void on_return(struct sim_member *member)
{
    struct actor *actor = &world.actors[member->place.host];
    if (group_has_failed(member->group)) {
        check_failure(actor, member->group);
        end(actor);
        return;
    }
    check_outcome(actor, group_outcome(member->group, NULL));
    release(actor);
    actor->step++;
    after(draw_delay_ns(), take_step, actor);
}

static void call(struct actor *actor)
{
    const struct step *step = &world.steps[actor->step];
    actor->call =
        model_prepare(world.seed * MOST_STEPS + actor->step, actor->rank, world.size,
                      actor->rank == step->dissenter ? &step->dissent : &step->terms, one_in(2));
    size_t length = actor->call.output.length;
    actor->output_before = memcpy(allocate(length), actor->call.call.output, length);
    sim_member_call(&world.stage.members[actor->host], &actor->call.call);
}

static void take_step(void *context)
{
    struct actor *actor = context;
    struct sim_member *member = &world.stage.members[actor->host];
    bool is_fatal = actor->rank == world.victim && actor->step == world.fatal_step;
    if (actor->has_ended)
        return;
    if (actor->step == world.step_count || (is_fatal && world.fate == LEAVES)) {
        world.has_struck |= is_fatal;
        sim_member_leave(member);
        end(actor);
        return;
    }
    if (actor->rank == world.victim)
        world.victim_step = actor->step;
    if (is_fatal)
        after(below(one_in(2) ? 20 * MICROSECOND : MILLISECOND), die, actor);
    if (actor->step) {
        call(actor);
        return;
    }
    stage_enter(&world.stage, actor->host, actor->rank, world.size, world.leader_host);
    member->on_return = on_return;
    sim_member_join(member, JOIN_WAIT_NS);
}

static void kill_spine(void *unused)
{
    (void)unused;
    sim_set_fault(world.stage.network, sim_uplink(SIM_ALL, below(4), SIM_BOTH),
                  (struct sim_fault){.black_hole = true});
}

static void draw_network(void)
{
    struct sim_setup setup;
    sim_setup_init(&setup);
    setup.seed = world.seed;
    setup.hosts = world.size;
    setup.hosts_per_leaf = 1 + below(3);
    setup.edge_bits_per_second = setup.uplink_bits_per_second = (one_in(2) ? 100 : 1) * GIGABIT;
    setup.spine_step_ns = below(10 * MICROSECOND);
    stage_open(&world.stage, &setup);
    world.stage.host.mtu_bytes = one_in(3) ? 1500 : 9000;
    /* The least, with which a send completes only once it is received. */
    if (one_in(3))
        world.stage.host.config.unexpected_limit_bytes = MEBIBYTE;
    sim_set_fault(world.stage.network, sim_edge(SIM_ALL, SIM_ALL, SIM_UP),
                  (struct sim_fault){.loss = one_in(4) ? 0 : below(100) / 1000.0,
                                     .corruption = one_in(2) ? 0 : 0.01,
                                     .duplication = one_in(2) ? 0 : 0.1,
                                     .reordering = one_in(2) ? 0 : 0.2,
                                     .lateness_ns = below(300 * MICROSECOND)});
    if (one_in(3))
        after(below(MILLISECOND), kill_spine, NULL);
}

static void cast(void)
{
    for (uint32_t host = 0; host < world.size; host++) {
        uint32_t other = below(host + 1);
        world.actors[host] = (struct actor){.rank = world.actors[other].rank, .host = host};
        world.actors[other].rank = host;
    }
    for (uint32_t host = 0; host < world.size; host++) {
        if (world.actors[host].rank == 0)
            world.leader_host = host;
        after(draw_delay_ns(), take_step, &world.actors[host]);
    }
}

static void run(uint64_t seed)
{
    world = (struct world){.seed = seed, .random = {scramble(seed)}};
    world.size = 1 + below(one_in(10) ? MOST_HOSTS : 8);
    draw_steps();
    draw_network();
    cast();
    while (world.ended < world.size && sim_now_ns(world.stage.network) < LONGEST_RUN_NS)
        stage_run_for(&world.stage, 100 * MILLISECOND);
    for (uint32_t host = 0; host < world.size; host++)
        require(world.actors[host].has_ended, &world.actors[host], "it hangs");
    require(stage_close(&world.stage) == 0, &(struct actor){.host = MOST_HOSTS - 1},
            "an engine leaked");
    for (uint32_t index = 1; index < world.step_count; index++)
        free(world.steps[index].result);
}

int main(int argc, char **argv)
{
    uint64_t first, last;
    if (argc != 3 || !quantity_parse_count(argv[1], &first) ||
        !quantity_parse_count(argv[2], &last) || last < first) {
        fputs("usage: group_chaos FIRST_SEED LAST_SEED\n", stderr);
        return 2;
    }
    for (uint64_t seed = first; seed - first <= last - first; seed++)
        run(seed);
    printf("%" PRIu64 " seeds: %" PRIu64 " exact results, %" PRIu64 " mismatches and %" PRIu64
           " lost members were reported\n",
           last - first + 1, totals.exact, totals.mismatched, totals.lost);
    return 0;
}
