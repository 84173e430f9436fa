#include "battery.h"

#include "host_values.h"
#include "status.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SEPARATOR ", "

/* Only counts, until there is room for the items. */
static void add(check_battery *battery, check c)
{
    if (battery->items)
        battery->items[battery->count].check = c;
    battery->count++;
}

/* Taken from the library, so that a new method is checked without being listed here. */
static const char *method_names(void)
{
    weft_option_info option;
    for (int i = 0; weft_option_describe(i, &option); i++)
        if (strcmp(option.key, "ksp") == 0)
            return option.values;
    return "";
}

static void add_solve(check_battery *battery, sample_kind sample, weft_type type,
                      const char *method, const char *pc, const char *precision,
                      const char *executor)
{
    check c = {.kind = SOLVE, .sample = sample, .type = type};
    (void)snprintf(c.options, sizeof c.options, "ksp=%.*s pc=%s precision=%s executor=%s",
                   (int)strcspn(method, SEPARATOR), method, pc, precision, executor);
    add(battery, c);
}

/* Each type has kernels of its own. Mixed precision and the executors launch those same kernels,
 * so one type will do for them. `turn` varies the choices from one method to the next. */
static void add_method(check_battery *battery, const char *method, int turn)
{
    const char *const pc[] = {"none", "jacobi"};
    const weft_type wide[] = {WEFT_DOUBLE, WEFT_COMPLEX_DOUBLE};
    for (weft_type type = 0; type < (weft_type)TYPE_COUNT; type++)
        add_solve(battery, STENCIL, type, method, pc[(turn + type + type_is_complex(type)) % 2],
                  type_is_single(type) ? "auto" : "double", "fused");
    add_solve(battery, UNSTRUCTURED, wide[turn % 2], method, "ic ordering=natural", "double",
              "fused");
    add_solve(battery, STENCIL, wide[turn % 2], method, "jacobi", "mixed", "fused");
    add_solve(battery, STENCIL, wide[1 - turn % 2], method, "jacobi", "double", "dataflow");
}

/* Their orders are named, since the default differs between a core and a GPU. */
static void add_preconditioners(check_battery *battery, weft_type type)
{
    const char *precision = type_is_single(type) ? "auto" : "mixed";
    add_solve(battery, STENCIL, type, "cg", "ic", precision, "fused");
    add_solve(battery, UNSTRUCTURED, type, "cg", "ic ordering=multicolour", precision, "fused");
    add_solve(battery, STENCIL, type, "cg", "ic ordering=natural block-size=2", "auto", "fused");
    add_solve(battery, STENCIL, type, "gmres", "ilu ordering=natural block-size=7", "auto",
              "fused");
    add_solve(battery, LONG_ROW, type, "gmres", "ilut", "auto", "fused");
    add_solve(battery, UNSTRUCTURED, type, "gmres", "amg", precision, "fused");
}

static void add_checks(check_battery *battery, weft_type type)
{
    add(battery, (check){.kind = ASSEMBLY, .sample = UNSTRUCTURED, .type = type, .form = AS_COO});
    add(battery, (check){.kind = ASSEMBLY, .sample = UNSTRUCTURED, .type = type, .form = AS_CSR});
    add_preconditioners(battery, type);
    for (sample_kind sample = 0; sample < SAMPLE_COUNT; sample++) {
        add(battery, (check){.kind = PRODUCT, .sample = sample, .type = type});
        /* Only in a solve does a format's product add up dot products too. */
        if (sample != STENCIL)
            add_solve(battery, sample, type, "cg", "jacobi", "auto", "fused");
    }
}

static void list_checks(check_battery *battery)
{
    battery->count = 0;
    for (int type = 0; type < TYPE_COUNT; type++)
        add_checks(battery, (weft_type)type);
    int turn = 0;
    for (const char *method = method_names(); *method; method += strspn(method, SEPARATOR)) {
        add_method(battery, method, turn++);
        method += strcspn(method, SEPARATOR);
    }
}

static bool find_expected(battery_item *item, check_rig *rig)
{
    char *fault = check_run(&item->check, rig, &item->expected);
    if (!fault)
        return true;
    char *name = check_describe(&item->check);
    complain(STATUS_MACHINE_FAILURE, "one CPU lane failed: %s: %s", name, fault);
    free(name);
    free(fault);
    return false;
}

bool battery_create(const char *options, check_battery *battery)
{
    *battery = (check_battery){0};
    list_checks(battery);
    battery->items = allocate(battery->count, sizeof *battery->items);
    list_checks(battery);

    check_rig rig = {0};
    char *one_lane = allocate_text("%s device=cpu workers=1 gpus=auto", options);
    bool ok = succeeded(weft_context_create(one_lane, &rig.context), NULL);
    for (int i = 0; ok && i < battery->count; i++)
        ok = find_expected(&battery->items[i], &rig);
    check_rig_clear(&rig);
    weft_context_destroy(rig.context);
    free(one_lane);
    return ok;
}

void battery_destroy(check_battery *battery)
{
    for (int i = 0; i < battery->count; i++)
        free(battery->items[i].expected.values);
    free(battery->items);
}
