/* A pool: named values, each one address space that is striped over the same memory nodes. A value
 * is written unseen, is committed in one step, and never changes after that. The rules at the top
 * of sleet.h hold here too, except that only one thread at a time may use a pool and its values. */
#ifndef SLEET_POOL_H
#define SLEET_POOL_H

#include "sleet.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

enum { SLEET_MAX_POOL_NODES = 64, SLEET_MAX_VALUE_NAME_BYTES = 1024 };

typedef struct sleet_pool sleet_pool;
typedef struct sleet_value sleet_value;

/* `nodes` is "HOST:PORT,HOST:PORT,...", in any order, and a port that is left out is 7534. A node
 * that is named twice counts once. The pool is that of the `key-file` option's tenant. Opening
 * sends nothing. */
int sleet_pool_open(const sleet_options *options, const char *nodes, sleet_pool **pool,
                    struct sleet_error *error);

/* Close its values first. NULL is allowed. */
void sleet_pool_close(sleet_pool *pool);

struct sleet_pool_entry {
    const char *name;   /* empty if damage has destroyed it */
    uint64_t length;    /* 0 unless `status` is SLEET_OK */
    int32_t status;     /* what sleet_value_open() would return */
    const char *reason; /* for any other status than SLEET_OK, and otherwise NULL */
};

/* Visits the values in the order of strcmp(). `visit` may use the pool. If it returns other than 0,
 * the listing ends and returns that. */
int sleet_pool_list(sleet_pool *pool,
                    int (*visit)(void *context, const struct sleet_pool_entry *entry),
                    void *context, struct sleet_error *error);

enum sleet_pool_flag {
    /* Free all that these nodes hold under the name: parts of a value that has other nodes, and
     * values that are still being written. */
    SLEET_POOL_FORCE = 1 << 0,
};

/* Works on a damaged value too. Fails with SLEET_ERROR_NOT_FOUND or SLEET_ERROR_MISMATCH. */
int sleet_pool_free(sleet_pool *pool, const char *name, uint32_t flags, struct sleet_error *error);

/* Begins an empty value that only this handle sees. A name is any text that is not empty. Room for
 * `expected_length` bytes is taken at once, and more as it is needed. Fails with SLEET_ERROR_QUOTA,
 * or with SLEET_ERROR_MISMATCH if a value of that name has other nodes. */
int sleet_value_create(sleet_pool *pool, const char *name, uint64_t expected_length,
                       sleet_value **value, struct sleet_error *error);

/* Opens the committed value of that name for reading. Fails with SLEET_ERROR_NOT_FOUND,
 * SLEET_ERROR_MISMATCH or SLEET_ERROR_DAMAGED. */
int sleet_value_open(sleet_pool *pool, const char *name, sleet_value **value,
                     struct sleet_error *error);

uint64_t sleet_value_length(const sleet_value *value);

/* Gives all the bytes, checked, or fails: with SLEET_ERROR_OUT_OF_RANGE, SLEET_ERROR_DAMAGED, or
 * SLEET_ERROR_NO_REGION once the value has been replaced or freed. */
int sleet_value_read(sleet_value *value, uint64_t offset, void *buffer, size_t length,
                     struct sleet_error *error);

/* Only until the commit. The value grows to hold the bytes, and a gap reads as zeros. They travel
 * after the call returns, so a later call may report their failure. After one, only close. */
int sleet_value_write(sleet_value *value, uint64_t offset, const void *buffer, size_t length,
                      struct sleet_error *error);

/* Flushes the value, puts it in the place of any other of its name, and frees that one. A failure
 * leaves the old value, unless its reason says that the outcome is unknown. */
int sleet_value_commit(sleet_value *value, struct sleet_error *error);

/* Frees a value that was not committed. NULL is allowed. */
void sleet_value_close(sleet_value *value);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
