#include "partitioner.h"

#include "communicator.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <ptscotch.h> /* after stdio.h, which its newer versions need and do not include */

/* Multilevel strategies with Fiduccia-Mattheyses refinement alone, for an imbalance of 2%. Scotch's
 * own add diffusion: on a mesh they take up to four times as long, to cut a tenth fewer edges. */
#define BISECTION "m{vert=100,low=h{pass=5}f{bal=0.02},asc=f{bal=0.02}}"
static const char lanes_strategy[] =
    "m{vert=2000,low=r{bal=0.02,sep=" BISECTION "},asc=f{bal=0.02,move=80,pass=2}}";
static const char ranks_strategy[] =
    "r{bal=0.02,seq=r{bal=0.02,sep=" BISECTION "},"
    "sep=m{vert=10000,low=q{strat=" BISECTION "},seq=q{strat=" BISECTION "},"
    "asc=b{width=1,bnd=q{strat=f{bal=0.02}}x{bal=0.02},org=x{bal=0.02}}}}";

static _Thread_local char first_error[WF_MESSAGE_SIZE];

/* Scotch leaves these two to its caller. They are hidden, so only Weft's own copy calls them. */
void SCOTCH_errorPrint(const char *const format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!*first_error)
        (void)vsnprintf(first_error, sizeof first_error, format, arguments);
    va_end(arguments);
}

void SCOTCH_errorPrintW(const char *const format, ...)
{
    (void)format;
}

static bool check(weft_context *context, int error)
{
    return error == 0 ||
           wf_fail(&context->failure, WEFT_SYSTEM_FAILURE, "Scotch failed: %s", first_error);
}

/* One call's state, with the graph in Scotch's integers. */
typedef struct {
    SCOTCH_Context scotch;
    SCOTCH_Strat strategy;
    SCOTCH_Num vertices, ends;
    SCOTCH_Num *start, *neighbour, *weight, *part;
} job;

/* One thread needs no thread support from MPI. A random generator of the job's own makes the
 * result repeatable. */
static void configure(weft_context *context, SCOTCH_Context *scotch)
{
    if (check(context, SCOTCH_contextOptionSetNum(scotch, SCOTCH_OPTIONNUMDETERMINISTIC, 1)) &&
        check(context, SCOTCH_contextThreadSpawn(scotch, 1, NULL)) &&
        check(context, SCOTCH_contextRandomClone(scotch)))
        SCOTCH_contextRandomSeed(scotch, 1);
}

static void begin_job(weft_context *context, const wf_weighted_graph *graph, job *work)
{
    wf_failure *failure = &context->failure;
    *first_error = '\0';
    *work = (job){.vertices = (SCOTCH_Num)graph->vertices,
                  .ends = (SCOTCH_Num)graph->start[graph->vertices]};
    SCOTCH_stratInit(&work->strategy);
    SCOTCH_contextInit(&work->scotch);
    configure(context, &work->scotch);
    work->start = wf_allocate(failure, graph->vertices + 1, sizeof(SCOTCH_Num));
    work->neighbour = wf_allocate(failure, work->ends, sizeof(SCOTCH_Num));
    work->weight = wf_allocate(failure, work->vertices, sizeof(SCOTCH_Num));
    work->part = wf_allocate(failure, work->vertices, sizeof(SCOTCH_Num));
    if (wf_failed(context))
        return;
    for (SCOTCH_Num i = 0; i < work->vertices; i++) {
        work->start[i + 1] = (SCOTCH_Num)graph->start[i + 1];
        work->weight[i] = (SCOTCH_Num)graph->weight[i];
    }
    for (SCOTCH_Num j = 0; j < work->ends; j++)
        work->neighbour[j] = graph->neighbour[j];
}

static void end_job(const weft_context *context, job *work, int32_t *part)
{
    for (SCOTCH_Num i = 0; i < work->vertices && !wf_failed(context); i++)
        part[i] = (int32_t)work->part[i];
    SCOTCH_stratExit(&work->strategy);
    SCOTCH_contextExit(&work->scotch);
    free(work->start);
    free(work->neighbour);
    free(work->weight);
    free(work->part);
}

int64_t wf_partitioner_limit(void)
{
    return SCOTCH_NUMMAX;
}

static void map_to_lanes(weft_context *context, job *work)
{
    SCOTCH_Graph graph, bound;
    SCOTCH_graphInit(&graph);
    SCOTCH_graphInit(&bound);
    if (check(context, SCOTCH_stratGraphMap(&work->strategy, lanes_strategy)) &&
        check(context, SCOTCH_graphBuild(&graph, 0, work->vertices, work->start, NULL, work->weight,
                                         NULL, work->ends, work->neighbour, NULL)) &&
        check(context, SCOTCH_contextBindGraph(&work->scotch, &graph, &bound)))
        check(context, SCOTCH_graphPart(&bound, context->lanes, &work->strategy, work->part));
    SCOTCH_graphExit(&bound);
    SCOTCH_graphExit(&graph);
}

void wf_partition_among_lanes(weft_context *context, const wf_weighted_graph *graph, int32_t *lane)
{
    if (wf_failed(context))
        return;
    job work;
    begin_job(context, graph, &work);
    if (!wf_failed(context) && context->lanes > 1 && graph->vertices > 0)
        map_to_lanes(context, &work);
    end_job(context, &work, lane);
}

static void map_to_ranks(weft_context *context, job *work, const SCOTCH_Arch *ranks, MPI_Comm own)
{
    SCOTCH_Dgraph graph, bound;
    if (!check(context, SCOTCH_dgraphInit(&graph, own)))
        return;
    SCOTCH_dgraphInit(&bound, own);
    if (check(context, SCOTCH_dgraphBuild(&graph, 0, work->vertices, work->vertices, work->start,
                                          NULL, work->weight, NULL, work->ends, work->ends,
                                          work->neighbour, NULL, NULL)))
        check(context, SCOTCH_contextBindDgraph(&work->scotch, &graph, &bound));
    if (wf_agree(context))
        check(context, SCOTCH_dgraphMap(&bound, ranks, &work->strategy, work->part));
    SCOTCH_dgraphExit(&bound);
    SCOTCH_dgraphExit(&graph);
}

static void describe_ranks(weft_context *context, SCOTCH_Arch *ranks)
{
    const SCOTCH_Num mine = context->lanes;
    SCOTCH_Num *lanes = wf_allocate(&context->failure, context->ranks, sizeof *lanes);
    if (wf_ranks_gather(context, &mine, sizeof mine, lanes))
        check(context, SCOTCH_archCmpltw(ranks, context->ranks, lanes));
    free(lanes);
}

void wf_partition_among_ranks(weft_context *context, const wf_weighted_graph *graph, int32_t *rank)
{
    if (wf_failed(context))
        return;
    job work;
    SCOTCH_Arch ranks;
    MPI_Comm own = MPI_COMM_NULL; /* so that Scotch's tags cannot match Weft's */
    begin_job(context, graph, &work);
    SCOTCH_archInit(&ranks);
    describe_ranks(context, &ranks);
    check(context, SCOTCH_stratDgraphMap(&work.strategy, ranks_strategy));
    if (wf_agree(context) &&
        wf_mpi_check(context, MPI_Comm_dup(context->communicator->handle, &own))) {
        map_to_ranks(context, &work, &ranks, own);
        MPI_Comm_free(&own);
    }
    SCOTCH_archExit(&ranks);
    end_job(context, &work, rank);
}
