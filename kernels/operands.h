/* Each kernel's operands as a record of raw pointers, laid out as the layers above lay it out. */
#pragma once

#include "scalar.h"

#include WF_IN_AREA(records.h)

/* NOLINTBEGIN(bugprone-macro-parentheses): these expand to declarations */
#define IN(type, name) const type *name;
#define OUT(type, name) type *name;
#define INOUT(type, name) type *name;
#define VALUE(type, name) type name;
#define PER_LANE(name) int64_t name;
#define EXTRA(fields) fields
#define PRIMITIVE(name, fields)                                                                    \
    typedef struct {                                                                               \
        fields                                                                                     \
    } name##_operands;
#define ROW(name, family, shape, sums, conclusion, fields) PRIMITIVE(name, fields)
#include "kernel_table.def"
/* NOLINTEND(bugprone-macro-parentheses) */
