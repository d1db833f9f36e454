#include "cli/auto/service.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/auto/nodes.h"
#include "cli/destination.h"
#include "cli/failure.h"
#include "io/clock.h"
#include "overlay/measure/mesh.h"
#include "overlay/measure/prober.h"
#include "wire/name.h"

enum { IDLE_REST_MS = 250 };

struct links {
    const struct node *node;
    struct address advertised;
    struct directory *directory; /* NULL on a node that does not relay */
    struct prober prober;        /* with no key, since a node may have many tenants or none */
    pthread_mutex_t lock;        /* for the rest */
    uint64_t queries;
    struct mesh mesh;
};

static const char *advertise;

static const struct flag flags[] = {
    NODES_FLAGS,
    {"advertise", "HOST[:PORT]",
     "The address that a relay registers with etcd (default the one that it listens on)",
     &advertise},
    {0},
};

static bool wanted(void)
{
    return true;
}

static int find_advertised(const struct node *node, struct address *address)
{
    if (advertise) {
        char port[sizeof "65535"];
        snprintf(port, sizeof port, "%u", node->listen.port);
        return destination_read(advertise, port, address);
    }
    *address = node->listen;
    if (host_is_wildcard(&address->host)) {
        struct sleet_error error;
        struct sleet_name name;
        struct identity identity;
        int status = sleet_name_preview(node->options, &name, &error);
        if (status < 0)
            return fail_setup(status, &error);
        if (name_read(&name, &identity))
            address->host = identity.hosts[0];
    }
    return EXIT_OK;
}

static int open_directory(struct links *links)
{
    struct directory_settings settings = nodes_settings();
    int code = find_advertised(links->node, &links->advertised);
    if (code != EXIT_OK)
        return code;
    settings.advertised = links->advertised;
    settings.allows_loopback = host_is_loopback(&links->advertised.host);
    struct sleet_error error;
    int status = directory_open(&settings, &links->directory, &error);
    return status < 0 ? fail_setup(status, &error) : EXIT_OK;
}

static int start(const struct node *node, void **state)
{
    if (!node->relays && (nodes_arguments.nodes || advertise))
        return fail_usage("--nodes and --advertise are for a node with --relay");
    struct links *links = calloc(1, sizeof *links);
    if (!links || getentropy(&links->mesh.seed, sizeof links->mesh.seed) != 0) {
        free(links);
        return fail("out of memory, or of entropy");
    }
    links->node = node;
    pthread_mutex_init(&links->lock, NULL);
    int code = node->relays ? open_directory(links) : EXIT_OK;
    if (code == EXIT_OK)
        *state = links;
    else
        free(links);
    return code;
}

static void take_answer(void *state, const struct answer *answer, uint64_t arrival_ns)
{
    struct links *links = state;
    pthread_mutex_lock(&links->lock);
    mesh_take_answer(&links->mesh, answer, arrival_ns);
    pthread_mutex_unlock(&links->lock);
}

static int run(void *state)
{
    struct links *links = state;
    struct probe_sink sink = prober_sink(&links->prober);
    struct pollfd stop_request = {.fd = links->node->stop_descriptor, .events = POLLIN};
    int rest_ms = links->directory ? 0 : -1;
    while (poll(&stop_request, 1, rest_ms) <= 0) {
        struct node_list list;
        bool has_changed = links->directory && directory_take_change(links->directory, &list);
        uint64_t now_ns = monotonic_ns();
        pthread_mutex_lock(&links->lock);
        if (has_changed)
            mesh_set_nodes(&links->mesh, &list, &links->advertised);
        uint64_t due_ns = mesh_tick(&links->mesh, now_ns, &sink);
        pthread_mutex_unlock(&links->lock);
        rest_ms = due_ns == NEVER ? IDLE_REST_MS : 0;
        if (due_ns != NEVER)
            prober_await(&links->prober, due_ns, take_answer, links);
    }
    return EXIT_OK;
}

static size_t answer(void *state, const uint8_t *payload, size_t length, uint8_t *reply)
{
    struct links *links = state;
    struct reader reader = reader_over(payload, length);
    uint64_t id;
    uint16_t page_number;
    if (!link_query_read(&reader, &id, &page_number))
        return 0;
    struct link_page page;
    pthread_mutex_lock(&links->lock);
    links->queries++;
    mesh_describe(&links->mesh, page_number, &page);
    pthread_mutex_unlock(&links->lock);
    return link_page_write(&page, id, reply);
}

static json_t *counters(void *state)
{
    struct links *links = state;
    json_int_t answering = 0;
    pthread_mutex_lock(&links->lock);
    const struct mesh *mesh = &links->mesh;
    for (const struct mesh_node *node = mesh->nodes; node < mesh->nodes + MAX_NODES; node++)
        answering += node->listed && !quality_is_dead(&node->quality);
    json_t *object = json_pack("{sI sI sI}", "nodes", (json_int_t)mesh->count, "nodes_answering",
                               answering, "queries", (json_int_t)links->queries);
    pthread_mutex_unlock(&links->lock);
    return object;
}

static const struct service_counter DESCRIBED[] = {
    {"nodes", "Other nodes whose links this one measures", true},
    {"nodes_answering", "Those of them that answer its probes", true},
    {"queries", "Queries for its measurements that it answered", false},
    {0},
};

static void stop(void *state)
{
    struct links *links = state;
    if (links->directory)
        directory_close(links->directory);
    prober_close(&links->prober);
    pthread_mutex_destroy(&links->lock);
    free(links);
}

const struct node_service links_service = {.name = "links",
                                           .flags = flags,
                                           .wanted = wanted,
                                           .start = start,
                                           .run = run,
                                           .answer = answer,
                                           .counters = counters,
                                           .described = DESCRIBED,
                                           .stop = stop};
