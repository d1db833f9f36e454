#include "formats.h"

void mean(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("    ", stdout);
    vprintf(format, arguments);
    putchar('\n');
    va_end(arguments);
}

void mean_address(const char *role, const struct address *address)
{
    char text[ADDRESS_TEXT_BYTES];
    address_format(address, text);
    mean("%s %s", role, text);
}

void mean_identity(const struct identity *identity)
{
    mean("endpoint %016" PRIx64 ", port %u", identity->endpoint_id, identity->port);
    for (size_t index = 0; index < identity->host_count; index++)
        mean_address("at", &(struct address){identity->hosts[index], identity->port});
}

void mean_rewritten(struct sample sample, const uint8_t *bytes, size_t length)
{
    if (length != sample.length || memcmp(bytes, sample.bytes, length) != 0)
        mean("WRITTEN DIFFERENTLY");
}

void print_sample(const char *kind, const void *bytes, size_t length)
{
    printf("%s ", kind);
    for (size_t index = 0; index < length; index++)
        printf("%02x", ((const uint8_t *)bytes)[index]);
    putchar('\n');
}
