#include "petsc.h"

static void write_big_endian(wf_writer *writer, int width, int64_t value)
{
    const uint64_t big_endian = htobe64((uint64_t)value);
    wf_output_write(&writer->output, (const char *)&big_endian + sizeof big_endian - width, width);
}

static void write_integer(wf_writer *writer, int64_t value)
{
    const wf_outline *outline = &writer->outline;
    const bool is_wide = (outline->rows | outline->cols | outline->entries) > INT32_MAX;
    write_big_endian(writer, is_wide ? sizeof(int64_t) : sizeof(int32_t), value);
}

/* Floats are widened: the usual builds of PETSc load doubles, and a reader could not always tell
 * complex floats from them. */
static void write_double(wf_writer *writer, double value)
{
    int64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    write_big_endian(writer, sizeof bits, bits);
    wf_pair_evidence_add(&writer->evidence, (uint64_t)bits);
}

static void write_value(wf_writer *writer, weft_complex value)
{
    write_double(writer, value.re);
    if (writer->outline.is_complex)
        write_double(writer, value.im);
}

void wf_petsc_write_header(wf_writer *writer)
{
    const wf_outline *outline = &writer->outline;
    write_integer(writer, outline->is_vector ? WF_PETSC_VEC : WF_PETSC_MAT);
    write_integer(writer, outline->rows);
    if (!outline->is_vector) {
        write_integer(writer, outline->cols);
        write_integer(writer, outline->entries);
    }
}

void wf_petsc_write_records(wf_writer *writer, wf_section section, const void *records,
                            int64_t count)
{
    for (int64_t k = 0; k < count; k++)
        if (section == WF_VALUES)
            write_value(writer, ((const weft_complex *)records)[k]);
        else
            write_integer(writer, ((const int64_t *)records)[k]);
}

/* Real values whose bits look like complex floats are marked by an empty Vec after them, which
 * PETSc never reaches. */
void wf_petsc_write_trailer(wf_writer *writer)
{
    if (!writer->outline.is_complex && wf_pair_evidence_verdict(&writer->evidence) != WF_DOUBLES) {
        write_integer(writer, WF_PETSC_VEC);
        write_integer(writer, 0);
    }
}
