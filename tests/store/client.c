/* A client of the public API for test_nodes.py. It reads commands, one a line, and answers each
 * with a line: the status, then the result or the reason. Handles and bytes are in hexadecimal. */
#include "testing.h"

#include <sleet/memory.h>
#include <stdio.h>

static sleet_memory *memory;
static struct sleet_error error;
static uint8_t result[MEBIBYTE], given[MEBIBYTE];
static size_t result_length;
static char *rest;

static const char *word(void)
{
    const char *next = strtok_r(NULL, " \n", &rest);
    REQUIRE(next);
    return next;
}

static uint64_t number(void)
{
    return strtoull(word(), NULL, 10);
}

static struct sleet_handle handle(void)
{
    struct sleet_handle read;
    REQUIRE(bytes_from_hex(given, word()) == sizeof read);
    memcpy(&read, given, sizeof read);
    return read;
}

static int give(int status, const void *bytes, size_t length)
{
    memcpy(result, bytes, length);
    result_length = length;
    return status;
}

static int on_node(const char *command)
{
    const char *node = word();
    if (strcmp(command, "query") == 0) {
        struct sleet_memory_status about = {.size = sizeof about};
        return give(sleet_memory_query(memory, node, &about, &error), &about, sizeof about);
    }
    struct sleet_handle found = {0};
    const char *name = word();
    int status = strcmp(command, "allocate") == 0
                     ? sleet_memory_allocate(memory, node, name, number(), &found, &error)
                     : sleet_memory_look_up(memory, node, name, &found, &error);
    return give(status, &found, sizeof found);
}

/* A one-sided write that asks for a notice, which a node has no use for. */
static int write_with_notice(const struct sleet_handle *region)
{
    sleet_endpoint *endpoint;
    struct sleet_completion done;
    struct sleet_write_request request = {.size = sizeof request,
                                          .key = region->key,
                                          .buffer = "!",
                                          .length = 1,
                                          .flags = SLEET_DATA};
    REQUIRE(sleet_open(NULL, &endpoint, NULL) == SLEET_OK);
    REQUIRE(sleet_peer_add_name(endpoint, &region->node, &request.peer, NULL) == SLEET_OK);
    REQUIRE(sleet_post_write(endpoint, &request) == SLEET_OK);
    REQUIRE(sleet_wait(endpoint, &done, 1, -1) == 1);
    sleet_close(endpoint);
    return done.status;
}

static int on_region(const char *command)
{
    struct sleet_handle region = handle();
    if (strcmp(command, "free") == 0)
        return sleet_memory_free(memory, &region, &error);
    if (strcmp(command, "flush") == 0)
        return sleet_memory_flush(memory, &region, &error);
    if (strcmp(command, "notice") == 0)
        return write_with_notice(&region);
    if (strcmp(command, "write") == 0)
        return sleet_memory_write(memory, &region, 0, given, bytes_from_hex(given, word()), &error);
    if (strcmp(command, "copy") == 0) {
        struct sleet_handle target = handle();
        return sleet_memory_copy(memory, &target, 0, &region, 0, region.length, &error);
    }
    result_length = min_u64(region.length, sizeof result);
    return sleet_memory_read(memory, &region, 0, result, result_length, &error);
}

/* NAME COUNT (HANDLE OPERAND)... PAYLOAD */
static int run_plugin(void)
{
    static struct sleet_handle regions[SLEET_MAX_STEPS];
    static struct sleet_step steps[SLEET_MAX_STEPS];
    const char *name = word();
    struct sleet_chain chain = {.size = sizeof chain,
                                .steps = steps,
                                .step_count = number(),
                                .input = given,
                                .output = result,
                                .output_room = SLEET_MAX_PAYLOAD_BYTES};
    for (size_t index = 0; index < chain.step_count; index++) {
        regions[index] = handle();
        steps[index] = (struct sleet_step){.region = &regions[index],
                                           .length = regions[index].length,
                                           .operand = number(),
                                           .plugin = name,
                                           .instruction = SLEET_STEP_PLUGIN};
    }
    chain.input_length = bytes_from_hex(given, word());
    int status = sleet_chain_run(memory, &chain, &error);
    result_length = chain.output_length;
    return status;
}

static int obey(const char *command)
{
    if (strcmp(command, "plugin") == 0)
        return run_plugin();
    return strstr("query allocate look-up", command) ? on_node(command) : on_region(command);
}

int main(void)
{
    REQUIRE(sleet_memory_open(NULL, &memory, &error) == SLEET_OK);
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, stdin) > 0;) {
        result_length = 0;
        int status = obey(strtok_r(line, " \n", &rest));
        printf("%d %s", status, status < 0 ? error.reason : "");
        for (size_t index = 0; status == SLEET_OK && index < result_length; index++)
            printf("%02x", result[index]);
        putchar('\n');
        fflush(stdout);
    }
    free(line);
    sleet_memory_close(memory);
    return 0;
}
