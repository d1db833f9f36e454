#include "cli/auto/finder.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/auto/nodes.h"
#include "cli/failure.h"
#include "cli/interrupt.h"
#include "cli/json_line.h"
#include "cli/units.h"
#include "io/clock.h"
#include "io/key_file.h"
#include "io/route_text.h"
#include "overlay/measure/prober.h"
#include "overlay/measure/scout.h"
#include "overlay/ticker.h"

enum { LIST_TEXT_BYTES = MAX_CHOSEN * (ROUTE_TEXT_BYTES + 64) };

static const uint64_t START_PATIENCE_NS = 3 * SECOND;

struct finder {
    struct derived_keys keys;
    struct directory *directory;
    struct scout *scout;
    struct prober prober;
    struct ticker ticker;
    route_taker *take;
    void *context;
    bool json;
    uint64_t changes_told;
    atomic_bool has_verdict;
    pthread_mutex_t lock;
    struct route_list routes; /* under the lock */
};

int keys_load(const char *path, struct derived_keys *keys)
{
    struct key key;
    struct sleet_error error;
    int status = key_file_read(path, &key, &error);
    if (status == SLEET_OK)
        key_derive(&key, keys);
    wipe(&key, sizeof key);
    return status == SLEET_OK ? EXIT_OK : fail_setup(status, &error);
}

static void tell(const struct finder *finder)
{
    char destination[ADDRESS_TEXT_BYTES], sentence[LIST_TEXT_BYTES] = "";
    address_format(&finder->scout->destination, destination);
    json_t *routes = json_array();
    for (size_t place = 0, length = 0; place < MAX_CANDIDATES; place++) {
        const struct candidate *candidate = &finder->scout->choice.candidates[place];
        const struct quality *quality = &candidate->reading.quality;
        if (!candidate->chosen)
            continue;
        char route[ROUTE_TEXT_BYTES];
        route_format(&candidate->route, route);
        json_array_append_new(routes,
                              json_pack("{ss sf sf sf}", "route", route, "delay_us",
                                        (double)quality->delay_ns / MICROSECOND, "jitter_us",
                                        (double)quality->jitter_ns / MICROSECOND, "loss_percent",
                                        100 * quality->loss));
        length += (size_t)snprintf(sentence + length, sizeof sentence - length,
                                   "%s%s (%s, %.0f%% lost)", length ? "; " : "", route,
                                   units_duration(quality->delay_ns).text, 100 * quality->loss);
    }
    flockfile(stdout);
    if (finder->json)
        json_line_print(json_pack("{ss ss sO}", "type", "routes", "destination", destination,
                                  "routes", routes));
    else
        printf("Routes to %s: %s\n", destination, *sentence ? sentence : "none answers");
    funlockfile(stdout);
    json_decref(routes);
}

static void apply(struct finder *finder)
{
    struct route_list routes = finder->scout->routes;
    if (!routes.count)
        routes = (struct route_list){.count = 1};
    char text[LIST_TEXT_BYTES];
    for (size_t index = 0, length = 0; index < routes.count; index++) {
        if (index)
            text[length++] = ';';
        route_format(&routes.routes[index], text + length);
        length += strlen(text + length);
    }
    if (finder->take)
        finder->take(finder->context, text);
    pthread_mutex_lock(&finder->lock);
    finder->routes = routes;
    pthread_mutex_unlock(&finder->lock);
    tell(finder);
}

static void take_answer(void *scout, const struct answer *answer, uint64_t arrival_ns)
{
    scout_take_answer(scout, answer, arrival_ns);
}

static uint64_t tick(void *context)
{
    struct finder *finder = context;
    struct scout *scout = finder->scout;
    struct node_list list;
    if (directory_take_change(finder->directory, &list)) {
        scout_set_nodes(scout, &list);
        if (!list.count)
            fail("%s lists no nodes, so only the direct route is tried", nodes_settings().place);
    }
    struct probe_sink sink = prober_sink(&finder->prober);
    uint64_t due_ns = scout_tick(scout, monotonic_ns(), &sink);
    if (finder->changes_told != scout->changes) {
        finder->changes_told = scout->changes;
        apply(finder);
    }
    finder->has_verdict = scout->changes || scout->has_wrong_key;
    prober_await(&finder->prober, due_ns, take_answer, scout);
    return 0;
}

static int open_parts(struct finder *finder, const struct address *destination)
{
    struct directory_settings settings = nodes_settings();
    if (settings.may_be_missing && access(settings.place, F_OK) != 0)
        return fail_usage(
            "--via auto needs relays to choose from: list them in %s, or give --nodes",
            settings.place);
    settings.allows_loopback = host_is_loopback(&destination->host);
    uint64_t seed;
    if (getentropy(&seed, sizeof seed) != 0 || !(finder->scout = scout_new(destination, seed)))
        return fail("out of memory, or of entropy");
    struct sleet_error error;
    int status = directory_open(&settings, &finder->directory, &error);
    if (status == SLEET_OK)
        status = ticker_start(&finder->ticker, tick, finder, &error);
    return status == SLEET_OK ? EXIT_OK : fail_setup(status, &error);
}

int finder_start(const struct address *destination, const char *key_file, bool json,
                 route_taker *take, void *context, struct finder **started)
{
    if (!key_file || !*key_file)
        return fail_usage("--via auto needs --key-file, since relays serve only tenants");
    struct finder *finder = malloc(sizeof *finder);
    if (!finder)
        return fail("out of memory");
    *finder = (struct finder){.prober.keys = &finder->keys,
                              .take = take,
                              .context = context,
                              .json = json,
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .routes.count = 1};
    int code = keys_load(key_file, &finder->keys);
    if (code == EXIT_OK)
        code = open_parts(finder, destination);
    if (code != EXIT_OK) {
        finder_stop(finder);
        return code;
    }
    uint64_t deadline_ns = monotonic_ns() + START_PATIENCE_NS;
    while (!finder->has_verdict && monotonic_ns() < deadline_ns && !interrupt_requested())
        usleep(10 * MILLISECOND / MICROSECOND);
    *started = finder;
    return EXIT_OK;
}

void finder_routes(struct finder *finder, struct route_list *routes)
{
    pthread_mutex_lock(&finder->lock);
    *routes = finder->routes;
    pthread_mutex_unlock(&finder->lock);
}

void finder_stop(struct finder *finder)
{
    if (!finder)
        return;
    ticker_stop(&finder->ticker);
    if (finder->directory)
        directory_close(finder->directory);
    prober_close(&finder->prober);
    free(finder->scout);
    wipe(&finder->keys, sizeof finder->keys);
    free(finder);
}
