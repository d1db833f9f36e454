#include "cli/run/supervise.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "io/clock.h"

/* What the command is to inherit, and we change for ourselves. */
struct signal_state {
    sigset_t mask;
    struct sigaction on_child;
};

/* Nothing can pass SIGKILL on, so the kernel is asked to. A failure is told through the pipe. */
static _Noreturn void become(char **command, const struct signal_state *state, pid_t parent,
                             int failure_pipe)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(EXIT_FAILED);
    sigaction(SIGCHLD, &state->on_child, NULL);
    sigprocmask(SIG_SETMASK, &state->mask, NULL);
    execvp(command[0], command);
    int cause = errno;
    _exit(write(failure_pipe, &cause, sizeof cause) < 0 ? EXIT_FAILED : EXIT_CANNOT_RUN);
}

int child_start(struct child *child, char **command)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail_to_start(command[0]);
    struct signal_state state;
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &state.mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &state.on_child);
    pid_t parent = getpid();
    child->pid = fork();
    if (child->pid == 0)
        become(command, &state, parent, ends[1]);
    int cause = child->pid < 0 ? errno : 0;
    close(ends[1]);
    if (!cause && read(ends[0], &cause, sizeof cause) > 0)
        waitpid(child->pid, NULL, 0);
    close(ends[0]);
    errno = cause;
    return cause ? fail_to_start(command[0]) : EXIT_OK;
}

static void suffer(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    signal(number, SIG_DFL);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    sigprocmask(SIG_BLOCK, &only, NULL);
}

/* A terminal signals the whole group, and a second Ctrl-C makes mpirun leave without cleaning up.
 * Its hang-up, though, goes to the session's leader alone. */
static bool child_has_it_too(const struct child *child, const siginfo_t *arrived)
{
    if (arrived->si_code != SI_KERNEL)
        return arrived->si_pid == child->pid;
    switch (arrived->si_signo) {
    case SIGHUP:
    case SIGCONT:
        return getsid(0) != getpid();
    case SIGINT:
    case SIGQUIT:
    case SIGTSTP:
    case SIGTTIN:
    case SIGTTOU:
    case SIGWINCH:
        return true;
    default:
        return false;
    }
}

/* A shell sees a job stop only if we do. SIGSTOP is a debugger's or a scheduler's, who will wake
 * only what they stopped. */
static bool has_ended(struct child *child)
{
    while (waitpid(child->pid, &child->status, WNOHANG | WUNTRACED) == child->pid) {
        if (!WIFSTOPPED(child->status))
            return true;
        if (WSTOPSIG(child->status) != SIGSTOP)
            suffer(WSTOPSIG(child->status));
    }
    return false;
}

bool child_await(struct child *child, uint64_t deadline_ns)
{
    sigset_t all;
    sigfillset(&all);
    while (!has_ended(child)) {
        uint64_t left_ns = excess(deadline_ns, monotonic_ns());
        if (!left_ns)
            return false;
        struct timespec left = timespec_from_ns(left_ns);
        siginfo_t arrived;
        int number = sigtimedwait(&all, &arrived, deadline_ns == NEVER ? NULL : &left);
        if (number > 0 && number != SIGCHLD && !child_has_it_too(child, &arrived))
            kill(child->pid, number);
    }
    return true;
}

int child_end_alike(const struct child *child)
{
    if (WIFEXITED(child->status))
        return WEXITSTATUS(child->status);
    prctl(PR_SET_DUMPABLE, 0); /* our core would replace the child's */
    suffer(WTERMSIG(child->status));
    return 128 + WTERMSIG(child->status);
}
