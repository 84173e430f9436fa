/* When a solve will reach its goal, if its best residual goes on falling as it has of late. */
#pragma once

#include <stdbool.h>

typedef struct {
    double seconds, residual;
} forecast_point;

/* It starts as zeros. */
typedef struct {
    bool has_begun;
    forecast_point older, newer, now;
} cli_forecast;

void forecast_note(cli_forecast *forecast, double seconds, double residual);

/* From the latest note on; not finite if the residual has not fallen. */
double forecast_seconds(const cli_forecast *forecast, double goal);
