/* Writes a matrix or a vector that arrives in pieces. A name that ends in .mtx or .mtx.gz gets
 * Matrix Market that reads back exactly, any other PETSc binary. */
#pragma once

#include "float_pairs.h"
#include "output.h"
#include "sections.h"

/* What a file's header says. */
typedef struct {
    bool is_vector, is_complex;
    int64_t rows, cols, entries;
} wf_outline;

typedef struct {
    wf_outline outline;
    wf_output output;
    wf_pair_evidence evidence; /* of the values so far, in a PETSc file */
} wf_writer;

/* The sections of the file, in order and ended by WF_NO_SECTION. */
const wf_section *wf_writer_sections(const char *path, bool is_vector);

/* Writes the header. After a failure there is nothing to close. */
bool wf_writer_open(wf_writer *writer, const char *path, wf_outline outline, wf_failure *failure);

bool wf_writer_append(wf_writer *writer, wf_section section, const void *records, int64_t count);

/* Puts the file in place, unless `failure` holds one by now, whatever its origin. */
bool wf_writer_close(wf_writer *writer);
