/* The file in which a server's tenants are listed:
 *
 *     [blue]
 *     key-file = blue.key
 *     weight = 3
 *     rate-limit = 10gbit
 */
#pragma once

#include <sleet/tenant.h>

#include "cli/ini_file.h"

enum { TENANT_NAME_LENGTH = 32 };

struct listed_tenant {
    char name[TENANT_NAME_LENGTH + 1];
    char *key_file;
    struct sleet_share share;
    uint64_t quota_bytes; /* a node's tenants may have one */
    bool has_quota;
    int line, key_line;  /* of its name, and of its key-file */
    size_t place;        /* in the file, from 0 */
    uint64_t key_id;     /* once tenants_read_key() has been asked */
    sleet_tenant number; /* 0 until an endpoint has it */
    bool is_new;         /* the endpoint did not have it before this list */
};

/* All zeros is an empty list. */
struct tenant_list {
    struct listed_tenant *tenants;
    size_t count;
};

/* Opens no file. A failure leaves `list` empty, and its reason begins "line N: ". */
bool tenant_list_parse(const char *text, size_t length, struct tenant_list *list,
                       struct sleet_error *error);
bool tenant_list_read(const char *path, struct tenant_list *list, struct sleet_error *error);
void tenant_list_free(struct tenant_list *list);

/* For a file that holds more than tenants: a section, a setting of the last one, and the checks at
 * the end, which put the list in order of name. `other_names` begins the list of settings in a
 * message. */
bool tenant_list_add(struct tenant_list *list, struct ini_file *file, const char *name);
bool tenant_list_set(struct tenant_list *list, struct ini_file *file, const char *name,
                     const char *value, const char *other_names);
bool tenant_list_check(struct tenant_list *list, struct ini_file *file);
