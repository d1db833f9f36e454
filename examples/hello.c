/* Two endpoints in one process, and a message from one to the other.
 *
 *     cc hello.c -lsleet && ./a.out
 */
#include <sleet/sleet.h>
#include <stdio.h>

enum { GREETING_TAG = 7 };

static int fail(const char *reason)
{
    fprintf(stderr, "hello: %s\n", reason);
    return 1;
}

int main(void)
{
    struct sleet_error error;
    sleet_endpoint *sender, *receiver;
    if (sleet_open(NULL, &sender, &error) || sleet_open(NULL, &receiver, &error))
        return fail(error.reason);

    /* Between processes, pass the name along by any means, or use sleet_peer_add(). */
    struct sleet_name name;
    sleet_peer peer;
    sleet_endpoint_name(receiver, &name);
    if (sleet_peer_add_name(sender, &name, &peer, &error))
        return fail(error.reason);

    static const char GREETING[] = "hello over every path";
    char text[64];
    if (sleet_receive(receiver, SLEET_ANY_PEER, text, sizeof text, GREETING_TAG, NULL) ||
        sleet_send(sender, peer, GREETING, sizeof GREETING, GREETING_TAG, NULL))
        return fail("an operation was refused");

    /* Nobody polls the sender, so its helper thread does the work. */
    struct sleet_completion done;
    if (sleet_wait(receiver, &done, 1, 10000) != 1 || done.status != SLEET_OK)
        return fail("no message came");
    printf("received %d bytes: %s\n", (int)done.length, text);
    return sleet_close(sender) || sleet_close(receiver);
}
