/* What a step must be like, as far as that can be judged without its region. A client checks it to
 * fail early, and a node because it trusts no client. */
#pragma once

#include "memory/protocol/chain_message.h"

/* A payload's length after a step that only its node understands. */
#define UNKNOWN_LENGTH SIZE_MAX

/* The bytes that the step covers in this message. */
static inline uint64_t step_span(const struct chain_header *header, const struct chain_step *step)
{
    return header->flags & CHAIN_SLICED ? header->slice_length : step->length;
}

/* Whether the instruction treats each element apart, so that it can run slice by slice. */
bool step_can_be_sliced(const struct chain_step *step);

bool step_changes_memory(const struct chain_step *step);

/* Returns an enum sleet_status, for a step that meets a payload of this length. */
int step_check(const struct chain_header *header, const struct chain_step *step,
               uint64_t region_length, size_t payload_length);

size_t step_payload_after(const struct chain_header *header, const struct chain_step *step,
                          size_t payload_length);
