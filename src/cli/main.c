/* The sleet command: finds the subcommand and runs it. */
#include <fcntl.h>
#include <sleet/sleet.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/basics.h"
#include "cli/commands.h"
#include "cli/failure.h"

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"doctor", doctor_command, "Check this host, and the way to a peer, and say what to mend"},
    {"forward", forward_command, "Carry TCP connections through a node, as ssh -L does"},
    {"keygen", keygen_command, "Write a new tenant's key to a file"},
    {"memory", memory_command, "Put, get, list and free values in a pool of memory nodes"},
    {"node", node_command, "Relay routed packets, and host a node's services"},
    {"perf", perf_command, "Measure messages or remote memory between two hosts"},
    {"ping", ping_command, "Time round trips on each path to an endpoint or a node"},
    {"run", run_command, "Run an MPI job over Sleet, as in 'sleet run mpirun -np 8 ./app'"},
    {"sim", sim_command, "Run a workload on a simulated fabric of up to 1,024 hosts"},
    {"stat", stat_command, "Print the counters, peers and paths of this user's Sleet processes"},
    {"top", top_command, "Show this user's Sleet processes, their peers and paths, live"},
    {"trace", trace_command, "Time a route hop by hop, and show where it ends"},
};

static void print_help(void)
{
    puts("Usage: sleet COMMAND [FLAG...]\n"
         "       sleet --help | --version\n"
         "\n"
         "Reliable messages and remote memory over every path of an IP network.\n"
         "\n"
         "Commands:");
    for (size_t i = 0; i < ARRAY_LENGTH(commands); i++)
        printf("  %-8s %s\n", commands[i].name, commands[i].summary);
    puts("\n"
         "'sleet COMMAND --help' lists a command's flags.\n"
         "The exit status is 0 for success, 1 if the work failed, and 2 for a wrong command line.");
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2)
        return fail_usage("no command given; 'sleet --help' lists them");
    const char *name = argv[1];
    if (strcmp(name, "help") == 0 && argc > 2) {
        static char help[] = "--help";
        name = argv[1] = argv[2];
        argv[2] = help;
    }
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_help();
        return EXIT_OK;
    }
    if (strcmp(name, "--version") == 0) {
        printf("sleet %s\n", sleet_version());
        return EXIT_OK;
    }
    for (size_t i = 0; i < ARRAY_LENGTH(commands); i++)
        if (strcmp(name, commands[i].name) == 0)
            return commands[i].run(argc - 1, argv + 1);
    return fail_usage("unknown command '%s'; 'sleet --help' lists them", name);
}

/* The first file or socket to be opened would take a closed descriptor's number, and get what we
 * print. The stand-in can be neither read nor written. */
static void reserve_standard_descriptors(void)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/", O_PATH | O_CLOEXEC);
}

int main(int argc, char **argv)
{
    reserve_standard_descriptors();
    /* A program that reads our output through a pipe wants each row when it happens. */
    setvbuf(stdout, NULL, _IOLBF, 0);
    int code = dispatch(argc, argv);
    if ((fflush(stdout) != 0 || ferror(stdout)) && code == EXIT_OK)
        return fail("cannot write to standard output");
    return code;
}
