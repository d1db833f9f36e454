/* What a peer costs once its traffic has ended. */
#include "testing.h"
#include "transport/pair.h"

CASE(peer__an_idle_one_is_not_probed_before_the_timeout)
{
    struct pair *pair = pair_open();
    pair_send(pair, "", 0, 0, 0);
    pair_run(pair);
    size_t packets = pair->sent;
    uint64_t until_ns = pair->now_ns + pair->engines[SERVER].config.timeout_ns - SECOND;
    for (int step = 0; step < 100 && pair_step(pair, excess(until_ns, pair->now_ns)); step++)
        continue;
    assert_int_equal(pair->sent, packets);
    assert_int_equal(transport_deadline_ns(&pair->engines[CLIENT].transport), NEVER);
    pair_close(pair);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(peer__an_idle_one_is_not_probed_before_the_timeout),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
