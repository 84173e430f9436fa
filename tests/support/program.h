/* Runs the weft program that lies beside the test's own executable. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* Its exit statuses. */
enum { DONE, NOT_CONVERGED, BAD_INPUT, MACHINE_FAILURE };

typedef struct {
    const char *out, *err; /* standard output and standard error */
} program_output;

/* Has weft run by a launcher, such as mpiexec. `words` start with its path and end with NULL. */
void use_launcher(const char *const *words);

/* Runs weft with the given words, and fails unless it exits with `status`. */
#define run_weft(status, ...) run_program(status, NULL, (const char *[]){__VA_ARGS__, NULL})

/* `words` end with NULL. Standard output goes to `stdout_path` if that is given. */
program_output run_program(int status, const char *stdout_path, const char *const *words);

/* Standard output, which must be one JSON object. It lasts as long as the case. */
const json_t *parse_report(program_output output);

/* These fail unless the key is there, with a value of that kind. */
const char *string_at(const json_t *report, const char *key);
double number_at(const json_t *report, const char *key);
bool flag_at(const json_t *report, const char *key);
