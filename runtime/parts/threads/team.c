/* Team calls. The master runs the round as a plain call would, and posts each large job to the
 * others, who wait inside the call until it posts no job.
 *
 *   other:   entered += 1   | await a post, do its part, finished += 1 | ...
 *   master:  await entered  | post, do its part, await finished        | ...
 *
 * Each increment releases and each await acquires. No one posts before all have entered or
 * finished, so no post is missed. Entering has its own counter, since a quick thread may enter the
 * next call while a slow one has not finished this. The master leaves last, and so may destroy the
 * exchange at once.
 *
 * The call begins when the master swaps a full count of entries for the next call's number. Until
 * then a thread that times out can take its entry back, and nothing has happened. */
#include "parts/threads/threads.h"

#define ONE_CALL (1ULL << 32)

typedef struct team_state {
    halogen_barrier own;
    halogen_barrier *lent; /* optional, in place of that */
} team_state;

static halogen_status add_barrier(halogen_exchange *exchange, const halogen_extent *extents)
{
    (void)extents;
    const bool is_attached =
        halogen_attach(&exchange->attachments, &halogen_team_extension, sizeof(team_state));
    return is_attached ? HALOGEN_OK : HALOGEN_OUT_OF_MEMORY("an exchange");
}

const halogen_extension halogen_team_extension = {.open_exchange = add_barrier};

static halogen_barrier *barrier_of(const halogen_exchange *exchange)
{
    team_state *state = halogen_attached(&exchange->attachments, &halogen_team_extension);
    return state->lent ? state->lent : &state->own;
}

void halogen_lend_barrier(const halogen_exchange *exchange, halogen_barrier *barrier)
{
    ((team_state *)halogen_attached(&exchange->attachments, &halogen_team_extension))->lent =
        barrier;
}

/* True once it has timed out. */
static bool pause_briefly(halogen_backoff *backoff, double timeout)
{
    if (backoff->spins >= HALOGEN_SPINS_BEFORE_YIELDING)
        return halogen_yield_until(&backoff->deadline, timeout);
    ++backoff->spins;
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
    return false;
}

static halogen_status give_up_on_team(const halogen_team_call *call)
{
    return HALOGEN_FAIL(
        HALOGEN_ERROR_TIMEOUT, "%s%s: thread %d has waited %g s for all %d to join a team call",
        call->kind, call->name, call->team.thread, call->timeout, call->team.threads);
}

static halogen_status await_entries(const halogen_team_call *call)
{
    atomic_ullong *entered = &call->barrier->entered;
    const unsigned others = (unsigned)call->team.threads - 1;
    for (halogen_backoff backoff = {0};;) {
        unsigned long long seen = atomic_load_explicit(entered, memory_order_relaxed);
        if (seen % ONE_CALL == others &&
            atomic_compare_exchange_strong(entered, &seen, seen - others + ONE_CALL))
            return HALOGEN_OK;
        if (pause_briefly(&backoff, call->timeout)) return give_up_on_team(call);
    }
}

static void await_others(atomic_uint *counter, int threads)
{
    const unsigned others = (unsigned)threads - 1;
    halogen_backoff backoff = {0};
    while (atomic_load_explicit(counter, memory_order_acquire) != others)
        pause_briefly(&backoff, 0);
    atomic_store_explicit(counter, 0, memory_order_relaxed);
}

static void post_job(halogen_barrier *barrier, const halogen_job *job)
{
    barrier->job = job;
    atomic_fetch_add_explicit(&barrier->posted, 1, memory_order_release);
}

void halogen_run_in_team(halogen_exchange *exchange, const halogen_job *job)
{
    halogen_barrier *barrier = barrier_of(exchange);
    post_job(barrier, job);
    halogen_run_part(job, 0, exchange->team_size);
    await_others(&barrier->finished, exchange->team_size);
}

halogen_status halogen_dismiss_team(const halogen_team_call *call, halogen_status status)
{
    halogen_barrier *barrier = call->barrier;
    barrier->status = status;
    barrier->message = halogen_last_error();
    post_job(barrier, NULL);
    await_others(&barrier->finished, call->team.threads);
    return status;
}

static halogen_status serve(const halogen_team_call *call)
{
    halogen_barrier *barrier = call->barrier;
    unsigned seen = atomic_load_explicit(&barrier->posted, memory_order_relaxed);
    const unsigned long long number = atomic_fetch_add(&barrier->entered, 1) / ONE_CALL;
    for (;; ++seen) {
        halogen_backoff backoff = {0};
        while (atomic_load_explicit(&barrier->posted, memory_order_acquire) == seen) {
            if (!pause_briefly(&backoff, call->timeout)) continue;
            unsigned long long now = barrier->entered;
            if (now / ONE_CALL == number &&
                atomic_compare_exchange_strong(&barrier->entered, &now, now - 1))
                return give_up_on_team(call);
        }
        if (!barrier->job) break;
        halogen_run_part(barrier->job, call->team.thread, call->team.threads);
        atomic_fetch_add_explicit(&barrier->finished, 1, memory_order_release);
    }
    const halogen_status status = barrier->status;
    if (status != HALOGEN_OK) halogen_set_error("%s", barrier->message);
    atomic_fetch_add_explicit(&barrier->finished, 1, memory_order_release);
    return status;
}

static halogen_status check_team(halogen_team team)
{
    if (team.thread >= 0 && team.thread < team.threads && team.threads <= HALOGEN_WHOLE)
        return HALOGEN_OK;
    return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "there is no thread %d in a team of %d",
                        team.thread, team.threads);
}

bool halogen_lead_team(const halogen_team_call *call, halogen_status *status)
{
    *status = check_team(call->team);
    if (*status == HALOGEN_OK) *status = call->team.thread > 0 ? serve(call) : await_entries(call);
    return *status == HALOGEN_OK && call->team.thread == 0;
}

/* This thread may be alone, so it meets no other. */
static halogen_status repeat_wait(halogen_exchange *exchange)
{
    if (!halogen_is_open(halogen_state_of(exchange))) return halogen_wait(exchange);
    return HALOGEN_FAIL(HALOGEN_ERROR_STATE,
                        "exchange %s was not started by a team: end its round with halogen_wait",
                        exchange->plan->name);
}

halogen_status halogen_end_team_round(const halogen_team_call *call, halogen_exchange *exchange)
{
    HALOGEN_TRY(check_team(call->team));
    if (!call->barrier->awaits_team) return exchange ? repeat_wait(exchange) : HALOGEN_OK;
    halogen_status status = HALOGEN_OK;
    if (!halogen_lead_team(call, &status)) return status;
    if (exchange) status = halogen_wait_with(exchange, call->team.threads);
    call->barrier->awaits_team = status == HALOGEN_ERROR_TIMEOUT;
    return halogen_dismiss_team(call, status);
}

static halogen_team_call call_on(const halogen_exchange *exchange, halogen_team team)
{
    return (halogen_team_call){barrier_of(exchange), team, exchange->context->timeout, "exchange ",
                               exchange->plan->name};
}

halogen_status halogen_exchange_start_team(halogen_exchange *exchange, const halogen_plan *plan,
                                           const void *const *lists, halogen_team team)
{
    if (!exchange) return HALOGEN_IS_NULL("the exchange");
    const halogen_team_call call = call_on(exchange, team);
    halogen_status status = HALOGEN_OK;
    if (!halogen_lead_team(&call, &status)) return status;
    /* With no plan, the Fortran module has refused the arrays and has set the last error. */
    status =
        plan ? halogen_host_start(exchange, plan, lists, team.threads) : HALOGEN_ERROR_ARGUMENT;
    if (status == HALOGEN_OK) call.barrier->awaits_team = true;
    return halogen_dismiss_team(&call, status);
}

halogen_status halogen_wait_team(halogen_exchange *exchange, halogen_team team)
{
    if (!exchange) return HALOGEN_IS_NULL("the exchange");
    const halogen_team_call call = call_on(exchange, team);
    return halogen_end_team_round(&call, exchange);
}
