/* The stages of the pipeline, in their order, and what they share. */
#pragma once

#include "overlay/relay/pipeline.h"

void stage_parse(struct pipeline *pipeline, struct run *run);
void stage_token(struct pipeline *pipeline, struct run *run);
void stage_seen(struct pipeline *pipeline, struct run *run);
void stage_local(struct pipeline *pipeline, struct run *run);
void stage_names(struct pipeline *pipeline, struct run *run);
void stage_route(struct pipeline *pipeline, struct run *run);
void stage_functions(struct pipeline *pipeline, struct run *run);
void stage_output(struct pipeline *pipeline, struct run *run);

/* Transmits what stage_output() listed, and then the replies. */
void output_flush(struct pipeline *pipeline);

/* Tells the run's source why its first packet was refused, if the rules on reports allow. */
void report_refusal(struct pipeline *pipeline, const struct run *run, enum report_reason reason,
                    const struct address *subject);

static inline void run_drop(struct run *run, uint64_t *counter)
{
    *counter += run->packets;
    run->packets = 0;
}

static inline struct reader run_payload(const struct run *run, const struct packet *packet)
{
    return reader_over(packet->bytes + run->arrived_header_bytes,
                       packet->length - run->arrived_header_bytes);
}

static inline bool run_may_go_to(const struct pipeline *pipeline, const struct run *run,
                                 const struct address *address)
{
    return policy_allows(&run->tenant->policy, &address->host,
                         host_is_loopback(&pipeline->setup.listen.host));
}
