#include "petsc.h"

#include "float_pairs.h"
#include "values.h"

static void write_integer(wf_output *output, int width, int64_t value)
{
    const uint64_t big_endian = htobe64((uint64_t)value);
    wf_output_write(output, (const char *)&big_endian + sizeof big_endian - width, width);
}

static int width_for(int64_t largest)
{
    return largest > INT32_MAX ? sizeof(int64_t) : sizeof(int32_t);
}

/* Floats are widened: the usual builds of PETSc load doubles, and a reader could not always tell
 * complex floats from them. Real values whose bits look like complex floats are marked by an empty
 * Vec after them, which PETSc never reaches. */
static void write_values(wf_output *output, int width, weft_type type, int64_t count,
                         const void *values)
{
    const int parts = wf_value_parts(type);
    wf_pair_evidence evidence = {0};
    for (int64_t i = 0; i < count * parts; i++) {
        const union {
            double value;
            int64_t bits;
        } number = {wf_value_part(type, values, i)};
        write_integer(output, sizeof number, number.bits);
        wf_pair_evidence_add(&evidence, (uint64_t)number.bits);
    }
    if (parts == 1 && wf_pair_evidence_verdict(&evidence) != WF_DOUBLES) {
        write_integer(output, width, WF_PETSC_VEC);
        write_integer(output, width, 0);
    }
}

void wf_petsc_write_matrix(wf_output *output, const weft_arrays *csr)
{
    const int64_t *start = csr->row, *column = csr->column;
    const int width = width_for(csr->rows | csr->cols | csr->entries);
    write_integer(output, width, WF_PETSC_MAT);
    write_integer(output, width, csr->rows);
    write_integer(output, width, csr->cols);
    write_integer(output, width, csr->entries);
    for (int64_t row = 0; row < csr->rows; row++)
        write_integer(output, width, start[row + 1] - start[row]);
    for (int64_t k = 0; k < csr->entries; k++)
        write_integer(output, width, column[k]);
    write_values(output, width, csr->type, csr->entries, csr->value);
}

void wf_petsc_write_vector(wf_output *output, weft_type type, int64_t size, const void *values)
{
    const int width = width_for(size);
    write_integer(output, width, WF_PETSC_VEC);
    write_integer(output, width, size);
    write_values(output, width, type, size, values);
}
