/* The edges of a loop body that cross lanes, for the fused executor. The body is a cycle, so an
 * edge may reach into the previous pass. */
#include "node.h"

#include <stdlib.h>

static bool writes_source(const wf_operation *writer, const wf_operation *copies)
{
    return copies->exchange && wf_writes(writer, copies->exchange->source);
}

static bool starts_copies(const wf_operation *operation)
{
    return operation->kind == WF_COPIES || operation->kind == WF_START_COPIES;
}

static bool ends_copies(const wf_operation *operation)
{
    return operation->kind == WF_COPIES || operation->kind == WF_JOIN_COPIES;
}

static wf_operation *back(wf_operation *const *body, int length, int from, int lag)
{
    return body[(from + length - lag) % length];
}

static void add_edge(wf_operation *const *body, int length, int to, int lag)
{
    body[to]->lag = lag;
    body[to]->awaits = true;
    back(body, length, to, lag)->signals = true;
}

/* Copies follow the last write of their source, on every lane. */
static void follow_write(wf_operation *const *body, int length, int copies)
{
    int lag = 1;
    while (lag < length && !writes_source(back(body, length, copies, lag), body[copies]))
        lag++;
    add_edge(body, length, copies, lag);
}

/* A write follows the last copies of what it overwrites, unless a wait in between has seen
 * to it. */
static void follow_copies(wf_operation *const *body, int length, int writer)
{
    int passed = length + 1; /* every lane is known to be past the operation this far back */
    for (int lag = 1; lag < passed; lag++) {
        const wf_operation *earlier = back(body, length, writer, lag);
        if (ends_copies(earlier) && writes_source(body[writer], earlier)) {
            add_edge(body, length, writer, lag);
            return;
        }
        if (starts_copies(earlier) && lag + earlier->lag < passed)
            passed = lag + earlier->lag;
    }
}

void wf_find_edges(wf_graph *graph)
{
    wf_operation **body =
        wf_allocate(&graph->context->failure, graph->length, sizeof(wf_operation *));
    if (!body)
        return;
    int length = 0;
    for (wf_operation *operation = graph->first; operation; operation = operation->next)
        body[length++] = operation;
    for (int i = 0; i < length; i++)
        if (starts_copies(body[i]))
            follow_write(body, length, i);
    for (int i = 0; i < length; i++)
        if (!starts_copies(body[i]))
            follow_copies(body, length, i);
    for (int i = 0; i < length; i++)
        if (body[i]->kind == WF_HOST_STEP || back(body, length, i, 1)->kind == WF_HOST_STEP)
            body[i]->lag = 1;
    free(body);
}
