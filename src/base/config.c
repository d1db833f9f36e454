#include "base/config.h"

#include "base/error.h"
#include "base/quantity.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum kind { TEXT, COUNT, SIZE, DURATION, RATE, FRACTION, SWITCH, CHOICE };

struct option {
    struct sleet_option_description description;
    enum kind kind;
    size_t offset;
    const char *least; /* the limits are text, so that messages can quote them */
    const char *most;
};

#define AT(member) offsetof(struct config, member)

/* clang-format off */
static const struct option OPTIONS[] = {
    {{"listen", "SLEET_LISTEN", "ADDR:PORT", "",
      "Where to listen; by default every address, and any free port"},
     TEXT, AT(listen), NULL, NULL},
    {{"interface", "SLEET_INTERFACE", "LIST", "",
      "Use only these: up to four interface names, addresses or subnets, with commas"},
     TEXT, AT(interface), NULL, NULL},
    {{"key-file", "SLEET_KEY_FILE", "FILE", "",
      "The tenant's key, which every peer must hold too"},
     TEXT, AT(key_file), NULL, NULL},
    {{"protection", "SLEET_PROTECTION", "encrypt|admit", "encrypt",
      "With a key: encrypt every packet, or only admit peers if they too choose that"},
     CHOICE, AT(protection), NULL, NULL},
    {{"via", "SLEET_VIA", "ROUTES", "",
      "Reach peers through relays: R1,R2 is one route, ';' adds another, and 'direct' is one too"},
     TEXT, AT(via), NULL, NULL},
    {{"handshake-rate", "SLEET_HANDSHAKE_RATE", "COUNT", "2000",
      "Handshakes a second that callers may start with a key"},
     COUNT, AT(handshakes_per_second), "1", "10000000"},
    {{"traffic-class", "SLEET_TRAFFIC_CLASS", "default|latency|bulk", "default",
      "The class of this endpoint's traffic, which sets its DSCP mark"},
     CHOICE, AT(traffic_class), NULL, NULL},
    {{"shared-memory", "SLEET_SHARED_MEMORY", "on|off", "on",
      "Use shared memory with peers of the same user and network namespace"},
     SWITCH, AT(shared_memory), NULL, NULL},
    {{"paths", "SLEET_PATHS", "COUNT", "32", "Source ports to spray over"},
     COUNT, AT(paths), "1", "60"},
    {{"timeout", "SLEET_TIMEOUT", "TIME", "60s", "Silence after which a peer's operations fail"},
     DURATION, AT(timeout_ns), "10ms", "1000h"},
    {{"linger", "SLEET_LINGER", "TIME", "10s", "The longest that closing waits to deliver sends"},
     DURATION, AT(linger_ns), "0s", "1000h"},
    {{"mtu", "SLEET_MTU", "SIZE", "", "The largest IP packet to try; by default the interface's"},
     SIZE, AT(mtu_bytes), "1280", "65536"},
    {{"offload", "SLEET_OFFLOAD", "on|off", "on", "Use UDP GSO and GRO where they work"},
     SWITCH, AT(offload), NULL, NULL},
    {{"nap", "SLEET_NAP", "on|off", "on",
      "Let a poll that spins on a machine short of processors sleep until a packet, up to 2ms"},
     SWITCH, AT(nap), NULL, NULL},
    {{"watch", "SLEET_WATCH", "on|off", "on",
      "Let this user see the endpoint with 'sleet top' and 'sleet stat'"},
     SWITCH, AT(watch), NULL, NULL},
    {{"socket-buffer", "SLEET_SOCKET_BUFFER", "SIZE", "4MiB",
      "The socket buffer to ask for; the kernel may give less"},
     SIZE, AT(socket_buffer_bytes), "32KiB", "512MiB"},
    {{"unexpected-limit", "SLEET_UNEXPECTED_LIMIT", "SIZE", "512MiB",
      "Memory for messages that arrive before their receive"},
     SIZE, AT(unexpected_limit_bytes), "1MiB", "1TiB"},
    {{"max-peers", "SLEET_MAX_PEERS", "COUNT", "65536", "Peers that one endpoint may have"},
     COUNT, AT(max_peers), "1", "16777216"},
    {{"congestion", "SLEET_CONGESTION", "delay|dcqcn|timely", "delay", "The congestion control"},
     CHOICE, AT(congestion), NULL, NULL},
    {{"jitter", "SLEET_JITTER", "TIME", "100us",
      "Delay that hosts add by chance, which is taken for neither congestion nor loss"},
     DURATION, AT(jitter_ns), "100ns", "1s"},
    {{"link-rate", "SLEET_LINK_RATE", "RATE", "",
      "The rate that DCQCN and TIMELY scale to; by default the interface's"},
     RATE, AT(link_bits_per_second), "1mbit", "10tbit"},
    {{"dcqcn-gain", "SLEET_DCQCN_GAIN", "FRACTION", "1/256", "DCQCN's g"},
     FRACTION, AT(dcqcn_gain), NULL, NULL},
    {{"dcqcn-interval", "SLEET_DCQCN_INTERVAL", "TIME", "",
      "DCQCN's alpha and increase timers; by default scaled from 55us at 40gbit"},
     DURATION, AT(dcqcn_interval_ns), "1us", "10s"},
    {{"dcqcn-byte-counter", "SLEET_DCQCN_BYTE_COUNTER", "SIZE", "10MB", "DCQCN's byte counter"},
     SIZE, AT(dcqcn_byte_counter), "1KiB", "1TiB"},
    {{"dcqcn-step", "SLEET_DCQCN_STEP", "RATE", "",
      "DCQCN's additive increase; by default 1/1000 of the link rate"},
     RATE, AT(dcqcn_step_bits_per_second), "1kbit", "1tbit"},
    {{"timely-alpha", "SLEET_TIMELY_ALPHA", "FRACTION", "0.875",
      "TIMELY's weight for the newest change of delay"},
     FRACTION, AT(timely_alpha), NULL, NULL},
    {{"timely-beta", "SLEET_TIMELY_BETA", "FRACTION", "0.8", "TIMELY's decrease factor"},
     FRACTION, AT(timely_beta), NULL, NULL},
    {{"timely-low", "SLEET_TIMELY_LOW", "TIME", "",
      "TIMELY's T_low; by default the least round trip, plus 30us at 10gbit or the jitter"},
     DURATION, AT(timely_low_ns), "100ns", "10s"},
    {{"timely-high", "SLEET_TIMELY_HIGH", "TIME", "", "TIMELY's T_high; by default 10 x T_low"},
     DURATION, AT(timely_high_ns), "100ns", "100s"},
    {{"timely-step", "SLEET_TIMELY_STEP", "RATE", "",
      "TIMELY's additive increase; by default 1/1000 of the link rate"},
     RATE, AT(timely_step_bits_per_second), "1kbit", "1tbit"},
};
/* clang-format on */

_Static_assert(ARRAY_LENGTH(OPTIONS) <= 64, "config.given has a bit for each option");

const struct sleet_option_description *config_describe(size_t index)
{
    return index < ARRAY_LENGTH(OPTIONS) ? &OPTIONS[index].description : NULL;
}

/* The position of `word` among words that '|' separates, or -1. */
static int position_among(const char *words, const char *word)
{
    for (int position = 0;; position++) {
        size_t length = strcspn(words, "|");
        if (length == strlen(word) && strncasecmp(words, word, length) == 0)
            return position;
        if (!words[length])
            return -1;
        words += length + 1;
    }
}

static bool parse_number(const struct option *option, const char *text, uint64_t *number)
{
    static bool (*const PARSERS[])(const char *, uint64_t *) = {
        [COUNT] = quantity_parse_count,
        [SIZE] = quantity_parse_size,
        [DURATION] = quantity_parse_duration,
        [RATE] = quantity_parse_rate,
    };
    bool (*parse)(const char *, uint64_t *) = PARSERS[option->kind];
    uint64_t value = 0;
    uint64_t least = 0;
    uint64_t most = 0;
    if (!parse(text, &value) || !parse(option->least, &least) || !parse(option->most, &most) ||
        value < least || value > most)
        return false;
    *number = value;
    return true;
}

static bool parse_word(const struct option *option, const char *text, uint64_t *number)
{
    if (option->kind == SWITCH)
        return quantity_parse_switch(text, number);
    int position = position_among(option->description.argument, text);
    if (position >= 0)
        *number = (uint64_t)position;
    return position >= 0;
}

/* `label` is what the user called the option: its name or its variable. */
static int store(struct config *config, const struct option *option, const char *label,
                 const char *value, struct sleet_error *error)
{
    while (isspace((unsigned char)*value))
        value++;
    size_t length = strlen(value);
    while (length && isspace((unsigned char)value[length - 1]))
        length--;
    if (length >= CONFIG_TEXT_BYTES)
        return error_set(error, SLEET_ERROR_INVALID, "%s is longer than %d characters", label,
                         CONFIG_TEXT_BYTES - 1);
    char text[CONFIG_TEXT_BYTES] = {0};
    memcpy(text, value, length);
    text[length] = '\0';

    void *field = (char *)config + option->offset;
    switch (option->kind) {
    case TEXT:
        memcpy(field, text, sizeof text);
        return SLEET_OK;
    case FRACTION:
        if (quantity_parse_fraction(text, field))
            return SLEET_OK;
        return error_set(error, SLEET_ERROR_INVALID, "%s must be from 0 to 1, not '%s'", label,
                         text);
    case SWITCH:
    case CHOICE:
        if (parse_word(option, text, field))
            return SLEET_OK;
        return error_set(error, SLEET_ERROR_INVALID, "%s must be one of %s, not '%s'", label,
                         option->description.argument, text);
    default:
        if (parse_number(option, text, field))
            return SLEET_OK;
        return error_set(error, SLEET_ERROR_INVALID, "%s must be from %s to %s, not '%s'", label,
                         option->least, option->most, text);
    }
}

void config_init(struct config *config)
{
    *config = (struct config){0};
    for (const struct option *option = OPTIONS; option < OPTIONS + ARRAY_LENGTH(OPTIONS); option++)
        if (*option->description.fallback)
            store(config, option, option->description.name, option->description.fallback, NULL);
}

int config_set(struct config *config, const char *name, const char *value,
               struct sleet_error *error)
{
    for (size_t index = 0; index < ARRAY_LENGTH(OPTIONS); index++) {
        if (strcasecmp(name, OPTIONS[index].description.name) != 0)
            continue;
        int status = store(config, &OPTIONS[index], OPTIONS[index].description.name, value, error);
        if (status == SLEET_OK)
            config->given |= bit(index);
        return status;
    }
    return error_set(error, SLEET_ERROR_INVALID, "there is no option '%s'", name);
}

static bool has_text(const char *value)
{
    return value && *value;
}

/* Whether the option for this member was set, or its variable is. */
static bool is_chosen(const struct config *config, size_t offset,
                      char *(*look_up)(const char *variable))
{
    size_t index = 0;
    while (OPTIONS[index].offset != offset)
        index++;
    return config->given & bit(index) || has_text(look_up(OPTIONS[index].description.variable));
}

/* Admitting is the default of the job's key only, so a key file that someone names further down a
 * chain of scripts still means encryption. */
static void take_job_key(struct config *config, char *(*look_up)(const char *variable))
{
    if (!is_chosen(config, AT(key_file), look_up) && has_text(look_up(JOB_KEY_VARIABLE))) {
        memcpy(config->key_file, JOB_KEY_FILE, sizeof JOB_KEY_FILE);
        if (!is_chosen(config, AT(protection), look_up))
            config->protection = PROTECTION_ADMIT;
    }
}

int config_take_variables(struct config *config, char *(*look_up)(const char *variable),
                          struct sleet_error *error)
{
    take_job_key(config, look_up);
    for (size_t index = 0; index < ARRAY_LENGTH(OPTIONS); index++) {
        const char *variable = OPTIONS[index].description.variable;
        const char *value = config->given & bit(index) ? NULL : look_up(variable);
        int status =
            has_text(value) ? store(config, &OPTIONS[index], variable, value, error) : SLEET_OK;
        if (status != SLEET_OK)
            return status;
    }
    return SLEET_OK;
}
