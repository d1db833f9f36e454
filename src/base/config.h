/* An endpoint's settings, and the one table of options that fills them. */
#pragma once

#include "base/basics.h"
#include "sleet/sleet.h"

enum { CONFIG_TEXT_BYTES = 1024, MAX_SOCKETS = 60 };

/* `sleet run` puts a job's key in this variable. As a key file, it is named with a '$' in front. */
#define JOB_KEY_VARIABLE "SLEET_JOB_KEY"
#define JOB_KEY_FILE "$" JOB_KEY_VARIABLE

/* In the order of the option's words. */
enum congestion_choice { CONGESTION_DELAY, CONGESTION_DCQCN, CONGESTION_TIMELY };
enum protection_choice { PROTECTION_ENCRYPT, PROTECTION_ADMIT };
enum traffic_class { CLASS_DEFAULT, CLASS_LATENCY, CLASS_BULK };

/* A zero that the table does not allow as a value means "work it out". */
struct config {
    char listen[CONFIG_TEXT_BYTES];
    char interface[CONFIG_TEXT_BYTES];
    char key_file[CONFIG_TEXT_BYTES];
    char via[CONFIG_TEXT_BYTES];
    uint64_t protection;
    uint64_t handshakes_per_second;
    uint64_t traffic_class;
    uint64_t shared_memory;
    uint64_t paths;
    uint64_t timeout_ns;
    uint64_t linger_ns;
    uint64_t mtu_bytes;
    uint64_t offload;
    uint64_t nap;
    uint64_t watch;
    uint64_t socket_buffer_bytes;
    uint64_t unexpected_limit_bytes;
    uint64_t max_peers;
    uint64_t congestion;
    uint64_t jitter_ns;
    uint64_t link_bits_per_second;
    double dcqcn_gain;
    uint64_t dcqcn_interval_ns;
    uint64_t dcqcn_byte_counter;
    uint64_t dcqcn_step_bits_per_second;
    double timely_alpha;
    double timely_beta;
    uint64_t timely_low_ns;
    uint64_t timely_high_ns;
    uint64_t timely_step_bits_per_second;

    /* No option. Added to the core's time, it gives one that hosts share. */
    uint64_t wall_clock_offset_ns;
    uint64_t given; /* a bit for each option that config_set() has set */
};

const struct sleet_option_description *config_describe(size_t index);

void config_init(struct config *config);

int config_set(struct config *config, const char *name, const char *value,
               struct sleet_error *error);

/* Takes each option that has not been set from its variable. `look_up` acts as getenv() does. */
int config_take_variables(struct config *config, char *(*look_up)(const char *variable),
                          struct sleet_error *error);
