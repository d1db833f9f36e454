/* One exchange of messages between a pair, which a test can stop at any packet. */
#pragma once

#include "transport/pair.h"

#define COUNTER(name) offsetof(struct counters, name)

enum { MESSAGES = 5 };

/* For both sides. */
extern struct side_setup exchange_setup;

/* Fills `recorded` with an exchange that nothing disturbs, and returns the number of packets. */
size_t record_exchange(void);
extern struct packet recorded[MOST_PACKETS];

/* Starts the exchange, and stops it just before packet `index` arrives. */
struct pair *run_up_to(size_t index);
void run_to_the_end(struct pair *pair);

/* Runs to the end, checks every completion and byte, and closes the pair. */
void finish_intact(struct pair *pair);

/* Takes the next packet off the wire, to be changed. */
struct packet intercept(struct pair *pair);
bool has_frames(const struct packet *packet);

/* The sum of the counters of dropped packets. */
uint64_t drops(const struct counters *counters);

/* Injects the packet, which must raise this one of those counters by one, and no other. */
void assert_dropped(struct pair *pair, const struct packet *packet, size_t counter_offset);
