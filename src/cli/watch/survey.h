/* Looks at all the chosen endpoints, again and again, with rates from one look to the next. */
#pragma once

#include "cli/watch/subject.h"

/* How often to see whether a look is complete. */
enum { SURVEY_POLL_MILLISECONDS = 5 };

enum sort_key { SORT_RATE, SORT_LOSS, SORT_ROUND_TRIP, SORT_ADDRESS, SORT_KEYS };

extern const char *const SORT_WORDS[SORT_KEYS];

/* Set the first four, and zero the rest. */
struct survey {
    const pid_t *processes; /* with none, all are looked at */
    size_t process_count;
    bool wants_all_paths;
    ino_t wants_paths_of; /* one subject's inode, or 0 */

    struct subject_list shown; /* the latest complete look */
    struct subject_list earlier;
    struct subject_list pending;
};

/* Begins a look. False, with errno set, if it cannot. */
bool survey_begin(struct survey *survey);

/* Prints why that failed, and returns an enum exit_code. */
int survey_fail(int cause);

/* Returns whether the look is complete, and now shown. */
bool survey_collect(struct survey *survey);
void survey_free(struct survey *survey);

/* The shown subjects, or the peers of one, in this order. The caller frees the array, which is NULL
 * without memory. */
const struct subject **survey_sort_subjects(const struct survey *survey, enum sort_key key);
const struct peer_view **survey_sort_peers(const struct subject *subject, enum sort_key key);
