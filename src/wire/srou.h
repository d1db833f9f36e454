/* The segment-routing header that goes in front of a packet which passes relays, and the two
 * packets that relays themselves speak. It follows the IPv4 layout of draft-zartbot-sr-udp-00, with
 * the extensions in docs/routes.md. */
#pragma once

#include "base/address.h"
#include "wire/cursor.h"
#include "wire/hash.h"

enum {
    SROU_MAGIC = 0x00,
    MAX_SROU_BYTES = 255,
    MAX_SEGMENTS = 11, /* the destination included; what fits with IPv6 */
    TOKEN_BYTES = 8,
    MAX_SEGMENT_NAME_LENGTH = 32,
};

/* A segment is a relay, the destination, or a name. Names are held as addresses that start with
 * 255, and belong to the relay before them, for which each is a binding or a function. */
struct srou {
    uint64_t key_id; /* the tenant's */
    uint8_t token[TOKEN_BYTES];
    bool retraced; /* it ends at an address that was observed, perhaps a NAT's */
    /* Each relay counts it down, and the one that reaches 0 reports. 0 asks for nothing. */
    uint8_t report_after;
    uint8_t count;
    uint8_t next;                          /* the segment that it is on its way to */
    struct address source;                 /* as the first segment saw it; until then all zeros */
    struct address segments[MAX_SEGMENTS]; /* in the order of travel */
};

/* False unless it is 1 to 32 letters, digits, '-' and '_'. Letter case does not matter. The wire
 * has 24 bits of its hash, so a relay must refuse two names of its own that give one segment. */
MUST_CHECK bool segment_from_name(const char *name, size_t length, struct address *segment);
bool segment_is_name(const struct address *segment);

enum srou_fault { SROU_SOUND, SROU_MALFORMED, SROU_TOO_LONG, SROU_LOOP };

/* Reads the header at the start of a packet, and leaves `reader` at the payload. A sound one starts
 * and ends with an address, is on its way to one, and has none twice. The token is not checked. */
MUST_CHECK enum srou_fault srou_read(struct reader *reader, struct srou *header);
MUST_CHECK enum srou_fault srou_check(const struct srou *header);

/* Returns the header's length. */
size_t srou_write(const struct srou *header, uint8_t bytes[MAX_SROU_BYTES]);

/* Changes `report_after`, which was 0, in a header that has been written. */
void srou_ask_for_report(uint8_t *bytes, uint8_t report_after);

/* The token covers the source and the segments, so whoever changes those must mint again. `key` is
 * the tenant's `seal`. */
void srou_mint(struct srou *header, const struct hmac_key *key);
MUST_CHECK bool srou_verify(const struct srou *header, const struct hmac_key *key);

/* The way from segment `next` back to the source, which must be known. It is not minted yet. */
void srou_reverse(const struct srou *arrived, struct srou *back);

/* The relays before segment `next`. */
uint8_t srou_relays_passed(const struct srou *header);

/* ---- Reports: a relay's word to the source of a packet that had a good token ---- */

enum { PACKET_REPORT = 0x50, PACKET_REGISTRATION = 0x51, QUOTE_BYTES = 24, REPORT_BYTES = 63 };

enum report_reason {
    REPORT_SEEN = 0,         /* it was asked for; the subject is the packet's source */
    REPORT_NOT_ALLOWED = 1,  /* the subject is a segment that the tenant may not go to */
    REPORT_UNKNOWN_NAME = 2, /* the subject is no binding or function of the relay */
    REPORT_TOO_LONG = 3,     /* the subject is a binding, whose route does not fit */
    REPORT_LOOP = 4,         /* the subject is a binding, whose route repeats a segment */
    REPORT_UNROUTABLE = 5,   /* the subject is a segment to which the relay's host has no route */
};

/* Only a payload of REPORT_BYTES or more is reported on, so that no report is the larger. */
struct report {
    uint8_t reason;
    uint8_t hop; /* 1 for the first relay */
    struct address reporter;
    struct address subject;
    uint8_t quote[QUOTE_BYTES]; /* how the payload began */
};

void report_write(const struct report *report, uint8_t bytes[REPORT_BYTES]);
MUST_CHECK bool report_read(struct reader *reader, struct report *report);

/* What a refusal says of its subject, such as "may not go to". */
const char *report_reason_text(uint8_t reason);

/* ---- Registrations: an endpoint behind a NAT tells a relay where it can be reached ----
 *
 * One is addressed to the relay itself, and asks for a report, from which the endpoint learns how
 * it is seen. The relay believes only one that comes from the address that it states as observed,
 * so a replay gains nothing. */

enum { REGISTRATION_BYTES = REPORT_BYTES, REGISTRATION_SECONDS = 60 };

struct registration {
    struct address advertised; /* the destination that callers name */
    struct address observed;
};

void registration_write(const struct registration *registration, const struct hmac_key *key,
                        uint8_t bytes[REGISTRATION_BYTES]);
MUST_CHECK bool registration_read(struct reader *reader, const struct hmac_key *key,
                                  struct registration *registration);
