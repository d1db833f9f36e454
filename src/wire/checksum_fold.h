/* CRC-32C by carry-less multiplication, on x86-64 processors that have it for 256-bit vectors. It
 * copies nearly twice as fast as the CRC instruction, which needs each word in an integer register.
 */
#pragma once

#include "base/basics.h"

enum { FOLD_BLOCK_BYTES = 128 };

/* Castagnoli's, with its bits reversed. */
#define CRC_POLYNOMIAL UINT32_C(0x82f63b78)

/* False if this processor cannot fold. */
bool fold_prepare(void);

/* `length` is a multiple of FOLD_BLOCK_BYTES, and not 0. Also copies, unless `copy` is NULL. */
uint32_t fold_add(uint32_t crc, const uint8_t *bytes, size_t length, uint8_t *copy);
