/* What the default algorithm remembers. Its rules are in delay.c. */
#pragma once

#include "base/basics.h"

struct delay_state {
    double loss_share;
    uint64_t marked_ns;
};
