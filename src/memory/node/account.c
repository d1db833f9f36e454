/* Each tenant's room on a node, and its peers among the other nodes. */
#include "memory/node/state.h"

#include "wire/name.h"

/* How long a call to a neighbour goes on unanswered, with the default timeout. */
static const uint64_t CALLING_NS = 10 * SECOND;

/* For answers and returned chains, past the room for work: the whole windows of 18 clients. They
 * wait only for a client's link, so this fills only if clients do not take what is theirs. */
static const uint64_t RESERVE_BYTES = 256 * MEBIBYTE;

struct neighbour {
    struct list use_link;
    uint64_t key;
    uint64_t used_ns;
    sleet_peer peer;
    struct identity identity;
};

static struct account *create_account(struct memory_node *node, sleet_tenant tenant)
{
    struct pool *pool = &node->mailbox.pool;
    struct account *account = pool_take_zeroed(pool, sizeof *account);
    if (!account || !map_put(&node->accounts, pool, tenant, account)) {
        pool_give(pool, account, sizeof *account);
        return NULL;
    }
    account->tenant = tenant;
    list_init(&account->sessions_by_use);
    list_init(&account->neighbours_by_use);
    list_init(&account->kept);
    list_init(&account->swept);
    return account;
}

struct account *account_of_peer(struct memory_node *node, sleet_peer peer)
{
    struct sleet_peer_status status = {.size = sizeof status};
    if (CONDUIT_CALL(&node->mailbox.conduit, peer_query, peer, &status) != SLEET_OK)
        return NULL;
    struct account *account = map_get(&node->accounts, status.tenant);
    return account ? account : create_account(node, status.tenant);
}

static void free_neighbour(struct memory_node *node, struct account *account,
                           struct neighbour *neighbour)
{
    map_remove(&account->neighbours, &node->mailbox.pool, neighbour->key, neighbour);
    list_remove(&neighbour->use_link);
    pool_give(&node->mailbox.pool, neighbour, sizeof *neighbour);
}

static void remove_neighbour(struct memory_node *node, struct account *account, struct list *link)
{
    struct neighbour *neighbour = CONTAINER_OF(link, struct neighbour, use_link);
    CONDUIT_CALL(&node->mailbox.conduit, peer_remove, neighbour->peer);
    free_neighbour(node, account, neighbour);
}

static void close_sessions(struct memory_node *node, struct account *account)
{
    LIST_FOR_EACH (link, &account->sessions_by_use)
        session_close(node, CONTAINER_OF(link, struct session, use_link));
}

void memory_node_forget_tenant(struct memory_node *node, sleet_tenant tenant)
{
    struct account *account = map_get(&node->accounts, tenant);
    if (!account)
        return;
    close_sessions(node, account);
    LIST_FOR_EACH (link, &account->neighbours_by_use)
        remove_neighbour(node, account, link);
}

void account_destroy(struct memory_node *node, struct account *account)
{
    close_sessions(node, account);
    LIST_FOR_EACH (link, &account->neighbours_by_use)
        free_neighbour(node, account, CONTAINER_OF(link, struct neighbour, use_link));
    sweep_forget(node, account);
    pool_give(&node->mailbox.pool, account, sizeof *account);
}

bool account_takes_work(const struct memory_node *node, const struct account *account)
{
    return account->sending_bytes < node->setup.tenant_room_bytes;
}

/* The endpoint's own record of a send counts too, or tiny messages would be free. */
static uint64_t sending_cost(const struct parcel *parcel)
{
    return parcel->capacity + KIBIBYTE;
}

int account_send(struct memory_node *node, struct account *account, struct parcel *parcel,
                 sleet_peer peer, uint64_t tag)
{
    if (account->sending_bytes >= node->setup.tenant_room_bytes + RESERVE_BYTES) {
        node->counters.messages_dropped++;
        return SLEET_ERROR_AGAIN;
    }
    int status = mailbox_send(&node->mailbox, parcel, peer, tag);
    if (status == SLEET_OK) {
        parcel->payer = account;
        account->sending_bytes += sending_cost(parcel);
    }
    return status;
}

void account_on_sent(const struct parcel *parcel)
{
    ((struct account *)parcel->payer)->sending_bytes -= sending_cost(parcel);
}

static bool is_allowed(const struct memory_node *node, const struct account *account,
                       const struct identity *identity)
{
    for (size_t index = 0; node->setup.allows && index < identity->host_count; index++)
        if (!node->setup.allows(node->setup.context, account->tenant, &identity->hosts[index]))
            return false;
    return true;
}

/* A host's name may stand for addresses that the tenant may not reach, beside one that it may. */
static int read_allowed(const struct memory_node *node, const struct account *account,
                        const struct sleet_name *name, struct identity *allowed)
{
    struct identity named;
    if (!name_read(name, &named))
        return SLEET_ERROR_ADDRESS;
    *allowed = (struct identity){.port = named.port};
    for (size_t index = 0; index < named.host_count; index++) {
        struct identity one = {.hosts = {named.hosts[index]}, .host_count = 1};
        if (is_allowed(node, account, &one))
            allowed->hosts[allowed->host_count++] = named.hosts[index];
    }
    return allowed->host_count ? SLEET_OK : SLEET_ERROR_DENIED;
}

/* A peer that is being called outlasts its removal, so a tenant that named one dead address after
 * another would take all the endpoint's peers. */
static int make_room(struct memory_node *node, struct account *account, uint64_t now_ns)
{
    if (account->neighbours.count < MOST_NEIGHBOURS)
        return SLEET_OK;
    struct neighbour *oldest =
        CONTAINER_OF(account->neighbours_by_use.next, struct neighbour, use_link);
    struct sleet_peer_status status = {.size = sizeof status};
    CONDUIT_CALL(&node->mailbox.conduit, peer_query, oldest->peer, &status);
    if (!status.connected && now_ns - oldest->used_ns < CALLING_NS)
        return SLEET_ERROR_LIMIT;
    remove_neighbour(node, account, &oldest->use_link);
    return SLEET_OK;
}

static int add_neighbour(struct memory_node *node, struct account *account,
                         const struct sleet_name *name, uint64_t key, sleet_peer *peer)
{
    uint64_t now_ns = CONDUIT_CALL(&node->mailbox.conduit, now_ns);
    struct identity identity;
    int status = read_allowed(node, account, name, &identity);
    if (status == SLEET_OK)
        status = make_room(node, account, now_ns);
    if (status == SLEET_OK)
        status = CONDUIT_CALL(&node->mailbox.conduit, peer_add, account->tenant, &identity, peer);
    if (status != SLEET_OK)
        return status;
    struct pool *pool = &node->mailbox.pool;
    struct neighbour *neighbour = pool_take(pool, sizeof *neighbour);
    if (!neighbour || !map_put(&account->neighbours, pool, key, neighbour)) {
        pool_give(pool, neighbour, sizeof *neighbour);
        CONDUIT_CALL(&node->mailbox.conduit, peer_remove, *peer);
        return SLEET_ERROR_NO_MEMORY;
    }
    *neighbour =
        (struct neighbour){.key = key, .used_ns = now_ns, .peer = *peer, .identity = identity};
    list_append(&account->neighbours_by_use, &neighbour->use_link);
    return SLEET_OK;
}

int account_reach(struct memory_node *node, struct account *account, const struct sleet_name *name,
                  sleet_peer *peer)
{
    uint64_t key = node_name_key(name, node->instructions.seed);
    struct neighbour *neighbour = map_get(&account->neighbours, key);
    /* The operator may have changed the rules since. */
    if (neighbour && is_allowed(node, account, &neighbour->identity)) {
        list_move_to_end(&account->neighbours_by_use, &neighbour->use_link);
        neighbour->used_ns = CONDUIT_CALL(&node->mailbox.conduit, now_ns);
        *peer = neighbour->peer;
        return SLEET_OK;
    }
    if (neighbour)
        remove_neighbour(node, account, &neighbour->use_link);
    return add_neighbour(node, account, name, key, peer);
}
