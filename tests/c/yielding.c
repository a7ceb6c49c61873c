/* MPI over UCX spins while it waits. With more ranks than cores, each step of a collective then
 * costs a whole time slice. This stand-in for UCX's poll gives the core away once it has long found
 * nothing. conftest.py preloads it. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */

#include <dlfcn.h>
#include <sched.h>
#include <string.h>

unsigned ucp_worker_progress(void *worker)
{
    static _Thread_local unsigned (*poll)(void *);
    static _Thread_local unsigned idle_polls;
    if (!poll) {
        /* RTLD_NEXT would miss a library that Python has loaded. */
        void *found = dlsym(dlopen("libucp.so.0", RTLD_LAZY | RTLD_NOLOAD), "ucp_worker_progress");
        memcpy(&poll, &found, sizeof poll);
    }
    const unsigned events = poll(worker);
    idle_polls = events ? 0 : idle_polls + 1;
    if (idle_polls % 64 == 63) sched_yield();
    return events;
}
