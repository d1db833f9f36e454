/* A program may exit with endpoints open, and libcrypto then frees what a helper thread may be
 * using for a handshake. Exit handlers run in reverse order, so ours, set after libcrypto's, runs
 * before it. From then on handshakes fail, and open connections go on. */
#include "endpoint/endpoint.h"

#include "wire/libcrypto.h"

#include <openssl/crypto.h>
#include <stdlib.h>

/* Each use of libcrypto is a reader, and a stream of them must not hold up the exit. */
static pthread_rwlock_t lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static bool gone;

static void leave(void)
{
    pthread_rwlock_unlock(&lock);
}

static bool enter(void)
{
    pthread_rwlock_rdlock(&lock);
    if (!gone)
        return true;
    leave();
    return false;
}

static void wait_for_users(void)
{
    pthread_rwlock_wrlock(&lock);
}

static void on_exiting(void)
{
    wait_for_users();
    gone = true;
    leave();
}

/* The lock's owner was a thread of the parent. */
static void on_forked(void)
{
    lock = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
}

static void start_guarding(void)
{
    static const struct libcrypto_guard GUARD = {enter, leave};
    gone = !OPENSSL_init_crypto(OPENSSL_INIT_LOAD_CONFIG, NULL) || atexit(on_exiting) != 0 ||
           pthread_atfork(wait_for_users, leave, on_forked) != 0;
    libcrypto_set_guard(&GUARD);
}

void teardown_guard_libcrypto(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_guarding);
}
