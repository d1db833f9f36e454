/* A node's configuration file, and the relay's pipeline. */
#include "cli/node/config.h"
#include "fuzz.h"
#include "overlay/relay/pipeline.h"

#include <stdlib.h>

enum { TAG_CONFIG, TAG_PACKETS, MOST_DATAGRAMS = 32 };

/* What a datagram's first byte of input asks for. */
enum { MINT = 1, FROM_IPV6 = 2, UNROUTABLE = 4, LATE = 8, LEASE_LATER = 16, REGISTER = 32 };

static const char CONFIG[] = "[blue]\nkey-file = a\nallow = 10.0.0.0/8, 2001:db8::/32\n"
                             "[function m]\ntype = meter\nrate-limit = 1mbit\n"
                             "[binding b]\nroute = @m, 10.0.0.2, @b, [2001:db8::2]:1\n"
                             "[binding d]\nroute = direct\ntenants = blue\n";

static const struct address SENDERS[] = {{{{[10] = 0xff, 0xff, 10, 0, 0, 9}}, 9},
                                         {{{0x20, 0x01, 0x0d, 0xb8, [15] = 9}}, 9}};

static struct pipeline pipeline;
static bool unroutable;

/* Whatever came in, only sound and minted packets go out, and only where the tenant may go. */
static void check_sends(void *context, struct relay_send *sends, size_t count)
{
    const struct relay_tenant *tenant = context;
    for (struct relay_send *send = sends; send < sends + count; send++) {
        CHECK(policy_allows(&tenant->policy, &send->to.host, false));
        CHECK(send->packets <= MAX_SEND_PACKETS && send->port <= pipeline.setup.side_ports);
        struct srou header;
        struct reader reader = reader_over(send->parts[0].iov_base, send->parts[0].iov_len);
        CHECK(srou_read(&reader, &header) == SROU_SOUND && srou_verify(&header, &tenant->seal));
        size_t bytes = 0;
        for (size_t index = 0; index < 2 * send->packets; index++) {
            free(fuzz_copy(send->parts[index].iov_base, send->parts[index].iov_len));
            bytes += send->parts[index].iov_len;
        }
        CHECK(bytes == send->bytes && bytes <= send->packets * send->packet_bytes);
        send->outcome = unroutable ? SEND_UNROUTABLE : SEND_DONE;
    }
}

/* No search would find a token. */
static void mint(uint8_t *bytes, size_t length, uint8_t wishes, const struct address *from,
                 const struct relay_tenant *tenant)
{
    struct srou header;
    struct reader reader = reader_over(bytes, length);
    if (srou_read(&reader, &header) != SROU_SOUND)
        return;
    header.key_id = tenant->key_id;
    srou_mint(&header, &tenant->seal);
    uint8_t minted[MAX_SROU_BYTES];
    size_t header_bytes = srou_write(&header, minted);
    memcpy(bytes, minted, min_u64(header_bytes, length));
    if ((wishes & REGISTER) && length >= header_bytes + REGISTRATION_BYTES)
        registration_write(&(struct registration){SENDERS[0], *from}, &tenant->seal,
                           bytes + header_bytes);
}

static void fuzz_packets(struct reader input)
{
    struct node_config config;
    CHECK(node_config_parse(CONFIG, sizeof CONFIG - 1, &config, NULL));
    struct relay_tenant *tenant = config.rules.tenants;
    struct derived_keys keys;
    key_derive(&(struct key){{1}}, &keys);
    CHECK(relay_tenant_set_key(tenant, &keys, 1));
    pipeline.setup = (struct pipeline_setup){
        .side_ports = 4, .forwards = true, .transmit = check_sends, .transmit_context = tenant};
    pipeline.queue_since_ns = 0;
    for (uint64_t now_ns = SECOND; reader_left(&input); now_ns += 15 * MILLISECOND) {
        uint8_t wishes = read_u8(&input);
        size_t copies = 1 + read_u8(&input) % MOST_DATAGRAMS, packet_bytes = read_u8(&input);
        size_t length = read_u16(&input);
        length = min_u64(length, reader_left(&input));
        uint8_t *bytes = fuzz_copy(read_span(&input, length), length);
        struct relay_datagram datagrams[MOST_DATAGRAMS];
        for (size_t index = 0; index < copies; index++)
            datagrams[index] = (struct relay_datagram){bytes, length, packet_bytes,
                                                       .from = SENDERS[!!(wishes & FROM_IPV6)],
                                                       .waited_ns = wishes & LATE ? SECOND : 0};
        if (wishes & MINT)
            mint(bytes, length, wishes, &datagrams[0].from, tenant);
        unroutable = wishes & UNROUTABLE;
        now_ns += wishes & LEASE_LATER ? REGISTRATION_SECONDS * SECOND : 0;
        pipeline_run(&pipeline, &config.rules, datagrams, copies, now_ns);
        free(bytes);
    }
    node_config_free(&config);
}

void fuzz_one(struct reader input)
{
    if (read_u8(&input) != TAG_CONFIG) {
        fuzz_packets(input);
        return;
    }
    struct node_config config;
    struct sleet_error error;
    if (node_config_parse((const char *)input.at, reader_left(&input), &config, &error))
        CHECK(config.tenants.count == config.rules.tenant_count);
    else
        CHECK(strncmp(error.reason, "line ", 5) == 0);
    node_config_free(&config);
}

static void write_datagram(struct writer *writer, uint8_t wishes, const struct srou *header)
{
    uint8_t bytes[MAX_SROU_BYTES + REPORT_BYTES] = {0};
    size_t length = srou_write(header, bytes) + REPORT_BYTES;
    write_bytes(writer, (uint8_t[]){wishes, 2, 0}, 3);
    write_u16(writer, length);
    write_bytes(writer, bytes, length);
}

void fuzz_seeds(seed_taker *take)
{
    static const char MIRROR[] = "[function t]\ntype=mirror\nfile=f\nmax-size=1M\nsnap-length=99";
    fuzz_take_tagged(take, TAG_CONFIG, CONFIG, sizeof CONFIG - 1);
    fuzz_take_tagged(take, TAG_CONFIG, MIRROR, sizeof MIRROR - 1);
    for (const char *name = "mbdx"; *name; name++) {
        uint8_t bytes[1024];
        struct writer writer = writer_over(bytes, sizeof bytes);
        struct srou header = {.count = 1, .report_after = 1, .segments = {SENDERS[0]}};
        header.segments[0].port = DEFAULT_NODE_PORT;
        write_datagram(&writer, MINT | REGISTER | FROM_IPV6, &header);
        CHECK(segment_from_name(name, 1, &header.segments[header.count++]));
        header.segments[header.count++] = SENDERS[0];
        write_datagram(&writer, MINT, &header);
        fuzz_take_tagged(take, TAG_PACKETS, bytes, (size_t)(writer.at - bytes));
    }
}
