/* The command line of `sleet keygen`. */
#include <sleet/tenant.h>
#include <stdio.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/failure.h"
#include "cli/flags.h"

static const char synopsis[] =
    "Usage: sleet keygen FILE\n"
    "\n"
    "Writes a new tenant's key to FILE, readable by its owner alone. It never overwrites a file.\n"
    "Copy it to each of the tenant's hosts, and name it there with --key-file or SLEET_KEY_FILE.";

static int run(const struct command_line *line, void *arguments)
{
    (void)arguments;
    if (line->operand_count != 1)
        return fail_usage("give one file to write the key to, as in 'sleet keygen tenant.key'");
    if (strcmp(line->operands[0], "-") == 0)
        return fail_usage("a key is never printed; give a file to write it to");
    struct sleet_error error;
    int status = sleet_key_generate(line->operands[0], &error);
    return status < 0 ? fail_setup(status, &error) : EXIT_OK;
}

int keygen_command(int argc, char **argv)
{
    static const struct flag no_flags[] = {{0}};
    struct command_line line = {.synopsis = synopsis, .flags = no_flags};
    return flags_run(&line, argc, argv, run, NULL);
}
