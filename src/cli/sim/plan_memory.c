/* Refusing a plan that would not fit, since the kernel would kill it halfway without a word. */
#include "cli/sim/plan.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "cli/failure.h"
#include "cli/units.h"
#include "cli/values.h"

/* The number after `label` at the start of a line, times `unit`; UINT64_MAX if there is none. */
static uint64_t read_figure(const char *path, const char *label, uint64_t unit)
{
    uint64_t figure = UINT64_MAX;
    FILE *file = fopen(path, "re");
    if (!file)
        return figure;
    for (char line[128]; figure == UINT64_MAX && fgets(line, sizeof line, file);) {
        if (strncmp(line, label, strlen(label)) != 0)
            continue;
        char *digits = line + strlen(label), *end;
        uint64_t number = strtoull(digits, &end, 10);
        if (end != digits)
            figure = number * unit;
    }
    fclose(file);
    return figure;
}

/* In a container, the root of the control groups is the container's own. */
static uint64_t available_bytes(void)
{
    uint64_t bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    bytes = min_u64(bytes, read_figure("/proc/meminfo", "MemAvailable:", KIBIBYTE));
    bytes = min_u64(bytes, read_figure("/sys/fs/cgroup/memory.max", "", 1));
    bytes = min_u64(bytes, read_figure("/sys/fs/cgroup/memory/memory.limit_in_bytes", "", 1));
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) == 0 ? min_u64(bytes, limit.rlim_cur) : bytes;
}

int plan_check_memory(const struct sim_plan *plan, double extra_bytes, const char *limit)
{
    uint64_t limit_bytes = available_bytes();
    int code = value_read_size("--memory-limit", limit, "1MiB", "1024TiB", &limit_bytes);
    for (size_t index = 0; index < plan->run_count && code == EXIT_OK; index++) {
        double bytes =
            extra_bytes + experiment_memory_bytes(&plan->runs[index].experiment, plan->run_count);
        if (bytes > (double)limit_bytes)
            code = fail("this run needs about %s of memory, but %s %s; lower --size, --flows or "
                        "--hosts, or %s --memory-limit",
                        units_size((uint64_t)min_double(bytes, 0x1p63)).text,
                        limit ? "the limit is" : "there is only", units_size(limit_bytes).text,
                        limit ? "raise" : "overrule this with");
    }
    return code;
}
