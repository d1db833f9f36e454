/* Peers in processes of their own. They die with the test, so a failure leaves none behind. */
#pragma once

#include "remote_support.h"

#include <sys/types.h>

enum { ECHO_KEY = 1, ECHO_REGION_BYTES = MEBIBYTE };

#define SPAWN(...) spawn((const char *[]){__VA_ARGS__, NULL})
pid_t spawn(const char *const *arguments);

/* Returns its wait status. */
int await_exit(pid_t process);

/* An echo server at own_address(). */
pid_t start_server(void);

/* Returns once it has stopped or ended. */
void signal_server(pid_t server, int number);

/* Posts a send and the receive for its echo. */
void ask(sleet_endpoint *endpoint, sleet_peer peer);

/* Both operations end the same way, in either order. Returns the later. */
struct sleet_completion expect_answer(sleet_endpoint *endpoint, int status);

/* Connects to the echo server, by the test's route. */
sleet_peer reach_server(sleet_endpoint *endpoint);
