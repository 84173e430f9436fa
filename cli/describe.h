/* The parts of a report that the commands share. */
#pragma once

#include "problem.h"
#include "survey.h"

/* Reports the device, the ranks and lanes, and the most memory that any rank has held so far. */
bool describe_context(const cli_problem *problem, cli_report *report);

/* Reports the matrix's name, size, type and storage, and hands back the rest in `info`. */
bool describe_matrix(const cli_problem *problem, weft_matrix *matrix, weft_matrix_info *info,
                     cli_report *report);

/* Reports what a survey found. */
void describe_survey(const cli_survey *survey, cli_report *report);
