/* A benchmark has nothing to recover: any failure ends the program with a message. */
#ifndef BENCH_SUPPORT_H
#define BENCH_SUPPORT_H

#include <stddef.h>
#include <weft/weft.h>

_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Fails with Weft's message unless `status` is WEFT_OK. */
void require(weft_status status);

/* Zeroed memory, for free(). */
void *allocate(int64_t count, size_t size);

#endif
