/* The files that a command writes, as the first rank sees them. All calls are collective. */
#pragma once

#include "request.h"

#include <limits.h>

/* Complains of one that could not be written, so that no long solve is made in vain; and of one
 * that would replace another, or a file of the system. */
bool outputs_are_writable(const cli_request *request);

/* These finish even if a signal comes, so that no temporary file is left. */
bool output_write_vector(weft_vector *vector, const char *path);
bool output_write_matrix(weft_matrix *matrix, const char *path);

/* Whether writing to `path` would replace something. */
bool output_exists(const char *path);

/* Whether both names, of which the second may be NULL, lead to one file. */
bool output_is_same(const char *path, const char *other);

/* A free name beside `path`, for the same format: x.partial.mtx or x.partial2.mtx for x.mtx. */
void output_name_partial(const char *path, char partial[PATH_MAX]);
