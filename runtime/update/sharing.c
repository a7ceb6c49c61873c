/* A group has one round in flight, so its calls can take turns on one set of buffers.
 *
 * A call that finds no buffers to fit gets its own, rounded up to a power of two, and lends them to
 * later calls that have the same peers. To a transport, the rounds of all these are those of one
 * exchange: they have one counter, and each uses every channel. */
#include "update/update.h"

/* Smaller messages keep buffers of their own, where the counter follows the last bytes. */
#define FEWEST_SHARED_BYTES 1024

/* Such a channel travels from or to the array itself, if it is long. */
static bool needs_no_buffer(const halogen_channel *channel)
{
    return channel->ops->open_copy && channel->run_offset >= 0;
}

static bool channel_fits(const halogen_channel *channel, const halogen_channel *lent)
{
    return channel->peer == lent->peer && channel->outgoing == lent->outgoing &&
           channel->part == lent->part && !channel->ops->copies_directly &&
           channel->ops->medium == lent->ops->medium &&
           (needs_no_buffer(channel) ||
            (lent->ops->send_buffer && channel->bytes <= lent->capacity));
}

static bool fits(const halogen_exchange *exchange, const halogen_call *lender)
{
    bool all_fit = lender->lends && exchange->channel_count == lender->exchange->channel_count;
    for (size_t i = 0; all_fit && i < exchange->channel_count; ++i)
        all_fit = channel_fits(&exchange->channels[i], &lender->exchange->channels[i]);
    return all_fit;
}

/* MPI's channels get requests of their own, with their own tag and length. */
static halogen_status borrow(halogen_call *call, halogen_call *lender)
{
    halogen_exchange *exchange = call->exchange;
    call->lender = lender;
    ++lender->borrower_count;
    for (size_t i = 0; i < exchange->channel_count; ++i) {
        halogen_channel *channel = &exchange->channels[i];
        halogen_channel *lent = &lender->exchange->channels[i];
        if (needs_no_buffer(channel)) continue;
        if (channel->ops->open_copy) {
            HALOGEN_TRY(
                channel->ops->open_copy(exchange, channel, lent->ops->send_buffer(lent, 0)));
        } else {
            channel->state = lent->state;
            channel->is_borrowed = true;
        }
    }
    return HALOGEN_OK;
}

static void make_roomy(halogen_call *call)
{
    call->lends = true;
    for (size_t i = 0; i < call->exchange->channel_count; ++i) {
        halogen_channel *channel = &call->exchange->channels[i];
        for (channel->capacity = 1; channel->capacity < channel->bytes;) channel->capacity *= 2;
    }
}

halogen_status halogen_share_buffers(const halogen_group *group, halogen_call *call)
{
    const halogen_context *context = group->context;
    const halogen_exchange *exchange = call->exchange;
    /* These count their rounds by themselves. */
    if (context->transport->is_on_streams) return HALOGEN_OK;

    /* Whether any rank has a large message; then for each call, whether any finds it unfit. */
    int answers[1 + HALOGEN_MOST_KEPT] = {0};
    for (size_t i = 0; i < exchange->channel_count; ++i)
        answers[0] |= exchange->channels[i].bytes >= FEWEST_SHARED_BYTES;
    for (int i = 0; i < group->call_count; ++i) answers[1 + i] = !fits(exchange, group->calls[i]);
    HALOGEN_TRY(halogen_reduce_in_place(context->comm, answers, 1 + (size_t)group->call_count,
                                        MPI_INT, MPI_MAX));
    if (!answers[0]) return HALOGEN_OK;
    for (int i = 0; i < group->call_count; ++i) {
        if (!answers[1 + i]) return borrow(call, group->calls[i]);
    }
    make_roomy(call);
    return HALOGEN_OK;
}
