#include "random.h"

/* SplitMix64, of Steele, Lea and Flood. */
static uint64_t next_bits(void)
{
    static uint64_t state;
    uint64_t bits = state += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

double random_between(double low, double high)
{
    return low + (high - low) * 0x1p-53 * (double)(next_bits() >> 11);
}

int64_t random_below(int64_t count)
{
    return (int64_t)(next_bits() % (uint64_t)count);
}
