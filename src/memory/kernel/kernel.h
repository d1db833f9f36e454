/* Vector arithmetic, which gives the same bits on every processor, whatever the thread's
 * floating-point modes. docs/arithmetic.md says what they are. */
#pragma once

#include "base/basics.h"
#include "sleet/remote.h"

/* target[i] = left[i] FUNCTION right[i], for `count` elements. The arrays may have any alignment.
 * `target` may be `left` or `right`, and otherwise overlaps neither. */
typedef void kernel(void *target, const void *left, const void *right, size_t count);

/* The fastest that this processor can run, or NULL if the function does not apply to the type. */
kernel *kernel_find(unsigned function, unsigned type);

/* The size of an element of any enum sleet_type, or 0. */
size_t kernel_element_bytes(unsigned type);
