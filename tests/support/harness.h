/* Named cases on top of cmocka: a failure says which case it was, and a case owns what it makes. */
#pragma once

#include <weft/weft.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

/* An entry of a cmocka list. The test is the outermost case, and starts from a fixed seed. */
#define TEST(function) cmocka_unit_test_setup_teardown(function, harness_set_up, harness_tear_down)
int harness_set_up(void **state);
int harness_tear_down(void **state);

/* Cases nest. Ending one releases, newest first, all that was deferred since it began. */
__attribute__((format(printf, 1, 2))) void case_begin(const char *format, ...);
void case_end(void);
void defer(void (*release)(void *), void *object);

/* Zeroed memory, and formatted text, that last as long as the case. */
void *scratch(int64_t count, size_t size);
__attribute__((format(printf, 1, 2))) char *text(const char *format, ...);

#define expect(condition, ...) ((condition) ? (void)0 : fail_case(__FILE__, __LINE__, __VA_ARGS__))
#define expect_true(condition) expect(condition, "%s is false", #condition)
#define expect_status(call, status) check_status(call, status, #call, __FILE__, __LINE__)
#define expect_ok(call) expect_status(call, WEFT_OK)
#define expect_mention(message, word) check_mention(message, word, __FILE__, __LINE__)

__attribute__((format(printf, 3, 4))) _Noreturn void fail_case(const char *file, int line,
                                                               const char *format, ...);
void check_status(weft_status got, weft_status wanted, const char *call, const char *file,
                  int line);
void check_mention(const char *message, const char *word, const char *file, int line);
