/* Team calls. The master runs the round as a plain call would, and posts each large job to the
 * others, who wait inside the call until it posts no job.
 *
 *   other:   entered += 1   | await a post, do its part, finished += 1 | ...
 *   master:  await entered  | post, do its part, await finished        | ...
 *
 * Each increment releases and each await acquires. No one posts before all have entered or
 * finished, so no post is missed. Entering has its own counter, since a quick thread may enter the
 * next call while a slow one has not finished this. The master leaves last, and so may destroy the
 * exchange at once. */
#include "halogen_internal.h"

static void pause_briefly(int *spins)
{
    if (*spins < HALOGEN_SPINS_BEFORE_YIELDING) {
        ++*spins;
#ifdef __x86_64__
        __builtin_ia32_pause();
#endif
    } else {
        sched_yield();
    }
}

static void await_others(atomic_uint *counter, int threads)
{
    const unsigned others = (unsigned)threads - 1;
    for (int spins = 0; atomic_load_explicit(counter, memory_order_acquire) != others;)
        pause_briefly(&spins);
    atomic_store_explicit(counter, 0, memory_order_relaxed);
}

static void post(halogen_meeting *meeting, const halogen_job *job)
{
    meeting->job = job;
    atomic_fetch_add_explicit(&meeting->posted, 1, memory_order_release);
}

void halogen_run_in_team(halogen_exchange *exchange, const halogen_job *job)
{
    post(&exchange->meeting, job);
    halogen_run_part(job, 0, exchange->crew);
    await_others(&exchange->meeting.finished, exchange->crew);
}

static halogen_status dismiss(halogen_meeting *meeting, int threads, halogen_status status)
{
    meeting->status = status;
    meeting->message = halogen_last_error();
    post(meeting, NULL);
    await_others(&meeting->finished, threads);
    return status;
}

static halogen_status serve(halogen_meeting *meeting, halogen_team team)
{
    unsigned seen = atomic_load_explicit(&meeting->posted, memory_order_relaxed);
    atomic_fetch_add_explicit(&meeting->entered, 1, memory_order_release);
    for (;; ++seen) {
        for (int spins = 0; atomic_load_explicit(&meeting->posted, memory_order_acquire) == seen;)
            pause_briefly(&spins);
        if (!meeting->job) break;
        halogen_run_part(meeting->job, team.thread, team.threads);
        atomic_fetch_add_explicit(&meeting->finished, 1, memory_order_release);
    }
    const halogen_status status = meeting->status;
    if (status != HALOGEN_OK) halogen_set_error("%s", meeting->message);
    atomic_fetch_add_explicit(&meeting->finished, 1, memory_order_release);
    return status;
}

static halogen_status check_call(const halogen_exchange *exchange, halogen_team team)
{
    if (!exchange) return HALOGEN_IS_NULL("the exchange");
    if (team.thread >= 0 && team.thread < team.threads && team.threads <= HALOGEN_WHOLE)
        return HALOGEN_OK;
    return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "there is no thread %d in a team of %d",
                        team.thread, team.threads);
}

halogen_status halogen_exchange_start_team(halogen_exchange *exchange, const halogen_plan *plan,
                                           const void *const *lists, halogen_team team)
{
    HALOGEN_TRY(check_call(exchange, team));
    halogen_meeting *meeting = &exchange->meeting;
    if (team.thread > 0) return serve(meeting, team);
    await_others(&meeting->entered, team.threads);
    const halogen_status status = halogen_host_start(exchange, plan, lists, team.threads);
    if (status == HALOGEN_OK) meeting->awaits_team = true;
    return dismiss(meeting, team.threads, status);
}

/* This thread may be alone, so it meets no other. */
static halogen_status repeat_wait(halogen_exchange *exchange)
{
    if (!halogen_is_open(halogen_state_of(exchange))) return halogen_wait(exchange);
    return HALOGEN_FAIL(HALOGEN_ERROR_STATE,
                        "exchange %s was not started by a team: end its round with halogen_wait",
                        exchange->plan->name);
}

halogen_status halogen_wait_team(halogen_exchange *exchange, halogen_team team)
{
    HALOGEN_TRY(check_call(exchange, team));
    halogen_meeting *meeting = &exchange->meeting;
    if (!meeting->awaits_team) return repeat_wait(exchange);
    if (team.thread > 0) return serve(meeting, team);
    await_others(&meeting->entered, team.threads);
    const halogen_status status = halogen_wait_with(exchange, team.threads);
    meeting->awaits_team = status == HALOGEN_ERROR_TIMEOUT;
    return dismiss(meeting, team.threads, status);
}
