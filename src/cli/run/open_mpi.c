#include "cli/run/open_mpi.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/basics.h"
#include "cli/failure.h"
#include "cli/run/variables.h"

/* With these, MPI_Init fails where Sleet cannot be used, and does not look further. */
static const struct requirement {
    const char *variable, *component;
} requirements[] = {
    {"OMPI_MCA_pml", "cm"},
    {"OMPI_MCA_mtl", "ofi"},
    {"OMPI_MCA_mtl_ofi_provider_include", "sleet"},
    {"FI_PROVIDER", "sleet"},
};

/* Open MPI and libfabric both take "a,b" for those alone, and "^a,b" for all but those. */
static bool permits(const char *list, const char *component)
{
    if (!list || !*list)
        return true;
    bool excludes = *list == '^';
    for (list += excludes; *list; list += strspn(list, ", ")) {
        size_t length = strcspn(list, ", ");
        if (length == strlen(component) && strncmp(list, component, length) == 0)
            return !excludes;
        list += length;
    }
    return excludes;
}

static int refuse(const char *variable)
{
    return fail("this job would not use Sleet, since its command sets %s to '%s'; remove that "
                "flag or variable, or run the job without 'sleet run'",
                variable, getenv(variable));
}

/* Windows have transports of their own. With no BTL but "self" they fail, or in Open MPI 4 go as
 * messages. Naming the one component to leave out keeps those for shared windows. */
static int steer_windows(bool insist)
{
    const char *btl = getenv("OMPI_MCA_btl"), *osc = getenv("OMPI_MCA_osc");
    int code = btl && strcmp(btl, "self") == 0 ? EXIT_OK : variable_set("OMPI_MCA_btl", "self,ofi");
    if (code != EXIT_OK || !permits(osc, "ucx"))
        return code;
    if (osc && *osc && *osc != '^' && !insist)
        return refuse("OMPI_MCA_osc");
    char list[256];
    snprintf(list, sizeof list, "^ucx%s%s", osc && *osc == '^' ? "," : "",
             osc && *osc == '^' ? osc + 1 : "");
    return variable_set("OMPI_MCA_osc", list);
}

int open_mpi_steer(bool insist)
{
    for (size_t i = 0; i < ARRAY_LENGTH(requirements); i++) {
        const struct requirement *needed = &requirements[i];
        int code = insist || permits(getenv(needed->variable), needed->component)
                       ? variable_set(needed->variable, needed->component)
                       : refuse(needed->variable);
        if (code != EXIT_OK)
            return code;
    }
    int code = variable_set("OMPI_MCA_osc_rdma_btls", "ofi");
    return code == EXIT_OK ? steer_windows(insist) : code;
}
