/* The packets outside a connection: the four of the handshake and the inquiry, which share one
 * layout, and the reset. docs/wire.md has the layouts. */
#pragma once

#include "base/address.h"
#include "wire/noise.h"
#include "wire/packet.h"

enum {
    PROTOCOL_VERSION = 1,
    COOKIE_PROOF_BYTES = 16,
    SEAL_PROOF_BYTES = 16,
    TERMS_BYTES = 16,
    NOISE_MESSAGE_BYTES = NOISE_OVERHEAD_BYTES + TERMS_BYTES,
    MAX_GREETING_BYTES = 272,
};

enum refusal {
    REFUSAL_NONE,
    REFUSAL_VERSION,
    REFUSAL_FULL,
    REFUSAL_OTHER_ENDPOINT,
    REFUSAL_KEY,
    REFUSAL_NO_CONNECTION,
};

/* What an endpoint can do beyond the first release's messages. */
enum feature {
    FEATURE_REMOTE_MEMORY = 1 << 0,
    FEATURE_MATCHED_SEND = 1 << 1,
    OWN_FEATURES = FEATURE_REMOTE_MEMORY | FEATURE_MATCHED_SEND,
};

/* Shows that a caller receives at the address that it sends from, and when it last did. */
struct cookie {
    uint64_t issued_ns;
    uint8_t proof[COOKIE_PROOF_BYTES];
};

/* Shows that a holder of one key wrote every byte of a greeting. */
struct seal {
    bool present;
    uint64_t key_id;
    uint64_t place;             /* the same for a sender and for its successor at its addresses */
    const struct hmac_key *key; /* for writing */
    struct associated covered;  /* when read: the packet, up to the proof */
};

struct greeting {
    uint8_t type;
    uint8_t version; /* the highest spoken in a hello; the one chosen in an answer */
    uint8_t refusal;
    uint8_t features;
    uint8_t traffic_class;
    bool only_admits; /* it wants no encryption: in a hello the wish, in a welcome the outcome */
    uint64_t receiver_connection_id; /* 0 in a hello */
    uint64_t sender_connection_id;
    uint64_t wanted_endpoint_id; /* 0 for whoever listens there */
    uint64_t echo_ns;            /* the caller's clock, which answers repeat */
    struct cookie cookie;
    uint32_t flight_credit_bytes;
    uint32_t memory_credit_bytes;
    uint16_t packet_limit_bytes;
    uint16_t source_port;         /* as the sender knows it, to reveal a NAT */
    struct identity sender;       /* it lists hosts only if it is bound to them */
    const uint8_t *noise_message; /* NOISE_MESSAGE_BYTES, or NULL */
    struct seal seal;
};

/* Both write a whole packet, of at most MAX_GREETING_BYTES, and return its length. */
size_t greeting_write(uint8_t *packet, const struct greeting *greeting);
size_t reset_write(uint8_t *packet, uint64_t connection_id);

/* Both start at the packet's first byte, with the trailer cut off. */
MUST_CHECK bool greeting_read(struct reader *reader, struct greeting *greeting);
MUST_CHECK bool reset_read(struct reader *reader, uint64_t *connection_id);

/* For a greeting that was read, and has a seal. */
bool greeting_seal_is_right(const struct greeting *greeting, const struct hmac_key *key);

/* A digest of what stays the same when a hello or a welcome is repeated: its Noise payload. */
void greeting_terms(const struct greeting *greeting, uint8_t terms[TERMS_BYTES]);
