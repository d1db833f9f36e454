/* Key files on the disk. wire/key.h has their text. Both calls return a status. */
#pragma once

#include "sleet/sleet.h"
#include "wire/key.h"

/* JOB_KEY_FILE stands for the key that `sleet run` put in the environment. */
int key_file_read(const char *path, struct key *key, struct sleet_error *error);
int key_file_create(const char *path, const struct key *key, struct sleet_error *error);
