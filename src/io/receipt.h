/* How `sleet run` learns that its job took Sleet, and no other transport. A rank writes to a file
 * that `sleet run` made or, where it cannot see that file, sends it a datagram. Any one will do,
 * since the ranks of a job must all use the same transport. */
#pragma once

#include "base/address.h"

#include <limits.h>

/* Holds "TOKEN ADDRESS:PORT FILE". */
#define RECEIPT_VARIABLE "SLEET_JOB_RECEIPT"

enum { RECEIPT_TOKEN_BYTES = 16 };

struct receipt {
    char token[RECEIPT_TOKEN_BYTES + 1];
    char path[PATH_MAX];
    int file;   /* or -1 */
    int socket; /* or -1 */
};

/* Listens on `host`, and sets the variable. It does without what it cannot open, and returns false
 * only for lack of memory or of random bytes. */
bool receipt_expect(struct receipt *receipt, const struct host *host);
bool receipt_has_come(const struct receipt *receipt);
void receipt_close(struct receipt *receipt);

/* A rank's side. Outside `sleet run` it does nothing. */
void receipt_send(void);
