/* Who the members of a measured group are, and starting them. */
#include "cli/perf/allreduce.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/basics.h"
#include "cli/failure.h"
#include "cli/values.h"

/* A value as typed, and the flag or the variable that it came from. */
struct source {
    const char *name, *text;
};

static struct source variable(const char *name)
{
    const char *text = getenv(name);
    return (struct source){name, text && *text ? text : NULL};
}

int members_read(const char *rank, const char *members, struct allreduce_plan *plan, bool *has_rank)
{
    static const char *const LAUNCHERS[][2] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                               {"PMI_RANK", "PMI_SIZE"},
                                               {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}};
    struct source own = {"--rank", rank}, all = {"--members", members};
    for (size_t index = 0; index < ARRAY_LENGTH(LAUNCHERS) && !own.text && !all.text; index++) {
        if (variable(LAUNCHERS[index][0]).text && variable(LAUNCHERS[index][1]).text) {
            own = variable(LAUNCHERS[index][0]);
            all = variable(LAUNCHERS[index][1]);
        }
    }
    if (!all.text)
        return fail_usage("--test allreduce needs --members, unless an MPI launcher starts it");
    *has_rank = own.text;
    int code = value_read_count32(all.name, all.text, 1, SLEET_MAX_GROUP_MEMBERS, &plan->members);
    if (code != EXIT_OK)
        return code;
    return value_read_count32(own.name, own.text, 0, plan->members - 1, &plan->rank);
}

int members_run_one(const sleet_options *options, const char *address,
                    const struct allreduce_plan *plan)
{
    sleet_group *group;
    struct sleet_error error;
    int status = sleet_group_open(options, address, plan->rank, plan->members, &group, &error);
    return status < 0 ? fail_setup(status, &error) : allreduce_measure(group, plan);
}

/* An end of file in place of the address means that rank 0 has failed, and has said why. */
static int follow(const sleet_options *options, struct allreduce_plan plan, uint32_t rank,
                  const int ends[2])
{
    char address[SLEET_ADDRESS_TEXT_BYTES];
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close(ends[1]);
    plan.rank = rank;
    return read(ends[0], address, sizeof address) == sizeof address
               ? members_run_one(options, address, &plan)
               : EXIT_FAILED;
}

static int lead(const sleet_options *options, const struct allreduce_plan *plan, int descriptor)
{
    sleet_group *group;
    struct sleet_error error;
    int status = sleet_group_open(options, ":0", 0, plan->members, &group, &error);
    if (status < 0)
        return fail_setup(status, &error);
    struct sleet_name name;
    char address[SLEET_ADDRESS_TEXT_BYTES] = "";
    sleet_group_name(group, &name);
    sleet_name_format(&name, address);
    for (uint32_t rank = 1; rank < plan->members; rank++) {
        if (write(descriptor, address, sizeof address) != sizeof address) {
            sleet_group_close(group);
            return fail("cannot tell the members where to join: %s", strerror(errno));
        }
    }
    return allreduce_measure(group, plan);
}

/* The members fork before any endpoint has a thread, and learn rank 0's free port from a pipe. */
int members_run_all(const sleet_options *options, const struct allreduce_plan *plan)
{
    int ends[2], code = EXIT_OK, ending;
    if (pipe(ends) != 0)
        return fail("cannot make a pipe: %s", strerror(errno));
    for (uint32_t rank = 1; rank < plan->members && code == EXIT_OK; rank++) {
        pid_t child = fork();
        if (child == 0)
            return follow(options, *plan, rank, ends);
        if (child < 0)
            code = fail("cannot start member %" PRIu32 ": %s", rank, strerror(errno));
    }
    if (code == EXIT_OK)
        code = lead(options, plan, ends[1]);
    close(ends[0]);
    close(ends[1]);
    while (wait(&ending) > 0)
        if (code == EXIT_OK && ending != 0)
            code = fail("a member failed");
    return code;
}
