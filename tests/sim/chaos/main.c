/* The chaos checker's command line. Each run is a child process, so that a crash or an endless
 * loop in the core is reported with its seed like any other failure. */
#include "chaos.h"

#include <getopt.h>
#include <inttypes.h>
#include <limits.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    EXIT_USAGE = 2,
    EXIT_NO_ALLOCATION_FAILED = 3, /* a child's: it passed, and the sweep is past its end */
    RUN_LIMIT_SECONDS = 60,
    SEEDS_PER_REPEAT = 8,
};

static const char USAGE[] =
    "usage: sim_chaos [OPTION]...\n"
    "  --seed N              run this one seed\n"
    "  --seeds COUNT         run this many (default 100)\n"
    "  --first N             starting here (default 1)\n"
    "  --sweep               run each seed, made small, with each allocation failing in turn\n"
    "  --fail-allocation N   run one step of that sweep\n"
    "  --keep-going          do not stop at the first failure\n"
    "  --trace               print every call, completion and fault\n"
    "  --in-process          do not fork, for a debugger\n";

struct plan {
    const char *program;
    struct request first;
    uint64_t seeds;
    bool sweeps;
    bool keeps_going;
    bool in_process;
};

static int check(struct request request)
{
    struct result result = run_seed(request);
    request.trace = false;
    if (request.seed % SEEDS_PER_REPEAT == 0 && run_seed(request).digest != result.digest) {
        printf("seed %" PRIu64 ": two runs differ\n", request.seed);
        return EXIT_FAILURE;
    }
    return request.failing_allocation && !result.ran_out_of_memory ? EXIT_NO_ALLOCATION_FAILED
                                                                   : EXIT_SUCCESS;
}

static int check_in_child(struct request request)
{
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        alarm(RUN_LIMIT_SECONDS);
        int verdict = check(request);
        fflush(stdout);
        _exit(verdict);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0) {
        perror("sim_chaos: cannot run a child");
        exit(EXIT_USAGE);
    }
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    printf("seed %" PRIu64 ": %s\n", request.seed, strsignal(WTERMSIG(status)));
    return EXIT_FAILURE;
}

/* Returns whether the seed passed. */
static bool check_seed(const struct plan *plan, struct request request, uint64_t *runs)
{
    int verdict;
    do {
        request.failing_allocation += plan->sweeps;
        request.small = request.failing_allocation;
        verdict = plan->in_process ? check(request) : check_in_child(request);
        ++*runs;
    } while (plan->sweeps && verdict == EXIT_SUCCESS);
    if (verdict == EXIT_SUCCESS || verdict == EXIT_NO_ALLOCATION_FAILED)
        return true;
    printf("FAILED. To rerun: %s --seed %" PRIu64, plan->program, request.seed);
    if (request.failing_allocation)
        printf(" --fail-allocation %" PRIu64, request.failing_allocation);
    puts(" --trace");
    return false;
}

static bool parse_number(const char *text, uint64_t *number)
{
    char *end;
    *number = strtoull(text, &end, 10);
    return *text >= '0' && *text <= '9' && !*end;
}

static bool parse_arguments(int count, char **arguments, struct plan *plan)
{
    static const struct option OPTIONS[] = {
        {"seed", required_argument, NULL, 's'},
        {"seeds", required_argument, NULL, 'n'},
        {"first", required_argument, NULL, 'f'},
        {"fail-allocation", required_argument, NULL, 'a'},
        {"sweep", no_argument, NULL, 'w'},
        {"keep-going", no_argument, NULL, 'k'},
        {"trace", no_argument, NULL, 't'},
        {"in-process", no_argument, NULL, 'i'},
        {0},
    };
    for (int option; (option = getopt_long(count, arguments, "", OPTIONS, NULL)) != -1;) {
        uint64_t *number = option == 'n'   ? &plan->seeds
                           : option == 'a' ? &plan->first.failing_allocation
                                           : &plan->first.seed;
        if (option == '?' || (strchr("snfa", option) && !parse_number(optarg, number)))
            return false;
        if (option == 's')
            plan->seeds = 1;
        plan->sweeps |= option == 'w';
        plan->keeps_going |= option == 'k';
        plan->first.trace |= option == 't';
        plan->in_process |= option == 'i';
    }
    return optind == count && plan->seeds;
}

int main(int count, char **arguments)
{
    struct plan plan = {.program = arguments[0], .first.seed = 1, .seeds = 100};
    if (!parse_arguments(count, arguments, &plan)) {
        fputs(USAGE, stderr);
        return EXIT_USAGE;
    }
    /* Otherwise half the time goes to mapping and unmapping message buffers. */
    mallopt(M_MMAP_THRESHOLD, 2 * MOST_MESSAGE_BYTES);
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
    uint64_t runs = 0;
    uint64_t failures = 0;
    struct request request = plan.first;
    for (uint64_t done = 0; done < plan.seeds && (plan.keeps_going || !failures);
         done++, request.seed++)
        failures += !check_seed(&plan, request, &runs);
    printf("%" PRIu64 " runs, %" PRIu64 " failed\n", runs, failures);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
