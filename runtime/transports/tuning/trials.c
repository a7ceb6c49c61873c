/* Races the ways of one exchange. A trial is a copy of it that has only the channels to the peers
 * at one distance, all carried one way. It shares the exchange's tasks and its tag. */
#include "transports/tuning/race.h"
#include "transports/tuning/tuning.h"

#include <stdlib.h>
#include <string.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#define MOST_PASSES 101
#define MOST_SECONDS 0.05
#define MOST_REWRITTEN_BYTES ((size_t)16 << 20)
#define LEAST_GAIN 1.03

typedef struct trials {
    const halogen_exchange *exchange;
    void **arrays;  /* that stand in for the model's, and then the exchange's scratch arrays */
    char **buffers; /* by channel; the two-sided ways take turns on them */
    int count;
    const halogen_way *ways[HALOGEN_WAY_COUNT];
    halogen_exchange items[HALOGEN_WAY_COUNT];
} trials;

/* ---- Opening ---- */

static halogen_status make_arrays(trials *all)
{
    const halogen_exchange *exchange = all->exchange;
    all->arrays = (void **)calloc(2 * exchange->array_count + 1, sizeof *all->arrays);
    all->buffers = (char **)calloc(exchange->channel_count + 1, sizeof *all->buffers);
    if (!all->arrays || !all->buffers) return HALOGEN_OUT_OF_MEMORY("tuning");
    for (size_t i = 0; i < exchange->array_count; ++i) {
        all->arrays[exchange->array_count + i] = exchange->arrays[exchange->array_count + i];
        all->arrays[i] = malloc(exchange->array_needs[i] + 1);
        if (!all->arrays[i]) return HALOGEN_OUT_OF_MEMORY("the arrays that tuning times");
        /* Not zeros, for which the system would map one page everywhere. */
        memset(all->arrays[i], 0x3F, exchange->array_needs[i]);
    }
    return HALOGEN_OK;
}

static halogen_status lend_buffer(char **buffer, halogen_exchange *trial, halogen_channel *channel)
{
    if (!channel->ops->open_copy || channel->run_offset >= 0) return HALOGEN_OK;
    if (!*buffer) *buffer = halogen_allocate_buffer(channel->bytes);
    return *buffer ? channel->ops->open_copy(trial, channel, *buffer)
                   : HALOGEN_OUT_OF_MEMORY("tuning");
}

static halogen_status copy_channels(halogen_exchange *trial, const halogen_exchange *exchange,
                                    halogen_distance distance)
{
    halogen_channel *copies = trial->channels = calloc(exchange->channel_count + 1, sizeof *copies);
    if (!copies) return HALOGEN_OUT_OF_MEMORY("tuning");
    for (size_t i = 0; i < exchange->channel_count; ++i) {
        const halogen_channel *channel = &exchange->channels[i];
        if (!halogen_is_at(exchange->context, channel->peer, distance)) continue;
        halogen_channel *copy = &copies[trial->channel_count++];
        *copy = *channel;
        trial->send_count += channel->outgoing;
        if (channel->outgoing || !channel->opposite) continue;
        /* The sends come first. */
        copy->opposite = copies;
        while (copy->opposite->opposite != channel) ++copy->opposite;
        copy->opposite->opposite = copy;
    }
    return HALOGEN_OK;
}

static halogen_status open_trial(const trials *all, halogen_exchange *trial,
                                 halogen_distance distance, const halogen_way *way, bool *any)
{
    HALOGEN_TRY(copy_channels(trial, all->exchange, distance));
    for (size_t i = 0; i < trial->channel_count; ++i) {
        HALOGEN_TRY(halogen_take_way(trial, &trial->channels[i], way));
        HALOGEN_TRY(lend_buffer(&all->buffers[i], trial, &trial->channels[i]));
    }
    return halogen_open_channels(trial, any);
}

static void close_last_trial(trials *all)
{
    halogen_exchange *trial = &all->items[--all->count];
    halogen_disconnect_exchange(trial);
    free(trial->channels);
}

/* Collective. A way whose windows can't be had is left out. */
static halogen_status add_trial(trials *all, halogen_distance distance, const halogen_way *way)
{
    const halogen_exchange *exchange = all->exchange;
    halogen_context *context = exchange->context;
    all->ways[all->count] = way;
    halogen_exchange *trial = &all->items[all->count++];
    *trial = (halogen_exchange){context,
                                .plan = exchange->plan,
                                .rounds_floats = exchange->rounds_floats,
                                .round = HALOGEN_FIRST_ROUND,
                                .tag = exchange->tag,
                                .arrays = all->arrays,
                                .array_count = exchange->array_count,
                                .local_tasks = exchange->local_tasks};
    bool any = false;
    const halogen_status opened = open_trial(all, trial, distance, way, &any);
    HALOGEN_TRY(halogen_agree(context->comm, opened, NULL, &any));
    trial->ways[distance] = way->name; /* which all ranks change if they fall back to MPI */
    HALOGEN_TRY(context->transport->connect(trial, any));
    if (trial->ways[distance] != way->name) close_last_trial(all);
    return HALOGEN_OK;
}

/* ---- Timing ---- */

/* As a time step would, which leaves the caches as a model's round finds them. Of large arrays, a
 * part does that, with the messages that are sent in place. */
static void rewrite_arrays(const trials *all)
{
    for (size_t i = 0; i < all->exchange->array_count; ++i) {
        const size_t share = MOST_REWRITTEN_BYTES / all->exchange->array_count;
        const size_t bytes = all->exchange->array_needs[i];
        memset(all->arrays[i], 0x3F, bytes < share ? bytes : share);
    }
    for (size_t i = 0; i < all->exchange->send_count; ++i) {
        const halogen_channel *channel = &all->exchange->channels[i];
        if (channel->run_offset < 0) continue;
        memset((char *)all->arrays[channel->tasks.items->from] + channel->run_offset, 0x3F,
               channel->bytes);
    }
}

static halogen_status launch_trial(halogen_exchange *trial)
{
    HALOGEN_TRY(halogen_host_send(trial));
    halogen_host_run_locals(trial);
    return HALOGEN_OK;
}

static halogen_status time_turn(void *data, int runner, double *seconds)
{
    static const halogen_driver driver = {launch_trial, halogen_host_poll,
                                          .needs_its_own_thread = true};
    trials *all = data;
    halogen_exchange *trial = &all->items[runner];
    rewrite_arrays(all);
    /* Ranks leave the second barrier closer together than the first. */
    for (int i = 0; i < 2; ++i)
        HALOGEN_TRY(halogen_agree(trial->context->comm, HALOGEN_OK, NULL, NULL));
    const int64_t began = halogen_now();
    HALOGEN_TRY(halogen_begin_round(trial, &driver, &halogen_this_thread, HALOGEN_TO_POLL));
    HALOGEN_TRY(halogen_wait_with(trial, 0));
    *seconds = 1e-9 * (double)(halogen_now() - began);
    return HALOGEN_OK;
}

static halogen_status find_fastest(trials *all, const halogen_way **fastest)
{
    const halogen_race race = {
        all->exchange->context->comm, all->count, MOST_PASSES, MOST_SECONDS, time_turn, all};
    double seconds[HALOGEN_WAY_COUNT];
    HALOGEN_TRY(halogen_run_race(&race, seconds));
    int best = 0;
    for (int i = 1; i < all->count; ++i) {
        if (seconds[i] < seconds[best] && LEAST_GAIN * seconds[i] < seconds[0]) best = i;
    }
    *fastest = all->ways[best];
    return HALOGEN_OK;
}

halogen_status halogen_try_ways(halogen_exchange *exchange, halogen_distance distance,
                                const halogen_way *const *ways, int count,
                                const halogen_way **fastest)
{
    trials all = {.exchange = exchange};
    halogen_status status = halogen_agree(exchange->context->comm, make_arrays(&all), NULL, NULL);
    for (int i = 0; status == HALOGEN_OK && i < count; ++i)
        status = add_trial(&all, distance, ways[i]);
    if (status == HALOGEN_OK) status = find_fastest(&all, fastest);

    /* After a broken round, MPI may still use the memory. */
    bool are_in_use = false;
    for (; all.count > 0; close_last_trial(&all))
        are_in_use |= all.items[all.count - 1].pending_count > 0;
    for (size_t i = 0; all.arrays && !are_in_use && i < exchange->array_count; ++i)
        free(all.arrays[i]);
    for (size_t i = 0; all.buffers && !are_in_use && i < exchange->channel_count; ++i)
        free(all.buffers[i]);
    free((void *)all.arrays);
    free((void *)all.buffers);
#ifdef __GLIBC__
    malloc_trim(0); /* or the aligned buffers leave holes in its heap, which it never gives back */
#endif
    return status;
}
