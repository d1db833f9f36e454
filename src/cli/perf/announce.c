#include <stdarg.h>
#include <stdio.h>

#include "cli/failure.h"
#include "cli/json_line.h"
#include "cli/perf/service.h"
#include "cli/units.h"

void announce_listening(const struct server *server)
{
    struct sleet_name name;
    char address[SLEET_ADDRESS_TEXT_BYTES];
    sleet_endpoint_name(server->endpoint, &name);
    sleet_name_format(&name, address);
    const struct perf_service *service = server->service;
    size_t tenants = server->tenants.list.count;
    if (service->json) {
        json_line_print(json_pack("{ss ss sI sf sI sI}", "type", "listening", "address", address,
                                  "max_size", (json_int_t)service->max_message_bytes, "max_seconds",
                                  (double)service->max_duration_ns / SECOND, "max_clients",
                                  (json_int_t)service->max_clients, "tenants",
                                  (json_int_t)tenants));
        return;
    }
    printf("Listening on %s for tests of up to %s with messages of up to %s\n", address,
           units_duration(service->max_duration_ns).text,
           units_size(service->max_message_bytes).text);
    if (service->tenants_file)
        printf("Tenants: %zu; SIGHUP rereads their file\n", tenants);
}

void announce_test(const struct server *server, const struct session *session, const char *type,
                   const char *format, ...)
{
    char detail[2 * SLEET_REASON_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    const char *tenant = session->tenant_name[0] ? session->tenant_name : NULL;
    if (server->service->json)
        json_line_print(json_pack("{ss ss ss* ss}", "type", type, "client", session->address,
                                  "tenant", tenant, "detail", detail));
    else if (tenant)
        printf("%s (%s) %s: %s\n", session->address, tenant, type, detail);
    else
        printf("%s %s: %s\n", session->address, type, detail);
}

void announce_reload(const struct server *server, const char *failure)
{
    const struct tenants *tenants = &server->tenants;
    bool json = server->service->json;
    if (failure) {
        fail("%s: %s; the tenants stay as they were", tenants->path, failure);
        if (json)
            json_line_print(
                json_pack("{ss so}", "type", "not_reloaded", "detail", json_any_text(failure)));
    } else if (json) {
        json_line_print(json_pack(
            "{ss sI sI sI}", "type", "reloaded", "tenants", (json_int_t)tenants->list.count,
            "added", (json_int_t)tenants->added, "revoked", (json_int_t)tenants->revoked));
    } else {
        printf("Tenants: %zu, with %zu added and %zu revoked\n", tenants->list.count,
               tenants->added, tenants->revoked);
    }
}
