#include "interrupt.h"

#include "progress.h"
#include "ranks.h"
#include "timing.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

/* Wrappers and launchers may pass on a signal that the process has also had itself. */
static const double least_seconds_between_requests = 1;

static _Atomic bool is_deferred;
static _Atomic int first_signal;
static _Atomic double first_time;

static void say(const char *text)
{
    (void)!write(STDERR_FILENO, text, strlen(text));
}

static void end_by(int number, const char *message)
{
    if (ranks_is_first()) {
        say(progress_eraser());
        say(message);
    }
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

static void handle(int number)
{
    if (!is_deferred) {
        end_by(number, "weft: interrupted before there was a result; nothing was written\n");
    } else if (!first_signal) {
        first_time = seconds_now();
        first_signal = number;
    } else if (number == SIGINT && seconds_now() - first_time > least_seconds_between_requests) {
        end_by(number, "weft: interrupted again; the result may not have been written\n");
    }
}

void interrupt_start(void)
{
    const struct sigaction action = {.sa_handler = handle, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGUSR1, &action, NULL);
}

void interrupt_defer(void)
{
    is_deferred = true;
}

bool interrupt_has_come(void)
{
    return first_signal != 0;
}

const char *interrupt_name(void)
{
    const int number = (int)ranks_max(first_signal);
    return number == SIGINT ? "SIGINT" : number == SIGTERM ? "SIGTERM" : "SIGUSR1";
}
