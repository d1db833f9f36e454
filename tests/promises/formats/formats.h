/* Stored samples of what Sleet sends and stores, each with its meaning.
 *
 * A file of samples has lines "KIND HEX" and "KIND FILE", and under each, indented, what it means.
 * `promises_formats read` copies such a file with the meanings that today's code finds, so the copy
 * must equal the original. `promises_formats record` makes the samples of a new release. */
#pragma once

#include "testing.h"
#include "transport/pair.h"

#include <inttypes.h>
#include <stdio.h>

struct sample {
    const uint8_t *bytes;
    size_t length;
};

/* A table's entry for a code. Codes are shown by name, so that renumbering one changes a meaning.
 */
#define NAME_OF(table, code) \
    ((size_t)(code) < ARRAY_LENGTH(table) && (table)[code] ? (table)[code] : "UNKNOWN")

/* ---- text.c ---- */

/* Prints one line of a meaning. */
void mean(const char *format, ...) __attribute__((format(printf, 1, 2)));
void mean_address(const char *role, const struct address *address);
void mean_identity(const struct identity *identity);

/* Says so if what was read is now written differently, which an older release might not read. */
void mean_rewritten(struct sample sample, const uint8_t *bytes, size_t length);

void print_sample(const char *kind, const void *bytes, size_t length);

/* ---- read_*.c ---- */

/* Those of the last key file. */
extern struct derived_keys tenant_keys;

void read_key_file(struct sample sample);
void read_node_config(struct sample sample);
void read_tenant_list(struct sample sample);
void read_node_list(struct sample sample);
void read_name(struct sample sample);
void read_forward_message(struct sample sample);
void read_perf_message(struct sample sample);

/* The private key of the next caller, with which its conversation can be followed. */
void read_ephemeral_key(struct sample sample);
void read_callers_packet(struct sample sample);
void read_listeners_packet(struct sample sample);
void read_frames(struct reader *frames);
void read_routed_packet(struct sample sample);

/* ---- record_*.c ---- */

/* Prints the short packets that were sent since the last call. */
void record_packets(struct pair *pair, const char *title);
void record_messages(struct pair *pair);
void record_names(void);
void record_perf_messages(void);
void record_connections(void);
void record_routed_packets(void);
void record_forward_messages(void);
