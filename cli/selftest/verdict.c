#include "verdict.h"

#include <math.h>
#include <stdio.h>

enum { TARGET_WIDTH = 28, CELL_WIDTH = 10 };

static const char *const kind_names[CHECK_KIND_COUNT] = {
    [ASSEMBLY] = "assembly", [PRODUCT] = "products", [SOLVE] = "solves"};

static const struct {
    const char *label, *key;
} bandwidths[] = {[MEMORY_BANDWIDTH] = {"memory", "memory_bytes_per_second"},
                  [EXCHANGE_BANDWIDTH] = {"exchange", "exchange_bytes_per_second"}};

static const char *result_of(const target_verdict *verdict, check_kind kind)
{
    return verdict->failed[kind] ? "fail" : verdict->passed[kind] ? "pass" : "skipped";
}

void verdict_print_heading(void)
{
    printf("%-*s", TARGET_WIDTH, "target");
    for (check_kind kind = 0; kind < CHECK_KIND_COUNT; kind++)
        printf("%-*s", CELL_WIDTH, kind_names[kind]);
    puts("bandwidth");
}

void verdict_print(const target_verdict *verdict)
{
    printf("%-*s", TARGET_WIDTH, verdict->target);
    for (check_kind kind = 0; kind < CHECK_KIND_COUNT; kind++)
        printf("%-*s", CELL_WIDTH, result_of(verdict, kind));
    if (verdict->measured == NO_BANDWIDTH || !isfinite(verdict->bandwidth))
        printf("-");
    else
        printf("%.4g GB/s %s", 1e-9 * verdict->bandwidth, bandwidths[verdict->measured].label);
    if (verdict->measured == MEMORY_BANDWIDTH && verdict->device_name)
        printf(" (%s)", verdict->device_name);
    putchar('\n');
    if (verdict->skipped)
        printf("    %s\n", verdict->skipped);
    for (int i = 0; i < verdict->fault_count; i++)
        printf("    %s: %s\n", verdict->faults[i].subject, verdict->faults[i].reason);
    /* If the next target hangs, the rows so far show which it is. */
    (void)fflush(stdout);
}

void verdict_print_legend(bool has_pairs)
{
    puts("\nmemory:   the bytes of a sum of two large vectors, over its time");
    if (has_pairs)
        puts("exchange: each way, from the extra time of a product whose columns all belong to\n"
             "          the other GPU; it includes packing, so the link itself is faster");
}

cli_report *verdict_report(const target_verdict *verdict)
{
    cli_report *report = report_create();
    report_text(report, "target", verdict->target);
    if (verdict->device_name)
        report_text(report, "device_name", verdict->device_name);
    if (verdict->skipped)
        report_text(report, "skipped", verdict->skipped);
    for (check_kind kind = 0; kind < CHECK_KIND_COUNT; kind++)
        report_text(report, kind_names[kind], result_of(verdict, kind));
    if (verdict->measured != NO_BANDWIDTH)
        report_real(report, bandwidths[verdict->measured].key, verdict->bandwidth);
    report_list(report, "failures");
    for (int i = 0; i < verdict->fault_count; i++) {
        cli_report *failure = report_create();
        report_text(failure, "check", verdict->faults[i].subject);
        report_text(failure, "reason", verdict->faults[i].reason);
        report_append(report, "failures", failure);
    }
    return report;
}
