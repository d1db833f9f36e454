/* Noise_NNpsk0_25519_AESGCM_SHA256, of revision 34 of the Noise Protocol Framework:
 *
 *     ->  psk, e
 *     <-  e, ee
 *
 * A message is an ephemeral public key, the encrypted payload and a tag. Reading the first takes no
 * curve arithmetic, so a caller without the key cannot cause any. */
#pragma once

#include "wire/cipher.h"
#include "wire/hash.h"

enum { CURVE_BYTES = 32, NOISE_OVERHEAD_BYTES = CURVE_BYTES + TAG_BYTES };

/* Secret: wipe it afterwards. A call that has failed leaves it of no use. */
struct noise {
    uint8_t chaining_key[HASH_BYTES];
    uint8_t hash[HASH_BYTES];
    uint8_t private_key[CURVE_BYTES]; /* the caller fills it with random bytes before a write */
    uint8_t remote_key[CURVE_BYTES];
    bool has_first_message;
};

void noise_start(struct noise *noise, const void *prologue, size_t prologue_bytes,
                 const uint8_t shared_key[HASH_BYTES]);

/* The next message, which is NOISE_OVERHEAD_BYTES longer than its payload. `scratch` is borrowed.
 */
MUST_CHECK bool noise_write(struct noise *noise, struct cipher *scratch, const uint8_t *payload,
                            size_t payload_bytes, uint8_t *message);
MUST_CHECK bool noise_read(struct noise *noise, struct cipher *scratch, const uint8_t *message,
                           uint8_t *payload, size_t payload_bytes);

/* After both messages: the key with which each side sends. */
void noise_split(const struct noise *noise, uint8_t initiator_key[CIPHER_KEY_BYTES],
                 uint8_t responder_key[CIPHER_KEY_BYTES]);
