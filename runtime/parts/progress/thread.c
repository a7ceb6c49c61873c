/* The thread that advances a context's rounds while the model computes. */
#include "core/core.h"

#include "core/first_use.h"

#include "halogen_progress.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>

typedef struct progress_thread {
    halogen_context *context;
    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_cond_t signal;
    bool is_wanted; /* a round has started since the thread last woke */
    atomic_bool must_stop;
} progress_thread;

static const halogen_extension progress_extension = {.close_context = halogen_stop_progress_thread};

static void wake_thread(const halogen_context *context)
{
    progress_thread *thread = halogen_attached(&context->attachments, &progress_extension);
    pthread_mutex_lock(&thread->mutex);
    thread->is_wanted = true;
    pthread_mutex_unlock(&thread->mutex);
    pthread_cond_signal(&thread->signal);
}

static void *advance_in_background(void *argument)
{
    progress_thread *self = argument;
    halogen_this_thread.is_background = true;
    while (!self->must_stop) {
        if (halogen_advance_all(self->context, HALOGEN_SHARED_ROUNDS)) {
            sched_yield();
            continue;
        }
        pthread_mutex_lock(&self->mutex);
        while (!self->is_wanted && !self->must_stop) pthread_cond_wait(&self->signal, &self->mutex);
        self->is_wanted = false;
        pthread_mutex_unlock(&self->mutex);
    }
    return NULL;
}

/* Returns 0, or why not as an `errno` value. */
static int bind_to(pthread_attr_t *attributes, int core)
{
    if (core == HALOGEN_ANY_CORE) return 0;
#ifdef __linux__
    cpu_set_t cores;
    CPU_ZERO(&cores);
    if (core < 0 || core >= CPU_SETSIZE) return EINVAL;
    CPU_SET(core, &cores);
    return pthread_attr_setaffinity_np(attributes, sizeof cores, &cores);
#else
    (void)attributes;
    return ENOTSUP;
#endif
}

static halogen_status spawn(progress_thread *made, int core)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    int error = bind_to(&attributes, core);
    /* The thread inherits the mask, and the model's signals are for its own threads. */
    sigset_t outside;
    sigset_t before;
    sigfillset(&outside);
    const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; ++i) sigdelset(&outside, faults[i]);
    pthread_sigmask(SIG_BLOCK, &outside, &before);
    if (!error) error = pthread_create(&made->thread, &attributes, advance_in_background, made);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    if (!error) return HALOGEN_OK;
    if (core != HALOGEN_ANY_CORE && error != EAGAIN) {
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                            "the progress thread cannot be bound to core %d: %s", core,
                            strerror(error));
    }
    return HALOGEN_FAIL(HALOGEN_ERROR_SYSTEM, "the progress thread cannot be started: %s",
                        strerror(error));
}

static void discard_thread(progress_thread *thread)
{
    thread->context->wake = NULL;
    pthread_cond_destroy(&thread->signal);
    pthread_mutex_destroy(&thread->mutex);
}

halogen_status halogen_start_progress_thread(halogen_context *context, int core)
{
    if (!context) return HALOGEN_IS_NULL("the context");
    if (!context->threaded) {
        return HALOGEN_FAIL(HALOGEN_ERROR_STATE,
                            "a progress thread needs MPI_THREAD_MULTIPLE: ask MPI_Init_thread for "
                            "it, or call halogen_progress from the model instead");
    }
    if (context->wake)
        return HALOGEN_FAIL(HALOGEN_ERROR_STATE, "the context has a progress thread already");
    progress_thread *made = halogen_attach_once(context, &progress_extension, sizeof *made);
    if (!made) return HALOGEN_OUT_OF_MEMORY("the progress thread");
    made->context = context;
    made->must_stop = false;
    pthread_mutex_init(&made->mutex, NULL);
    pthread_cond_init(&made->signal, NULL);
    context->wake = wake_thread;
    const halogen_status status = spawn(made, core);
    if (status != HALOGEN_OK) discard_thread(made);
    return status;
}

halogen_status halogen_stop_progress_thread(halogen_context *context)
{
    if (!context) return HALOGEN_IS_NULL("the context");
    HALOGEN_TRY(halogen_check_outside_callback("stop the progress thread"));
    if (!context->wake) return HALOGEN_OK;
    progress_thread *thread = halogen_attached(&context->attachments, &progress_extension);
    thread->must_stop = true;
    wake_thread(context);
    pthread_join(thread->thread, NULL);
    discard_thread(thread);
    /* A start may have left its sending to the thread. */
    halogen_advance_all(context, HALOGEN_SHARED_ROUNDS);
    return HALOGEN_OK;
}
