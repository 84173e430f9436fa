/* What the self-test found on one device or pair, and how that is shown. */
#pragma once

#include "check.h"
#include "report.h"

typedef enum { MEMORY_BANDWIDTH, EXCHANGE_BANDWIDTH, NO_BANDWIDTH } bandwidth_kind;

typedef struct {
    char *subject, *reason;
} verdict_fault;

typedef struct {
    const char *target; /* the options that select it */
    const char *device_name;
    const char *skipped; /* why, or NULL */
    int passed[CHECK_KIND_COUNT], failed[CHECK_KIND_COUNT];
    int fault_count;
    verdict_fault *faults;
    bandwidth_kind measured;
    double bandwidth;
} target_verdict;

/* For people: a table with a row for each verdict. */
void verdict_print_heading(void);
void verdict_print(const target_verdict *verdict);
void verdict_print_legend(bool has_pairs);

cli_report *verdict_report(const target_verdict *verdict);
