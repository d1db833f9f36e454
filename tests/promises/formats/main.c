#include "formats.h"

#include "wire/key.h"

enum { MAX_SAMPLE_BYTES = 4096 };

static const struct kind {
    const char *name;
    void (*read)(struct sample sample);
    bool is_file;
} KINDS[] = {
    {"key-file", read_key_file, true},
    {"node-config", read_node_config, true},
    {"tenant-list", read_tenant_list, true},
    {"node-list", read_node_list, true},
    {"name", read_name, false},
    {"forward", read_forward_message, false},
    {"ephemeral", read_ephemeral_key, false},
    {"caller", read_callers_packet, false},
    {"listener", read_listeners_packet, false},
    {"routed", read_routed_packet, false},
    {"perf", read_perf_message, false},
};

static size_t load(const char *path, uint8_t bytes[MAX_SAMPLE_BYTES])
{
    FILE *file = fopen(path, "rb");
    REQUIRE(file);
    size_t length = fread(bytes, 1, MAX_SAMPLE_BYTES, file);
    fclose(file);
    return length;
}

static void read_sample(const char *name, const char *text)
{
    const struct kind *kind = KINDS;
    while (strcmp(kind->name, name) != 0)
        REQUIRE(++kind < KINDS + ARRAY_LENGTH(KINDS));
    uint8_t bytes[MAX_SAMPLE_BYTES];
    kind->read(
        (struct sample){bytes, kind->is_file ? load(text, bytes) : bytes_from_hex(bytes, text)});
}

static void read_samples(void)
{
    for (char line[2 * MAX_SAMPLE_BYTES]; fgets(line, sizeof line, stdin);) {
        if (*line == ' ')
            continue;
        fputs(line, stdout);
        char *rest, *name = strtok_r(line, " \n", &rest), *text = strtok_r(NULL, "\n", &rest);
        if (text && *name != '#')
            read_sample(name, text);
    }
}

static void record_key_file(void)
{
    char text[KEY_TEXT_BYTES];
    struct key key = pair_key(1);
    FILE *file = fopen("sample.key", "wb");
    REQUIRE(file);
    fwrite(text, 1, key_format(&key, text), file);
    REQUIRE(fclose(file) == 0);
    key_derive(&key, &tenant_keys);
    puts("# A key whose first byte is 1 and whose others are 0\nkey-file sample.key");
}

int main(int argc, char **argv)
{
    /* What was printed before a failed assertion shows where it failed. */
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (argc == 2 && strcmp(argv[1], "read") == 0) {
        read_samples();
    } else if (argc == 2 && strcmp(argv[1], "record") == 0) {
        record_key_file();
        record_names();
        record_perf_messages();
        record_connections();
        record_routed_packets();
        record_forward_messages();
    } else {
        fputs("usage: promises_formats read|record\n", stderr);
        return 2;
    }
    return 0;
}
