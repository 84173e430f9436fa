#include "petsc.h"

#include "float_pairs.h"
#include "scalar_type.h"

static int put_big_endian(char *bytes, int width, uint64_t bits)
{
    const uint64_t big_endian = htobe64(bits);
    memcpy(bytes, (const char *)&big_endian + sizeof big_endian - width, (size_t)width);
    return width;
}

static int put_integers(const wf_content *all, char *bytes, const int64_t *integers, int count)
{
    const bool is_wide = (all->rows | all->cols | all->entries) > INT32_MAX;
    int size = 0;
    for (int i = 0; i < count; i++)
        size += put_big_endian(bytes + size, is_wide ? sizeof(int64_t) : sizeof(int32_t),
                               (uint64_t)integers[i]);
    return size;
}

static int put_header(wf_section *section, char *bytes)
{
    const wf_content *all = section->content;
    if (all->is_vector)
        return put_integers(all, bytes, (int64_t[]){WF_PETSC_VEC, all->rows}, 2);
    return put_integers(all, bytes, (int64_t[]){WF_PETSC_MAT, all->rows, all->cols, all->entries},
                        4);
}

static int put_row_length(wf_section *section, char *bytes)
{
    const int64_t *start = (const int64_t *)section->content->own.row + section->next;
    return put_integers(section->content, bytes, (int64_t[]){start[1] - start[0]}, 1);
}

static int put_column(wf_section *section, char *bytes)
{
    const int64_t *column = section->content->own.column;
    return put_integers(section->content, bytes, column + section->next, 1);
}

/* Floats are widened: the usual builds of PETSc load doubles, and a reader could not always tell
 * complex floats from them. */
static uint64_t bits_of_number(const weft_arrays *own, int64_t index)
{
    const double number = wf_value_part(own->type, own->value, index);
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static int put_number(wf_section *section, char *bytes)
{
    return put_big_endian(bytes, sizeof(double),
                          bits_of_number(&section->content->own, section->next));
}

/* Real values whose bits look like complex floats are marked by an empty Vec after them, which
 * PETSc never reaches. */
static int put_mark(wf_section *section, char *bytes)
{
    return put_integers(section->content, bytes, (int64_t[]){WF_PETSC_VEC, 0}, 2);
}

static void weigh_values(wf_pair_evidence *evidence, const void *values)
{
    const weft_arrays *own = values;
    for (int64_t k = 0; k < own->entries && evidence->samples < WF_PAIR_SAMPLES; k++)
        wf_pair_evidence_add(evidence, bits_of_number(own, k));
}

wf_sections wf_petsc_sections(weft_context *context, const wf_content *content)
{
    const weft_arrays *own = &content->own;
    wf_pair_evidence evidence = {0};
    if (!wf_is_complex(own->type))
        wf_pair_evidence_collect(&evidence, context, weigh_values, own);
    const bool needs_mark = wf_pair_evidence_verdict(&evidence) != WF_DOUBLES;
    return (wf_sections){{{.put = put_header, .records = context->rank == 0},
                          {.put = put_row_length, .records = content->is_vector ? 0 : own->rows},
                          {.put = put_column, .records = content->is_vector ? 0 : own->entries},
                          {.put = put_number, .records = own->entries * wf_value_parts(own->type)},
                          {.put = put_mark, .records = needs_mark && context->rank == 0}}};
}
