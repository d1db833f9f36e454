/* The command line of `sleet run`. */
#include <sleet/tenant.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "cli/commands.h"
#include "cli/flags.h"
#include "cli/run/environment.h"
#include "cli/run/installation.h"
#include "cli/run/supervise.h"
#include "cli/run/variables.h"
#include "io/clock.h"
#include "io/placement.h"
#include "io/receipt.h"

static const char synopsis[] =
    "Usage: sleet run [FLAG...] COMMAND...\n"
    "\n"
    "Runs COMMAND so that the MPI jobs that it starts use Sleet on every host, as in\n"
    "'sleet run mpirun -np 8 ./app'. COMMAND may be Open MPI's or MPICH's launcher, or a script\n"
    "that calls one. Sleet must be at the same path on every host.\n"
    "\n"
    "The job gets a fresh key, which keeps strangers out. With --key-file it uses that file, "
    "which\n"
    "must be on every host, and encrypts. The transport's options reach every rank.\n"
    "\n"
    "The exit status is COMMAND's; 127 if it was not found, and 126 if it could not be run.";

/* A long job should not have to end before its user hears that it is on the wrong transport. */
static const uint64_t PATIENCE_NS = 60 * SECOND;

struct arguments {
    const char *encrypt, *strict;
};

/* Ranks start in other folders, and each reads the file for itself. */
static int use_key_file(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return fail_usage("a job's key file must be an ordinary file, for every rank to read");
    struct sleet_error error;
    uint64_t id;
    int result = sleet_key_identify(path, &id, &error);
    if (result < 0)
        return fail_setup(result, &error);
    unsetenv(JOB_KEY_VARIABLE);
    if (*path == '/')
        return variable_set("SLEET_KEY_FILE", path);
    char *folder = get_current_dir_name();
    int code = folder ? variable_set("SLEET_KEY_FILE", path) : fail("no working folder: %m");
    if (code == EXIT_OK)
        code = variable_prepend("SLEET_KEY_FILE", folder, "/");
    free(folder);
    return code;
}

static int choose_key(const struct arguments *given, const struct config *config)
{
    bool has_own = *config->key_file && strcmp(config->key_file, JOB_KEY_FILE) != 0;
    if (!has_own && *config->via)
        return fail_usage("--via needs --key-file, since relays serve only keys that they hold");
    int code = has_own ? use_key_file(config->key_file) : environment_add_fresh_key();
    return code == EXIT_OK && given->encrypt ? variable_set("SLEET_PROTECTION", "encrypt") : code;
}

/* The ranks' interface need not exist on the host that launches them. */
static struct host own_host(const struct config *config)
{
    struct config usual;
    config_init(&usual);
    struct placement placement;
    if (placement_choose(config, &placement, NULL) != SLEET_OK &&
        placement_choose(&usual, &placement, NULL) != SLEET_OK)
        return host_from_ipv4((uint8_t[]){127, 0, 0, 1});
    return placement.local.identity.hosts[0];
}

static int prepare(const struct command_line *line, const struct arguments *given,
                   struct receipt *receipt)
{
    struct config config;
    int code = flags_resolve_options(line->options, &config);
    if (code != EXIT_OK)
        return code;
    char folder[PATH_MAX];
    if (!installation_find(folder))
        return fail("there is no " PROVIDER_FILE " in %s; build or install Sleet again", folder);
    code = choose_key(given, &config);
    if (code != EXIT_OK)
        return code;
    struct host host = own_host(&config);
    if (!receipt_expect(receipt, &host))
        return fail("cannot prepare the job: %m");
    return environment_select_sleet(folder);
}

/* Returns whether the job used Sleet. */
static bool watch(struct child *child, const struct receipt *receipt)
{
    if (child_await(child, monotonic_ns() + PATIENCE_NS))
        return receipt_has_come(receipt);
    bool used = receipt_has_come(receipt);
    if (!used)
        fail("warning: after a minute, no process of this job has reported using Sleet");
    child_await(child, NEVER);
    return used || receipt_has_come(receipt);
}

static int run(const struct command_line *line, void *arguments)
{
    const struct arguments *given = arguments;
    if (!line->operand_count)
        return fail_usage("give a command, as in 'sleet run mpirun -np 8 ./app'");
    struct receipt receipt = {.file = -1, .socket = -1};
    struct child child;
    int code = prepare(line, given, &receipt);
    if (code == EXIT_OK)
        code = child_start(&child, line->operands);
    bool used = code == EXIT_OK && watch(&child, &receipt);
    receipt_close(&receipt);
    if (code != EXIT_OK)
        return code;
    if (!used && WIFEXITED(child.status))
        fail("%sno process of this job reported using Sleet. Either it did not get through "
             "MPI_Init, or its MPI took another transport; 'sleet doctor' checks the MPIs",
             given->strict ? "" : "warning: ");
    code = child_end_alike(&child);
    return code == EXIT_OK && !used && given->strict ? EXIT_FAILED : code;
}

int run_command(int argc, char **argv)
{
    struct arguments given = {0};
    const struct flag flags[] = {
        {"encrypt", NULL, "Encrypt all traffic between hosts, and not only admit the job's ranks",
         &given.encrypt},
        {"strict", NULL, "Exit with 1 in place of 0 if no process of the job used Sleet",
         &given.strict},
        {0},
    };
    static const struct option_default library_defaults[] = {{0}};
    struct command_line line = {
        .synopsis = synopsis, .flags = flags, .defaults = library_defaults, .wraps_command = true};
    return flags_run(&line, argc, argv, run, &given);
}
