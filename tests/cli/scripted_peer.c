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
 *   write=NUMBER, spoil-write=NUMBER
 *                as send and spoil, to the region whose key was last heard
 *   fail-to-write
 *                write there, and require a refusal
 *   lend         accept a test, with a region of zeros
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/perf/pattern.h"
#include "cli/perf/protocol.h"

enum { MESSAGE_BYTES = 100, PATIENCE_MS = 20000 };

static sleet_endpoint *endpoint;
static sleet_peer peer;
static uint64_t region_key;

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

static void write_with_notice(const void *buffer, uint64_t number)
{
    struct sleet_write_request request = {.size = sizeof request,
                                          .peer = peer,
                                          .key = region_key,
                                          .buffer = buffer,
                                          .length = MESSAGE_BYTES,
                                          .data = number,
                                          .flags = SLEET_DATA};
    await_success(sleet_post_write(endpoint, &request), "write");
}

static void fail_to_write(void)
{
    struct sleet_completion done;
    require(sleet_write(endpoint, peer, region_key, 0, "x", 1, NULL) >= 0 &&
                sleet_wait(endpoint, &done, 1, PATIENCE_MS) == 1 &&
                (done.status == SLEET_ERROR_DENIED || done.status == SLEET_ERROR_NO_REGION),
            "be refused");
}

static void lend(void)
{
    static uint64_t zeros[MESSAGE_BYTES];
    struct sleet_region region = {.size = sizeof region,
                                  .buffer = zeros,
                                  .length = sizeof zeros,
                                  .flags = SLEET_REGION_READ | SLEET_REGION_WRITE};
    require(sleet_region_register(endpoint, &region, &region_key) >= 0, "register");
    json_t *accept = perf_accept_encode(&(struct perf_plan){.test = PERF_READ}, region_key);
    require(perf_control_send(endpoint, peer, accept) >= 0, "accept");
}

static void send_message(const char *verb, const char *number_text)
{
    unsigned char message[MESSAGE_BYTES];
    uint64_t number = strtoull(number_text, NULL, 10);
    pattern_fill(message, sizeof message, number);
    message[MESSAGE_BYTES - 1] ^= strstr(verb, "spoil") != NULL;
    if (strstr(verb, "write"))
        write_with_notice(message, number);
    else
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
    json_t *message = perf_control_parse(&heard), *key = json_object_get(message, "key");
    if (key)
        region_key = (uint64_t)json_integer_value(key);
    json_decref(message);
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
    else if (strcmp(verb, "lend") == 0)
        lend();
    else if (strcmp(verb, "fail-to-write") == 0)
        fail_to_write();
    else if (value && strcmp(verb, "to") == 0)
        require(sleet_peer_add(endpoint, value, &peer, NULL) == SLEET_OK, "add the peer");
    else if (value && strcmp(verb, "say") == 0)
        transmit(PERF_CONTROL_CHANNEL, value, strlen(value), 0);
    else if (value && (strcmp(verb, "send") == 0 || strstr(verb, "spoil") || strstr(verb, "write")))
        send_message(verb, value);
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
