/* The command line of `sleet memory`. */
#include <string.h>

#include "cli/auto/nodes.h"
#include "cli/commands.h"
#include "cli/failure.h"
#include "cli/flags.h"
#include "cli/memory/verbs.h"

static const char synopsis[] =
    "Usage: sleet memory put NAME FILE --pool NODES [--key-file FILE]\n"
    "       sleet memory get NAME FILE --pool NODES [--key-file FILE]\n"
    "       sleet memory list --pool NODES [--key-file FILE] [--json]\n"
    "       sleet memory free NAME --pool NODES [--key-file FILE] [--force]\n"
    "\n"
    "Keeps named values in a pool, striped over memory nodes ('sleet node --memory').\n"
    "FILE may be - for a pipe. A put that fails leaves the old value, and a get the old FILE.";

static const struct verb {
    const char *name;
    int (*run)(const struct memory_request *request);
    int operand_count;
    const char *operands;
} verbs[] = {
    {"put", memory_put, 2, "NAME and FILE"},
    {"get", memory_get, 2, "NAME and FILE"},
    {"list", memory_list, 0, "only flags"},
    {"free", memory_free, 1, "one NAME"},
};

/* Each text is NULL unless its flag was given. */
struct arguments {
    const char *pool, *json, *quiet, *force;
};

static const struct verb *find_verb(const char *name)
{
    for (size_t i = 0; i < ARRAY_LENGTH(verbs); i++)
        if (strcmp(verbs[i].name, name) == 0)
            return &verbs[i];
    return NULL;
}

static int run(const struct command_line *line, void *arguments)
{
    const struct arguments *given = arguments;
    if (!line->operand_count)
        return fail_usage("say what to do: put, get, list or free");
    const struct verb *verb = find_verb(line->operands[0]);
    if (!verb)
        return fail_usage("'%s' is not put, get, list or free", line->operands[0]);
    if (line->operand_count != 1 + verb->operand_count)
        return fail_usage("'sleet memory %s' takes %s", verb->name, verb->operands);
    const struct memory_request request = {
        .options = line->options,
        .nodes = flag_or_variable(given->pool, "SLEET_POOL"),
        .verb = verb->name,
        .name = verb->operand_count > 0 ? line->operands[1] : NULL,
        .file = verb->operand_count > 1 ? line->operands[2] : NULL,
        .json = given->json,
        .quiet = given->quiet,
        .force = given->force};
    if (!request.nodes)
        return fail_usage("give the pool's nodes, as --pool HOST:PORT,HOST:PORT or in SLEET_POOL");
    if (request.name && (!*request.name || strlen(request.name) > SLEET_MAX_VALUE_NAME_BYTES))
        return fail_usage("NAME must have from 1 to %d bytes", SLEET_MAX_VALUE_NAME_BYTES);
    if (request.force && verb->run != memory_free)
        return fail_usage("--force is for free");
    return verb->run(&request);
}

int memory_command(int argc, char **argv)
{
    struct arguments given = {0};
    const struct flag flags[] = {
        {"pool", "NODES",
         "The memory nodes, as HOST[:PORT],... in any order; the port is 7534 by default "
         "(SLEET_POOL)",
         &given.pool},
        {"json", NULL, "Print one JSON object a line: each value, or what was done", &given.json},
        {"quiet", NULL, "Show no progress bar", &given.quiet},
        {"force", NULL,
         "Free all that these nodes hold under the name, even if the value has other nodes or is "
         "still being put",
         &given.force},
        {0},
    };
    /* Someone is waiting, and nothing is left to deliver once a verb has its answer. */
    static const struct option_default defaults[] = {{"timeout", "5s"}, {"linger", "200ms"}, {0}};
    struct command_line line = {.synopsis = synopsis, .flags = flags, .defaults = defaults};
    return flags_run(&line, argc, argv, run, &given);
}
