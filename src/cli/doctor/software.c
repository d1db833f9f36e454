/* The provider and the MPIs. Each is tried in a child, where a crash or a hang harms nothing. */
#include <dlfcn.h>
#include <fcntl.h>
#include <rdma/fabric.h>
#include <rdma/fi_errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/doctor/checks.h"
#include "cli/run/installation.h"
#include "cli/run/variables.h"

enum { CHILD_LIMIT_SECONDS = 60, OUTPUT_BYTES = 1 << 18, MAX_MPIS = 16 };

/* Whether the child succeeded. Its output stays in `output` until the next call. */
static bool capture(bool (*work)(const char *argument), const char *argument, const char **output)
{
    static char text[OUTPUT_BYTES];
    *output = text;
    *text = '\0';
    FILE *file = tmpfile();
    signal(SIGCHLD, SIG_DFL); /* whoever started us may have ignored it, which loses the status */
    fflush(stdout);
    pid_t child = file ? fork() : -1;
    if (child == 0) {
        alarm(CHILD_LIMIT_SECONDS);
        dup2(fileno(file), STDOUT_FILENO);
        dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
        bool succeeded = work(argument);
        fflush(stdout);
        _exit(!succeeded);
    }
    int status = 1;
    if (child > 0 && waitpid(child, &status, 0) == child && fseek(file, 0, SEEK_SET) == 0)
        text[fread(text, 1, sizeof text - 1, file)] = '\0';
    if (file)
        fclose(file);
    return status == 0;
}

/* ---- The provider ---- */

/* Prints libfabric's version, or what went wrong. With no folder, looks where any program would. */
static bool ask_libfabric(const char *folder)
{
    variable_set("FI_PROVIDER", "sleet");
    if (folder)
        variable_set("FI_PROVIDER_PATH", folder);
    void *library = dlopen("libfabric.so.1", RTLD_NOW | RTLD_GLOBAL);
    __typeof__(fi_getinfo) *getinfo = library ? dlsym(library, "fi_getinfo") : NULL;
    __typeof__(fi_version) *version = getinfo ? dlsym(library, "fi_version") : NULL;
    if (!version) {
        printf("%s", dlerror());
        return false;
    }
    struct fi_info *info;
    if (getinfo(version(), NULL, NULL, 0, NULL, &info) == 0) {
        printf("libfabric %u.%u", FI_MAJOR(version()), FI_MINOR(version()));
        return true;
    }
    /* libfabric does not say why it skipped a file. */
    char path[PATH_MAX + sizeof PROVIDER_FILE];
    snprintf(path, sizeof path, "%s/" PROVIDER_FILE, folder ? folder : "");
    printf("%s", !folder || dlopen(path, RTLD_NOW) ? "it declines to serve" : dlerror());
    return false;
}

static bool lacks_agent(const char *folder)
{
    char path[PATH_MAX + sizeof RANK_AGENT_FILE];
    snprintf(path, sizeof path, "%s/" RANK_AGENT_FILE, folder);
    return access(path, X_OK) != 0;
}

void check_provider(struct findings *findings)
{
    char folder[PATH_MAX];
    const char *said;
    findings->check = "provider";
    if (!installation_find(folder) || lacks_agent(folder)) {
        found_fault(findings, LEVEL_PROBLEM,
                    "%s lacks " PROVIDER_FILE " or " RANK_AGENT_FILE
                    "\nBuild or install Sleet again, and move its folders only together",
                    folder);
        return;
    }
    if (capture(ask_libfabric, folder, &said))
        found_well(findings, "%s loads %s/" PROVIDER_FILE, said, folder);
    else
        found_fault(findings, LEVEL_PROBLEM,
                    "libfabric cannot use %s/" PROVIDER_FILE ": %s\nMend any problem above, and "
                    "install libfabric 1.17 or later, and Sleet as built for this system",
                    folder, *said ? said : "it crashed or hung");
    if (!getenv(JOB_KEY_VARIABLE) && capture(ask_libfabric, NULL, &said))
        found_fault(
            findings, LEVEL_WARNING,
            "libfabric finds Sleet unasked, so Open MPI 5 may move any job onto it, with no "
            "key\nTake it out of FI_PROVIDER_PATH and of libfabric's own folder, and use "
            "'sleet run'");
}

/* ---- MPI ---- */

static bool ask_open_mpi(const char *path)
{
    return execl(path, path, "--parsable", NULL) == 0;
}

static bool ask_mpich(const char *path)
{
    return execl(path, path, NULL) == 0;
}

/* The program that describes an MPI, and how two of its lines start. */
static const struct mpi {
    const char *name, *program;
    bool (*ask)(const char *path);
    const char *version_label, *transport_label, *remedy;
} mpis[] = {
    {"Open MPI", "ompi_info", ask_open_mpi, "ompi:version:full:", "mca:mtl:ofi",
     "Use Debian's or conda-forge's Open MPI, or configure it with --with-ofi"},
    {"MPICH", "mpichversion", ask_mpich, "MPICH Version:", "MPICH Device:",
     "Use conda-forge's MPICH, or configure it with --with-device=ch4:ofi"},
};

static void judge_mpi(struct findings *findings, const struct mpi *mpi, const char *folder,
                      const char *path)
{
    const char *said, *version;
    if (!capture(mpi->ask, path, &said) || !(version = strstr(said, mpi->version_label))) {
        found_fault(findings, LEVEL_WARNING,
                    "%s does not run, so that %s may be broken\nRun it to see why", path,
                    mpi->name);
        return;
    }
    version += strlen(mpi->version_label);
    version += strspn(version, " \t");
    int length = (int)strcspn(version, "\n");
    const char *line = strstr(said, mpi->transport_label);
    if (line && memmem(line, strcspn(line, "\n"), "ofi", strlen("ofi")))
        found_well(findings, "%s %.*s in %s can use Sleet", mpi->name, length, version, folder);
    else
        found_fault(findings, LEVEL_WARNING,
                    "%s %.*s in %s was built without libfabric, and cannot use Sleet\n%s",
                    mpi->name, length, version, folder, mpi->remedy);
}

struct programs {
    struct stat seen[MAX_MPIS];
    size_t count;
};

/* PATH often names one folder twice, as /bin and /usr/bin. */
static bool is_new_program(struct programs *programs, const char *path)
{
    struct stat status;
    if (programs->count == MAX_MPIS || access(path, X_OK) != 0 || stat(path, &status) != 0)
        return false;
    for (const struct stat *seen = programs->seen; seen < programs->seen + programs->count; seen++)
        if (seen->st_dev == status.st_dev && seen->st_ino == status.st_ino)
            return false;
    programs->seen[programs->count++] = status;
    return true;
}

void check_mpi(struct findings *findings)
{
    findings->check = "mpi";
    struct programs programs = {.count = 0};
    const char *search_path = getenv("PATH");
    char *folders = strdup(search_path ? search_path : ""), *rest = folders;
    for (const char *folder; (folder = strsep(&rest, ":"));) {
        for (const struct mpi *mpi = mpis; *folder && mpi < mpis + ARRAY_LENGTH(mpis); mpi++) {
            char path[PATH_MAX];
            snprintf(path, sizeof path, "%s/%s", folder, mpi->program);
            if (is_new_program(&programs, path))
                judge_mpi(findings, mpi, folder, path);
        }
    }
    free(folders);
    if (!programs.count)
        found_fault(findings, LEVEL_WARNING,
                    "Neither Open MPI nor MPICH is on PATH\nFor MPI jobs, install one or load its "
                    "module; on Debian, install openmpi-bin");
}
