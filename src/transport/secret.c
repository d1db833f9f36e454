/* Identifiers and cookies, derived from the endpoint's secret. */
#include "transport/connection.h"

enum purpose { PURPOSE_DRAW = 1, PURPOSE_COOKIE = 2, PURPOSE_SEED = 3, PURPOSE_SUCCESSOR = 4 };

/* The input has one fixed length, so hashing it after the key is a sound keyed function. */
struct input {
    uint64_t purpose;
    uint64_t number;
    uint64_t time_ns;
    struct host host;
};

static void derive(const struct transport *transport, const struct input *input, void *output,
                   size_t length)
{
    uint8_t digest[HASH_BYTES];
    hash_pair(transport->local.secret, SECRET_BYTES, input, sizeof *input, digest);
    memcpy(output, digest, length);
    wipe(digest, sizeof digest);
}

uint64_t secret_draw(struct transport *transport)
{
    uint64_t value = 0;
    while (!value)
        derive(transport, &(struct input){.purpose = PURPOSE_DRAW, .number = transport->draws++},
               &value, sizeof value);
    return value;
}

struct cookie secret_cookie(const struct transport *transport, const struct host *caller,
                            uint64_t connection_id, uint64_t issued_ns)
{
    struct cookie cookie = {.issued_ns = issued_ns};
    derive(transport, &(struct input){PURPOSE_COOKIE, connection_id, issued_ns, *caller},
           cookie.proof, sizeof cookie.proof);
    return cookie;
}

void secret_split(struct transport *transport, uint8_t seed[SECRET_BYTES])
{
    derive(transport, &(struct input){.purpose = PURPOSE_SEED}, seed, SECRET_BYTES);
    derive(transport, &(struct input){.purpose = PURPOSE_SUCCESSOR}, transport->local.secret,
           SECRET_BYTES);
}
