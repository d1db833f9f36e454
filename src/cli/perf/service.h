/* What the parts of the server share. */
#pragma once

#include "cli/perf/server.h"
#include "cli/perf/session.h"
#include "cli/tenants.h"

struct server {
    sleet_endpoint *endpoint;
    const struct perf_service *service;
    struct tenants tenants;
    struct list sessions; /* oldest first */
    /* A test has just stopped. The next waits for a pass in which its canceled receives come back,
     * since until then its memory counts. */
    bool clearing;
    uint64_t next_sweep_ns;
    char control[PERF_CONTROL_BYTES];
};

static inline struct session *session_at(struct list *link)
{
    return CONTAINER_OF(link, struct session, link);
}

/* ---- announce.c: the server's output ---- */

void announce_listening(const struct server *server);
void announce_test(const struct server *server, const struct session *session, const char *type,
                   const char *format, ...) __attribute__((format(printf, 4, 5)));
/* `failure` is NULL if the file of tenants was taken. */
void announce_reload(const struct server *server, const char *failure);

/* ---- places.c: which tests may run ---- */

void places_take_request(struct server *server, sleet_peer client, json_t *request);
/* Ends the tests that are over, frees what they held, and starts those that have waited. */
void places_review(struct server *server);
/* The session that this client is running, or NULL. */
struct session *places_find(struct server *server, sleet_peer client);
/* These two end a test that has failed. The second tells its client. */
void places_abandon(struct server *server, struct session *session, const char *reason);
void places_evict(struct server *server, struct session *session, const char *reason);
