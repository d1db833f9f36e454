/* Waiting for any of several queues and counters: wait sets, and fi_trywait(). */
#pragma once

#include "provider/waitable.h"

int provider_wait_set_open(struct fid_fabric *parent, struct fi_wait_attr *attributes,
                           struct fid_wait **handle);

/* The caller holds no lock: a set's lock is taken before its members'. */
int provider_wait_set_join(struct fid_wait *handle, struct provider_waitable *member);
void provider_wait_set_leave(struct provider_waitable *member);

int provider_try_wait(struct fid_fabric *fabric, struct fid **objects, int count);
