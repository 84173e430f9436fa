#include "market.h"

#include "values.h"

#include <inttypes.h>

static void write_banner(wf_output *output, const char *format, weft_type type)
{
    wf_output_print(output, "%%%%MatrixMarket matrix %s %s general\n", format,
                    wf_value_parts(type) == 2 ? "complex" : "real");
}

/* Floats get 17 digits too, so that they read back exactly as doubles. */
static void write_value(wf_output *output, weft_type type, const void *values, int64_t k)
{
    if (wf_value_parts(type) == 2)
        wf_output_print(output, "%.17g %.17g\n", wf_value_part(type, values, 2 * k),
                        wf_value_part(type, values, 2 * k + 1));
    else
        wf_output_print(output, "%.17g\n", wf_value_part(type, values, k));
}

void wf_market_write_matrix(wf_output *output, const weft_arrays *csr)
{
    const int64_t *start = csr->row, *column = csr->column;
    write_banner(output, "coordinate", csr->type);
    wf_output_print(output, "%" PRId64 " %" PRId64 " %" PRId64 "\n", csr->rows, csr->cols,
                    csr->entries);
    for (int64_t row = 0; row < csr->rows; row++)
        for (int64_t k = start[row]; k < start[row + 1]; k++) {
            wf_output_print(output, "%" PRId64 " %" PRId64 " ", row + 1, column[k] + 1);
            write_value(output, csr->type, csr->value, k);
        }
}

void wf_market_write_vector(wf_output *output, weft_type type, int64_t size, const void *values)
{
    write_banner(output, "array", type);
    wf_output_print(output, "%" PRId64 " 1\n", size);
    for (int64_t k = 0; k < size; k++)
        write_value(output, type, values, k);
}
