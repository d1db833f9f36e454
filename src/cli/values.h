/* The values of flags, read as people type them and held to their limits. `name` is what a message
 * calls the value, such as "--size". Each reader leaves the value alone if `text` is NULL, so that
 * it can hold the default. It returns an enum exit_code, and has printed why if that is not
 * EXIT_OK. */
#pragma once

#include <stdint.h>

int value_read_count(const char *name, const char *text, uint64_t least, uint64_t most,
                     uint64_t *count);
int value_read_count32(const char *name, const char *text, uint32_t least, uint32_t most,
                       uint32_t *count);

/* The limits are text, so that a message can quote them. */
int value_read_size(const char *name, const char *text, const char *least, const char *most,
                    uint64_t *bytes);
int value_read_time(const char *name, const char *text, const char *least, const char *most,
                    uint64_t *nanoseconds);
int value_read_rate(const char *name, const char *text, const char *least, const char *most,
                    uint64_t *bits_per_second);

/* Above 0, and at most 1. */
int value_read_fraction(const char *name, const char *text, double *fraction);
