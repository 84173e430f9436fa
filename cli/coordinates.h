/* The file of --coordinates: a matrix with a row for each node, and a column for each axis. */
#pragma once

#include "problem.h"

/* Both complain if they fail. The second is collective. */
bool coordinates_fit(const cli_input *coordinates, const cli_input *matrix);
bool coordinates_attach(const cli_input *coordinates, weft_matrix *matrix);
