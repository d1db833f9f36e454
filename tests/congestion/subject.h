/* One algorithm on its own, fed by hand. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>

#include "congestion/congestion.h"

struct subject {
    struct config config;
    struct congestion congestion;
    uint64_t now_ns;
};

static inline void set_option(struct subject *subject, const char *name, const char *value)
{
    assert_int_equal(config_set(&subject->config, name, value, NULL), SLEET_OK);
}

static inline void start(struct subject *subject, const char *algorithm, const char *link_rate)
{
    config_init(&subject->config);
    set_option(subject, "congestion", algorithm);
    set_option(subject, "link-rate", link_rate);
    set_option(subject, "jitter", "1us");
    subject->now_ns = SECOND;
    congestion_start(&subject->congestion, &subject->config, 1000, subject->now_ns);
}

static inline void feed(struct subject *subject, uint64_t after_ns,
                        struct congestion_feedback feedback)
{
    feedback.now_ns = subject->now_ns += after_ns;
    subject->congestion.algorithm->on_feedback(&subject->congestion, &feedback);
}

static inline double gigabits(const struct subject *subject)
{
    return subject->congestion.rate_bytes_per_second * 8e-9;
}

static inline void check_near(double found, double expected, const char *file, int line)
{
    if (!(fabs(found - expected) <= 1e-9 * fabs(expected)))
        fail_msg("%s:%d: %.12g, not %.12g", file, line, found, expected);
}

#define assert_near(found, expected) check_near(found, expected, __FILE__, __LINE__)
