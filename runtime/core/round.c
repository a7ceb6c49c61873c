/* Starting rounds, and advancing them. Nothing here allocates. */
#include "core/core.h"
#include "core/float_mode.h"

#include <string.h>

/* ---- Advancing ---- */

static halogen_status run_phase(halogen_exchange *exchange,
                                halogen_status (*phase)(halogen_exchange *))
{
    if (!exchange->rounds_floats) return phase(exchange);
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
    if (exchange->observer) exchange->observer->before_poll(exchange);
    HALOGEN_TRY(run_phase(exchange, exchange->driver->poll));
    if (exchange->pending_count > 0) return HALOGEN_OK;
    exchange->stage = exchange->driver->hand_over ? HALOGEN_TO_HAND_OVER : HALOGEN_HANDED_OVER;
    return HALOGEN_OK;
}

static bool claim(halogen_exchange *exchange)
{
    if (halogen_state_of(exchange) != HALOGEN_IN_FLIGHT) return false;
    /* A locked instruction would wait for the packed bytes to leave this core. */
    return !exchange->context->threaded ||
           halogen_change_state(exchange, HALOGEN_IN_FLIGHT, HALOGEN_DRIVEN);
}

static bool may_drive(const halogen_exchange *exchange, halogen_scope scope)
{
    return !exchange->driver->needs_its_own_thread || scope == HALOGEN_ANY_ROUND ||
           (scope == HALOGEN_OWN_ROUNDS && exchange->starter == &halogen_this_thread);
}

/* For the thread that has claimed the round. Returns the state that it leaves, or CALLING. */
static halogen_state advance_claimed(halogen_exchange *exchange, int team_size, bool may_end)
{
    exchange->team_size = team_size;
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

bool halogen_advance(halogen_exchange *exchange, halogen_scope scope)
{
    if (!claim(exchange)) {
        const halogen_state state = halogen_state_of(exchange);
        return state == HALOGEN_IN_FLIGHT || state == HALOGEN_DRIVEN;
    }
    if (may_drive(exchange, scope)) return advance_claimed(exchange, 0, false) == HALOGEN_IN_FLIGHT;
    halogen_set_state(exchange, HALOGEN_IN_FLIGHT);
    return false;
}

bool halogen_advance_to_end(halogen_exchange *exchange, int team_size)
{
    return claim(exchange) && advance_claimed(exchange, team_size, true) == HALOGEN_ENDED;
}

/* A peer may be blocked in the model's own MPI call to this rank, and `shm` never enters MPI. */
bool halogen_advance_all(halogen_context *context, halogen_scope scope)
{
    int found = 0;
    MPI_Iprobe(MPI_ANY_SOURCE, HALOGEN_SETUP_TAG, context->comm, &found, MPI_STATUS_IGNORE);
    if (!halogen_try_lock_context(context)) return true;
    bool work_is_left = false;
    for (halogen_exchange *other = context->most_urgent; other; other = other->less_urgent)
        work_is_left |= halogen_advance(other, scope);
    halogen_unlock_context(context);
    return work_is_left;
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
            const size_t skipped = halogen_skipped_bytes(exchange, field, local);
            exchange->arrays[index] = array && skipped ? (char *)array + skipped : array;
        }
    }
    return exchange->check_arrays ? exchange->check_arrays(exchange) : HALOGEN_OK;
}

halogen_status halogen_check_idle(halogen_exchange *exchange)
{
    halogen_state state = halogen_state_of(exchange);
    if (state == HALOGEN_CALLING) HALOGEN_TRY(halogen_state_past_callback(exchange, &state));
    if (state == HALOGEN_BROKEN) return halogen_report_failure(exchange);
    if (!halogen_is_open(state)) return HALOGEN_OK;
    return HALOGEN_FAIL(HALOGEN_ERROR_STATE,
                        "exchange %s is in flight: wait for it before using it again",
                        exchange->plan->name);
}

halogen_status halogen_begin_round(halogen_exchange *exchange, const halogen_driver *driver,
                                   const halogen_thread *starter, halogen_stage stage)
{
    const halogen_context *context = exchange->context;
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
    if (context->wake && !driver->needs_its_own_thread) context->wake(context);
    return status;
}
