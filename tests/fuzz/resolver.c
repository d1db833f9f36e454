/* No made-up name may reach a name server, so the fuzzers' getaddrinfo() takes only numbers. */
#include "fuzz.h"

#include <netdb.h>

bool fuzz_forbids_names;

int __real_getaddrinfo(const char *host, const char *service, const struct addrinfo *hints,
                       struct addrinfo **results);
int __wrap_getaddrinfo(const char *host, const char *service, const struct addrinfo *hints,
                       struct addrinfo **results);

int __wrap_getaddrinfo(const char *host, const char *service, const struct addrinfo *hints,
                       struct addrinfo **results)
{
    struct addrinfo numeric = *hints;
    numeric.ai_flags |= AI_NUMERICHOST;
    int failure = __real_getaddrinfo(host, service, &numeric, results);
    CHECK(!failure || !fuzz_forbids_names);
    return failure;
}
