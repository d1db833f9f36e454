/* The checks on a machine with no operating system and no C library. */
#include "../checks.h"

#include <string.h>

enum { CONSOLE_PORT = 0xe9, SHUTDOWN_PORT = 0x8900 };

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved */
void *memcpy(void *to, const void *from, size_t length)
{
    void *at = to;
    __asm__ volatile("rep movsb" : "+D"(at), "+S"(from), "+c"(length) : : "memory");
    return to;
}

void *memset(void *to, int byte, size_t length)
{
    void *at = to;
    __asm__ volatile("rep stosb" : "+D"(at), "+c"(length) : "a"(byte) : "memory");
    return to;
}

int memcmp(const void *left, const void *right, size_t length)
{
    for (const uint8_t *a = left, *b = right; length--; a++, b++)
        if (*a != *b)
            return *a - *b;
    return 0;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static void put(uint16_t port, const char *text)
{
    for (; *text; text++)
        __asm__ volatile("outb %0, %1" : : "a"(*text), "d"(port));
}

static void print_number(const char *label, uint64_t value)
{
    put(CONSOLE_PORT, label);
    for (int shift = (63 - __builtin_clzll(value | 1)) / 4 * 4; shift >= 0; shift -= 4)
        put(CONSOLE_PORT, (char[]){"0123456789abcdef"[value >> shift & 15], 0});
}

static void finish(const char *set, const char *verdict)
{
    put(CONSOLE_PORT, "\nkernels: ");
    put(CONSOLE_PORT, set);
    put(CONSOLE_PORT, verdict);
    put(SHUTDOWN_PORT, "Shutdown");
}

static uint64_t excused;

/* Bochs 2.7 rounds ties away from zero when it converts to float16. That is told from a fault of
 * ours by its doing just the same to the AVX2 kernel, which real processors check. */
static bool is_the_emulators_fault(const struct mismatch *mismatch)
{
    if (mismatch->type != SLEET_FLOAT16 || mismatch->given != mismatch->expected + 1)
        return false;
    uint16_t left[16] = {mismatch->left}, right[16] = {mismatch->right};
    avx2_kernels.kernels[SLEET_FLOAT16][mismatch->function](left, left, right, 16);
    return left[0] == mismatch->given;
}

void check_failed(const struct mismatch *mismatch)
{
    if (is_the_emulators_fault(mismatch)) {
        excused++;
        return;
    }
    print_number("\nkernels: in hexadecimal, function ", mismatch->function);
    print_number(", type ", mismatch->type);
    print_number(", element ", mismatch->index);
    print_number(": ", mismatch->left);
    print_number(" and ", mismatch->right);
    print_number(" give ", mismatch->given);
    print_number(", not ", mismatch->expected);
    finish(mismatch->set, " failed\n");
}

int main(void)
{
    check_each_kernel(check_special_values);
    check_each_kernel(check_random_values);
    check_each_kernel(check_all_short_patterns);
    check_each_kernel(check_alignments_and_tails);
    check_each_kernel(check_long_vectors);
    print_number("\nkernels: float16 ties that the emulator rounds wrongly: 0x", excused);
    finish(kernel_fastest_set()->name, " passed\n");
}
