/* The shared objects of --plugin. */
#pragma once

#include "cli/flags.h"
#include "memory/node/node.h"

struct plugin {
    const char *path;
    void *library;
    const struct sleet_plugin_instruction *instructions;
};

/* All zeros is an empty list. */
struct plugins {
    struct plugin loaded[MAX_FLAG_REPEATS];
    size_t count;
};

/* These two return an enum exit_code. `paths` ends with NULL. */
int plugins_load(struct plugins *plugins, const char *const *paths);
int plugins_install(const struct plugins *plugins, struct memory_node *node);

/* After the node has gone. */
void plugins_unload(struct plugins *plugins);
