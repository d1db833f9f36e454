/* `sleet memory get`. Only bytes that have passed their check are written. */
#include <unistd.h>

#include "cli/failure.h"
#include "cli/interrupt.h"
#include "cli/memory/output.h"
#include "cli/memory/verbs.h"

static int copy_out(const struct memory_request *request, sleet_value *value, struct output *output)
{
    static uint8_t chunk[CHUNK_BYTES];
    struct sleet_error error;
    struct bar bar =
        bar_begin(!request->quiet && !isatty(output->descriptor), sleet_value_length(value));
    while (bar.done_bytes < bar.total_bytes && !interrupt_requested()) {
        size_t length = min_u64(bar.total_bytes - bar.done_bytes, sizeof chunk);
        if (sleet_value_read(value, bar.done_bytes, chunk, length, &error) < 0)
            return memory_fail(request, &bar, error.reason);
        if (!output_write(output, chunk, length))
            return memory_fail_file(request, &bar, "write");
        bar_advance(&bar, length);
    }
    if (interrupt_requested())
        return memory_fail(request, &bar, "interrupted");
    return output_finish(output) ? memory_succeed(request, &bar)
                                 : memory_fail_file(request, &bar, "write");
}

static int get_into(const struct memory_request *request, struct output *output)
{
    sleet_pool *pool;
    sleet_value *value;
    struct sleet_error error;
    int code = memory_open_pool(request, &pool);
    if (code != EXIT_OK)
        return code;
    if (sleet_value_open(pool, request->name, &value, &error) < 0)
        code = memory_fail(request, &(struct bar){0}, error.reason);
    else
        code = copy_out(request, value, output);
    sleet_value_close(value);
    sleet_pool_close(pool);
    return code;
}

int memory_get(const struct memory_request *request)
{
    if (request->json && output_is_standard(request->file))
        return fail_usage("--json and the value cannot both go to standard output");
    struct output output;
    int code = output_open(&output, request->file)
                   ? get_into(request, &output)
                   : memory_fail_file(request, &(struct bar){0}, "write");
    output_close(&output);
    return code;
}
