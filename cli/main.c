/* The weft program, built on the public API alone. docs/cli.md is its manual. */
#include "commands.h"
#include "help.h"
#include "interrupt.h"
#include "output_file.h"
#include "progress.h"
#include "quick_start.h"
#include "ranks.h"
#include "selftest/selftest.h"
#include "status.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

static void run(const cli_request *request, command_round *run_round)
{
    if (!outputs_are_writable(request))
        return;
    cli_report *report = report_create();
    if (!on_every_rank(report != NULL)) {
        report_destroy(report);
        return;
    }

    cli_problem problem;
    quicken_start(request);
    progress_start(request->progress);
    bool ok = problem_open(request, &problem);
    for (long left = request->rounds; ok && left > 0 && worst_status() == STATUS_DONE; left--) {
        left = ranks_any(interrupt_has_come()) ? 1 : left;
        ok = run_round(&problem, left == 1, report);
    }
    progress_stop();
    problem_close(&problem);

    share_worst_status();
    if (ranks_is_first() && worst_status() <= STATUS_NOT_CONVERGED)
        report_print(report, request->json);
    report_destroy(report);
}

static void obey(const cli_request *request)
{
    switch (request->command) {
    case COMMAND_SOLVE:
        run(request, solve_round);
        break;
    case COMMAND_INFO:
        run(request, info_round);
        break;
    case COMMAND_BENCH:
        run(request, bench_round);
        break;
    case COMMAND_CONVERT:
        run(request, convert_round);
        break;
    case COMMAND_SELFTEST:
        selftest(request);
        break;
    case COMMAND_HELP:
        if (ranks_is_first())
            print_help();
        break;
    case COMMAND_VERSION:
        if (ranks_is_first())
            printf("weft %s\n", weft_version());
        break;
    }
}

int main(int argc, char **argv)
{
    /* A closed pipe and a limit on the size of files are then failed writes like any other. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);

    cli_request request = {0};
    const bool has_ranks = ranks_start(&argc, &argv);
    interrupt_start();
    if (!has_ranks)
        complain(STATUS_MACHINE_FAILURE, "MPI did not join the tasks of this Slurm step; give srun "
                                         "the --mpi that your MPI needs");
    else if (on_every_rank(request_parse(argc, argv, &request)))
        obey(&request);
    request_free(&request);

    if (fflush(stdout) != 0 || ferror(stdout))
        complain(STATUS_MACHINE_FAILURE, "cannot write to standard output: %s", strerror(errno));
    share_worst_status();
    ranks_stop();
    return (int)worst_status();
}
