/* The transport of a tuned context: the one that was asked for, with a choice of ways for each
 * exchange. */
#include "transports/tuning/tuning.h"

#include <string.h>

/* Beyond this, MPI's own way to cut a long message is better, and has fewer requests. */
#define MOST_PIECES 256

typedef struct tuner {
    const halogen_transport_ops *base;
    halogen_transport_ops ops;
    char path[]; /* empty if no file keeps the choices */
} tuner;

static halogen_status open_tuner(halogen_context *context);
static const halogen_extension tuner_extension = {.open_context = open_tuner};

static tuner *tuner_of(const halogen_context *context)
{
    return halogen_attached(&context->attachments, &tuner_extension);
}

/* ---- Which ways may race ---- */

/* Of the messages at each distance, on any rank. */
typedef struct survey {
    int64_t longest[HALOGEN_DISTANCE_COUNT], has_run[HALOGEN_DISTANCE_COUNT];
} survey;

static bool allows(const tuner *own, const halogen_way *way, halogen_distance distance)
{
    if (way->transport == &halogen_mpi_transport) return true;
    if (way->transport == &halogen_shm_transport)
        return distance == HALOGEN_ON_NODE && own->base != &halogen_mpi_transport;
    return distance == HALOGEN_OFF_NODE && own->base == &halogen_auto_transport;
}

/* Whether it would differ from plain `mpi`. */
static bool is_worth_trying(const halogen_way *way, const survey *all, halogen_distance distance)
{
    const size_t longest = (size_t)all->longest[distance];
    if (way->splits) return longest > halogen_pieces_of->bytes;
    if (!way->pieces) return !way->packs || all->has_run[distance];
    return longest > way->pieces->bytes && longest <= MOST_PIECES * way->pieces->bytes;
}

/* Collective. The key changes with anything that could change the choice, except the machine. */
static halogen_status take_survey(const halogen_exchange *exchange, survey *all, uint64_t *key)
{
    const halogen_context *context = exchange->context;
    *key = halogen_digest(context->synchronous, (uint64_t)context->rank);
    for (const char *letter = exchange->plan->name; *letter; ++letter)
        *key = halogen_digest(*key, (unsigned char)*letter);
    const halogen_transport_ops *base = tuner_of(context)->base;
    *key = halogen_digest(*key, 2U * (base == &halogen_auto_transport) +
                                    (base == &halogen_shm_transport));
    for (size_t i = 0; i < exchange->channel_count; ++i) {
        const halogen_channel *channel = &exchange->channels[i];
        if (channel->peer == context->rank) continue;
        const int distance = halogen_is_at(context, channel->peer, HALOGEN_OFF_NODE);
        if ((int64_t)channel->bytes > all->longest[distance])
            all->longest[distance] = (int64_t)channel->bytes;
        all->has_run[distance] |= channel->run_offset >= 0;
        *key = halogen_digest(halogen_digest(*key, 2 * channel->bytes + distance), channel->peer);
    }
    HALOGEN_TRY(halogen_reduce_in_place(context->comm, key, 1, MPI_UINT64_T, MPI_SUM));
    return halogen_reduce_in_place(context->comm, all, sizeof *all / sizeof(int64_t), MPI_INT64_T,
                                   MPI_MAX);
}

/* ---- Choosing ---- */

static halogen_status check_kept(const tuner *own, const halogen_choice *choice)
{
    for (halogen_distance distance = 0; distance < HALOGEN_DISTANCE_COUNT; ++distance) {
        const halogen_way *way = choice->ways[distance];
        if (!way || allows(own, way, distance)) continue;
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                            "HALOGEN_TUNE_FILE: %.300s names %s for peers %s the node, which this "
                            "transport does not allow",
                            own->path, way->name, distance == HALOGEN_ON_NODE ? "on" : "off");
    }
    return HALOGEN_OK;
}

/* Collective. Rank 0 alone uses the file. */
static halogen_status recall_choice(const halogen_context *context, halogen_choice *choice)
{
    const tuner *own = tuner_of(context);
    halogen_status status = HALOGEN_OK;
    if (context->rank == 0 && *own->path) status = halogen_read_choice_file(own->path, choice);
    if (status == HALOGEN_OK) status = check_kept(own, choice);
    HALOGEN_TRY(halogen_agree(context->comm, status, NULL, NULL));
    int numbers[HALOGEN_DISTANCE_COUNT];
    for (int i = 0; i < HALOGEN_DISTANCE_COUNT; ++i)
        numbers[i] = choice->ways[i] ? (int)(choice->ways[i] - halogen_ways) : -1;
    HALOGEN_TRY(
        halogen_reduce_in_place(context->comm, numbers, HALOGEN_DISTANCE_COUNT, MPI_INT, MPI_MAX));
    for (int i = 0; i < HALOGEN_DISTANCE_COUNT; ++i)
        choice->ways[i] = numbers[i] < 0 ? NULL : &halogen_ways[numbers[i]];
    return HALOGEN_OK;
}

static halogen_status race_ways(halogen_exchange *exchange, const survey *all,
                                halogen_distance distance, const halogen_way **fastest)
{
    const halogen_way *ways[HALOGEN_WAY_COUNT] = {0};
    int count = 0;
    for (const halogen_way *way = halogen_ways; way < halogen_ways + HALOGEN_WAY_COUNT; ++way) {
        if (allows(tuner_of(exchange->context), way, distance) &&
            is_worth_trying(way, all, distance))
            ways[count++] = way;
    }
    *fastest = ways[0];
    return count > 1 ? halogen_try_ways(exchange, distance, ways, count, fastest) : HALOGEN_OK;
}

static halogen_status follow_choice(halogen_exchange *exchange, const halogen_choice *choice)
{
    for (halogen_distance distance = 0; distance < HALOGEN_DISTANCE_COUNT; ++distance) {
        const halogen_way *way = choice->ways[distance];
        exchange->ways[distance] = way ? way->name : NULL;
        for (size_t i = 0; way && i < exchange->channel_count; ++i) {
            if (halogen_is_at(exchange->context, exchange->channels[i].peer, distance))
                HALOGEN_TRY(halogen_take_way(exchange, &exchange->channels[i], way));
        }
    }
    return HALOGEN_OK;
}

/* A payload's channels carry only the lengths of its messages. */
static halogen_status tune_exchange(halogen_exchange *exchange)
{
    const halogen_context *context = exchange->context;
    if (exchange->plan->has_sizes_only) return HALOGEN_OK;
    const int64_t began = halogen_now();
    survey all = {0};
    halogen_choice choice = {0};
    HALOGEN_TRY(take_survey(exchange, &all, &choice.key));
    HALOGEN_TRY(recall_choice(context, &choice));
    bool is_new = false;
    for (halogen_distance distance = 0; distance < HALOGEN_DISTANCE_COUNT; ++distance) {
        if (all.longest[distance] == 0) choice.ways[distance] = NULL;
        if (all.longest[distance] == 0 || choice.ways[distance]) continue;
        is_new = true;
        HALOGEN_TRY(race_ways(exchange, &all, distance, &choice.ways[distance]));
    }
    const char *path = tuner_of(context)->path;
    halogen_status status = follow_choice(exchange, &choice);
    if (status == HALOGEN_OK && is_new && context->rank == 0 && *path)
        status = halogen_append_choice(path, &choice, exchange->plan->name);
    exchange->tuning_seconds = 1e-9 * (double)(halogen_now() - began);
    return halogen_agree(context->comm, status, NULL, NULL);
}

/* ---- The transport ---- */

/* Under `auto`, MPI stands in for windows that can't be had. */
static halogen_status connect_or_fall_back(halogen_exchange *exchange, halogen_distance distance,
                                           bool any_lacking)
{
    const bool is_shared = distance == HALOGEN_ON_NODE;
    const halogen_transport_ops *transport =
        is_shared ? &halogen_shm_transport : &halogen_rma_transport;
    const halogen_status status = transport->connect(exchange, any_lacking);
    if (status != HALOGEN_ERROR_LIMIT) return status;
    const char **name = &exchange->ways[distance];
    if (*name && halogen_find_way(*name)->transport == transport) *name = "mpi";
    return halogen_fall_back_to_mpi(exchange, is_shared ? HALOGEN_SHARED_WINDOW : HALOGEN_WINDOW);
}

static halogen_status connect_tuned(halogen_exchange *exchange, bool any_lacking)
{
    const halogen_context *context = exchange->context;
    const halogen_transport_ops *base = tuner_of(context)->base;
    if (base != &halogen_auto_transport)
        return base->connect ? base->connect(exchange, any_lacking) : HALOGEN_OK;
    HALOGEN_TRY(connect_or_fall_back(exchange, HALOGEN_ON_NODE, any_lacking));
    const halogen_status reserved = halogen_rma_transport.prepare_exchange(exchange, &any_lacking);
    HALOGEN_TRY(halogen_agree(context->comm, reserved, NULL, &any_lacking));
    return connect_or_fall_back(exchange, HALOGEN_OFF_NODE, any_lacking);
}

/* By now `auto` may have given way to `mpi`. */
static halogen_status open_tuner(halogen_context *context)
{
    tuner *own = tuner_of(context);
    own->base = context->transport;
    own->ops = *own->base;
    own->ops.reconsider = tune_exchange;
    own->ops.connect = connect_tuned;
    context->transport = &own->ops;
    HALOGEN_TRY(halogen_open_shared_windows(context)); /* which finds the ranks of the node */
    if (own->base != &halogen_auto_transport) return HALOGEN_OK;
    own->ops.flush = halogen_rma_transport.flush;
    return halogen_rma_transport.open_context(context);
}

halogen_status halogen_use_tuning(halogen_context *context, const char *path)
{
    const halogen_transport_ops *base = context->transport;
    const bool is_auto = base == &halogen_auto_transport;
    if (!is_auto && base != &halogen_shm_transport && base != &halogen_mpi_transport) {
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "tuning needs the transport auto, shm or mpi: "
                                                    "choose one of those, or set HALOGEN_TUNE=0");
    }
    const size_t bytes = path ? strlen(path) + 1 : 1;
    tuner *own = halogen_attach(&context->attachments, &tuner_extension, sizeof *own + bytes);
    if (!own) return HALOGEN_OUT_OF_MEMORY("tuning");
    if (path) memcpy(own->path, path, bytes);
    return is_auto ? halogen_rma_transport.prepare_context(context)
                   : halogen_prepare_windows(context);
}
