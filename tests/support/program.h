/* Runs the weft program that lies beside the test's own executable. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* Its exit statuses. */
enum { DONE, NOT_CONVERGED, BAD_INPUT, MACHINE_FAILURE };

typedef struct {
    const char *out, *err; /* standard output and standard error */
} program_output;

/* Has weft run by a launcher, such as mpiexec. `words` start with its path and end with NULL;
 * or they are NULL, for none. */
void use_launcher(const char *const *words);

/* Runs weft with the given words, and fails unless it exits with `status`. */
#define run_weft(status, ...) run_program(status, NULL, (const char *[]){__VA_ARGS__, NULL})

/* `words` end with NULL. Standard output goes to `stdout_path` if that is given. */
program_output run_program(int status, const char *stdout_path, const char *const *words);

/* A run that goes on beside the test. It is killed if the case ends first. */
typedef struct program_run program_run;

/* Standard error is a terminal if `on_terminal`. */
program_run *start_program(bool on_terminal, const char *const *words);
#define start_weft(on_terminal, ...) start_program(on_terminal, (const char *[]){__VA_ARGS__, NULL})

/* Returns once standard error holds `words`; fails if the program ends first. */
void await_message(program_run *run, const char *words);
void signal_program(const program_run *run, int number);

/* Fails unless it exits with `status`, or dies of signal -`status`. */
program_output finish_program(program_run *run, int status);

/* Words for a solve that gains slowly, for minutes. */
#define SLOW_SYSTEM "gallery:reservoir:24", "--pc=none"
#define SLOW_SOLVE "solve", SLOW_SYSTEM, "--ksp=gmres", "--restart=1", "--max-it=999999999"

/* A file of the nodes' coordinates in gallery:elasticity:SIZE. */
const char *elasticity_coordinates(int size);

/* Standard output, which must be one JSON object. It lasts as long as the case. */
const json_t *parse_report(program_output output);

/* These fail unless the key is there, with a value of that kind. */
const char *string_at(const json_t *report, const char *key);
double number_at(const json_t *report, const char *key);
bool flag_at(const json_t *report, const char *key);
