/* PETSc's binary format: big-endian objects, one after another.
 *
 *     Vec          class, length, values
 *     sparse Mat   class, rows, columns, entries, row lengths, column indices, values
 *     dense Mat    class, rows, columns, -1, values row by row
 *
 * The widths of integers and values are those of the PETSc build that wrote the file, and are not
 * recorded in it. A Mat with more entries than 32-bit integers can count says INT32_MAX. */
#pragma once

#include "files.h"
#include "rest.h"
#include "sections.h"

#include <endian.h>
#include <string.h>

enum { WF_PETSC_VEC = 1211214, WF_PETSC_MAT = 1211216, WF_PETSC_DENSE = -1 };

/* The signed integer of 4 or 8 bytes at `bytes`. */
static inline int64_t wf_petsc_integer(const unsigned char *bytes, int width)
{
    if (width == sizeof(uint32_t)) {
        uint32_t narrow = 0;
        memcpy(&narrow, bytes, sizeof narrow);
        return (int32_t)be32toh(narrow);
    }
    uint64_t wide = 0;
    memcpy(&wide, bytes, sizeof wide);
    return (int64_t)be64toh(wide);
}

/* A file from the first object's values to its end, or well past any right-hand side. */
typedef struct {
    const wf_rest *bytes;
    int integer_width;
    int64_t values;                /* of the first object */
    int64_t rhs_length;            /* that makes the next Vec a right-hand side; -1 if none does */
    wf_range own_values, own_rows; /* of this rank */
} wf_petsc_tail;

typedef struct {
    int parts, part_width; /* numbers in a value, and bytes in a number */
    int64_t rhs_offset;    /* of its values in the tail, or 0 if there is none */
} wf_petsc_scalars;

/* Collective. Deduces the type of the values, and finds the right-hand side. */
bool wf_petsc_deduce_scalars(const wf_petsc_tail *tail, const wf_input *input,
                             wf_petsc_scalars *scalars);

/* Collective. After a failure too, `file` holds what is to be freed. */
bool wf_petsc_read(wf_input *input, wf_file *file);

/* Collective. */
wf_sections wf_petsc_sections(weft_context *context, const wf_content *content);
