/* `sleet node` with a few made-up names for a resolver, so that no test asks a name server. */
#include "cli/commands.h"

#include <netdb.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
int __real_getaddrinfo(const char *name, const char *service, const struct addrinfo *hints,
                       struct addrinfo **results);
int __wrap_getaddrinfo(const char *name, const char *service, const struct addrinfo *hints,
                       struct addrinfo **results);

int __wrap_getaddrinfo(const char *name, const char *service, const struct addrinfo *hints,
                       struct addrinfo **results)
{
    while (strcmp(name, "slow.test") == 0)
        pause();
    bool both = strcmp(name, "both.test") == 0;
    if (both || strcmp(name, "one.test") == 0)
        name = "127.0.0.1";
    struct addrinfo numeric = {.ai_socktype = hints->ai_socktype, .ai_flags = AI_NUMERICHOST};
    int failure = __real_getaddrinfo(name, service, &numeric, results);
    return failure || !both
               ? failure
               : __real_getaddrinfo("127.0.0.2", service, &numeric, &(*results)->ai_next);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    return node_command(argc - 1, argv + 1);
}
