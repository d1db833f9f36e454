/* sleet-rank: under `sleet run`, Open MPI starts each rank through this program. It unpacks the
 * job's variables, checks that the rank can and will use Sleet, and then becomes the rank.
 *
 * Open MPI's own ways to forward variables do not serve: -x needs the command line, and
 * mca_base_env_list is an error beside the user's -x. */
#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/failure.h"
#include "cli/run/installation.h"
#include "cli/run/open_mpi.h"
#include "cli/run/supervise.h"
#include "cli/run/variables.h"

/* What the user gave with -x is there already, and stays. */
static int unpack(const char *carried, const char *value)
{
    const char *name = carried + strlen(CARRIED_PREFIX), *present = getenv(name);
    return present && *present ? EXIT_OK : variable_set(name, value);
}

static int offer_provider(const char *folder)
{
    char path[PATH_MAX], host[HOST_NAME_MAX + 1] = "";
    snprintf(path, sizeof path, "%s/" PROVIDER_FILE, folder);
    gethostname(host, sizeof host - 1);
    if (access(path, R_OK) != 0)
        return fail("host %s cannot read %s: %m; install Sleet at the same path on every host",
                    host, path);
    const char *present = getenv("FI_PROVIDER_PATH");
    size_t length = strlen(folder);
    if (present && strcspn(present, ":") == length && strncmp(present, folder, length) == 0)
        return EXIT_OK;
    return variable_prepend("FI_PROVIDER_PATH", folder, ":");
}

/* Open MPI looks for a bare name in its --path, then in PATH, and then in the working folder. */
static int become(char **command)
{
    char path[PATH_MAX];
    bool bare = !strchr(command[0], '/');
    const char *folders = bare ? getenv("OMPI_exec_path") : NULL;
    for (; folders && *folders; folders += strspn(folders, ":")) {
        int length = (int)strcspn(folders, ":");
        snprintf(path, sizeof path, "%.*s/%s", length, folders, command[0]);
        execv(path, command);
        folders += length;
    }
    execvp(command[0], command);
    if (bare && errno == ENOENT)
        execv(command[0], command);
    return fail_to_start(command[0]);
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return fail_usage("only 'sleet run' has a use for " RANK_AGENT_FILE);
    char self[PATH_MAX];
    if (!realpath("/proc/self/exe", self))
        return fail("cannot find " RANK_AGENT_FILE "'s own folder: %m");
    int code = variables_visit(CARRIED_PREFIX, unpack);
    if (code == EXIT_OK)
        code = offer_provider(dirname(self));
    if (code == EXIT_OK)
        code = open_mpi_steer(false);
    return code == EXIT_OK ? become(argv + 1) : code;
}
