/* An address vector: a table of names. An fi_addr_t is an index into it, under FI_AV_MAP too. */
#pragma once

#include <sleet/sleet.h>

#include "provider/domain.h"
#include "provider/set.h"

struct provider_av_slot {
    struct sleet_name name;
    bool used;
};

struct provider_av {
    struct fid_av handle;
    struct provider_domain *domain;
    struct provider_set endpoints;
    bool is_asynchronous; /* insertions report to `eq` */
    struct provider_eq *eq;
    struct provider_av_slot *slots;
    size_t capacity;
    size_t first_maybe_free; /* every slot below this one is used */
};

int provider_av_open(struct fid_domain *parent, struct fi_av_attr *attributes,
                     struct fid_av **handle, void *context);

/* NULL if nothing is inserted there. The caller holds the domain's lock. */
const struct sleet_name *provider_av_name(const struct provider_av *av, fi_addr_t address);
