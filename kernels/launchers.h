/* Turns an area's table into the launchers of one variant on one kind of processor.
 *
 * The including file defines BACKEND as cpu or gpu, and LAUNCHER(name, shape, sums, conclusion) to
 * make `launch_NAME` from `step_NAME`. */
#pragma once

#include "backend.h"

#include WF_IN_AREA(all.h)

#define IF_mixed(...) __VA_ARGS__
#if WF_NARROWING
#define IF_scalar(...)
#else
#define IF_scalar(...) __VA_ARGS__
#endif
#if WF_SINGLE || WF_COMPLEX
#define IF_index(...)
#else
#define IF_index(...) __VA_ARGS__
#endif

KERNEL void none(const void *operands, const wf_number *totals)
{
    (void)operands, (void)totals;
}

/* An IN operand arrives as a pointer to const, so a kernel that writes to one does not compile. */
#define IN(type, name) , record->name
#define OUT IN
#define INOUT IN
#define VALUE IN
#define PER_LANE(name) , record->name
#define EXTRA(arguments)
#define PRIMITIVE(...)
#define ROW(name, family, shape, sums, conclusion, ...)                                            \
    IF_##family(KERNEL void step_##name(const void *operands, shape##_work work) {                 \
        const name##_operands *record = (const name##_operands *)operands;                         \
        name(work __VA_ARGS__);                                                                    \
    } LAUNCHER(name, shape, sums, conclusion))
#include "kernel_table.def"

#define JOIN(a, b, c, d, e, f) a##b##c##d##e##f
#define FINDER(backend, area, variant) JOIN(wf_, backend, _, area, _, variant)
#define PRIMITIVE_OF(backend, name) JOIN(wf_, backend, _, name, , )

enum {
#define ROW(name, ...) KERNEL_##name,
#define PRIMITIVE ROW
#include "kernel_table.def"
    KERNEL_COUNT
};

/* NOLINTNEXTLINE(misc-definitions-in-headers): one file of each variant includes this header */
wf_launcher FINDER(BACKEND, WF_AREA, WF_VARIANT)(int *row)
{
    switch (*row) {
#define ROW(name, family, ...) IF_##family(case KERNEL_##name : return launch_##name;)
#define PRIMITIVE(name, ...) IF_index(case KERNEL_##name : return PRIMITIVE_OF(BACKEND, name);)
#include "kernel_table.def"
    default:
        *row -= KERNEL_COUNT;
        return NULL;
    }
}
