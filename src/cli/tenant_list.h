/* The file in which a server's tenants are listed:
 *
 *     [blue]
 *     key-file = blue.key
 *     weight = 3
 *     rate-limit = 10gbit
 *
 * Someone may paste a key where it does not belong, so no message quotes the file. */
#pragma once

#include <sleet/tenant.h>
#include <stdbool.h>

enum { TENANT_NAME_LENGTH = 32, TENANT_LIST_BYTES = 16 << 20 };

struct listed_tenant {
    char name[TENANT_NAME_LENGTH + 1];
    char *key_file;
    struct sleet_share share;
    int line, key_line;  /* of its name, and of its key-file */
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
