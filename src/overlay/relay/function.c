#include "overlay/relay/function.h"

const struct function_kind *const FUNCTION_KINDS[] = {&METER_FUNCTION, &MIRROR_FUNCTION, NULL};
