/* Which GPUs a context takes, if any. */
#pragma once

#include "communicator.h"

wf_gpu_view wf_devices_view(const weft_context *context);

/* Opens them as the context's lanes. With none, the lanes will be CPU workers. */
bool wf_devices_open(weft_context *context, const wf_neighbours *neighbours);

/* Opens those of its root. */
bool wf_devices_open_sibling(weft_context *sibling);

/* The devices of a process that sees `visible` GPUs. It has none if it asks for more. */
wf_device_list wf_choose_devices(int64_t gpus, int visible, int current,
                                 const wf_neighbours *neighbours);
