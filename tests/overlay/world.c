#include "world.h"

#include <stdio.h>

#include "testing.h"

static struct address address_of(size_t place)
{
    return (struct address){host_from_text("192.0.2.1"), (uint16_t)(place + 1)};
}

static size_t place_of(const struct address *address)
{
    return address->port - 1U;
}

void world_set_link(struct world *world, size_t from, size_t to, uint64_t delay_ns, double loss)
{
    world->links[from][to] = world->links[to][from] =
        (struct quality){delay_ns, delay_ns / 10, loss};
}

void world_list_nodes(struct world *world, size_t count)
{
    struct node_list list = {.count = world->node_count = count};
    for (size_t place = 0; place < count; place++)
        list.nodes[place] = address_of(place);
    scout_set_nodes(world->scout, &list);
}

struct world *world_new(size_t node_count, uint64_t delay_ns, uint64_t seed)
{
    struct world *world = calloc(1, sizeof *world);
    struct address server = address_of(SERVER);
    REQUIRE(world);
    world->scout = scout_new(&server, scramble(seed));
    world->seed = seed;
    world->now_ns = SECOND;
    world->liar = CLIENT;
    for (size_t from = 0; from < PLACES; from++)
        for (size_t to = from; to < PLACES; to += to + 1 == node_count ? CLIENT - to : 1)
            world_set_link(world, from, to, delay_ns, 0);
    world_list_nodes(world, node_count);
    return world;
}

void world_free(struct world *world)
{
    free(world->scout);
    free(world);
}

static void describe_links(const struct world *world, const struct probe *query,
                           struct link_page *page)
{
    size_t node = place_of(&query->destination), far = (size_t)query->page * LINKS_PER_PAGE;
    for (; far < world->node_count && page->count < LINKS_PER_PAGE; far++)
        page->links[page->count++] = (struct link){
            address_of(far), node == world->liar ? (struct quality){0} : world->links[node][far]};
    page->next_page = far < world->node_count ? query->page + 1 : 0;
}

static void carry(void *context, const struct probe *probe)
{
    struct world *world = context;
    struct quality way = {0};
    world->probes++;
    for (size_t index = 0, from = CLIENT; index <= probe->route.count; index++) {
        size_t to = place_of(index < probe->route.count ? &probe->route.segments[index]
                                                        : &probe->destination);
        way = quality_join(&way, &world->links[from][to]);
        from = to;
    }
    if ((double)draw_below(&world->seed, 1000000) < way.loss * 1000000)
        return;
    REQUIRE(world->on_the_way < MAX_ON_THE_WAY);
    static const enum answer_kind KINDS[] = {[PROBE_HELLO] = ANSWER_GREETING,
                                             [PROBE_RELAY] = ANSWER_REPORT,
                                             [PROBE_LINKS] = ANSWER_LINKS};
    struct answer *answer = &world->answers[world->on_the_way].answer;
    memset(answer, 0, sizeof *answer);
    answer->kind = KINDS[probe->kind];
    answer->id = probe->id;
    if (probe->kind == PROBE_LINKS)
        describe_links(world, probe, &answer->page);
    world->answers[world->on_the_way++].due_ns =
        world->now_ns + way.delay_ns + draw_below(&world->seed, 3 * way.jitter_ns + 1);
}

static void step(struct world *world)
{
    for (size_t index = world->on_the_way; index--;) {
        if (world->answers[index].due_ns > world->now_ns)
            continue;
        scout_take_answer(world->scout, &world->answers[index].answer,
                          world->answers[index].due_ns);
        world->answers[index] = world->answers[--world->on_the_way];
    }
    world->due_ns = scout_tick(world->scout, world->now_ns, &(struct probe_sink){carry, world});
    REQUIRE(world->due_ns > world->now_ns);
    world->now_ns = world->due_ns;
}

uint64_t world_run(struct world *world, uint64_t time_ns)
{
    uint64_t start_ns = world->now_ns;
    while (world->now_ns < start_ns + time_ns)
        step(world);
    return world->now_ns - start_ns;
}

uint64_t world_run_until_change(struct world *world, uint64_t longest_ns)
{
    uint64_t start_ns = world->now_ns, changes = world->scout->changes;
    while (world->now_ns < start_ns + longest_ns && world->scout->changes == changes)
        step(world);
    return world->now_ns - start_ns;
}

static int compare_texts(const void *left, const void *right)
{
    return strcmp(left, right);
}

const char *world_routes(const struct world *world)
{
    static char all[64];
    char texts[MAX_CHOSEN][16];
    const struct route_list *list = &world->scout->routes;
    for (size_t index = 0; index < list->count; index++) {
        const struct route *route = &list->routes[index];
        int first = (int)place_of(&route->segments[0]), second = (int)place_of(&route->segments[1]);
        if (route->count == 2)
            snprintf(texts[index], sizeof *texts, "%d,%d", first, second);
        else if (route->count)
            snprintf(texts[index], sizeof *texts, "%d", first);
        else
            snprintf(texts[index], sizeof *texts, "direct");
    }
    qsort(texts, list->count, sizeof *texts, compare_texts);
    *all = '\0';
    for (size_t index = 0; index < list->count; index++)
        snprintf(all + strlen(all), sizeof all - strlen(all), "%s%.15s", index ? ";" : "",
                 texts[index]);
    return all;
}
