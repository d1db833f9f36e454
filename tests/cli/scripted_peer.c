/* One side of the perf protocol on loopback that does as it is told, right or wrong.
 *
 *   scripted_peer STEP...
 *
 *   to=ADDRESS   talk to this endpoint; otherwise to whoever sent the last control message
 *   name         print our own address
 *   say=TEXT     send a control message
 *   hear         print the next control message other than a sign of life
 *   send=NUMBER  send that test message, of MESSAGE_BYTES
 *   spoil=NUMBER the same, with one bit wrong
 *   take         receive a test message
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/perf/pattern.h"
#include "cli/perf/protocol.h"

enum { MESSAGE_BYTES = 100, PATIENCE_MS = 20000 };

static sleet_endpoint *endpoint;
static sleet_peer peer;

static void require(bool condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "scripted_peer: failed to %s\n", what);
        exit(1);
    }
}

static struct sleet_completion await_success(int posted, const char *what)
{
    struct sleet_completion completion;
    require(posted >= 0, what);
    require(sleet_wait(endpoint, &completion, 1, PATIENCE_MS) == 1, what);
    require(completion.status == SLEET_OK, what);
    return completion;
}

static void transmit(uint32_t channel, const void *buffer, size_t length, uint64_t tag)
{
    struct sleet_send_request request = {.size = sizeof request,
                                         .peer = peer,
                                         .buffer = buffer,
                                         .length = length,
                                         .tag = tag,
                                         .channel = channel};
    await_success(sleet_post_send(endpoint, &request), "send");
}

static void send_message(const char *number_text, bool spoiled)
{
    unsigned char message[MESSAGE_BYTES];
    uint64_t number = strtoull(number_text, NULL, 10);
    pattern_fill(message, sizeof message, number);
    message[MESSAGE_BYTES - 1] ^= spoiled;
    transmit(PERF_DATA_CHANNEL, message, sizeof message, number);
}

static void take_message(void)
{
    unsigned char message[MESSAGE_BYTES];
    await_success(sleet_receive(endpoint, peer, message, sizeof message, 0, NULL), "take");
}

static void hear(void)
{
    char text[PERF_CONTROL_BYTES];
    struct sleet_completion heard;
    do
        heard = await_success(perf_control_receive(endpoint, SLEET_ANY_PEER, text), "hear");
    while (memmem(text, heard.length, "alive", strlen("alive")));
    peer = heard.peer;
    printf("%.*s\n", (int)heard.length, text);
}

static void print_name(void)
{
    struct sleet_name name;
    char address[SLEET_ADDRESS_TEXT_BYTES];
    sleet_endpoint_name(endpoint, &name);
    sleet_name_format(&name, address);
    puts(address);
}

static void run_step(char *value)
{
    const char *verb = strsep(&value, "=");
    if (strcmp(verb, "name") == 0)
        print_name();
    else if (strcmp(verb, "hear") == 0)
        hear();
    else if (strcmp(verb, "take") == 0)
        take_message();
    else if (value && strcmp(verb, "to") == 0)
        require(sleet_peer_add(endpoint, value, &peer, NULL) == SLEET_OK, "add the peer");
    else if (value && strcmp(verb, "say") == 0)
        transmit(PERF_CONTROL_CHANNEL, value, strlen(value), 0);
    else if (value && (strcmp(verb, "send") == 0 || strcmp(verb, "spoil") == 0))
        send_message(value, strcmp(verb, "spoil") == 0);
    else
        require(false, "understand a step");
}

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    setenv("SLEET_LISTEN", "127.0.0.1:0", 1);
    require(sleet_open(NULL, &endpoint, NULL) == SLEET_OK, "open");
    for (int i = 1; i < argc; i++)
        run_step(argv[i]);
    sleet_close(endpoint);
    return 0;
}
