/* The groups of tests, and how they run each of theirs. */
#pragma once

void test_matrices(void);
void test_stopping(void);
void test_options(void);

#define RUN(test) run(#test, test)
#define RUN_AND_CHECK_LEAKS(test) run_and_check_leaks(#test, test)
void run(const char *name, void (*test)(void));
void run_and_check_leaks(const char *name, void (*test)(void));
