#include "provider/hints.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "provider/address.h"

/* The high bit marks a protocol that libfabric has no number for. */
#define PROTOCOL_SLEET ((UINT32_C(1) << 31) | 0x51ee7)

/* Every bit usable, in fields of any width. Open MPI refuses a format of 0. */
#define ANY_TAG_FORMAT UINT64_C(0xaaaaaaaaaaaaaaaa)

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
    .msg_order = FI_ORDER_SAS,
    .inject_size = SLEET_MAX_COPY_BYTES,
    .size = QUEUE_ENTRIES,
    .iov_limit = 1,
};

static struct fi_rx_attr receive_offer = {
    .caps = PROVIDER_RECEIVE_CAPS,
    .msg_order = FI_ORDER_SAS,
    .size = QUEUE_ENTRIES,
    .iov_limit = 1,
};

static struct fi_ep_attr endpoint_offer = {
    .type = FI_EP_RDM,
    .protocol = PROTOCOL_SLEET,
    .protocol_version = 1,
    .max_msg_size = SLEET_MAX_MESSAGE_BYTES,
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

uint64_t provider_hints_grant_caps(uint64_t wanted)
{
    if (wanted == 0)
        return PROVIDER_CAPS;
    /* Nothing is added beyond these: FI_DIRECTED_RECV changes the meaning of every receive. */
    if (!(wanted & PROVIDER_KIND_CAPS))
        wanted |= PROVIDER_KIND_CAPS;
    if (!(wanted & PROVIDER_DIRECTION_CAPS))
        wanted |= PROVIDER_DIRECTION_CAPS;
    return wanted | PROVIDER_DOMAIN_CAPS;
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

/* These take the name of the hint from the field. */
#define BITS_MET(field, offered, type) bits_met(#field, hints->field, offered, type, why)
#define LIMIT_MET(field) limit_met(#field, hints->field, provider_offer.field, why)

static bool transmit_met(const struct fi_info *hints, struct sleet_error *why)
{
    return BITS_MET(tx_attr->caps, PROVIDER_CAPS, FI_TYPE_CAPS) &&
           BITS_MET(tx_attr->op_flags, PROVIDER_TRANSMIT_FLAGS, FI_TYPE_OP_FLAGS) &&
           BITS_MET(tx_attr->msg_order, FI_ORDER_SAS, FI_TYPE_MSG_ORDER) &&
           BITS_MET(tx_attr->comp_order, 0, FI_TYPE_MSG_ORDER) && LIMIT_MET(tx_attr->inject_size) &&
           LIMIT_MET(tx_attr->iov_limit) && LIMIT_MET(tx_attr->rma_iov_limit);
}

static bool receive_met(const struct fi_info *hints, struct sleet_error *why)
{
    return BITS_MET(rx_attr->caps, PROVIDER_CAPS, FI_TYPE_CAPS) &&
           BITS_MET(rx_attr->op_flags, PROVIDER_RECEIVE_FLAGS, FI_TYPE_OP_FLAGS) &&
           BITS_MET(rx_attr->msg_order, FI_ORDER_SAS, FI_TYPE_MSG_ORDER) &&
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
           LIMIT_MET(domain_attr->mr_cnt) && LIMIT_MET(domain_attr->auth_key_size);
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
           BITS_MET(caps, PROVIDER_CAPS, FI_TYPE_CAPS) && format_met(hints->addr_format, why) &&
           (!hints->tx_attr || transmit_met(hints, why)) &&
           (!hints->rx_attr || receive_met(hints, why)) &&
           (!hints->domain_attr || domain_met(hints, why)) &&
           (!hints->fabric_attr || name_met("fabric_attr->name", hints->fabric_attr->name, why));
}
