#include "cli/destination.h"

#include <stdio.h>
#include <stdlib.h>

#include "cli/failure.h"
#include "io/resolve.h"
#include "wire/srou.h"

int destination_read(const char *text, const char *default_port, struct address *destination)
{
    bool has_port = address_text_has_port(text);
    char *complete;
    if (asprintf(&complete, "%s%s%s", text, has_port ? "" : ":", has_port ? "" : default_port) < 0)
        return fail("out of memory");
    struct identity identity;
    struct sleet_error error;
    int status = resolve_address(complete, &identity, &error);
    free(complete);
    if (status < 0)
        return fail_setup(status, &error);
    *destination = identity_address(&identity);
    if (!identity.host_count || !destination->port || !host_is_unicast(&destination->host) ||
        segment_is_name(destination))
        return fail_usage("'%s' is not one host and a port", text);
    return EXIT_OK;
}
