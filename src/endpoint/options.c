#include "endpoint/endpoint.h"

#include "base/error.h"

#include <stdlib.h>

const struct sleet_option_description *sleet_option_describe(size_t index)
{
    return config_describe(index);
}

sleet_options *sleet_options_new(void)
{
    sleet_options *options = malloc(sizeof *options);
    if (options)
        config_init(&options->config);
    return options;
}

int sleet_options_set(sleet_options *options, const char *name, const char *value,
                      struct sleet_error *error)
{
    if (!options || !name || !value)
        return error_set(error, SLEET_ERROR_INVALID,
                         "sleet_options_set() needs options, a name and a value");
    return config_set(&options->config, name, value, error);
}

void sleet_options_free(sleet_options *options)
{
    free(options);
}

int options_resolve(const sleet_options *options, struct config *config, struct sleet_error *error)
{
    if (options)
        *config = options->config;
    else
        config_init(config);
    return config_take_variables(config, secure_getenv, error);
}
