#include "cli/destination.h"

#include <stdio.h>
#include <stdlib.h>

#include "cli/failure.h"
#include "io/resolve.h"
#include "wire/srou.h"

char *destination_with_port(const char *text, const char *default_port)
{
    if (address_text_has_port(text))
        return strdup(text);
    char *complete;
    return asprintf(&complete, "%s:%s", text, default_port) < 0 ? NULL : complete;
}

int destination_read_name(const char *text, const char *default_port, struct sleet_name *name)
{
    char *complete = destination_with_port(text, default_port);
    if (!complete)
        return fail("out of memory");
    struct sleet_error error;
    int status = sleet_name_parse(complete, name, &error);
    free(complete);
    return status < 0 ? fail_setup(status, &error) : EXIT_OK;
}

int destination_read(const char *text, const char *default_port, struct address *destination)
{
    char *complete = destination_with_port(text, default_port);
    if (!complete)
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
        return fail("'%s' is not one host and a port", text);
    return EXIT_OK;
}
