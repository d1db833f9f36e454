#include "cli/flags.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/basics.h"
#include "cli/failure.h"
#include "cli/text.h"
#include "endpoint/endpoint.h"

/* getopt_long() returns FIRST_CODE plus a flag's place in the table, clear of any letter. */
enum { FIRST_CODE = 256, HELP_COLUMN = 28, HELP_BYTES = 1024 };

static size_t count_flags(const struct command_line *line)
{
    size_t count = 0;
    while (line->flags[count].name)
        count++;
    return count;
}

static size_t count_options(const struct command_line *line)
{
    size_t count = 0;
    while (line->options && sleet_option_describe(count))
        count++;
    return count;
}

static const char *replaced_default(const struct command_line *line, const char *name)
{
    for (const struct option_default *entry = line->defaults; entry && entry->name; entry++)
        if (strcmp(entry->name, name) == 0)
            return entry->value;
    return NULL;
}

static void print_flag(const char *name, const char *argument, const char *help)
{
    text_print_wrapped(printf("  --%s %s", name, argument ? argument : ""), HELP_COLUMN, help);
}

static void print_option(const struct command_line *line,
                         const struct sleet_option_description *option)
{
    const char *fallback = replaced_default(line, option->name);
    if (!fallback)
        fallback = option->fallback;
    char help[HELP_BYTES];
    snprintf(help, sizeof help, "%s (%s%s%s)", option->help, option->variable,
             *fallback ? "; default " : "", fallback);
    print_flag(option->name, option->argument, help);
}

static void print_help(const struct command_line *line)
{
    printf("%s\n\nFlags:\n", line->synopsis);
    for (const struct flag *flag = line->flags; flag->name; flag++)
        print_flag(flag->name, flag->argument, flag->help);
    print_flag("help", NULL, "Print this page");
    if (line->options)
        puts("\nOptions of the transport, each with the variable that also sets it:");
    for (size_t i = 0, count = count_options(line); i < count; i++)
        print_option(line, sleet_option_describe(i));
}

static int set_option(const struct command_line *line, const char *name, const char *value)
{
    struct sleet_error error;
    int status = sleet_options_set(line->options, name, value, &error);
    return status < 0 ? fail_setup(status, &error) : EXIT_OK;
}

int flags_default_option(const struct command_line *line, const char *name, const char *value)
{
    for (size_t i = 0, count = count_options(line); i < count; i++) {
        const struct sleet_option_description *option = sleet_option_describe(i);
        const char *variable = getenv(option->variable);
        bool chosen = (line->options_given & bit(i)) || (variable && *variable);
        if (chosen && strcmp(option->name, name) == 0)
            return EXIT_OK;
    }
    return set_option(line, name, value);
}

/* The subcommand's flags, then the library's options, then --help. */
static struct option *build_table(const struct command_line *line)
{
    size_t flag_count = count_flags(line), total = flag_count + count_options(line);
    struct option *table = calloc(total + 2, sizeof *table);
    if (!table)
        return NULL;
    for (size_t i = 0; i < total; i++) {
        bool own = i < flag_count;
        table[i].name = own ? line->flags[i].name : sleet_option_describe(i - flag_count)->name;
        table[i].has_arg = own && !line->flags[i].argument ? no_argument : required_argument;
        table[i].val = FIRST_CODE + (int)i;
    }
    table[total] = (struct option){.name = "help", .val = 'h'};
    return table;
}

static int reject(const struct option *table, int found, char **argv)
{
    if (optopt >= FIRST_CODE)
        return fail_usage(found == ':' ? "--%s needs a value" : "--%s takes no value",
                          table[optopt - FIRST_CODE].name);
    if (found == ':')
        return fail_usage("-%c needs a value", optopt);
    char letter[] = {'-', (char)optopt, '\0'};
    return fail_usage("unknown flag '%s'; 'sleet %s --help' lists them",
                      optopt && optopt != 'h' ? letter : argv[optind - 1], argv[0]);
}

/* Any other option takes its last value, but each --via adds a route. */
static int take_option(struct command_line *line, const char *name, const char *value)
{
    if (strcmp(name, "via") != 0)
        return set_option(line, name, value);
    char *joined;
    if (asprintf(&joined, "%s%s%s", line->routes ? line->routes : "", line->routes ? ";" : "",
                 value) < 0)
        return fail("out of memory");
    free(line->routes);
    line->routes = joined;
    return line->options ? set_option(line, name, joined) : EXIT_OK;
}

bool flag_repeats(const struct flag *flag)
{
    return flag->argument && strcmp(flag->argument, "FILE...") == 0;
}

bool flag_take(const struct flag *flag, const char *argument)
{
    size_t place = 0;
    while (flag_repeats(flag) && flag->text[place])
        place++;
    if (place < MAX_FLAG_REPEATS)
        flag->text[place] = argument;
    return place < MAX_FLAG_REPEATS;
}

static int take_option_flag(struct command_line *line, size_t index, const char *value)
{
    const struct sleet_option_description *option = sleet_option_describe(index);
    line->options_given |= bit(index);
    int code = take_option(line, option->name, value);
    if (code != EXIT_OK || !line->wraps_command)
        return code;
    if (strcmp(option->name, "via") == 0)
        value = line->routes;
    return setenv(option->variable, value, 1) == 0 ? EXIT_OK : fail("out of memory");
}

static int read_flags(struct command_line *line, const struct option *table, int argc, char **argv,
                      void *arguments)
{
    size_t flag_count = count_flags(line);
    const char *letters = line->wraps_command ? "+:h" : line->take_local ? ":hL:" : ":h";
    int code = EXIT_OK, found;
    while (code == EXIT_OK && (found = getopt_long(argc, argv, letters, table, NULL)) != -1) {
        if (found == 'h') {
            print_help(line);
            line->helped = true;
            return EXIT_OK;
        }
        if (found == 'L' && line->take_local) {
            code = line->take_local(optarg, arguments);
            continue;
        }
        if (found < FIRST_CODE)
            return reject(table, found, argv);
        size_t index = (size_t)(found - FIRST_CODE);
        if (index < flag_count) {
            if (!flag_take(&line->flags[index], optarg ? optarg : table[index].name))
                return fail_usage("--%s may be given at most %d times", table[index].name,
                                  MAX_FLAG_REPEATS);
            if (strcmp(line->flags[index].name, "via") == 0)
                code = take_option(line, "via", optarg);
        } else {
            code = take_option_flag(line, index - flag_count, optarg);
        }
    }
    line->operands = argv + optind;
    line->operand_count = argc - optind;
    return code;
}

static int parse(struct command_line *line, int argc, char **argv, void *arguments)
{
    struct option *table = build_table(line);
    if (!table)
        return fail("out of memory");
    int code = read_flags(line, table, argc, argv, arguments);
    free(table);
    for (const struct option_default *entry = line->defaults;
         entry && entry->name && code == EXIT_OK; entry++)
        code = flags_default_option(line, entry->name, entry->value);
    return code;
}

int flags_run(struct command_line *line, int argc, char **argv,
              int (*run)(const struct command_line *line, void *arguments), void *arguments)
{
    line->options = line->defaults ? sleet_options_new() : NULL;
    if (line->defaults && !line->options)
        return fail("out of memory");
    int code = parse(line, argc, argv, arguments);
    if (code == EXIT_OK && !line->helped)
        code = run(line, arguments);
    sleet_options_free(line->options);
    free(line->routes);
    return code;
}

int flags_resolve_options(const sleet_options *options, struct config *config)
{
    struct sleet_error error;
    int status = options_resolve(options, config, &error);
    return status < 0 ? fail_setup(status, &error) : EXIT_OK;
}
