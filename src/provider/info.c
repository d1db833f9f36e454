#include "provider/info.h"

#include <netdb.h>
#include <stdlib.h>
#include <string.h>

#include "provider/address.h"
#include "provider/hints.h"

/* Earlier versions give mr_mode and err_data another meaning. */
#define OLDEST_API FI_VERSION(1, 5)

/* libfabric's private flag on the calls with which ofi_rxm and ofi_rxd look for a lower layer. */
#define ASKED_BY_UPPER_LAYER (UINT64_C(1) << 59)

struct query {
    const char *node;
    const char *service;
    uint64_t flags;
    const struct fi_info *hints;
};

struct addresses {
    uint32_t format;
    union provider_address source;
    union provider_address destination;
    bool has_destination;
};

static bool default_source_text(char text[SLEET_ADDRESS_TEXT_BYTES], struct sleet_error *why)
{
    struct sleet_name name;
    return sleet_name_preview(NULL, &name, why) == SLEET_OK &&
           sleet_name_format(&name, text) == SLEET_OK;
}

int provider_info_apply_source(const struct fi_info *info, sleet_options *options,
                               struct sleet_error *why)
{
    if (!info->src_addr)
        return SLEET_OK;
    char wanted[PROVIDER_HOST_TEXT_BYTES];
    if (!provider_address_to_text(info->addr_format, info->src_addr, info->src_addrlen, wanted)) {
        provider_hints_decline(why, "src_addr is not an address of the format in addr_format");
        return SLEET_ERROR_ADDRESS;
    }
    /* Usually this is our own suggestion coming back. Pinning the endpoint to it would take away
     * the other addresses that Sleet would use. */
    char usual[SLEET_ADDRESS_TEXT_BYTES];
    if (default_source_text(usual, why) && strcmp(wanted, usual) == 0)
        return SLEET_OK;
    return sleet_options_set(options, "listen", wanted, why);
}

static bool is_numeric_host(const char *node)
{
    struct addrinfo wanted = {.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_DGRAM};
    struct addrinfo *found;
    if (getaddrinfo(node, NULL, &wanted, &found) != 0)
        return false;
    freeaddrinfo(found);
    return true;
}

/* A service without a node is a port on the address that Sleet would choose. */
static bool query_text(const struct query *query, char text[PROVIDER_HOST_TEXT_BYTES],
                       struct sleet_error *why)
{
    char own_host[SLEET_ADDRESS_TEXT_BYTES];
    const char *node = query->node;
    if (!node) {
        if (!default_source_text(own_host, why))
            return false;
        *strrchr(own_host, ':') = '\0';
        node = own_host;
    } else if ((query->flags & FI_NUMERICHOST) && !is_numeric_host(node)) {
        return provider_hints_decline(why, "FI_NUMERICHOST is set, but node is \"%s\"", node);
    }
    return provider_address_join(node, query->service, text) ||
           provider_hints_decline(why, "node and service are too long");
}

static bool query_names_source(const struct query *query)
{
    /* With no node there is no other host that the service could be on. */
    return query->node ? (query->flags & FI_SOURCE) != 0 : query->service != NULL;
}

static bool choose_source(const struct query *query, sleet_options *options,
                          struct sleet_error *why)
{
    if (!query_names_source(query))
        return provider_info_apply_source(query->hints, options, why) == SLEET_OK;
    char text[PROVIDER_HOST_TEXT_BYTES];
    return query_text(query, text, why) &&
           sleet_options_set(options, "listen", text, why) == SLEET_OK;
}

static bool find_source(const struct query *query, struct addresses *addresses,
                        struct sleet_error *why)
{
    sleet_options *options = sleet_options_new();
    if (!options)
        return provider_hints_decline(why, "out of memory");
    struct sleet_name name;
    bool found =
        choose_source(query, options, why) && sleet_name_preview(options, &name, why) == SLEET_OK;
    sleet_options_free(options);
    if (!found)
        return false;
    addresses->format = provider_address_settle_format(query->hints->addr_format, &name);
    return provider_address_from_name(addresses->format, &name, &addresses->source) ||
           provider_hints_decline(why, "addr_format is of another family than the local address; "
                                       "give a source address, or set SLEET_LISTEN");
}

static bool find_destination(const struct query *query, struct addresses *addresses,
                             struct sleet_error *why)
{
    const struct fi_info *hints = query->hints;
    struct sleet_name name;
    if (query->node && !query_names_source(query)) {
        char text[PROVIDER_HOST_TEXT_BYTES];
        if (!query_text(query, text, why) || sleet_name_parse(text, &name, why) != SLEET_OK)
            return false;
    } else if (!hints->dest_addr) {
        return true;
    } else if (!provider_address_to_name(hints->addr_format, hints->dest_addr, hints->dest_addrlen,
                                         &name)) {
        return provider_hints_decline(why,
                                      "dest_addr is not an address of the format in addr_format");
    }
    addresses->has_destination = true;
    return provider_address_from_name(addresses->format, &name, &addresses->destination) ||
           provider_hints_decline(why, "the destination is of another family than addr_format");
}

/* fi_freeinfo() frees the copy. */
static bool attach_address(const union provider_address *address, uint32_t format, void **copy,
                           size_t *bytes)
{
    *bytes = provider_address_bytes(format);
    *copy = malloc(sizeof *address);
    if (*copy)
        memcpy(*copy, address, *bytes);
    return *copy != NULL;
}

static bool attach_addresses(const struct addresses *addresses, struct fi_info *info)
{
    uint32_t format = addresses->format;
    info->addr_format = format;
    return attach_address(&addresses->source, format, &info->src_addr, &info->src_addrlen) &&
           (!addresses->has_destination ||
            attach_address(&addresses->destination, format, &info->dest_addr, &info->dest_addrlen));
}

/* Where every choice suits us we answer with the application's own. MPICH, for one, gives up on a
 * provider that answers with a stronger threading level than it asked for. */
#define ECHO(field) (info->field = hints->field ? hints->field : info->field)

static void echo_domain(const struct fi_info *hints, struct fi_info *info)
{
    ECHO(domain_attr->threading);
    ECHO(domain_attr->control_progress);
    ECHO(domain_attr->data_progress);
    /* FI_AV_UNSPEC, as an answer, says that either type will do. */
    info->domain_attr->av_type = hints->domain_attr->av_type;
    ECHO(domain_attr->tclass);
    info->domain_attr->mr_mode =
        provider_hints_grant_mr_mode(info->caps, hints->domain_attr->mr_mode);
}

static void follow_hints(const struct fi_info *hints, struct fi_info *info)
{
    info->caps = provider_hints_grant_caps(hints->caps);
    info->tx_attr->caps &= info->caps;
    info->rx_attr->caps &= info->caps;
    if (hints->tx_attr) {
        ECHO(tx_attr->op_flags);
        ECHO(tx_attr->size);
        ECHO(tx_attr->tclass);
    }
    if (hints->rx_attr) {
        ECHO(rx_attr->op_flags);
        ECHO(rx_attr->size);
    }
    if (hints->ep_attr)
        ECHO(ep_attr->mem_tag_format);
    if (hints->domain_attr)
        echo_domain(hints, info);
}

static bool can_serve(uint32_t version, const struct query *query, struct addresses *addresses,
                      struct sleet_error *why)
{
    if (version < OLDEST_API)
        return provider_hints_decline(why, "the API version is %u.%u, and the oldest served is 1.5",
                                      FI_MAJOR(version), FI_MINOR(version));
    return provider_hints_met(query->hints, why) && find_source(query, addresses, why) &&
           find_destination(query, addresses, why);
}

int provider_getinfo(uint32_t version, const char *node, const char *service, uint64_t flags,
                     const struct fi_info *hints, struct fi_info **info)
{
    static const struct fi_info no_hints;
    struct query query = {node, service, flags, hints ? hints : &no_hints};
    struct addresses addresses = {0};
    struct sleet_error why = {0};
    if (!can_serve(version, &query, &addresses, &why)) {
        if (!(flags & ASKED_BY_UPPER_LAYER))
            PROVIDER_WARN(FI_LOG_CORE, "declined: %s\n", why.reason);
        return -FI_ENODATA;
    }

    /* Only libfabric knows how large its structs are today. */
    struct fi_info *entry = fi_dupinfo(&provider_offer);
    if (!entry || !attach_addresses(&addresses, entry)) {
        fi_freeinfo(entry);
        return -FI_ENOMEM;
    }
    follow_hints(query.hints, entry);
    *info = entry;
    return 0;
}
