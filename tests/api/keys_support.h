/* Key files for the tests of keys and tenants, in a folder that goes when the process exits. */
#pragma once

#include "remote_support.h"

#include <ftw.h>
#include <sleet/tenant.h>
#include <stdio.h>
#include <unistd.h>

static char key_folder[] = "/tmp/sleet-keys-XXXXXX";
static pid_t key_folder_owner;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

static void remove_key_folder(void)
{
    if (key_folder_owner == getpid())
        nftw(key_folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

/* These three last as long as the test. */

static inline const char *path_for(const char *name)
{
    if (!key_folder_owner) {
        key_folder_owner = getpid();
        REQUIRE(mkdtemp(key_folder) && atexit(remove_key_folder) == 0);
    }
    char *path = (char *)new_buffer(KIBIBYTE);
    (void)snprintf(path, KIBIBYTE, "%s/%s", key_folder, name);
    return path;
}

/* The same name always gives the same key. */
static inline const char *key_file(const char *name)
{
    const char *path = path_for(name);
    if (access(path, F_OK) != 0)
        assert_ok(sleet_key_generate(path, NULL));
    return path;
}

/* Settings for open_endpoint(). */
static inline const char *with_key(const char *name, const char *others)
{
    char *settings = (char *)new_buffer(KIBIBYTE);
    (void)snprintf(settings, KIBIBYTE, "key-file=%s %s", key_file(name), others);
    return settings;
}

static inline struct sleet_completion assert_shut_out(sleet_endpoint *endpoint, sleet_peer peer)
{
    assert_ok(SEND(endpoint, .peer = peer));
    return expect(endpoint, SLEET_SEND, SLEET_ERROR_WRONG_KEY);
}
