/* The server's half of one test: receives the messages, checks them and echoes them if asked, or
 * lends the client a region.
 *
 * A session outlives its test. The endpoint owns a buffer until its operation completes, which
 * for a message from a killed client is when the endpoint gives that client up. */
#pragma once

#include "base/list.h"
#include "cli/perf/protocol.h"
#include "cli/tenant_list.h"

enum session_state { SESSION_WAITING, SESSION_RUNNING, SESSION_STOPPED, SESSION_STATES };

struct session_slot {
    struct session *session;
    unsigned char *buffer;
};

struct session {
    struct list link;
    enum session_state state;
    sleet_endpoint *endpoint;
    sleet_peer client;
    sleet_tenant tenant;
    char address[SLEET_ADDRESS_TEXT_BYTES];
    char tenant_name[TENANT_NAME_LENGTH + 1]; /* empty for the endpoint's own tenant */
    struct perf_plan plan;
    struct perf_result result;
    uint64_t start_ns;
    uint64_t heard_ns;           /* the request, or the last sign that the client is going on */
    uint64_t messages_announced; /* UINT64_MAX until the client has finished */
    uint64_t packets_resent_before;
    size_t operations; /* posted and not yet completed */
    unsigned char *memory;
    struct session_slot *slots;
    size_t slot_count;
    bool has_region;
    uint64_t region_key;
};

/* A waiting session with no plan yet, or NULL without memory. */
struct session *session_new(sleet_endpoint *endpoint, sleet_peer client);
/* The endpoint must be closed first, or the session be stopped and have no operations left. */
void session_free(struct session *session);

/* Takes the memory that the plan needs. */
bool session_allocate(struct session *session);

/* These return a status. */
int session_start(struct session *session);
int session_complete(const struct sleet_completion *completion);
int session_take_notice(struct session *session, const struct sleet_completion *notice);

/* The session that an operation on the data channel belongs to. */
struct session *session_of(const struct sleet_completion *completion);

/* Whether the client has finished and all that it announced is here. */
bool session_has_all(const struct session *session);
/* Completes the result. */
void session_conclude(struct session *session);

/* Takes back its region and the receives that it can, and posts no more. */
void session_stop(struct session *session);
