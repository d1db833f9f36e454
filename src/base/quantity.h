/* Numbers with units, read as people type them. Letter case and spaces around the number and the
 * unit do not matter. Each parser returns false for anything else, and for what overflows. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* "4096", "64k", "1.5MiB" (powers of 1,024), "2MB" (powers of 1,000). */
bool quantity_parse_size(const char *text, uint64_t *bytes);

/* "250us", "1.5ms", "2m"; a bare number is seconds. */
bool quantity_parse_duration(const char *text, uint64_t *nanoseconds);

/* "200mbit", "10G", "100 Gbit/s", "40gbps"; a bare number is bits a second. */
bool quantity_parse_rate(const char *text, uint64_t *bits_per_second);

/* A whole number with no unit. */
bool quantity_parse_count(const char *text, uint64_t *count);

/* 1 for "on", "yes", "true" or "1"; 0 for "off", "no", "false" or "0". It takes no spaces. */
bool quantity_parse_switch(const char *text, uint64_t *is_on);

/* "0.8", "1%", "1/256": from 0 to 1. */
bool quantity_parse_fraction(const char *text, double *fraction);
