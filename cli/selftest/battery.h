/* The checks that together reach every kernel, and their outcomes on one CPU lane. */
#pragma once

#include "check.h"

typedef struct {
    check check;
    check_outcome expected;
} battery_item;

typedef struct {
    int count;
    battery_item *items;
} check_battery;

/* Lists the checks and runs them on one CPU lane. Call battery_destroy whether or not
 * it succeeds. */
bool battery_create(const char *options, check_battery *battery);
void battery_destroy(check_battery *battery);
