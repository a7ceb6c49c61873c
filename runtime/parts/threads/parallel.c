/* When a list of tasks is worth several threads, and whose threads those are: the team of a team
 * call, or an OpenMP region that halogen opens. */
#include "parts/threads/threads.h"

#include <stdlib.h>
#include <string.h>

/* Below these, waking the others and hearing back takes longer than they would save. */
#ifndef HALOGEN_FEWEST_SHARED_BYTES
#define HALOGEN_FEWEST_SHARED_BYTES 16384
#endif
#define FEWEST_TEAM_BYTES ((size_t)HALOGEN_FEWEST_SHARED_BYTES)
#define FEWEST_REGION_BYTES (4 * FEWEST_TEAM_BYTES)

/* The threads that `wanted` comes to, or 0 if several are wanted without OpenMP. */
#ifdef _OPENMP
static int region_size(int wanted)
{
    return wanted == HALOGEN_ALL_THREADS ? omp_get_max_threads() : wanted + (wanted == 0);
}

static bool may_open_region(const halogen_context *context)
{
    return context->threads > 1 && !omp_in_parallel() && !halogen_this_thread.is_background;
}
#else
static int region_size(int wanted)
{
    return wanted <= 1;
}

static bool may_open_region(const halogen_context *context)
{
    return context->threads > 1;
}
#endif

static void run_job(halogen_exchange *exchange, const halogen_job *job)
{
    if (exchange->team_size > 1) {
        halogen_run_in_team(exchange, job);
        return;
    }
#ifdef _OPENMP
#pragma omp parallel num_threads(exchange->context->threads)
#endif
    {
        const halogen_team team = HALOGEN_OMP_TEAM;
        halogen_run_part(job, team.thread, team.threads);
    }
}

static bool has_role(const halogen_tasks *tasks, halogen_role role)
{
    for (size_t i = 0; i < tasks->count; ++i) {
        if (tasks->items[i].work.step->role == role) return true;
    }
    return false;
}

static bool run_on_threads(halogen_exchange *exchange, const halogen_tasks *tasks, char *message)
{
    const bool is_worthwhile = exchange->team_size > 1 ? tasks->bytes >= FEWEST_TEAM_BYTES
                                                       : tasks->bytes >= FEWEST_REGION_BYTES &&
                                                             may_open_region(exchange->context);
    if (!is_worthwhile) return false;
    if (tasks != &exchange->local_tasks) {
        run_job(exchange, &(halogen_job){exchange, tasks, message, HALOGEN_HTOB, HALOGEN_FOLD});
        return true;
    }
    /* In a reduction, each of these writes what the one before has read. */
    for (halogen_role role = HALOGEN_HTOS; role <= HALOGEN_ZTOH; ++role) {
        if (has_role(tasks, role))
            run_job(exchange, &(halogen_job){exchange, tasks, NULL, role, role});
    }
    return true;
}

halogen_status halogen_use_threads(halogen_context *context, int wanted)
{
    const char *text = getenv("HALOGEN_THREADS");
    if (text && strcmp(text, "all") == 0) {
        wanted = HALOGEN_ALL_THREADS;
    } else if (text && *text) {
        char *end = NULL;
        const long number = strtol(text, &end, 10);
        if (*end || number < 1 || number > HALOGEN_WHOLE) {
            return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                                "HALOGEN_THREADS is '%s', but must be a count of threads, or all",
                                text);
        }
        wanted = (int)number;
    }
    if (wanted < HALOGEN_ALL_THREADS || wanted > HALOGEN_WHOLE)
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "options.threads is %d", wanted);
    context->threads = region_size(wanted);
    if (context->threads == 0) {
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                            "%d threads were asked for, but halogen's runtime was compiled without "
                            "OpenMP: add -fopenmp to its flags",
                            wanted);
    }
    context->run_in_parallel = run_on_threads;
    const bool is_attached = halogen_attach(&context->attachments, &halogen_team_extension, 0);
    return is_attached ? HALOGEN_OK : HALOGEN_OUT_OF_MEMORY("a context");
}
