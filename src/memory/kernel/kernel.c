#include "memory/kernel/set.h"

#include <stdatomic.h>

const struct kernel_set *const kernel_sets[] = {
#if defined(__x86_64__)
    &avx512_kernels,
    &avx2_kernels,
#elif defined(__aarch64__)
    &neon_kernels,
#endif
    &scalar_kernels,
    NULL,
};

/* Asking the processor takes microseconds in a virtual machine. Threads that race here agree. */
const struct kernel_set *kernel_fastest_set(void)
{
    static _Atomic(const struct kernel_set *) fastest;
    for (size_t index = 0; !fastest && kernel_sets[index]; index++)
        if (kernel_sets[index]->usable())
            fastest = kernel_sets[index];
    return fastest;
}

kernel *kernel_find(unsigned function, unsigned type)
{
    const struct kernel_set *set = kernel_fastest_set();
    if (type >= ARRAY_LENGTH(set->kernels) || function >= ARRAY_LENGTH(set->kernels[0]))
        return NULL;
    return set->kernels[type][function];
}

size_t kernel_element_bytes(unsigned type)
{
    return element_format_of(type).bytes;
}
