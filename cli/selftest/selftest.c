#include "selftest.h"

#include "bandwidth.h"
#include "battery.h"
#include "host_values.h"
#include "ranks.h"
#include "status.h"
#include "verdict.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    const char *options; /* the user's */
    check_battery battery;
    cli_report *report; /* NULL when printing for people */
    int targets, failed_targets;
} selftest_run;

typedef enum { REQUIRED, IF_SUPPORTED } target_need;

/* Takes both texts over. */
static void add_fault(target_verdict *verdict, char *subject, char *reason)
{
    verdict->faults[verdict->fault_count++] = (verdict_fault){subject, reason};
}

static void add_library_fault(target_verdict *verdict, const char *subject)
{
    add_fault(verdict, allocate_text("%s", subject), allocate_text("%s", weft_error_message()));
}

static void run_battery(const check_battery *battery, weft_context *context,
                        target_verdict *verdict)
{
    check_rig rig = {.context = context};
    for (int i = 0; i < battery->count; i++) {
        const check *c = &battery->items[i].check;
        check_outcome outcome;
        char *reason = check_run(c, &rig, &outcome);
        if (!reason)
            reason = check_compare(c, &outcome, &battery->items[i].expected);
        free(outcome.values);
        (reason ? verdict->failed : verdict->passed)[c->kind]++;
        if (reason)
            add_fault(verdict, check_describe(c), reason);
    }
    check_rig_clear(&rig);
}

static void examine(const selftest_run *run, weft_context *context, target_verdict *verdict)
{
    weft_context_info info;
    if (weft_context_get_info(context, &info) == WEFT_OK)
        verdict->device_name = info.device_name;
    run_battery(&run->battery, context, verdict);
    if ((verdict->measured == MEMORY_BANDWIDTH &&
         !measure_memory_bandwidth(context, &verdict->bandwidth)) ||
        (verdict->measured == EXCHANGE_BANDWIDTH &&
         !measure_exchange_bandwidth(context, &verdict->bandwidth)))
        add_library_fault(verdict, "bandwidth");
}

static void publish(selftest_run *run, const target_verdict *verdict)
{
    run->targets += !verdict->skipped;
    run->failed_targets += verdict->fault_count > 0;
    if (run->report)
        report_append(run->report, "targets", verdict_report(verdict));
    else
        verdict_print(verdict);
}

/* `target` holds the options that select it, and is taken over. */
static void test_target(selftest_run *run, char *target, bandwidth_kind measured, target_need need)
{
    target_verdict verdict = {.target = target,
                              .faults = allocate(run->battery.count + 1, sizeof(verdict_fault)),
                              .measured = measured,
                              .bandwidth = NAN};
    char *options = allocate_text("%s gpus=auto %s", run->options, target);
    weft_context *context = NULL;
    const weft_status status = weft_context_create(options, &context);
    if (status == WEFT_OK)
        examine(run, context, &verdict);
    else if (need == IF_SUPPORTED && status == WEFT_BAD_ARGUMENT)
        verdict.skipped = weft_error_message();
    else
        add_library_fault(&verdict, "context");
    publish(run, &verdict);

    weft_context_destroy(context);
    for (int i = 0; i < verdict.fault_count; i++) {
        free(verdict.faults[i].subject);
        free(verdict.faults[i].reason);
    }
    free(verdict.faults);
    free(options);
    free(target);
}

static void test_gpus(selftest_run *run, int gpus)
{
    for (int i = 0; i < gpus; i++)
        test_target(run, allocate_text("devices=%d", i), MEMORY_BANDWIDTH, REQUIRED);
    for (int i = 0; i < gpus; i++) {
        for (int j = i + 1; j < gpus; j++) {
            test_target(run, allocate_text("devices=%d,%d meeting=events", i, j),
                        EXCHANGE_BANDWIDTH, REQUIRED);
            /* The same bytes take the same link, so one measurement will do. */
            test_target(run, allocate_text("devices=%d,%d meeting=flags", i, j), NO_BANDWIDTH,
                        IF_SUPPORTED);
        }
    }
}

static void test_cpu_workers(selftest_run *run, int workers)
{
    test_target(run, allocate_text("device=cpu workers=%d", workers), MEMORY_BANDWIDTH, REQUIRED);
    /* One lane would only be compared with itself. */
    if (workers == 1)
        test_target(run, allocate_text("device=cpu workers=2"), NO_BANDWIDTH, REQUIRED);
}

static void test_machine(selftest_run *run, const weft_context_info *machine)
{
    if (run->report)
        report_list(run->report, "targets");
    else
        verdict_print_heading();

    if (machine->on_gpu)
        test_gpus(run, machine->lanes);
    else
        test_cpu_workers(run, machine->lanes);

    if (run->report) {
        report_text(run->report, "device", machine->on_gpu ? "gpu" : "cpu");
        report_count(run->report, "checks", run->battery.count);
        report_flag(run->report, "passed", run->failed_targets == 0);
        report_print(run->report, true);
    } else {
        verdict_print_legend(machine->on_gpu && machine->lanes > 1);
        printf("\n%d of %d targets passed all %d checks%s\n", run->targets - run->failed_targets,
               run->targets, run->battery.count, machine->on_gpu ? "" : "; no GPU was tested");
    }
    if (run->failed_targets)
        complain(STATUS_MACHINE_FAILURE, "the self-test failed on %d of %d targets",
                 run->failed_targets, run->targets);
}

static bool open_context(const char *options, weft_context **context, weft_context_info *info)
{
    return succeeded(weft_context_create(options, context), NULL) &&
           succeeded(weft_context_get_info(*context, info), NULL);
}

/* Makes a context on every GPU, or else on the CPU: asking for GPUs is an error without one. */
static bool open_machine(const char *options, weft_context **context, weft_context_info *info)
{
    if (!open_context(options, context, info))
        return false;
    if (!info->on_gpu)
        return true;
    weft_context_destroy(*context);
    char *every_gpu = allocate_text("gpus=all %s", options);
    const bool ok = open_context(every_gpu, context, info);
    free(every_gpu);
    return ok;
}

void selftest(const cli_request *request)
{
    if (ranks_count() > 1) {
        complain(STATUS_BAD_INPUT, "selftest checks a node from one process; start it on one rank");
        return;
    }
    selftest_run run = {.options = request->library_options ? request->library_options : ""};
    /* This context lives throughout, so that StarPU starts each GPU's worker only once. */
    weft_context *whole = NULL;
    weft_context_info machine;
    if (open_machine(run.options, &whole, &machine) && battery_create(run.options, &run.battery) &&
        (!request->json || (run.report = report_create())))
        test_machine(&run, &machine);
    report_destroy(run.report);
    battery_destroy(&run.battery);
    weft_context_destroy(whole);
}
