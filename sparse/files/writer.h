/* Writes one file from the rows of all ranks. */
#pragma once

#include "sections.h"

/* Collective; rank 0's `path` counts. A name that ends in .mtx or .mtx.gz gets Matrix Market that
 * reads back exactly, any other PETSc binary. A rank holds up to three chunks of about `chunk_size`
 * bytes. A failure on any rank, even an earlier one, leaves an existing file as it was. */
void wf_file_write(weft_context *context, const char *path, const wf_content *content,
                   int64_t chunk_size);
