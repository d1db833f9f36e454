#include "suites.h"

void assert_outcome(const struct sim_member *member, int status, const char *words)
{
    struct sleet_error error = {""};
    int outcome = group_outcome(member->group, &error);
    assert_false(member->is_waiting);
    assert_contains(error.reason, words);
    assert_int_equal(outcome, status);
}

int main(void)
{
    return run_join_tests() + run_hostile_tests() + run_api_tests() != 0;
}
