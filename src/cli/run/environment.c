#include "cli/run/environment.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/config.h"
#include "cli/failure.h"
#include "cli/run/installation.h"
#include "cli/run/open_mpi.h"
#include "cli/run/variables.h"
#include "wire/key.h"

/* MPICH's launcher passes on every variable. Open MPI's must be made to pass these. */
static const char *const job_prefixes[] = {"SLEET_", "FI_"};

int environment_add_fresh_key(void)
{
    struct key key;
    if (getentropy(key.bytes, sizeof key.bytes) != 0)
        return fail("cannot get random bytes: %m");
    char text[KEY_TEXT_BYTES];
    text[key_format(&key, text) - 1] = '\0';
    int code = variable_set(JOB_KEY_VARIABLE, strrchr(text, '\n') + 1);
    wipe(&key, sizeof key);
    wipe(text, sizeof text);
    return code;
}

static int visit_job_variables(int (*visit)(const char *name, const char *value))
{
    int code = EXIT_OK;
    for (size_t i = 0; i < ARRAY_LENGTH(job_prefixes) && code == EXIT_OK; i++)
        code = variables_visit(job_prefixes[i], visit);
    return code;
}

static int pack(const char *name, const char *value)
{
    char *carried;
    if (asprintf(&carried, CARRIED_PREFIX "%s", name) < 0)
        return fail("out of memory");
    int code = variable_set(carried, value);
    free(carried);
    return code;
}

/* An agent of the user's own runs after ours. */
static int carry_by_agent(const char *agent)
{
    int code = visit_job_variables(pack);
    if (code == EXIT_OK)
        code = variable_prepend("OMPI_MCA_orte_fork_agent", agent, " ");
    return code == EXIT_OK ? variable_prepend("PRTE_MCA_odls_base_exec_agent", agent, " ") : code;
}

static int list_name(const char *name, const char *value)
{
    (void)value;
    bool has_own_list = getenv("OMPI_MCA_mca_base_env_list");
    return variable_prepend(has_own_list ? "OMPI_MCA_mca_base_env_list"
                                         : "OMPI_MCA_mca_base_env_list_internal",
                            name, ";");
}

/* The first is for Open MPI 4, whose --tune files fill the same list; the second is for 5. */
static int carry_by_lists(void)
{
    int code = visit_job_variables(list_name);
    return code == EXIT_OK ? variable_prepend("PMIX_MCA_pmdl_ompi_include_envars",
                                              "OMPI_*,OPAL_*,SLEET_*,FI_*", ",")
                           : code;
}

/* Open MPI splits an agent's name at spaces, and gives it to the remote shell in double quotes. */
static bool can_name_agent(const char *path)
{
    return !strpbrk(path, " \t\n\"'`$\\!");
}

int environment_select_sleet(const char *folder)
{
    if (strchr(folder, ':'))
        return fail("libfabric cannot load a provider from %s, since that has a ':'", folder);
    int code = variable_prepend("FI_PROVIDER_PATH", folder, ":");
    if (code == EXIT_OK)
        code = variable_set("MPIR_CVAR_CH4_NETMOD", "ofi");
    if (code == EXIT_OK)
        code = open_mpi_steer(true);
    if (code != EXIT_OK)
        return code;
    char agent[PATH_MAX + sizeof RANK_AGENT_FILE];
    snprintf(agent, sizeof agent, "%s/" RANK_AGENT_FILE, folder);
    return can_name_agent(agent) ? carry_by_agent(agent) : carry_by_lists();
}
