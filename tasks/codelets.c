#include "codelets.h"

#include "graph.h"

/* A host record holds an array or an extent where the kernel's holds a pointer or a count. */
_Static_assert(sizeof(void *) == sizeof(int64_t), "operand records need 64-bit pointers");

#define IN(type, name) {WF_INPUT, offsetof(record, name)},
#define OUT(type, name) {WF_OUTPUT, offsetof(record, name)},
#define INOUT OUT
#define VALUE(type, name)
#define PER_LANE(name) {WF_COUNTS_PER_LANE, offsetof(record, name)},
#define EXTRA(...) __VA_ARGS__
#define ROW(name, family, shape, sums, conclusion, ...)                                            \
    static wf_kernel_row describe_##name(void)                                                     \
    {                                                                                              \
        typedef wf_##name##_operands record;                                                       \
        static const wf_operand operands[] = {__VA_ARGS__{WF_END_OF_OPERANDS, 0}};                 \
        _Static_assert(sizeof(record) <= WF_MOST_OPERAND_BYTES, #name " has too many operands");   \
        _Static_assert(sizeof operands / sizeof *operands <= WF_MOST_ARRAYS, "too many arrays");   \
        _Static_assert((int)(sums) <= (int)WF_MOST_SUMS, #name " has too many sums");              \
        return (wf_kernel_row){#name, sums, sizeof(record), operands};                             \
    }
#define PRIMITIVE(name, ...) ROW(name, index, item, 0, none, __VA_ARGS__)
#include "kernel_table.def"

wf_kernel_row wf_kernel_row_of(wf_kernel kernel)
{
    static wf_kernel_row (*const describe[WF_KERNEL_COUNT])(void) = {
#define ROW(name, ...) describe_##name,
#define PRIMITIVE ROW
#include "kernel_table.def"
    };
    return describe[kernel]();
}
