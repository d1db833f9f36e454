#include "process_support.h"

#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

pid_t spawn(const char *const *arguments)
{
    pid_t process = 0;
    REQUIRE(posix_spawnp(&process, arguments[0], NULL, NULL, (char **)arguments, environ) == 0);
    return process;
}

int await_exit(pid_t process)
{
    int status = 0;
    assert_int_equal(waitpid(process, &status, 0), process);
    return status;
}

pid_t start_server(void)
{
    return SPAWN(ECHO_SERVER, own_address());
}

void signal_server(pid_t server, int number)
{
    assert_int_equal(kill(server, number), 0);
    assert_int_equal(waitpid(server, NULL, WUNTRACED), server);
}

void ask(sleet_endpoint *endpoint, sleet_peer peer)
{
    assert_ok(sleet_receive(endpoint, peer, new_buffer(4), 4, 0, NULL));
    assert_ok(sleet_send(endpoint, peer, "ping", 4, 0, NULL));
}

struct sleet_completion expect_answer(sleet_endpoint *endpoint, int status)
{
    struct sleet_completion done[2];
    for (size_t index = 0; index < 2; index++) {
        assert_int_equal(sleet_wait(endpoint, &done[index], 1, DEADLINE_MS), 1);
        assert_string_equal(sleet_status_text(done[index].status), sleet_status_text(status));
    }
    assert_int_not_equal(done[0].operation, done[1].operation);
    return done[1];
}

/* A short timeout may pass before a new process is listening. */
sleet_peer reach_server(sleet_endpoint *endpoint)
{
    sleet_endpoint *patient = open_endpoint("");
    ask(patient, add_by_address(patient, own_address()));
    expect_answer(patient, SLEET_OK);
    assert_ok(close_endpoint(patient));
    sleet_peer peer = add_by_address(endpoint, own_address());
    ask(endpoint, peer);
    expect_answer(endpoint, SLEET_OK);
    await_route(endpoint, peer);
    return peer;
}
