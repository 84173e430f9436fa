#include "forecast.h"

#include <math.h>

/* The rate is taken over the last half to three quarters of the time: the first digits come fast,
 * and a shorter stretch would follow every plateau. */
void forecast_note(cli_forecast *forecast, double seconds, double residual)
{
    if (!forecast->has_begun) {
        const forecast_point first = {seconds, residual};
        *forecast = (cli_forecast){true, first, first, first};
    }
    forecast->now = (forecast_point){seconds, fmin(residual, forecast->now.residual)};
    if (seconds >= 2 * forecast->newer.seconds) {
        forecast->older = forecast->newer;
        forecast->newer = forecast->now;
    }
}

double forecast_seconds(const cli_forecast *forecast, double goal)
{
    const forecast_point then = forecast->older, now = forecast->now;
    const double rate = log(then.residual / now.residual) / (now.seconds - then.seconds);
    return rate > 0 ? fmax(0, log(now.residual / goal)) / rate : INFINITY;
}
