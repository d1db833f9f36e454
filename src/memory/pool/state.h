/* What a pool and its values are made of. */
#pragma once

#include "memory/pool/layout.h"

#include <pthread.h>

/* The stripes that a value has in memory or on their way, whatever its size and its nodes. */
enum { WINDOW_STRIPES = 64 };

/* A read or a write that goes on between calls. */
struct transfer {
    struct sleet_chain chain;
    struct sleet_step step;
    struct record_place place;
    bool posted;
    struct sleet_error reason; /* if the chain's status is a failure */
};

enum slot_state { SLOT_EMPTY, SLOT_LOADING, SLOT_CLEAN, SLOT_DIRTY, SLOT_STORING };

/* Holds a stripe whose number, modulo WINDOW_STRIPES, is the slot's. */
struct slot {
    enum slot_state state;
    uint64_t stripe;
    uint8_t *record;
    struct transfer transfer;
};

enum value_stage {
    VALUE_DRAFT,
    VALUE_IN_DOUBT, /* the home was asked to commit it, and did not answer */
    VALUE_COMMITTED,
};

struct sleet_value {
    sleet_pool *pool;
    sleet_value *next;
    enum value_stage stage;
    struct layout layout;
    struct slot slots[WINDOW_STRIPES];
    uint64_t read_end; /* where the last read ended, or NEVER */

    /* The rest serve a draft. */
    int presence; /* a descriptor, or negative */
    struct inventory labels;
    struct inventory found; /* the name's parts when it began */
    struct transfer renewal;
    uint64_t lease;
    int failure; /* the first that may have lost bytes */
    struct sleet_error failure_reason;
};

struct sleet_pool {
    sleet_memory *memory;
    struct address_list addresses;
    sleet_value *values;

    /* The keeper is a thread that renews the drafts' leases between the program's calls. */
    pthread_mutex_t lock;
    pthread_cond_t closing;
    pthread_t keeper;
    bool keeper_runs;
    uint64_t renewal_due_ns;
};

/* Fails in a forked child, where the keeper may hold the lock and will never give it up. */
MUST_CHECK int pool_lock(sleet_pool *pool, struct sleet_error *error);

/* Checks the name, and calls the nodes. */
int pool_find_site(sleet_pool *pool, const char *name, struct site *site,
                   struct sleet_error *error);

/* Takes `place` and `bytes` until the transfer is no longer posted. */
void transfer_post(struct transfer *transfer, sleet_memory *memory, uint16_t instruction,
                   void *bytes, size_t length);

/* Takes in one of the client's transfers. False if none has completed in that time. */
bool transfer_collect(sleet_memory *memory, int timeout_ms);

/* Waits for it if it is posted, and returns its status. */
int transfer_finish(struct transfer *transfer, sleet_memory *memory);

int keeper_start(sleet_pool *pool, struct sleet_error *error);
void keeper_stop(sleet_pool *pool);

/* A call that may hold the lock for long does the keeper's work meanwhile. */
void keeper_renew_if_due(sleet_pool *pool);

int window_read(sleet_value *value, uint64_t offset, uint8_t *buffer, size_t length,
                struct sleet_error *error);
int window_write(sleet_value *value, uint64_t offset, const uint8_t *buffer, size_t length,
                 struct sleet_error *error);

/* Returns once the nodes have all that was written. */
int window_drain(sleet_value *value, struct sleet_error *error);
void window_release(sleet_value *value);
