/* How threads share a list of tasks. Each value is written by one thread, from the same terms in
 * the same order, so the bits do not depend on the sharing. */
#include "parts/threads/threads.h"

#include "core/float_mode.h"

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
    to += (size_t)first_layer *
          halogen_layer_bytes(work->layout, work->to_points, halogen_writes_field(step->role));
    from += (size_t)first_layer *
            halogen_layer_bytes(work->layout, work->from_points, halogen_reads_field(step->role));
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
