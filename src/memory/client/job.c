/* Posting chains, and waiting for them. */
#include "memory/client/client.h"

#include "base/error.h"
#include "endpoint/sized.h"

static size_t job_bytes(size_t step_count)
{
    return sizeof(struct job) + step_count * sizeof(struct chain_step);
}

void job_free(sleet_memory *client, struct job *job)
{
    list_remove(&job->client_link);
    list_remove(&job->posted_link);
    pool_give(&client->mailbox.pool, job, job_bytes(job->header.step_count));
}

void job_fail(struct job *job, struct ending ending)
{
    if (job->ending.status == SLEET_OK)
        job->ending = ending;
    if (job->slice_bytes)
        job->ending.steps_done = 0;
    list_remove(&job->client_link);
}

void job_settle(sleet_memory *client, struct job *job)
{
    if (job->blocks_under_way || list_is_linked(&job->client_link))
        return;
    job->is_finished = true;
    client->unfinished_jobs--;
    list_append(&client->finished, &job->client_link);
}

void job_cancel(sleet_memory *client, struct job *job)
{
    if (job->is_finished || !list_is_linked(&job->client_link))
        return;
    job_fail(job, (struct ending){.status = SLEET_ERROR_CANCELED});
    job_settle(client, job);
}

void jobs_abandon(sleet_memory *client, int status)
{
    blocks_abandon(client, status);
    LIST_FOR_EACH (link, &client->posted) {
        struct job *job = CONTAINER_OF(link, struct job, posted_link);
        if (job->is_finished)
            continue;
        job_fail(job, (struct ending){.status = status});
        job_settle(client, job);
    }
}

static int post_one_sided(sleet_memory *client, struct job *job)
{
    const struct conduit *conduit = &client->mailbox.conduit;
    const struct chain_step *step = job->steps;
    sleet_peer peer = job->links[0]->peer;
    if (step->instruction == SLEET_STEP_READ) {
        struct sleet_read_request read = {.size = sizeof read,
                                          .peer = peer,
                                          .key = step->key,
                                          .offset = step->offset,
                                          .buffer = job->chain->output,
                                          .length = step->length,
                                          .context = job};
        return CONDUIT_CALL(conduit, post_read, &read);
    }
    struct sleet_write_request write = {.size = sizeof write,
                                        .peer = peer,
                                        .key = step->key,
                                        .offset = step->offset,
                                        .buffer = job->chain->input,
                                        .length = step->length,
                                        .context = job};
    return CONDUIT_CALL(conduit, post_write, &write);
}

/* A read can be repeated, which hides a connection that a node's restart has broken. */
void job_on_one_sided(sleet_memory *client, const struct sleet_completion *completion)
{
    struct job *job = completion->context;
    int status = completion->status;
    if (completion->operation == SLEET_READ && failure_is_a_break(status) && !job->was_repeated) {
        job->was_repeated = true;
        status = post_one_sided(client, job);
        if (status == SLEET_OK)
            return;
    }
    if (status != SLEET_OK)
        job_fail(job, (struct ending){.status = status});
    else if (completion->operation == SLEET_READ)
        job->chain->output_length = completion->length;
    job->chain->steps->value = 0;
    job_settle(client, job);
}

static int report(struct sleet_chain *chain, struct ending ending, struct sleet_error *error)
{
    chain->status = ending.status;
    chain->failed_step = ending.step;
    chain->steps_done = ending.status == SLEET_OK ? (uint16_t)chain->step_count : ending.steps_done;
    return ending.status == SLEET_OK ? SLEET_OK : explain_chain(chain, ending, error);
}

static int check_arguments(const sleet_memory *client, const struct sleet_chain *chain,
                           struct sleet_error *error)
{
    if (!client || !sized_is_readable(chain, sizeof *chain) || !chain->steps ||
        !chain->step_count || (chain->input_length && !chain->input))
        return error_set(error, SLEET_ERROR_INVALID,
                         "a chain needs a client, its size, a step, and the input that it names");
    if (chain->step_count > SLEET_MAX_STEPS)
        return error_set(error, SLEET_ERROR_LIMIT,
                         "a chain of %zu steps is too long; the most is %d", chain->step_count,
                         SLEET_MAX_STEPS);
    return SLEET_OK;
}

int job_post(sleet_memory *client, struct sleet_chain *chain, struct job **posted,
             struct sleet_error *error)
{
    int status = check_arguments(client, chain, error);
    if (status != SLEET_OK)
        return status;
    chain->output_length = 0;
    struct job *job = pool_take_zeroed(&client->mailbox.pool, job_bytes(chain->step_count));
    if (!job)
        return report(chain, (struct ending){.status = SLEET_ERROR_NO_MEMORY}, error);
    job->chain = chain;
    job->header.step_count = (uint8_t)chain->step_count;
    list_init(&job->client_link);
    list_append(&client->posted, &job->posted_link);
    struct ending ending = job_plan(client, job);
    if (ending.status == SLEET_OK && chain_is_one_sided(chain))
        ending.status = post_one_sided(client, job);
    else if (ending.status == SLEET_OK)
        list_append(&client->unsent, &job->client_link);
    if (ending.status != SLEET_OK) {
        job_free(client, job);
        return report(chain, ending, error);
    }
    *posted = job;
    client->unfinished_jobs++;
    return SLEET_OK;
}

int job_await(sleet_memory *client, struct job *job, struct sleet_error *error)
{
    blocks_fill_window(client);
    while (!job->is_finished)
        client_work(client, NEVER);
    int status = report(job->chain, job->ending, error);
    job_free(client, job);
    return status;
}

int sleet_chain_post(sleet_memory *memory, struct sleet_chain *chain, struct sleet_error *error)
{
    struct job *job;
    int status = job_post(memory, chain, &job, error);
    if (status == SLEET_OK)
        blocks_fill_window(memory);
    return status;
}

int sleet_chain_run(sleet_memory *memory, struct sleet_chain *chain, struct sleet_error *error)
{
    struct job *job = NULL;
    int status = job_post(memory, chain, &job, error);
    return job ? job_await(memory, job, error) : status;
}

int sleet_chain_wait(sleet_memory *memory, struct sleet_chain **chain, int timeout_ms,
                     struct sleet_error *error)
{
    if (!memory || !chain)
        return error_set(error, SLEET_ERROR_INVALID,
                         "sleet_chain_wait() needs a client and a place for the chain");
    *chain = NULL;
    uint64_t until_ns =
        timeout_ms < 0 ? NEVER : client_now_ns(memory) + (uint64_t)timeout_ms * MILLISECOND;
    while (list_is_empty(&memory->finished) && memory->unfinished_jobs) {
        client_work(memory, until_ns);
        if (until_ns != NEVER && client_now_ns(memory) >= until_ns)
            break;
    }
    if (list_is_empty(&memory->finished))
        return error_set(error, SLEET_ERROR_AGAIN, "no chain has completed");
    struct job *job = CONTAINER_OF(memory->finished.next, struct job, client_link);
    *chain = job->chain;
    return job_await(memory, job, error);
}

static int run_steps(sleet_memory *memory, struct sleet_chain chain, struct sleet_error *error)
{
    chain.size = sizeof chain;
    return sleet_chain_run(memory, &chain, error);
}

int sleet_memory_read(sleet_memory *memory, const struct sleet_handle *handle, uint64_t offset,
                      void *buffer, size_t length, struct sleet_error *error)
{
    if (length && !buffer)
        return error_set(error, SLEET_ERROR_INVALID, "sleet_memory_read() needs a buffer");
    struct sleet_step step = {handle, offset, length, .instruction = SLEET_STEP_READ};
    return run_steps(memory,
                     (struct sleet_chain){
                         .steps = &step, .step_count = 1, .output = buffer, .output_room = length},
                     error);
}

int sleet_memory_write(sleet_memory *memory, const struct sleet_handle *handle, uint64_t offset,
                       const void *buffer, size_t length, struct sleet_error *error)
{
    struct sleet_step step = {handle, offset, length, .instruction = SLEET_STEP_WRITE};
    return run_steps(memory,
                     (struct sleet_chain){
                         .steps = &step, .step_count = 1, .input = buffer, .input_length = length},
                     error);
}

int sleet_memory_copy(sleet_memory *memory, const struct sleet_handle *target,
                      uint64_t target_offset, const struct sleet_handle *source,
                      uint64_t source_offset, uint64_t length, struct sleet_error *error)
{
    struct sleet_step steps[] = {{source, source_offset, length, .instruction = SLEET_STEP_READ},
                                 {target, target_offset, length, .instruction = SLEET_STEP_WRITE}};
    return run_steps(memory, (struct sleet_chain){.steps = steps, .step_count = 2}, error);
}
