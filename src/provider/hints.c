#include "provider/hints.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <sleet/remote.h>

#include "provider/address.h"
#include "provider/mr.h"

/* The high bit marks a protocol that libfabric has no number for. */
#define PROTOCOL_SLEET ((UINT32_C(1) << 31) | 0x51ee7)

/* Every bit usable, in fields of any width. Open MPI refuses a format of 0. */
#define ANY_TAG_FORMAT UINT64_C(0xaaaaaaaaaaaaaaaa)

#define MESSAGE_ORDER                                                                 \
    (FI_ORDER_SAS | FI_ORDER_ATOMIC_RAR | FI_ORDER_ATOMIC_RAW | FI_ORDER_ATOMIC_WAR | \
     FI_ORDER_ATOMIC_WAW)

/* The code points of RFC 4594 and RFC 8622 that bound Sleet's classes. */
enum { DSCP_LOWER_EFFORT = 1, DSCP_CS1 = 8, DSCP_CS2 = 16, DSCP_CS5 = 40, DSCP_COUNT = 64 };

enum {
    /* Queues grow as needed. Applications size their own pools from this, so it is modest. */
    QUEUE_ENTRIES = 4096,
    /* Only memory and descriptors limit the objects of a domain. */
    DOMAIN_OBJECTS = 65536,
    FLAGS_TEXT_BYTES = 160,
};

static char provider_name[] = PROVIDER_NAME;

static struct fi_tx_attr transmit_offer = {
    .caps = PROVIDER_TRANSMIT_CAPS,
    .msg_order = MESSAGE_ORDER,
    .inject_size = SLEET_MAX_COPY_BYTES,
    .size = QUEUE_ENTRIES,
    .iov_limit = PROVIDER_LIST_LIMIT,
    .rma_iov_limit = PROVIDER_LIST_LIMIT,
};

static struct fi_rx_attr receive_offer = {
    .caps = PROVIDER_RECEIVE_CAPS,
    .msg_order = MESSAGE_ORDER,
    .size = QUEUE_ENTRIES,
    .iov_limit = PROVIDER_LIST_LIMIT,
};

static struct fi_ep_attr endpoint_offer = {
    .type = FI_EP_RDM,
    .protocol = PROTOCOL_SLEET,
    .protocol_version = 1,
    .max_msg_size = SLEET_MAX_MESSAGE_BYTES,
    .max_order_raw_size = SLEET_MAX_ATOMIC_BYTES,
    .max_order_war_size = SLEET_MAX_ATOMIC_BYTES,
    .max_order_waw_size = SLEET_MAX_ATOMIC_BYTES,
    .mem_tag_format = ANY_TAG_FORMAT,
    .tx_ctx_cnt = 1,
    .rx_ctx_cnt = 1,
};

static struct fi_domain_attr domain_offer = {
    .name = provider_name,
    .threading = FI_THREAD_SAFE,
    .control_progress = FI_PROGRESS_AUTO,
    .data_progress = FI_PROGRESS_AUTO,
    .resource_mgmt = FI_RM_ENABLED,
    .av_type = FI_AV_TABLE,
    .mr_key_size = sizeof(uint64_t),
    .cq_data_size = sizeof(uint64_t),
    .cq_cnt = DOMAIN_OBJECTS,
    .ep_cnt = DOMAIN_OBJECTS,
    .tx_ctx_cnt = DOMAIN_OBJECTS,
    .rx_ctx_cnt = DOMAIN_OBJECTS,
    .max_ep_tx_ctx = 1,
    .max_ep_rx_ctx = 1,
    .cntr_cnt = DOMAIN_OBJECTS,
    .mr_iov_limit = 1,
    .caps = PROVIDER_DOMAIN_CAPS,
    .max_err_data = SLEET_REASON_BYTES,
    .mr_cnt = DOMAIN_OBJECTS,
};

static struct fi_fabric_attr fabric_offer = {.name = provider_name};

const struct fi_info provider_offer = {
    .caps = PROVIDER_CAPS,
    .tx_attr = &transmit_offer,
    .rx_attr = &receive_offer,
    .ep_attr = &endpoint_offer,
    .domain_attr = &domain_offer,
    .fabric_attr = &fabric_offer,
};

static uint64_t with_directions(uint64_t caps, uint64_t kinds, uint64_t directions)
{
    return (caps & kinds) && !(caps & directions) ? caps | directions : caps;
}

uint64_t provider_hints_grant_caps(uint64_t wanted)
{
    if (wanted == 0)
        return PROVIDER_CAPS & ~PROVIDER_OPTIONAL_CAPS;
    /* Nothing is added beyond these: FI_DIRECTED_RECV changes the meaning of every receive, and
     * the target directions open the domain's regions to peers. */
    if (!(wanted & (PROVIDER_MESSAGE_CAPS | PROVIDER_MEMORY_CAPS))) {
        bool hints_at_memory = wanted & (PROVIDER_MEMORY_DIRECTIONS | FI_RMA_EVENT);
        if (hints_at_memory)
            wanted |= PROVIDER_MEMORY_CAPS;
        if (!hints_at_memory || (wanted & PROVIDER_MESSAGE_DIRECTIONS))
            wanted |= PROVIDER_MESSAGE_CAPS;
    }
    wanted = with_directions(wanted, PROVIDER_MESSAGE_CAPS, PROVIDER_MESSAGE_DIRECTIONS);
    wanted = with_directions(wanted, PROVIDER_MEMORY_CAPS, PROVIDER_MEMORY_DIRECTIONS);
    return wanted | PROVIDER_DOMAIN_CAPS;
}

/* We need no mode. But our own keys cannot be guessed, and an application that offers to use
 * virtual addresses has often been run with nothing else. */
int provider_hints_grant_mr_mode(uint64_t caps, int tolerated)
{
    if (!(caps & PROVIDER_MEMORY_CAPS))
        return 0;
    if (tolerated == PROVIDER_MR_BASIC || tolerated == PROVIDER_MR_SCALABLE)
        return tolerated;
    int uses_requested_keys = 0;
    fi_param_get_bool(&provider_identity, PROVIDER_REQUESTED_KEYS, &uses_requested_keys);
    return uses_requested_keys ? 0 : tolerated & (FI_MR_PROV_KEY | FI_MR_VIRT_ADDR);
}

static const char *class_of_code_point(uint32_t point)
{
    if (point >= DSCP_COUNT)
        return NULL;
    if (point == DSCP_LOWER_EFFORT || (point >= DSCP_CS1 && point < DSCP_CS2))
        return "bulk";
    return point >= DSCP_CS5 ? "latency" : "default";
}

const char *provider_hints_traffic_class(uint32_t tclass)
{
    switch (tclass) {
    case FI_TC_LOW_LATENCY:
    case FI_TC_NETWORK_CTRL:
        return "latency";
    case FI_TC_BULK_DATA:
    case FI_TC_SCAVENGER:
        return "bulk";
    case FI_TC_BEST_EFFORT:
    case FI_TC_DEDICATED_ACCESS:
        return "default";
    default:
        return tclass & FI_TC_DSCP ? class_of_code_point(tclass & ~(uint32_t)FI_TC_DSCP) : NULL;
    }
}

bool provider_hints_decline(struct sleet_error *why, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(why->reason, sizeof why->reason, format, arguments);
    va_end(arguments);
    return false;
}

static bool bits_met(const char *hint, uint64_t wanted, uint64_t offered, enum fi_type type,
                     struct sleet_error *why)
{
    uint64_t missing = wanted & ~offered;
    if (missing == 0)
        return true;
    char text[FLAGS_TEXT_BYTES];
    fi_tostr_r(text, sizeof text, &missing, type);
    return provider_hints_decline(why, "%s asks for %s (0x%" PRIx64 "), which is not offered", hint,
                                  text, missing);
}

static bool limit_met(const char *hint, size_t wanted, size_t offered, struct sleet_error *why)
{
    return wanted <= offered ||
           provider_hints_decline(why, "%s is %zu, and the limit is %zu", hint, wanted, offered);
}

static bool name_met(const char *hint, const char *wanted, struct sleet_error *why)
{
    return !wanted || strcmp(wanted, PROVIDER_NAME) == 0 ||
           provider_hints_decline(why, "%s is \"%s\", not \"%s\"", hint, wanted, PROVIDER_NAME);
}

static bool class_met(const char *hint, uint32_t wanted, struct sleet_error *why)
{
    return wanted == FI_TC_UNSPEC || provider_hints_traffic_class(wanted) ||
           provider_hints_decline(why, "%s is 0x%" PRIx32 ", which is no traffic class", hint,
                                  wanted);
}

static bool source_caps_met(uint64_t caps, struct sleet_error *why)
{
    return (caps & (FI_SOURCE | FI_SOURCE_ERR)) != FI_SOURCE_ERR ||
           provider_hints_decline(why, "caps asks for FI_SOURCE_ERR without FI_SOURCE");
}

/* These take the name of the hint from the field. */
#define BITS_MET(field, offered, type) bits_met(#field, hints->field, offered, type, why)
#define LIMIT_MET(field) limit_met(#field, hints->field, provider_offer.field, why)

static bool transmit_met(const struct fi_info *hints, struct sleet_error *why)
{
    return BITS_MET(tx_attr->caps, PROVIDER_CAPS, FI_TYPE_CAPS) &&
           BITS_MET(tx_attr->op_flags, PROVIDER_TRANSMIT_FLAGS, FI_TYPE_OP_FLAGS) &&
           BITS_MET(tx_attr->msg_order, MESSAGE_ORDER, FI_TYPE_MSG_ORDER) &&
           BITS_MET(tx_attr->comp_order, 0, FI_TYPE_MSG_ORDER) && LIMIT_MET(tx_attr->inject_size) &&
           LIMIT_MET(tx_attr->iov_limit) && LIMIT_MET(tx_attr->rma_iov_limit) &&
           class_met("tx_attr->tclass", hints->tx_attr->tclass, why);
}

static bool receive_met(const struct fi_info *hints, struct sleet_error *why)
{
    return BITS_MET(rx_attr->caps, PROVIDER_CAPS, FI_TYPE_CAPS) &&
           BITS_MET(rx_attr->op_flags, PROVIDER_RECEIVE_FLAGS, FI_TYPE_OP_FLAGS) &&
           BITS_MET(rx_attr->msg_order, MESSAGE_ORDER, FI_TYPE_MSG_ORDER) &&
           BITS_MET(rx_attr->comp_order, 0, FI_TYPE_MSG_ORDER) && LIMIT_MET(rx_attr->iov_limit);
}

static bool endpoint_met(const struct fi_info *hints, struct sleet_error *why)
{
    const struct fi_ep_attr *wanted = hints->ep_attr;
    /* This also keeps ofi_rxm and ofi_rxd from stacking on us and listing themselves first. */
    if (wanted->type != FI_EP_UNSPEC && wanted->type != FI_EP_RDM) {
        char text[FLAGS_TEXT_BYTES];
        fi_tostr_r(text, sizeof text, &wanted->type, FI_TYPE_EP_TYPE);
        return provider_hints_decline(why, "ep_attr->type is %s, not FI_EP_RDM", text);
    }
    if (wanted->protocol != FI_PROTO_UNSPEC && wanted->protocol != PROTOCOL_SLEET)
        return provider_hints_decline(why, "ep_attr->protocol names another protocol");
    return LIMIT_MET(ep_attr->protocol_version) && LIMIT_MET(ep_attr->max_msg_size) &&
           LIMIT_MET(ep_attr->max_order_raw_size) && LIMIT_MET(ep_attr->max_order_war_size) &&
           LIMIT_MET(ep_attr->max_order_waw_size) && LIMIT_MET(ep_attr->tx_ctx_cnt) &&
           LIMIT_MET(ep_attr->rx_ctx_cnt) && LIMIT_MET(ep_attr->auth_key_size);
}

static bool domain_met(const struct fi_info *hints, struct sleet_error *why)
{
    return name_met("domain_attr->name", hints->domain_attr->name, why) &&
           BITS_MET(domain_attr->caps, PROVIDER_DOMAIN_CAPS, FI_TYPE_CAPS) &&
           LIMIT_MET(domain_attr->mr_key_size) && LIMIT_MET(domain_attr->cq_data_size) &&
           LIMIT_MET(domain_attr->cq_cnt) && LIMIT_MET(domain_attr->ep_cnt) &&
           LIMIT_MET(domain_attr->tx_ctx_cnt) && LIMIT_MET(domain_attr->rx_ctx_cnt) &&
           LIMIT_MET(domain_attr->max_ep_tx_ctx) && LIMIT_MET(domain_attr->max_ep_rx_ctx) &&
           LIMIT_MET(domain_attr->max_ep_stx_ctx) && LIMIT_MET(domain_attr->max_ep_srx_ctx) &&
           LIMIT_MET(domain_attr->cntr_cnt) && LIMIT_MET(domain_attr->mr_iov_limit) &&
           LIMIT_MET(domain_attr->mr_cnt) && LIMIT_MET(domain_attr->auth_key_size) &&
           class_met("domain_attr->tclass", hints->domain_attr->tclass, why);
}

static bool format_met(uint32_t format, struct sleet_error *why)
{
    if (format == FI_SOCKADDR || provider_address_bytes(format) > 0)
        return true;
    char text[FLAGS_TEXT_BYTES];
    fi_tostr_r(text, sizeof text, &format, FI_TYPE_ADDR_FORMAT);
    return provider_hints_decline(why, "addr_format is %s, which is not offered", text);
}

bool provider_hints_met(const struct fi_info *hints, struct sleet_error *why)
{
    return (!hints->ep_attr || endpoint_met(hints, why)) &&
           BITS_MET(caps, PROVIDER_CAPS, FI_TYPE_CAPS) && source_caps_met(hints->caps, why) &&
           format_met(hints->addr_format, why) && (!hints->tx_attr || transmit_met(hints, why)) &&
           (!hints->rx_attr || receive_met(hints, why)) &&
           (!hints->domain_attr || domain_met(hints, why)) &&
           (!hints->fabric_attr || name_met("fabric_attr->name", hints->fabric_attr->name, why));
}
