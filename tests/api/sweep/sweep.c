#include "sweep.h"

#include "../support.h"

#include <errno.h>
#include <openssl/crypto.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The sanitizer's own strdup() and the like bypass these, so there it is left to find the leaks. */
#ifdef __SANITIZE_ADDRESS__
#define REAL(name) __asm__("__interceptor_" #name)
enum { COUNTS_BLOCKS = false };
#else
#define REAL(name) __asm__("__libc_" #name)
enum { COUNTS_BLOCKS = true };
#endif

/* It runs before the sanitizer has started, and libraries must see it. */
#define UNCHECKED __attribute__((no_sanitize("address", "undefined")))
#define REPLACEMENT UNCHECKED __attribute__((visibility("default")))
#define REPLACES(name) __asm__(#name)

void *real_malloc(size_t bytes) REAL(malloc);
void *real_calloc(size_t count, size_t bytes) REAL(calloc);
void *real_realloc(void *block, size_t bytes) REAL(realloc);
void *real_memalign(size_t alignment, size_t bytes) REAL(memalign);
void real_free(void *block) REAL(free);

void *failing_malloc(size_t bytes) REPLACES(malloc);
void *failing_calloc(size_t count, size_t bytes) REPLACES(calloc);
void *failing_realloc(void *block, size_t bytes) REPLACES(realloc);
void *failing_aligned_alloc(size_t alignment, size_t bytes) REPLACES(aligned_alloc);
int failing_posix_memalign(void **block, size_t alignment, size_t bytes) REPLACES(posix_memalign);
int failing_memfd_create(const char *name, unsigned flags) REPLACES(memfd_create);
long failing_mmap(void *place, size_t bytes, int rights, int flags, int file, off_t start)
    REPLACES(mmap);
void counting_free(void *block) REPLACES(free);

static atomic_long allocations_until_failure; /* 0 or less for never */
static atomic_long live_blocks;

/* The sanitizer allocates as a thread starts, and dies without. A helper names itself after that.
 */
UNCHECKED static bool is_starting_thread(void)
{
    char name[16] = "";
    syscall(SYS_prctl, PR_GET_NAME, name);
    return gettid() != getpid() && strcmp(name, "sleet") != 0;
}

UNCHECKED static bool fails(void)
{
    if (allocations_until_failure <= 0 || is_starting_thread() || --allocations_until_failure)
        return false;
    errno = ENOMEM;
    return true;
}

UNCHECKED static void *counted(void *block)
{
    live_blocks += block != NULL;
    return block;
}

REPLACEMENT void *failing_malloc(size_t bytes)
{
    return fails() ? NULL : counted(real_malloc(bytes));
}

REPLACEMENT void *failing_calloc(size_t count, size_t bytes)
{
    return fails() ? NULL : counted(real_calloc(count, bytes));
}

REPLACEMENT void *failing_realloc(void *block, size_t bytes)
{
    if (fails())
        return NULL;
    live_blocks -= block != NULL;
    return counted(real_realloc(block, bytes));
}

REPLACEMENT void *failing_aligned_alloc(size_t alignment, size_t bytes)
{
    return fails() ? NULL : counted(real_memalign(alignment, bytes));
}

REPLACEMENT int failing_posix_memalign(void **block, size_t alignment, size_t bytes)
{
    *block = failing_aligned_alloc(alignment, bytes);
    return *block ? 0 : ENOMEM;
}

REPLACEMENT int failing_memfd_create(const char *name, unsigned flags)
{
    return fails() ? -1 : (int)syscall(SYS_memfd_create, name, flags);
}

REPLACEMENT long failing_mmap(void *place, size_t bytes, int rights, int flags, int file,
                              off_t start)
{
    return fails() ? -1 : syscall(SYS_mmap, place, bytes, rights, flags, file, start);
}

REPLACEMENT void counting_free(void *block)
{
    live_blocks -= block != NULL;
    real_free(block);
}

/* libcrypto keeps the texts of errors for each thread, even after they are cleared. */
static long count_live_blocks(void)
{
    OPENSSL_thread_stop();
    return COUNTS_BLOCKS ? live_blocks : 0;
}

void sweep(bool (*attempt)(void))
{
    /* A listener whose caller failed in mid-handshake says goodbye to nobody for this long. */
    setenv("SLEET_LINGER", "200ms", 1);
    /* What the libraries set up once is not ours to fail. */
    assert_true(attempt());
    size_t descriptors = count_descriptors();
    size_t mappings = count_shared_mappings();
    long stopped = 0;
    for (long failing = 1;; failing++) {
        long blocks = count_live_blocks();
        allocations_until_failure = failing;
        bool finished = attempt();
        bool failed_one = atomic_exchange(&allocations_until_failure, 0) <= 0;
        if (count_live_blocks() > blocks || count_descriptors() != descriptors ||
            count_shared_mappings() != mappings)
            fail_msg("failing allocation %ld leaves %ld blocks and %zd descriptors", failing,
                     count_live_blocks() - blocks, count_descriptors() - descriptors);
        stopped += !finished;
        if (!failed_one) {
            print_message("%ld allocations, of which %ld could not be done without\n", failing - 1,
                          stopped);
            assert_true(finished && stopped > 0);
            return;
        }
    }
}
