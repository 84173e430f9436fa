/* One stream of random numbers from a fixed seed, the same on every machine. */
#ifndef BENCH_RANDOM_H
#define BENCH_RANDOM_H

#include <stdint.h>

/* Uniform in [low, high). */
double random_between(double low, double high);

/* Uniform among 0 to count - 1. */
int64_t random_below(int64_t count);

#endif
