/* Identifiers and cookies, derived from the endpoint's secret. */

/* The plain SHA-256 calls allocate nothing and use none of libcrypto's global state, which a
 * program's exit tears down while the helper thread may still be running. */
#define OPENSSL_API_COMPAT 0x10101000L

#include "transport/connection.h"

#include <openssl/sha.h>

enum purpose { PURPOSE_DRAW = 1, PURPOSE_COOKIE = 2 };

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
    uint8_t digest[SHA256_DIGEST_LENGTH];
    SHA256_CTX context;
    SHA256_Init(&context);
    SHA256_Update(&context, transport->local.secret, SECRET_BYTES);
    SHA256_Update(&context, input, sizeof *input);
    SHA256_Final(digest, &context);
    memcpy(output, digest, length);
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
