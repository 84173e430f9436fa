/* Bandwidths in bytes a second, as a solve meets them. Both complain of a failure. */
#pragma once

#include <weft/weft.h>

/* Of the context's memory: the bytes of a sum of two large vectors on all ranks, over its time. NaN
 * if there is no room for them. */
bool measure_memory_bandwidth(weft_context *context, double *bandwidth);

/* Each way between the context's two lanes: the bytes of a product whose columns all belong to the
 * other lane, over the time that it takes beyond one with none there. That includes packing them,
 * so the link itself is faster. NaN if the product takes no longer. */
bool measure_exchange_bandwidth(weft_context *context, double *bandwidth);
