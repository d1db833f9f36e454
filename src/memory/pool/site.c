#include "memory/pool/site.h"

#include "base/error.h"
#include "io/resolve.h"
#include "wire/route_list.h"

#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SEPARATORS ", \t\r\n"

static int add_address(struct address_list *list, const char *text, struct sleet_error *error)
{
    struct sleet_name name;
    char address[SLEET_ADDRESS_TEXT_BYTES], with_port[NI_MAXHOST];
    /* The resolver would take a bare number, the port of "HOST PORT", for an IPv4 address. */
    if (!address_text_has_port(text) && text[strspn(text, "0123456789")]) {
        snprintf(with_port, sizeof with_port, "%.300s:%d", text, DEFAULT_NODE_PORT);
        text = with_port;
    }
    int status = sleet_name_parse(text, &name, error);
    if (status < 0)
        return status;
    if (sleet_name_format(&name, address) < 0)
        return error_set(error, SLEET_ERROR_INVALID, "'%s' is not a node's HOST:PORT", text);
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->at[i], address) == 0)
            return SLEET_OK;
    if (list->count == SLEET_MAX_POOL_NODES)
        return error_set(error, SLEET_ERROR_LIMIT, "a pool has at most %d nodes",
                         SLEET_MAX_POOL_NODES);
    memcpy(list->at[list->count++], address, sizeof address);
    return SLEET_OK;
}

int address_list_parse(const char *text, struct address_list *list, struct sleet_error *error)
{
    char *copy = strdup(text), *rest;
    if (!copy)
        return error_set(error, SLEET_ERROR_NO_MEMORY, "out of memory");
    int status = SLEET_OK;
    list->count = 0;
    for (char *word = strtok_r(copy, SEPARATORS, &rest); word && status == SLEET_OK;
         word = strtok_r(NULL, SEPARATORS, &rest))
        status = add_address(list, word, error);
    free(copy);
    if (status == SLEET_OK && !list->count)
        return error_set(error, SLEET_ERROR_INVALID, "a pool needs nodes, as HOST:PORT,HOST:PORT");
    return status;
}

/* Fills in the IDs of the node at its address. */
static int identify(sleet_memory *memory, struct pool_node *node, struct sleet_error *error)
{
    struct sleet_memory_status answer = {.size = sizeof answer};
    int status = sleet_memory_query(memory, node->address, &answer, error);
    node->store_id = answer.store_id;
    node->start_id = answer.start_id;
    return status;
}

static void insert_node(struct pool_nodes *nodes, const struct pool_node *node)
{
    size_t at = 0;
    while (at < nodes->count && nodes->at[at].store_id < node->store_id)
        at++;
    if (at < nodes->count && nodes->at[at].store_id == node->store_id)
        return;
    memmove(&nodes->at[at + 1], &nodes->at[at], (nodes->count++ - at) * sizeof *node);
    nodes->at[at] = *node;
}

int site_call(struct site *site, sleet_memory *memory, const struct address_list *addresses,
              struct sleet_error *error)
{
    *site = (struct site){.memory = memory};
    for (size_t i = 0; i < addresses->count; i++) {
        struct pool_node node;
        memcpy(node.address, addresses->at[i], sizeof node.address);
        int status = identify(memory, &node, error);
        if (status < 0)
            return status;
        insert_node(&site->nodes, &node);
    }
    site->fingerprint = pool_nodes_fingerprint(&site->nodes);
    return SLEET_OK;
}

void site_choose_name(struct site *site, struct name_digest digest)
{
    site->digest = digest;
    site->home = digest.words[0] % site->nodes.count;
}

struct part site_part(const struct site *site, enum part_kind kind,
                      const struct generation *generation)
{
    return (struct part){.kind = kind,
                         .digest = site->digest,
                         .fingerprint = site->fingerprint,
                         .generation = generation ? *generation : (struct generation){0}};
}

int site_note(struct site *site, size_t node, int status)
{
    if (status == SLEET_ERROR_UNREACHABLE || status == SLEET_ERROR_PEER_SILENT ||
        status == SLEET_ERROR_PEER_RESET || status == SLEET_ERROR_PEER_CLOSED)
        site->lost_nodes |= bit(node);
    return status;
}

static int check_not_lost(const struct site *site, size_t node, struct sleet_error *error)
{
    if (!(site->lost_nodes & bit(node)))
        return SLEET_OK;
    return error_set(error, SLEET_ERROR_UNREACHABLE, "the connection to %s was lost",
                     site->nodes.at[node].address);
}

bool site_node_has_restarted(struct site *site, size_t node)
{
    struct pool_node now = site->nodes.at[node];
    return identify(site->memory, &now, NULL) == SLEET_OK &&
           now.store_id != site->nodes.at[node].store_id;
}

int site_check_running(struct site *site, size_t node, struct sleet_error *error)
{
    struct pool_node now = site->nodes.at[node];
    int status = site_note(site, node, identify(site->memory, &now, error));
    if (status < 0 || now.start_id == site->nodes.at[node].start_id)
        return status;
    return error_set(error, SLEET_ERROR_PEER_RESET,
                     "%s restarted meanwhile, and may have lost what was not yet flushed",
                     now.address);
}

int site_look_up(struct site *site, size_t node, const struct part *part, struct holding *found,
                 struct sleet_error *error)
{
    *found = (struct holding){.part = *part, .node = node};
    int status = check_not_lost(site, node, error);
    if (status == SLEET_OK)
        status = sleet_memory_look_up(site->memory, site->nodes.at[node].address,
                                      part_name_write(part).text, &found->handle, error);
    return site_note(site, node, status);
}

int site_look_up_head(struct site *site, struct holding *head, struct sleet_error *error)
{
    struct part part = site_part(site, PART_HEAD, NULL);
    return site_look_up(site, site->home, &part, head, error);
}

int site_free(struct site *site, const struct holding *holding, struct sleet_error *error)
{
    int status = check_not_lost(site, holding->node, error);
    if (status == SLEET_OK)
        status = sleet_memory_free(site->memory, &holding->handle, error);
    return status == SLEET_ERROR_NO_REGION ? SLEET_OK : site_note(site, holding->node, status);
}

int site_flush(struct site *site, const struct holding *holding, struct sleet_error *error)
{
    int status = check_not_lost(site, holding->node, error);
    if (status == SLEET_OK)
        status = sleet_memory_flush(site->memory, &holding->handle, error);
    return site_note(site, holding->node, status);
}

int site_read_manifest(struct site *site, const struct holding *holding, struct manifest *manifest,
                       struct sleet_error *error)
{
    uint8_t bytes[MOST_MANIFEST_BYTES];
    size_t length = min_u64(holding->handle.length, sizeof bytes);
    int status = check_not_lost(site, holding->node, error);
    if (status == SLEET_OK)
        status = sleet_memory_read(site->memory, &holding->handle, 0, bytes, length, error);
    if (status < 0)
        return site_note(site, holding->node, status);
    status = manifest_read(bytes, length, manifest);
    if (status == SLEET_OK) {
        struct name_digest digest = name_digest_of(manifest->name);
        if (name_digest_equals(&digest, &holding->part.digest) &&
            pool_nodes_fingerprint(&manifest->nodes) == holding->part.fingerprint)
            return SLEET_OK;
        status = SLEET_ERROR_DAMAGED;
    }
    if (status == SLEET_ERROR_NOT_FOUND && holding->part.kind == PART_HEAD)
        status = SLEET_ERROR_DAMAGED;
    return error_set(error, status,
                     status == SLEET_ERROR_UNSUPPORTED
                         ? "the value's manifest on %s has the format of a later release"
                         : "the value's manifest on %s is damaged",
                     site->nodes.at[holding->node].address);
}
