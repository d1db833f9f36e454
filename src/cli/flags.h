/* A subcommand's command line: one table drives parsing and --help. values.h reads the values. */
#pragma once

#include <sleet/sleet.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/config.h"

/* A flag whose argument is "FILE..." may be repeated. Its `text` is then an array of one more than
 * this many, which ends with NULL. */
enum { MAX_FLAG_REPEATS = 32 };

struct flag {
    const char *name;
    const char *argument; /* such as "SIZE"; NULL for a switch */
    const char *help;
    const char **text; /* gets the argument as typed, or a switch's name; untouched if absent */
};

/* A library option whose default a subcommand replaces. Flag and variable still come first. */
struct option_default {
    const char *name;
    const char *value;
};

struct command_line {
    const char *synopsis;     /* the top of --help */
    const struct flag *flags; /* ends with an entry without a name */
    /* If set, every option of the library is a flag too. It ends with an entry without a name. */
    const struct option_default *defaults;
    /* If set, gets the argument of each -L, and returns an enum exit_code. The synopsis explains
     * it. */
    int (*take_local)(const char *text, void *arguments);
    /* The operands are another command, so our flags end at the first. An option's flag also sets
     * its variable, for that command to inherit. */
    bool wraps_command;

    /* Filled in by flags_run(). */
    sleet_options *options;
    char *routes; /* every --via, joined with ';'; or NULL */
    char **operands;
    int operand_count;
    uint64_t options_given; /* a bit for each option that was set by its flag */
    bool helped;            /* --help was printed, and nothing is left to do */
};

bool flag_repeats(const struct flag *flag);

/* Gives a flag its argument. False if it has been repeated too often. */
bool flag_take(const struct flag *flag, const char *argument);

/* Each of these returns an enum exit_code, and has printed why if that is not EXIT_OK. */

/* Parses the command line and, unless it was wrong or asked for help, calls `run`. */
int flags_run(struct command_line *line, int argc, char **argv,
              int (*run)(const struct command_line *line, void *arguments), void *arguments);

/* After parsing, sets a library option unless its flag or its variable has. */
int flags_default_option(const struct command_line *line, const char *name, const char *value);

/* The options as an endpoint would have them, from flags, variables and defaults. */
int flags_resolve_options(const sleet_options *options, struct config *config);
