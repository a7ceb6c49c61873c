/* Moving rounds along while the model computes, and waiting for several at once. */
#ifndef HALOGEN_PROGRESS_H
#define HALOGEN_PROGRESS_H

#include "halogen.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Advances every round in flight, without blocking, and runs the callbacks that are due. */
halogen_status halogen_progress(halogen_context *context);

#define HALOGEN_ANY_CORE (-1)

/* Starts a thread that advances the context's rounds on host arrays, and sleeps while there are
 * none. It needs MPI_THREAD_MULTIPLE. `core` is the operating system's number for a processor.
 * Neither of these is collective, and no other thread may be using the context meanwhile.
 * Destroying the context stops the thread too. */
halogen_status halogen_start_progress_thread(halogen_context *context, int core);
halogen_status halogen_stop_progress_thread(halogen_context *context);

/* Of several exchanges that can advance, the highest priority is served first. The default is 0. */
halogen_status halogen_set_priority(halogen_exchange *exchange, int priority);

/* ---- Callbacks ---- */

/* Runs once, when every point of the round is the model's again or the round has failed: in the
 * progress thread, or inside a test, a wait or halogen_progress. It may start, test, notify and
 * detach. It may not wait, create, destroy or set a priority. */
typedef void halogen_callback(halogen_exchange *exchange, halogen_status status, void *data);

/* Gives the round in flight a callback. A wait still ends the round, after the callback. */
halogen_status halogen_notify(halogen_exchange *exchange, halogen_callback *callback, void *data);

/* Lets the round in flight end by itself. Its callback may be NULL, and may start this exchange
 * again. */
halogen_status halogen_detach(halogen_exchange *exchange, halogen_callback *callback, void *data);

/* ---- Several exchanges ---- */

/* These pass over NULL, detached rounds, and exchanges with no round in flight. Each ends the
 * rounds that it reports, and reports them by priority, and then in the order of the list. */

/* `*index` is -1 if no round ended. `*done` is false only if some are still in flight then. */
halogen_status halogen_test_any(int count, halogen_exchange *const exchanges[], int *index,
                                bool *done);
halogen_status halogen_wait_any(int count, halogen_exchange *const exchanges[], int *index);

/* `indices` has room for `count`. After the wait, `*ended` is 0 only if none was in flight. */
halogen_status halogen_test_some(int count, halogen_exchange *const exchanges[], int *ended,
                                 int indices[]);
halogen_status halogen_wait_some(int count, halogen_exchange *const exchanges[], int *ended,
                                 int indices[]);

/* The test ends no round unless it ends all. */
halogen_status halogen_test_all(int count, halogen_exchange *const exchanges[], bool *done);
halogen_status halogen_wait_all(int count, halogen_exchange *const exchanges[]);

#ifdef __cplusplus
}
#endif

#endif
