/* What must hold for any bytes at all. libFuzzer drives these checks in scripts/fuzz, and a few
 * seeded mutations do in test_files_fuzz. A check that fails aborts. */
#pragma once

#include "context.h"

#include <stddef.h>

void require(bool holds, const char *claim, const char *detail);

/* Collective. The bytes as a file must be refused, or give valid entries: the same ones, whether
 * they are plain or gzipped, and read `whole` by one thread or `split` among several. Returns
 * whether they were accepted. */
bool fuzz_readers(weft_context *whole, weft_context *split, const uint8_t *bytes, size_t size);

/* The bytes as options must be refused with a message, or set values that a second parse leaves
 * alone. Returns whether they were accepted. */
bool fuzz_options(const uint8_t *bytes, size_t size);

/* The bytes as the program's arguments, with a 0 between words, must be refused with a message, or
 * give a complete request. Returns whether they were accepted. */
bool fuzz_arguments(const uint8_t *bytes, size_t size);

enum { LONGEST_SEED = 1024 };

/* Each writes its seed number `index`, and returns the size: 0 past the last. */
size_t files_seed(int index, uint8_t bytes[LONGEST_SEED]);
size_t options_seed(int index, uint8_t bytes[LONGEST_SEED]);
size_t arguments_seed(int index, uint8_t bytes[LONGEST_SEED]);
