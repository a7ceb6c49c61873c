/* How threads share a list of tasks. Each value is written by one thread, from the same terms in
 * the same order, so the bits do not depend on the sharing. */
#include "halogen_float_mode.h"
#include "halogen_internal.h"

/* Below these, waking the others and hearing back takes longer than they would save. */
#ifndef HALOGEN_FEWEST_SHARED_BYTES
#define HALOGEN_FEWEST_SHARED_BYTES 16384
#endif
#define FEWEST_TEAM_BYTES ((size_t)HALOGEN_FEWEST_SHARED_BYTES)
#define FEWEST_REGION_BYTES (4 * FEWEST_TEAM_BYTES)
/* With this many layers each, one more for some threads does not matter. */
#define ENOUGH_LAYERS_EACH 4
#define FEWEST_ROWS_EACH 16

static void run_task(const halogen_job *job, const halogen_task *task, ptrdiff_t first_layer,
                     const halogen_work *work)
{
    const halogen_step *step = work->step;
    void *const *arrays = job->exchange->arrays;
    char *to = arrays[task->to];
    const char *from = arrays[task->from];
    if (job->message && step->role == HALOGEN_HTOB) {
        to = job->message + task->offset;
    } else if (job->message) {
        from = job->message + task->offset;
    }
    const halogen_layout *layout = &job->exchange->layouts[task->link->shape->field];
    to += (size_t)first_layer *
          halogen_layer_bytes(layout, step->to_points, halogen_writes_field(step->role));
    from += (size_t)first_layer *
            halogen_layer_bytes(layout, step->from_points, halogen_reads_field(step->role));
    task->kernel(to, from, work);
}

/* By layer where that comes out even, since models share their own loops so. */
static bool suits_points(const halogen_work *work, int threads)
{
    return work->step->by_point && work->layers % threads != 0 &&
           work->layers < (ptrdiff_t)ENOUGH_LAYERS_EACH * threads &&
           work->step->rows * work->width >= (ptrdiff_t)FEWEST_ROWS_EACH * threads;
}

void halogen_run_part(const halogen_job *job, int thread, int threads)
{
    halogen_float_mode mode;
    halogen_enter_default_mode(&mode);
    int turn = thread;
    for (size_t i = 0; i < job->tasks->count; ++i) {
        const halogen_task *task = &job->tasks->items[i];
        halogen_work work = task->work;
        if (work.step->role < job->first || work.step->role > job->last) continue;
        ptrdiff_t first_layer = 0;
        if (suits_points(&work, threads)) {
            work.part.begin = (int)((int64_t)HALOGEN_WHOLE * thread / threads);
            work.part.end = (int)((int64_t)HALOGEN_WHOLE * (thread + 1) / threads);
        } else {
            /* With few layers, the threads take turns at being the ones that get more. */
            const bool are_few = work.layers < (ptrdiff_t)ENOUGH_LAYERS_EACH * threads;
            const int place = are_few && work.layers % threads != 0 ? turn++ % threads : thread;
            first_layer = work.layers * place / threads;
            work.layers = work.layers * (place + 1) / threads - first_layer;
        }
        if (work.layers > 0) run_task(job, task, first_layer, &work);
    }
    halogen_restore_mode(&mode);
}

#ifdef _OPENMP
int halogen_region_size(int wanted)
{
    return wanted == HALOGEN_ALL_THREADS ? omp_get_max_threads() : wanted + (wanted == 0);
}

static bool may_open_region(const halogen_context *context)
{
    return context->threads > 1 && !omp_in_parallel() && !halogen_this_thread.is_progress_thread;
}
#else
int halogen_region_size(int wanted)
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
    if (exchange->crew > 1) {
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

bool halogen_run_shared(halogen_exchange *exchange, const halogen_tasks *tasks, char *message)
{
    const bool is_worthwhile = exchange->crew > 1 ? tasks->bytes >= FEWEST_TEAM_BYTES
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
