/* What the threads of a wave do together, for waves of 32 or 64. A `width` is a power of two up to
 * 32, and all the threads of an aligned run of that width must make the call. */
#pragma once

/* A bit for each thread of the caller's run. */
KERNEL uint64_t run_in_wave(int width)
{
    return (uint64_t)(~0U >> (32 - width)) << (threadIdx.x & (warpSize - 1) & -width);
}

KERNEL uint64_t votes_of_wave(bool vote)
{
#ifdef WF_GPU_NVIDIA
    return __ballot_sync(~0U, vote);
#else
    return __ballot(vote);
#endif
}

KERNEL double shuffle_xor(double value, int distance, int width)
{
#ifdef WF_GPU_NVIDIA
    const unsigned run = (~0U >> (32 - width)) << (threadIdx.x % 32 / width * width);
    return __shfl_xor_sync(run, value, distance, width);
#else
    return __shfl_xor(value, distance, width);
#endif
}

/* Every thread of the run gets the same bits. */
KERNEL wide sum_across(wide part, int width)
{
    for (int distance = width / 2; distance > 0; distance /= 2)
        part += make_wide(shuffle_xor(real_part(part), distance, width),
                          WF_COMPLEX ? shuffle_xor(imaginary_part(part), distance, width) : 0);
    return part;
}

/* How many of a slice's 32 threads vote yes. */
KERNEL int count_in_slice(bool vote)
{
#ifdef WF_GPU_NVIDIA
    return __popc(__ballot_sync(~0U, vote));
#else
    const uint64_t votes = __ballot(vote);
    return __popc((uint32_t)(votes >> (threadIdx.x % warpSize / 32 * 32)));
#endif
}

KERNEL real shuffle_in_slice(real value, int holder)
{
#ifdef WF_GPU_NVIDIA
    return __shfl_sync(~0U, value, holder & (WF_SLICE_ROWS - 1), WF_SLICE_ROWS);
#else
    return __shfl(value, holder & (WF_SLICE_ROWS - 1), WF_SLICE_ROWS);
#endif
}

/* The value that thread `holder` of the slice passed. */
KERNEL scalar take_from_slice(scalar value, int holder)
{
#if WF_COMPLEX
    return scalar(shuffle_in_slice(value.re, holder), shuffle_in_slice(value.im, holder));
#else
    return shuffle_in_slice(value, holder);
#endif
}

/* A load that asks the caches not to keep the line for long. */
#ifdef WF_GPU_NVIDIA
#define LOAD_STREAMING(address) __ldcs(address)
#else
#define LOAD_STREAMING(address) __builtin_nontemporal_load(address)
#endif

KERNEL scalar load_once(const scalar *address)
{
#if WF_COMPLEX
    return *address;
#else
    return LOAD_STREAMING(address);
#endif
}
