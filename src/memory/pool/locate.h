/* Finding a name's committed value, or the true reason why these nodes cannot give one. */
#pragma once

#include "memory/pool/layout.h"

/* Fills in a layout that is all zeros but for its site. Clear it whatever this returns. */
int locate_value(struct layout *layout, struct sleet_error *error);

/* Judges what other sets of nodes have stored among the `parts` of the site's name. Returns
 * SLEET_OK if nothing; SLEET_ERROR_DAMAGED if it is ours, but a node has since lost its memory;
 * SLEET_ERROR_MISMATCH if the list of nodes differs; or the failure of a read. */
int locate_foreign(struct site *site, const struct inventory *parts, struct sleet_error *error);

/* For a name that has no head and nothing foreign. Returns the status. */
int locate_report_absence(struct site *site, struct sleet_error *error);

/* For a region of the value that was there and has gone: says why, and returns the status. */
int locate_explain_loss(struct layout *layout, size_t node, bool committed,
                        struct sleet_error *error);
