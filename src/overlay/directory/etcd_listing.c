#include "overlay/directory/etcd.h"

#include "io/resolve.h"
#include "overlay/relay/policy.h"

#include <arpa/inet.h>
#include <jansson.h>
#include <openssl/evp.h>

enum { LONGEST_ENCODED_KEY = 128 };

static bool is_numeric(const char *text)
{
    char host[LONGEST_ENCODED_KEY];
    const char *colon = strrchr(text, ':');
    bool is_ipv6 = *text == '[';
    if (!colon || (is_ipv6 && colon[-1] != ']'))
        return false;
    snprintf(host, sizeof host, "%.*s", (int)(colon - text) - 2 * is_ipv6, text + is_ipv6);
    return inet_pton(is_ipv6 ? AF_INET6 : AF_INET, host, &(struct in6_addr){0}) == 1;
}

static bool read_node(const json_t *encoded, bool allows_loopback, struct address *node)
{
    char key[LONGEST_ENCODED_KEY] = {0};
    size_t length = json_string_length(encoded);
    if (!length || length > LONGEST_ENCODED_KEY ||
        EVP_DecodeBlock((uint8_t *)key, (const uint8_t *)json_string_value(encoded), (int)length) <
            0 ||
        strncmp(key, ETCD_PREFIX, strlen(ETCD_PREFIX)) != 0)
        return false;
    const char *text = key + strlen(ETCD_PREFIX);
    struct identity identity;
    if (!is_numeric(text) || resolve_address(text, &identity, NULL) != SLEET_OK)
        return false;
    *node = identity_address(&identity);
    return node->port && policy_allows(&(struct policy){0}, &node->host, allows_loopback);
}

/* The gateway leaves out whatever is empty, so only the header shows that this is etcd's answer. */
bool etcd_listing_parse(const char *text, size_t length, bool allows_loopback,
                        struct etcd_listing *listing)
{
    json_t *answer = json_loadb(text, length, 0, NULL);
    const json_t *entries = json_object_get(answer, "kvs");
    bool is_sound =
        json_is_object(json_object_get(answer, "header")) && (!entries || json_is_array(entries));
    *listing = (struct etcd_listing){.has_more = json_is_true(json_object_get(answer, "more")) ||
                                                 json_array_size(entries) > MAX_NODES};
    for (size_t index = 0; index < min_u64(json_array_size(entries), MAX_NODES); index++) {
        struct address node;
        if (read_node(json_object_get(json_array_get(entries, index), "key"), allows_loopback,
                      &node))
            node_list_add(&listing->list, &node);
        else
            listing->ignored++;
    }
    json_decref(answer);
    return is_sound;
}
