/* The near side: listens for TCP connections, and asks one node for a stream for each. */
#pragma once

#include "cli/forward/carrier.h"
#include "cli/forward/rule.h"

struct forwarder {
    struct carrier carrier;
    sleet_peer node;
    const char *node_text;
    bool json;
    uint64_t last_stream;
    struct list listeners;
};

/* These return an enum exit_code. After a failure, too, call forwarder_free(). */
int forwarder_init(struct forwarder *forwarder, sleet_endpoint *endpoint);

/* Keeps `rule`. */
int forwarder_listen(struct forwarder *forwarder, const struct rule *rule);

/* Says where it listens, and serves until the descriptor is readable. */
int forwarder_run(struct forwarder *forwarder, int stop_descriptor);

/* Only once the endpoint has closed. */
void forwarder_free(struct forwarder *forwarder);
