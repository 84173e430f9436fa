#include "progress.h"

#include "forecast.h"
#include "interrupt.h"
#include "ranks.h"
#include "timing.h"

#include <weft/weft_inspect.h>

#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum { LINE_SIZE = 256, USUAL_COLUMNS = 80 };

/* A terminal's line is redrawn, and a log gets new ones. */
static const double quiet_seconds = 0.5, terminal_period = 0.2, log_period = 10;
static const char eraser[] = "\r\033[K";

static struct {
    pthread_mutex_t lock; /* of all below */
    pthread_cond_t stopped;
    pthread_t thread;
    bool is_running, is_terminal, is_hidden;
    _Atomic bool is_drawn;

    cli_phase phase;
    const char *subject;
    double began, seconds[PHASE_COUNT];
    const weft_context *reader;
    cli_forecast forecast;
    int64_t iteration; /* -1 until it is known */
    double residual, goal;
} state = {.lock = PTHREAD_MUTEX_INITIALIZER, .stopped = PTHREAD_COND_INITIALIZER};

static void print_duration(FILE *line, const char *before, double seconds, const char *after)
{
    const bool in_hours = seconds >= 100 * 60, in_minutes = seconds >= 100;
    (void)fprintf(line, "%s%.0f %s%s", before,
                  fmax(1, seconds / (in_hours     ? 3600
                                     : in_minutes ? 60
                                                  : 1)),
                  in_hours     ? "h"
                  : in_minutes ? "min"
                               : "s",
                  after);
}

static void describe_solve(FILE *line)
{
    const double left = forecast_seconds(&state.forecast, state.goal);
    (void)fprintf(line, "iteration %" PRId64 ", residual %.1e of %.1e", state.iteration,
                  state.residual, state.goal);
    if (interrupt_has_come())
        (void)fputs(", stopping", line);
    else if (isfinite(left))
        print_duration(line, ", about ", left, " left");
    else if (state.iteration > 0 && state.goal > 0)
        (void)fputs(", not falling", line);
}

static void describe(FILE *line, double elapsed)
{
    static const char *const verbs[PHASE_COUNT] = {
        "starting", "reading", "assembling", "setting up", "solving", "writing", "examining"};
    int64_t done = 0, total = 0;
    if (state.phase == PHASE_READING)
        weft_context_get_reading(state.reader, &done, &total);
    (void)fprintf(line, "%s: ", verbs[state.phase]);
    if (state.phase == PHASE_SOLVE && state.iteration >= 0) {
        describe_solve(line);
        return;
    }
    if (100 * done > total) {
        (void)fprintf(line, "%" PRId64 "%%", 100 * done / total);
        print_duration(line, ", about ", elapsed * (double)(total - done) / (double)done, " left");
    } else {
        print_duration(line, "", elapsed, " so far");
    }
    /* Last, as a narrow terminal cuts it. A name could hold control codes, or wide characters. */
    for (const char *c = state.subject; c && *c; c++)
        (void)fprintf(line, "%s%c", c == state.subject ? ", " : "",
                      *c >= ' ' && *c <= '~' ? *c : '?');
}

static void erase(void)
{
    (void)fputs(progress_eraser(), stderr);
    state.is_drawn = false;
}

static bool is_in_background(void)
{
    const pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground > 0 && foreground != getpgrp();
}

static void draw(void)
{
    const double elapsed = seconds_now() - state.began;
    char text[LINE_SIZE] = "";
    if (state.is_hidden || elapsed < quiet_seconds || (state.is_terminal && is_in_background()))
        return;
    FILE *line = fmemopen(text, sizeof text - 1, "w");
    if (!line)
        return;
    describe(line, elapsed);
    (void)fclose(line);

    struct winsize window = {0};
    (void)ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    state.is_drawn = state.is_terminal;
    if (state.is_terminal)
        (void)fprintf(stderr, "\r%.*s\033[K", (window.ws_col ? window.ws_col : USUAL_COLUMNS) - 1,
                      text);
    else
        (void)fprintf(stderr, "weft: %s\n", text);
}

static void *keep_drawing(void *unused)
{
    pthread_mutex_lock(&state.lock);
    for (double period = terminal_period; state.is_running;) {
        struct timespec wake;
        clock_gettime(CLOCK_REALTIME, &wake);
        const int64_t nanoseconds = wake.tv_nsec + (int64_t)(1e9 * period);
        wake = (struct timespec){wake.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
        if (pthread_cond_timedwait(&state.stopped, &state.lock, &wake) != 0)
            draw();
        period = state.is_terminal ? period : fmin(2 * period, log_period);
    }
    pthread_mutex_unlock(&state.lock);
    return unused;
}

void progress_start(progress_choice choice)
{
    const char *kind = getenv("TERM");
    state.began = seconds_now();
    state.is_terminal = isatty(STDERR_FILENO) && !(kind && strcmp(kind, "dumb") == 0);
    if (!ranks_is_first() || choice == PROGRESS_OFF ||
        (choice == PROGRESS_AUTO && !state.is_terminal))
        return;
    pthread_mutex_lock(&state.lock);
    state.is_running = pthread_create(&state.thread, NULL, keep_drawing, NULL) == 0;
    pthread_mutex_unlock(&state.lock);
}

void progress_stop(void)
{
    if (!state.is_running)
        return;
    pthread_mutex_lock(&state.lock);
    state.is_running = false;
    state.is_hidden = true;
    erase();
    pthread_cond_signal(&state.stopped);
    pthread_mutex_unlock(&state.lock);
    pthread_join(state.thread, NULL);
}

void progress_begin(cli_phase phase, const char *subject)
{
    const double now = seconds_now();
    pthread_mutex_lock(&state.lock);
    erase();
    state.seconds[state.phase] =
        (state.phase == PHASE_READING ? state.seconds[PHASE_READING] : 0) + now - state.began;
    state.phase = phase;
    state.subject = subject;
    state.began = now;
    state.is_hidden = false;
    state.iteration = -1;
    state.forecast = (cli_forecast){0};
    pthread_mutex_unlock(&state.lock);
}

void progress_read(const weft_context *context, const char *name)
{
    pthread_mutex_lock(&state.lock);
    state.reader = context;
    pthread_mutex_unlock(&state.lock);
    progress_begin(PHASE_READING, name);
}

void progress_iterate(int64_t iteration, double residual, double goal)
{
    if (!state.is_running)
        return;
    pthread_mutex_lock(&state.lock);
    state.iteration = iteration;
    state.residual = residual;
    state.goal = goal;
    forecast_note(&state.forecast, seconds_now() - state.began, residual);
    pthread_mutex_unlock(&state.lock);
}

void progress_hide(void)
{
    pthread_mutex_lock(&state.lock);
    state.is_hidden = true;
    erase();
    pthread_mutex_unlock(&state.lock);
}

const char *progress_eraser(void)
{
    return state.is_drawn ? eraser : "";
}

double progress_seconds(cli_phase phase)
{
    return state.seconds[phase];
}
