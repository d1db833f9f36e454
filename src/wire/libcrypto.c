#include "wire/libcrypto.h"

#include <openssl/err.h>

static const struct libcrypto_guard *current_guard;

void libcrypto_set_guard(const struct libcrypto_guard *guard)
{
    current_guard = guard;
}

bool libcrypto_enter(void)
{
    if (current_guard && !current_guard->enter())
        return false;
    ERR_set_mark();
    return true;
}

void libcrypto_leave(void)
{
    /* This may be the program's thread, whose own TLS would trip over errors that we left. */
    ERR_pop_to_mark();
    if (current_guard)
        current_guard->leave();
}
