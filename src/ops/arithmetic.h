/* What atomics do to memory. */
#pragma once

#include "wire/atomic.h"

/* `memory` is aligned to the type, and the function applies to it. `arrays` has the request's
 * operands and comparands, `bytes` of each. `results` gets the old elements, and may be `arrays`.
 */
void arithmetic_apply(unsigned function, unsigned type, uint8_t *memory, size_t bytes,
                      const uint8_t *arrays, uint8_t *results);
