#include "cli/run/installation.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool holds_provider(const char *commands, const char *relative, char folder[PATH_MAX])
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", commands, relative);
    if (!realpath(path, folder)) {
        snprintf(folder, PATH_MAX, "%.*s", PATH_MAX - 1, path);
        return false;
    }
    snprintf(path, sizeof path, "%s/" PROVIDER_FILE, folder);
    return access(path, R_OK) == 0;
}

bool installation_find(char folder[PATH_MAX])
{
    char self[PATH_MAX];
    const char *commands = realpath("/proc/self/exe", self) ? dirname(self) : ".";
    char built[PATH_MAX];
    if (holds_provider(commands, INSTALLED_FOLDER, folder))
        return true;
    if (!holds_provider(commands, "../lib", built))
        return false;
    memcpy(folder, built, PATH_MAX);
    return true;
}
