/* The commands. Each runs one round: it makes its objects, reports, and destroys them. */
#pragma once

#include "problem.h"

/* Only the last round, or one that is interrupted, writes --out or says that a solve did not
 * converge. */
typedef bool command_round(const cli_problem *problem, bool is_last, cli_report *report);

command_round solve_round, info_round, bench_round, convert_round;
