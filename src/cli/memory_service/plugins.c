#include "cli/memory_service/plugins.h"

#include "cli/failure.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>

static int check_instructions(const struct plugin *plugin)
{
    const struct sleet_plugin_instruction *instruction = plugin->instructions;
    if (!instruction || !instruction->name)
        return fail("%s is not a plug-in: it must list an instruction in "
                    "sleet_plugin_instructions, as <sleet/plugin.h> describes",
                    plugin->path);
    for (; instruction->name; instruction++)
        if (!instruction->run)
            return fail("%s: the instruction '%s' has no function", plugin->path,
                        instruction->name);
    return EXIT_OK;
}

int plugins_load(struct plugins *plugins, const char *const *paths)
{
    int code = EXIT_OK;
    for (; code == EXIT_OK && *paths; paths++) {
        /* For a bare name, dlopen() would search the system's libraries and not this folder. */
        char whole_path[PATH_MAX];
        if (!realpath(*paths, whole_path))
            return fail("cannot find the plug-in %s: %s", *paths, strerror(errno));
        void *library = dlopen(whole_path, RTLD_NOW | RTLD_LOCAL);
        if (!library)
            return fail("cannot load a plug-in: %s", dlerror());
        struct plugin *plugin = &plugins->loaded[plugins->count++];
        *plugin = (struct plugin){*paths, library, dlsym(library, "sleet_plugin_instructions")};
        code = check_instructions(plugin);
    }
    return code;
}

static int install(const struct plugin *plugin, struct memory_node *node)
{
    for (const struct sleet_plugin_instruction *instruction = plugin->instructions;
         instruction->name; instruction++) {
        int status = memory_node_add_instruction(node, instruction);
        if (status < 0)
            return fail("%s: cannot add the instruction '%s': %s", plugin->path, instruction->name,
                        status == SLEET_ERROR_EXISTS ? "another has that name"
                                                     : sleet_status_text(status));
    }
    return EXIT_OK;
}

int plugins_install(const struct plugins *plugins, struct memory_node *node)
{
    int code = EXIT_OK;
    for (size_t index = 0; code == EXIT_OK && index < plugins->count; index++)
        code = install(&plugins->loaded[index], node);
    return code;
}

void plugins_unload(struct plugins *plugins)
{
    while (plugins->count)
        dlclose(plugins->loaded[--plugins->count].library);
}
