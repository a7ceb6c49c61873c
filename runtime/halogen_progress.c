/* Advancing all the exchanges of a context, in the order of their priorities. */
#include "halogen_internal.h"

void halogen_queue_by_priority(halogen_exchange *exchange)
{
    halogen_exchange **place = &exchange->context->most_urgent;
    while (*place && (*place)->priority >= exchange->priority) place = &(*place)->less_urgent;
    exchange->less_urgent = *place;
    *place = exchange;
}

void halogen_leave_queue(halogen_exchange *exchange)
{
    halogen_exchange **place = &exchange->context->most_urgent;
    while (*place != exchange) place = &(*place)->less_urgent;
    *place = exchange->less_urgent;
}

halogen_status halogen_set_priority(halogen_exchange *exchange, int priority)
{
    if (!exchange) return HALOGEN_IS_NULL("the exchange");
    HALOGEN_TRY(halogen_check_outside_callback("set a priority"));
    halogen_lock_context(exchange->context);
    halogen_leave_queue(exchange);
    exchange->priority = priority;
    halogen_queue_by_priority(exchange);
    halogen_unlock_context(exchange->context);
    return HALOGEN_OK;
}

/* A peer may be blocked in the model's own MPI call to this rank, and `shm` never enters MPI. */
bool halogen_advance_everything(halogen_context *context, halogen_caller caller)
{
    int found = 0;
    MPI_Iprobe(MPI_ANY_SOURCE, HALOGEN_SETUP_TAG, context->comm, &found, MPI_STATUS_IGNORE);
    if (!halogen_try_lock_context(context)) return true;
    bool work_is_left = false;
    for (halogen_exchange *other = context->most_urgent; other; other = other->less_urgent)
        work_is_left |= halogen_advance(other, caller);
    halogen_unlock_context(context);
    return work_is_left;
}

halogen_status halogen_progress(halogen_context *context)
{
    if (!context) return HALOGEN_IS_NULL("the context");
    /* An idle hook may run in any thread, but only one may call a funneled MPI. */
    if (!context->main_thread || context->main_thread == &halogen_this_thread)
        halogen_advance_everything(context, HALOGEN_HELPER);
    return HALOGEN_OK;
}
