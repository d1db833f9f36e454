/* A program's exit tears down libcrypto's global state, while a helper thread may still be running.
 * The few calls that use that state stand between an enter and a leave, and a driver with threads
 * supplies a guard that makes the teardown wait for them. */
#pragma once

#include "base/basics.h"

struct libcrypto_guard {
    bool (*enter)(void);
    void (*leave)(void);
};

/* For the whole process, before any endpoint has a key. */
void libcrypto_set_guard(const struct libcrypto_guard *guard);

/* False once the state is gone. Then there is no leave. */
MUST_CHECK bool libcrypto_enter(void);
void libcrypto_leave(void);
