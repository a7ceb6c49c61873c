/* The state machine of a round: start, test and wait. Nothing here allocates.
 *
 *   UNUSED or ENDED --start--> IN_FLIGHT <--> DRIVEN --> COMPLETE --test or wait--> ENDED
 *                                                \--> CALLING --> COMPLETE, or ENDED if detached
 *
 * A wait also advances the context's other exchanges, which other threads may own. So only the
 * thread that took an exchange to DRIVEN touches its channels, and it publishes its work with the
 * release store that leaves DRIVEN. */
#include "halogen_float_mode.h"
#include "halogen_insight.h"

#include <stdio.h>
#include <string.h>

_Thread_local halogen_thread halogen_this_thread;

static bool change_state(halogen_exchange *exchange, halogen_state from, halogen_state to)
{
    return atomic_compare_exchange_strong_explicit(&exchange->state, &from, to,
                                                   memory_order_acq_rel, memory_order_relaxed);
}

halogen_state halogen_seize(halogen_exchange *exchange)
{
    for (;; sched_yield()) {
        const halogen_state state = halogen_state_of(exchange);
        if (state == HALOGEN_DRIVEN || state == HALOGEN_CALLING) continue;
        if (!halogen_is_open(state) || change_state(exchange, state, HALOGEN_DRIVEN)) return state;
    }
}

void halogen_keep_failure(halogen_exchange *exchange, halogen_status status)
{
    exchange->failure = status;
    snprintf(exchange->failure_message, HALOGEN_MESSAGE_LENGTH, "%s", halogen_last_error());
}

halogen_status halogen_report_failure(const halogen_exchange *exchange)
{
    return HALOGEN_FAIL(exchange->failure, "exchange %s failed and can only be destroyed: %s",
                        exchange->plan->name, exchange->failure_message);
}

/* ---- Advancing ---- */

static halogen_status run_phase(halogen_exchange *exchange,
                                halogen_status (*phase)(halogen_exchange *))
{
    if (!exchange->plan->reduces) return phase(exchange);
    halogen_float_mode mode;
    halogen_enter_default_mode(&mode);
    const halogen_status status = phase(exchange);
    halogen_restore_mode(&mode);
    return status;
}

static halogen_status drive(halogen_exchange *exchange)
{
    if (exchange->stage == HALOGEN_TO_LAUNCH) {
        exchange->stage = HALOGEN_TO_POLL;
        HALOGEN_TRY(run_phase(exchange, exchange->driver->launch));
    }
    if (exchange->stage != HALOGEN_TO_POLL) return HALOGEN_OK;
    if (exchange->timers) halogen_charge_waiting(exchange);
    HALOGEN_TRY(run_phase(exchange, exchange->driver->poll));
    if (exchange->pending_count > 0) return HALOGEN_OK;
    exchange->stage = exchange->driver->hand_over ? HALOGEN_TO_HAND_OVER : HALOGEN_HANDED_OVER;
    return HALOGEN_OK;
}

halogen_status halogen_hand_over(halogen_exchange *exchange)
{
    if (exchange->stage == HALOGEN_HANDED_OVER) return HALOGEN_OK;
    exchange->stage = HALOGEN_HANDED_OVER;
    return exchange->driver->hand_over(exchange);
}

static bool claim(halogen_exchange *exchange)
{
    if (halogen_state_of(exchange) != HALOGEN_IN_FLIGHT) return false;
    /* A locked instruction would wait for the packed bytes to leave this core. */
    return !exchange->context->threaded ||
           change_state(exchange, HALOGEN_IN_FLIGHT, HALOGEN_DRIVEN);
}

static bool may_drive(const halogen_exchange *exchange, halogen_caller caller)
{
    return !exchange->driver->needs_its_own_thread || caller == HALOGEN_OWNER ||
           (caller == HALOGEN_HELPER && exchange->starter == &halogen_this_thread);
}

/* For the thread that has claimed the round. Returns the state that it leaves, or CALLING. */
static halogen_state advance_claimed(halogen_exchange *exchange, int crew, bool may_end)
{
    exchange->crew = crew;
    const halogen_status status = drive(exchange);
    halogen_state state = HALOGEN_IN_FLIGHT;
    if (status != HALOGEN_OK || exchange->stage != HALOGEN_TO_POLL) {
        if (exchange->callback) {
            halogen_call_back(exchange, status);
            return HALOGEN_CALLING;
        }
        state =
            may_end && exchange->stage == HALOGEN_HANDED_OVER ? HALOGEN_ENDED : HALOGEN_COMPLETE;
    }
    if (status != HALOGEN_OK) {
        halogen_keep_failure(exchange, status);
        state = HALOGEN_BROKEN;
    }
    halogen_set_state(exchange, state);
    return state;
}

bool halogen_advance(halogen_exchange *exchange, halogen_caller caller)
{
    if (!claim(exchange)) {
        const halogen_state state = halogen_state_of(exchange);
        return state == HALOGEN_IN_FLIGHT || state == HALOGEN_DRIVEN;
    }
    if (may_drive(exchange, caller))
        return advance_claimed(exchange, 0, false) == HALOGEN_IN_FLIGHT;
    halogen_set_state(exchange, HALOGEN_IN_FLIGHT);
    return false;
}

/* ---- Ending ---- */

static bool is_a_teams(const halogen_exchange *exchange)
{
    return exchange->starter && !exchange->driver->needs_its_own_thread;
}

bool halogen_is_onlooker(const halogen_exchange *exchange)
{
    const halogen_context *context = exchange->context;
    if (context->threaded) return false;
    if (context->main_thread) return context->main_thread != &halogen_this_thread;
    return is_a_teams(exchange) && exchange->starter != &halogen_this_thread;
}

/* Several threads may test at once, so one of them takes the round to its end. */
halogen_status halogen_end_if_complete(halogen_exchange *exchange, bool *done)
{
    if (halogen_state_of(exchange) == HALOGEN_COMPLETE &&
        change_state(exchange, HALOGEN_COMPLETE, HALOGEN_DRIVEN)) {
        const halogen_status status = halogen_hand_over(exchange);
        if (status != HALOGEN_OK) halogen_keep_failure(exchange, status);
        halogen_set_state(exchange, status == HALOGEN_OK ? HALOGEN_ENDED : HALOGEN_BROKEN);
    }
    const halogen_state state = halogen_state_of(exchange);
    if (state == HALOGEN_BROKEN) return halogen_report_failure(exchange);
    if (state == HALOGEN_UNUSED) {
        return HALOGEN_FAIL(HALOGEN_ERROR_STATE, "exchange %s has not been started",
                            exchange->plan->name);
    }
    *done = state == HALOGEN_ENDED;
    return HALOGEN_OK;
}

halogen_status halogen_test(halogen_exchange *exchange, bool *done)
{
    if (!done) return HALOGEN_IS_NULL("the place for the answer");
    if (!exchange) return HALOGEN_IS_NULL("the exchange");
    const bool drives =
        halogen_is_open(halogen_state_of(exchange)) && !halogen_is_onlooker(exchange);
    if (drives && claim(exchange)) advance_claimed(exchange, 0, true);
    HALOGEN_TRY(halogen_end_if_complete(exchange, done));
    if (drives && !*done) halogen_advance_everything(exchange->context, HALOGEN_STRANGER);
    return HALOGEN_OK;
}

static halogen_status wait_for_end(halogen_exchange *exchange, int crew)
{
    halogen_patience patience = {0};
    while (!claim(exchange) || advance_claimed(exchange, crew, true) != HALOGEN_ENDED) {
        bool done = false;
        HALOGEN_TRY(halogen_end_if_complete(exchange, &done));
        if (done) break;
        HALOGEN_TRY(halogen_keep_waiting(exchange, &patience));
    }
    return HALOGEN_OK;
}

halogen_status halogen_wait_with(halogen_exchange *exchange, int crew)
{
    if (!exchange->timers || !halogen_is_open(halogen_state_of(exchange)))
        return wait_for_end(exchange, crew);
    const int64_t began = halogen_begin_wait(exchange);
    const halogen_status status = wait_for_end(exchange, crew);
    halogen_end_wait(exchange, began);
    return status;
}

halogen_status halogen_check_may_wait(const halogen_exchange *exchange)
{
    const halogen_state state = halogen_state_of(exchange);
    if (!halogen_is_open(state)) return HALOGEN_OK;
    HALOGEN_TRY(halogen_check_outside_callback("wait"));
    if (!halogen_is_onlooker(exchange) || !is_a_teams(exchange)) return HALOGEN_OK;
    return HALOGEN_FAIL(HALOGEN_ERROR_STATE,
                        "exchange %s is in flight, and this thread may not call MPI: wait in the "
                        "master thread, or with halogen_wait_team in all",
                        exchange->plan->name);
}

halogen_status halogen_wait(halogen_exchange *exchange)
{
    if (!exchange) return HALOGEN_IS_NULL("the exchange");
    HALOGEN_TRY(halogen_check_may_wait(exchange));
    return halogen_wait_with(exchange, 0);
}

/* ---- Starting ---- */

halogen_status halogen_take_arrays(halogen_exchange *exchange, const void *const *lists)
{
    const halogen_context *context = exchange->context;
    size_t index = 0;
    for (int field = 0; field < exchange->plan->field_count; ++field) {
        for (int local = 0; local < context->local_count; ++local, ++index) {
            void *array = NULL;
            /* By bytes, since the list's pointers have the field's type. */
            if (lists[field]) {
                memcpy(&array, (const char *)lists[field] + local * sizeof array, sizeof array);
            }
            if (!array && exchange->array_needs[index]) {
                return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                                    "exchange %s: the array of field %s for domain %d is NULL",
                                    exchange->plan->name, exchange->layouts[field].field,
                                    context->local_domains[local]);
            }
            exchange->arrays[index] = array;
        }
    }
    return HALOGEN_OK;
}

halogen_status halogen_check_idle(halogen_exchange *exchange)
{
    halogen_state state = halogen_state_of(exchange);
    if (state == HALOGEN_CALLING) state = halogen_state_past_callback(exchange);
    if (state == HALOGEN_BROKEN) return halogen_report_failure(exchange);
    if (!halogen_is_open(state)) return HALOGEN_OK;
    return HALOGEN_FAIL(HALOGEN_ERROR_STATE,
                        "exchange %s is in flight: wait for it before using it again",
                        exchange->plan->name);
}

halogen_status halogen_begin_round(halogen_exchange *exchange, const halogen_driver *driver,
                                   const halogen_thread *starter, halogen_stage stage)
{
    halogen_progress_thread *progress_thread = exchange->context->progress_thread;
    if (exchange->detached) halogen_note_restart(exchange);
    atomic_store_explicit(&exchange->detached, false, memory_order_relaxed);
    exchange->driver = driver;
    exchange->starter = starter;
    exchange->stage = stage;
    exchange->callback = NULL;
    ++exchange->round;
    const halogen_status status =
        stage == HALOGEN_TO_LAUNCH ? HALOGEN_OK : run_phase(exchange, driver->launch);
    if (status != HALOGEN_OK) halogen_keep_failure(exchange, status);
    halogen_set_state(exchange, status == HALOGEN_OK ? HALOGEN_IN_FLIGHT : HALOGEN_BROKEN);
    if (progress_thread && !driver->needs_its_own_thread) halogen_wake(progress_thread);
    return status;
}
