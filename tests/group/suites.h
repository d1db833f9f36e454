/* Each runs its tests, and returns how many failed. */
#pragma once

#include "stage.h"
#include "testing.h"

int run_api_tests(void);
int run_hostile_tests(void);
int run_join_tests(void);

/* The member's join or call has returned this status, with a reason that contains `words`. */
void assert_outcome(const struct sim_member *member, int status, const char *words);
