/* --faults: a list of TIME:WHAT:WHERE[:up|down], as in "200us:loss=1%:spine3,1ms:heal:spine3". */
#include "cli/sim/plan.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "cli/failure.h"
#include "cli/sim/text_list.h"
#include "cli/values.h"

_Static_assert((int)EXPERIMENT_MAX_FAULTS <= LIST_MAX_ITEMS, "one list holds every fault");

/* The rest of `text` if it starts with `prefix`, or NULL. */
static const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static int read_what(const char *what, struct timed_fault *timed)
{
    struct sim_fault *fault = &timed->fault;
    fault->black_hole = strcmp(what, "dead") == 0;
    if (fault->black_hole || strcmp(what, "heal") == 0)
        return EXIT_OK;
    if (after(what, "loss="))
        return value_read_fraction("--faults: loss", after(what, "loss="), &fault->loss);
    if (after(what, "slow="))
        return value_read_rate("--faults: slow", after(what, "slow="), SLOWEST_LINK, FASTEST_LINK,
                               &fault->bits_per_second);
    if (after(what, "delay="))
        return value_read_time("--faults: delay", after(what, "delay="), "1ns", "10s",
                               &fault->extra_delay_ns);
    if (after(what, "stall="))
        return value_read_time("--faults: stall", after(what, "stall="), "1ns", "1h",
                               &timed->stall_ns);
    if (after(what, "mtu="))
        return value_read_count32("--faults: mtu", after(what, "mtu="), 1280, 9000,
                                  &fault->mtu_bytes);
    return fail_usage("--faults: '%s' is not dead, loss=SHARE, slow=RATE, delay=TIME, mtu=BYTES, "
                      "stall=TIME or heal",
                      what);
}

/* Moves `text` past a name such as "leaf3", if it starts with one. */
static bool take_numbered(const char **text, const char *word, uint32_t *number)
{
    const char *digits = after(*text, word);
    if (!digits || !isdigit((unsigned char)*digits))
        return false;
    char *end;
    *number = (uint32_t)min_u64(strtoull(digits, &end, 10), SIM_ALL - 1);
    *text = end;
    return true;
}

static bool parse_where(const char *text, struct sim_ports *ports)
{
    *ports = sim_uplink(SIM_ALL, SIM_ALL, SIM_BOTH);
    ports->at_edge = take_numbered(&text, "host", &ports->node);
    if (ports->at_edge || take_numbered(&text, "spine", &ports->link))
        return !*text;
    if (take_numbered(&text, "leaf", &ports->node))
        return !*text || (take_numbered(&text, "-spine", &ports->link) && !*text);
    return strcmp(text, "spines") == 0;
}

static int check_number(const char *where, uint32_t number, const char *word, uint32_t count)
{
    if (number != SIM_ALL && number >= count)
        return fail_usage("--faults: there is no '%s'; the last %s is %s%u", where, word, word,
                          count - 1);
    return EXIT_OK;
}

static int read_where(const char *where, const struct sim_setup *network, struct sim_ports *ports)
{
    if (!parse_where(where, ports))
        return fail_usage(
            "--faults: '%s' is not a place such as host3, leaf0, spine1, leaf0-spine1 "
            "or spines",
            where);
    if (ports->at_edge)
        return check_number(where, ports->node, "host", network->hosts);
    int code = check_number(where, ports->node, "leaf",
                            (network->hosts - 1) / network->hosts_per_leaf + 1);
    return code == EXIT_OK ? check_number(where, ports->link, "spine", network->spines) : code;
}

static int read_direction(const char *text, struct sim_ports *ports)
{
    if (strcmp(text, "up") != 0 && strcmp(text, "down") != 0)
        return fail_usage("--faults: the direction must be up or down, not '%s'", text);
    ports->direction = strcmp(text, "up") == 0 ? SIM_UP : SIM_DOWN;
    return EXIT_OK;
}

static int read_fault(const char *text, const struct sim_setup *network, struct timed_fault *fault)
{
    struct text_list parts;
    int code = text_list_split("--faults", text, ":", 4, &parts);
    if (code == EXIT_OK && parts.count < 3)
        return fail_usage("--faults: '%s' is not TIME:WHAT:WHERE, as in 100us:dead:leaf0-spine1",
                          text);
    if (code == EXIT_OK)
        code = value_read_time("--faults: the time", parts.items[0], "0s", "1000h", &fault->at_ns);
    if (code == EXIT_OK)
        code = read_what(parts.items[1], fault);
    if (code == EXIT_OK)
        code = read_where(parts.items[2], network, &fault->ports);
    if (code == EXIT_OK && fault->stall_ns && (!fault->ports.at_edge || parts.count > 3))
        return fail_usage("--faults: a stall stops a whole host, as in 100us:stall=1ms:host3");
    return code == EXIT_OK && parts.count > 3 ? read_direction(parts.items[3], &fault->ports)
                                              : code;
}

int plan_read_faults(const char *text, struct experiment *experiment)
{
    struct text_list faults;
    int code = text_list_split("--faults", text, ",", EXPERIMENT_MAX_FAULTS, &faults);
    for (size_t index = 0; index < faults.count && code == EXIT_OK; index++)
        code = read_fault(faults.items[index], &experiment->network,
                          &experiment->faults[experiment->fault_count++]);
    return code;
}
