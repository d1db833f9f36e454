/* The public calls on a value. Each holds the pool's lock, which keeps the keeper out. */
#include "base/error.h"
#include "memory/pool/draft.h"
#include "memory/pool/locate.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void end_presence(const sleet_value *value)
{
    if (value->presence >= 0)
        close(value->presence);
}

static void destroy(sleet_value *value)
{
    window_release(value);
    site_note(&value->layout.site, value->layout.site.home,
              transfer_finish(&value->renewal, value->pool->memory));
    if (value->stage == VALUE_DRAFT)
        draft_discard(value);
    end_presence(value);
    layout_clear(&value->layout);
    inventory_clear(&value->labels);
    inventory_clear(&value->found);
    free(value);
}

static int add_value(sleet_pool *pool, const char *name, enum value_stage stage,
                     uint64_t expected_length, sleet_value **result, struct sleet_error *error)
{
    sleet_value *value = calloc(1, sizeof *value);
    if (!value)
        return error_set(error, SLEET_ERROR_NO_MEMORY, "out of memory");
    value->pool = pool;
    value->stage = stage;
    value->read_end = NEVER;
    value->presence = -1;
    int status = pool_find_site(pool, name, &value->layout.site, error);
    if (status == SLEET_OK) {
        memcpy(value->layout.manifest.name, name, strlen(name) + 1);
        status = stage == VALUE_DRAFT ? draft_begin(value, expected_length, error)
                                      : locate_value(&value->layout, error);
    }
    if (status == SLEET_OK) {
        value->next = pool->values;
        *result = pool->values = value;
    } else {
        destroy(value);
    }
    return status;
}

static int start(sleet_pool *pool, const char *name, enum value_stage stage,
                 uint64_t expected_length, sleet_value **result, struct sleet_error *error)
{
    if (!pool || !result)
        return error_set(error, SLEET_ERROR_INVALID, "a pointer is NULL");
    *result = NULL;
    if (expected_length > MOST_VALUE_BYTES)
        return error_set(error, SLEET_ERROR_LIMIT, "a value has at most 2^60 bytes");
    int status = pool_lock(pool, error);
    if (status < 0)
        return status;
    status = add_value(pool, name, stage, expected_length, result, error);
    pthread_mutex_unlock(&pool->lock);
    return status;
}

int sleet_value_create(sleet_pool *pool, const char *name, uint64_t expected_length,
                       sleet_value **value, struct sleet_error *error)
{
    return start(pool, name, VALUE_DRAFT, expected_length, value, error);
}

int sleet_value_open(sleet_pool *pool, const char *name, sleet_value **value,
                     struct sleet_error *error)
{
    return start(pool, name, VALUE_COMMITTED, 0, value, error);
}

void sleet_value_close(sleet_value *value)
{
    if (!value)
        return;
    sleet_pool *pool = value->pool;
    /* A child's copy of the descriptor would keep a draft alive after the parent's death. */
    if (pool_lock(pool, NULL) < 0) {
        end_presence(value);
        return;
    }
    sleet_value **link = &pool->values;
    while (*link != value)
        link = &(*link)->next;
    *link = value->next;
    destroy(value);
    pthread_mutex_unlock(&pool->lock);
}

uint64_t sleet_value_length(const sleet_value *value)
{
    return value ? value->layout.manifest.length : 0;
}

/* Takes the lock unless it fails. */
static int enter(sleet_value *value, bool changes, struct sleet_error *error)
{
    if (!value)
        return error_set(error, SLEET_ERROR_INVALID, "the value is NULL");
    if (value->failure)
        return error_set(error, value->failure, "%s", value->failure_reason.reason);
    if (changes && value->stage != VALUE_DRAFT)
        return error_set(error, SLEET_ERROR_DENIED, "a value never changes once it is committed");
    return pool_lock(value->pool, error);
}

/* A draft that has met a failure may have lost bytes, so it must never be committed. */
static int leave(sleet_value *value, int status, struct sleet_error *error)
{
    if (value->stage == VALUE_COMMITTED)
        value->layout.site.lost_nodes = 0;
    else
        value->failure = status;
    pthread_mutex_unlock(&value->pool->lock);
    return status < 0 ? error_set(error, status, "%s", value->failure_reason.reason) : status;
}

int sleet_value_read(sleet_value *value, uint64_t offset, void *buffer, size_t length,
                     struct sleet_error *error)
{
    uint64_t end = sleet_value_length(value);
    if (!value || (length && !buffer))
        return error_set(error, SLEET_ERROR_INVALID, "a pointer is NULL");
    if (offset > end || length > end - offset)
        return error_set(error, SLEET_ERROR_OUT_OF_RANGE,
                         "%zu bytes at %" PRIu64 " lie outside a value of %" PRIu64, length, offset,
                         end);
    int status = enter(value, false, error);
    if (status < 0)
        return status;
    return leave(value, window_read(value, offset, buffer, length, &value->failure_reason), error);
}

int sleet_value_write(sleet_value *value, uint64_t offset, const void *buffer, size_t length,
                      struct sleet_error *error)
{
    if (length && !buffer)
        return error_set(error, SLEET_ERROR_INVALID, "the buffer is NULL");
    if (offset > MOST_VALUE_BYTES || length > MOST_VALUE_BYTES - offset)
        return error_set(error, SLEET_ERROR_LIMIT, "a value has at most 2^60 bytes");
    int status = enter(value, true, error);
    if (status < 0)
        return status;
    return leave(value, window_write(value, offset, buffer, length, &value->failure_reason), error);
}

int sleet_value_commit(sleet_value *value, struct sleet_error *error)
{
    int status = enter(value, true, error);
    return status < 0 ? status : leave(value, draft_commit(value, &value->failure_reason), error);
}
