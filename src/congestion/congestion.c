#include "congestion/congestion.h"

static const struct congestion_algorithm *const ALGORITHMS[] = {
    [CONGESTION_DELAY] = &CONGESTION_ALGORITHM_DELAY,
    [CONGESTION_DCQCN] = &CONGESTION_ALGORITHM_DCQCN,
    [CONGESTION_TIMELY] = &CONGESTION_ALGORITHM_TIMELY,
};

void congestion_start(struct congestion *congestion, const struct config *config,
                      uint64_t packet_bytes, uint64_t now_ns)
{
    *congestion = (struct congestion){
        .algorithm = ALGORITHMS[config->congestion],
        .config = config,
        .packet_bytes = (double)packet_bytes,
    };
    congestion->algorithm->start(congestion, now_ns);
}
