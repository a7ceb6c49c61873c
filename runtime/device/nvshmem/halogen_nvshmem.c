/* The `nvshmem` transport. Each end of a message has a slab in symmetric memory. A message is cut
 * into parts, and each end of a part has two counters: its own rounds, and a signal that the other
 * end sets to its rounds. Three launches serve all parts, whatever the number of peers:
 *
 *   put, on a stream of its own:      wait for signal = rounds | put, signal rounds + 1 | count
 *   await, on the model's stream:     wait for signal = rounds + 1
 *   release, there after the unpack:  count | signal rounds
 *
 * So a slab is written only when its last message has been unpacked. The counters are on the
 * device, which lets a graph replay these. All messages are packed before any is unpacked, so a
 * fast peer's values never reach a point before it has been read for a slow one. */
#include "halogen_device_internal.h"

#include "assemble.h"
#include "halogen_nvshmem_calls.h"
#include "parts/memory/memory.h"
#include "transports/mailbox.h"

#include <stdlib.h>

/* One block puts a part, and could not fill a link between GPUs with a large message alone. */
#define MOST_PARTS ((size_t)16)
#define SMALLEST_PART ((size_t)64 * 1024)
#define COUNTER_BYTES (MOST_PARTS * sizeof(halogen_nvshmem_counters))

/* The symmetric addresses of a message's counters on each side. Its slabs follow them. */
typedef struct end {
    char *own, *peers;
} end;

typedef struct slabs {
    char *memory;
    void *stream;
    halogen_nvshmem_parts sent, received;
    end ends[]; /* by channel */
} slabs;

static halogen_status status_of(const char *error)
{
    return error ? HALOGEN_FAIL(HALOGEN_ERROR_DEVICE, "NVSHMEM: %s", error) : HALOGEN_OK;
}

static halogen_status close_session(halogen_context *context);
static void disconnect(halogen_exchange *exchange);
/* Its state in a context says whether that has joined. In an exchange it is the slabs. */
static const halogen_extension extension = {.close_context = close_session,
                                            .close_exchange = disconnect};

static halogen_status refuse_state(halogen_nvshmem_state unfit)
{
    if (halogen_nvshmem_state_now() != unfit) return HALOGEN_OK;
    return status_of(
        unfit == HALOGEN_NVSHMEM_LIMITED
            ? "ranks share a GPU, where they cannot wait for each other: give each its "
              "own, or run MPS with shares that add up to at most 100%"
            : "it is only bootstrapped, and has no device: select one before NVSHMEM starts");
}

/* A start that the model left unfinished is not finished here: NVSHMEM would count the two as one,
 * and stop under the model when the context is destroyed. */
static halogen_status probe(halogen_context *context)
{
    if (!halogen_attach(&context->attachments, &extension, sizeof(bool)))
        return HALOGEN_OUT_OF_MEMORY("NVSHMEM");
    HALOGEN_TRY(halogen_check_stream_device(context, halogen_cuda_device(), "nvshmem"));
    if (halogen_nvshmem_state_now() == HALOGEN_NVSHMEM_STOPPED) return HALOGEN_OK;
    HALOGEN_TRY(refuse_state(HALOGEN_NVSHMEM_BOOTSTRAPPED));
    int pe = 0;
    int pe_count = 0;
    halogen_nvshmem_position(&pe, &pe_count);
    if (pe == context->rank && pe_count == context->rank_count) return HALOGEN_OK;
    return HALOGEN_FAIL(HALOGEN_ERROR_MISMATCH,
                        "NVSHMEM is running with this process as PE %d of %d, but the communicator "
                        "has it as rank %d of %d",
                        pe, pe_count, context->rank, context->rank_count);
}

/* Unless all ranks have joined, none leaves, since that would wait for the others or exit. */
static halogen_status open_session(halogen_context *context)
{
    const bool is_stopped = halogen_nvshmem_state_now() == HALOGEN_NVSHMEM_STOPPED;
    const halogen_fact facts[HALOGEN_FACT_COUNT] = {
        {is_stopped, "NVSHMEM is running on some ranks only"}};
    halogen_nvshmem_id id = {{0}};
    const char *error = is_stopped && context->rank == 0 ? halogen_nvshmem_new_id(&id) : NULL;
    HALOGEN_TRY(halogen_agree(context->comm, status_of(error), facts, NULL));
    HALOGEN_TRY(halogen_broadcast(context->comm, &id, sizeof id, 0));
    halogen_status status =
        status_of(halogen_nvshmem_join(&id, context->rank, context->rank_count));
    if (status == HALOGEN_OK) status = refuse_state(HALOGEN_NVSHMEM_BOOTSTRAPPED);
    HALOGEN_TRY(halogen_agree(context->comm, status, NULL, NULL));
    *(bool *)halogen_attached(&context->attachments, &extension) = true;
    return halogen_agree(context->comm, refuse_state(HALOGEN_NVSHMEM_LIMITED), NULL, NULL);
}

static halogen_status close_session(halogen_context *context)
{
    if (*(bool *)halogen_attached(&context->attachments, &extension)) halogen_nvshmem_leave();
    return HALOGEN_OK;
}

static bool is_remote(const halogen_exchange *exchange, size_t channel)
{
    return exchange->channels[channel].peer != exchange->context->rank;
}

/* Collective. Each end tells the other where it is. A rank's sends match its peers' receives. */
static halogen_status swap_offsets(const halogen_exchange *exchange, slabs *all,
                                   halogen_mailbox *mailboxes)
{
    const halogen_context *context = exchange->context;
    const size_t count = exchange->channel_count;
    halogen_status status = HALOGEN_OK;
    for (size_t i = 0; status == HALOGEN_OK && i < count; ++i) {
        if (is_remote(exchange, i))
            status = halogen_listen(context, exchange->channels[i].peer, &mailboxes[i]);
    }
    status = halogen_agree(context->comm, status, NULL, NULL);
    for (size_t turn = 0; status == HALOGEN_OK && turn < count; ++turn) {
        const size_t i = (exchange->send_count + turn) % count;
        if (is_remote(exchange, i))
            status = halogen_tell(context, exchange->channels[i].peer,
                                  (int64_t[2]){all->ends[i].own - all->memory});
    }
    const halogen_status told = status = halogen_agree(context->comm, status, NULL, NULL);
    for (size_t i = 0; i < count; ++i) {
        const halogen_status heard = halogen_stop_listening(&mailboxes[i], told == HALOGEN_OK);
        if (heard != HALOGEN_OK) status = heard;
        all->ends[i].peers = all->memory + mailboxes[i].address[0];
    }
    return halogen_agree(context->comm, status, NULL, NULL);
}

static size_t end_bytes(const halogen_exchange *exchange, size_t channel)
{
    if (!is_remote(exchange, channel)) return 0;
    return COUNTER_BYTES + halogen_round_up(exchange->channels[channel].bytes, COUNTER_BYTES);
}

static halogen_status make_slabs(halogen_exchange *exchange, slabs *all, halogen_mailbox *mailboxes)
{
    MPI_Comm comm = exchange->context->comm;
    int64_t bytes = 1;
    for (size_t i = 0; i < exchange->channel_count; ++i) bytes += (int64_t)end_bytes(exchange, i);
    HALOGEN_TRY(halogen_agree(comm, HALOGEN_OK, NULL, NULL));
    HALOGEN_TRY(halogen_reduce_in_place(comm, &bytes, 1, MPI_INT64_T, MPI_MAX));
    char *next = all->memory = halogen_nvshmem_allocate((size_t)bytes);
    HALOGEN_TRY(halogen_agree(
        comm, next ? HALOGEN_OK : HALOGEN_OUT_OF_MEMORY("NVSHMEM's symmetric slabs"), NULL, NULL));
    for (size_t i = 0; i < exchange->channel_count; next += end_bytes(exchange, i++))
        all->ends[i].own = next;
    return swap_offsets(exchange, all, mailboxes);
}

static halogen_status connect_peers(halogen_exchange *exchange, bool any)
{
    (void)any;
    if (exchange->plan->has_sizes_only) return HALOGEN_OK;
    const size_t count = exchange->channel_count;
    slabs *all =
        halogen_attach(&exchange->attachments, &extension, sizeof *all + count * sizeof *all->ends);
    halogen_mailbox *mailboxes = calloc(count + 1, sizeof *mailboxes);
    const halogen_status status =
        all && mailboxes ? make_slabs(exchange, all, mailboxes)
                         : halogen_agree(exchange->context->comm,
                                         HALOGEN_OUT_OF_MEMORY("the list of slabs"), NULL, NULL);
    free(mailboxes);
    return status;
}

static slabs *slabs_of(const halogen_exchange *exchange)
{
    return halogen_attached(&exchange->attachments, &extension);
}

static void disconnect(halogen_exchange *exchange)
{
    const slabs *all = slabs_of(exchange);
    if (all->stream) halogen_cuda_device()->stream_destroy(all->stream);
    if (all->memory) halogen_nvshmem_free(all->memory);
}

static char *memory_of(const halogen_exchange *exchange, size_t channel)
{
    return slabs_of(exchange)->ends[channel].own + COUNTER_BYTES;
}

/* Both ends cut a message alike. Gives the number of parts. */
static size_t cut_message(const halogen_channel *channel, end at, halogen_nvshmem_part *parts)
{
    const size_t step = halogen_round_up(channel->bytes / MOST_PARTS + 1, SMALLEST_PART);
    size_t count = 0;
    for (size_t start = 0; start < channel->bytes; start += step, ++count) {
        parts[count] = (halogen_nvshmem_part){
            .counters = (halogen_nvshmem_counters *)at.own + count,
            .peer_counters = (halogen_nvshmem_counters *)at.peers + count,
            .slab = at.own + COUNTER_BYTES + start,
            .peer_slab = at.peers + COUNTER_BYTES + start,
            .bytes = channel->bytes - start < step ? channel->bytes - start : step,
            .peer = channel->peer};
    }
    return count;
}

static halogen_status upload_parts(const halogen_exchange *exchange, halogen_nvshmem_part *parts)
{
    const halogen_device_state *state = halogen_device_of(exchange);
    slabs *all = slabs_of(exchange);
    size_t count = 0;
    for (size_t i = 0; i < exchange->channel_count; ++i) {
        if (is_remote(exchange, i))
            count += cut_message(&exchange->channels[i], all->ends[i], &parts[count]);
        if (i < exchange->send_count) all->sent.count = count;
    }
    char *on_device = NULL;
    HALOGEN_TRY(halogen_pool_take(exchange, false, count * sizeof *parts, &on_device));
    all->sent.first = (const halogen_nvshmem_part *)on_device;
    all->received =
        (halogen_nvshmem_parts){all->sent.first + all->sent.count, count - all->sent.count};
    HALOGEN_TRY(HALOGEN_DEVICE(state, copy, on_device, parts, count * sizeof *parts,
                               HALOGEN_HOST_TO_DEVICE, all->stream));
    return HALOGEN_DEVICE(state, stream_finish, all->stream);
}

static halogen_status open_parts(halogen_exchange *exchange)
{
    slabs *all = slabs_of(exchange);
    HALOGEN_TRY(status_of(halogen_nvshmem_load_kernels()));
    if (!all->stream)
        HALOGEN_TRY(HALOGEN_DEVICE(halogen_device_of(exchange), stream_create, &all->stream));
    halogen_nvshmem_part *parts = calloc(exchange->channel_count * MOST_PARTS, sizeof *parts);
    if (!parts) return HALOGEN_OUT_OF_MEMORY("the list of NVSHMEM's puts");
    const halogen_status status = upload_parts(exchange, parts);
    free(parts);
    return status;
}

/* Not on the model's stream, where a late peer would hold up the work between start and wait. */
static halogen_status put_messages(halogen_exchange *exchange)
{
    const halogen_device_state *state = halogen_device_of(exchange);
    const slabs *all = slabs_of(exchange);
    HALOGEN_TRY(HALOGEN_DEVICE(state, stream_wait, all->stream, state->packed));
    HALOGEN_TRY(status_of(halogen_nvshmem_put(all->sent, all->stream)));
    return HALOGEN_DEVICE(state, event_record, state->begun, all->stream);
}

/* The rank's own puts come first. A GPU need not run two streams or branches of a graph at once, so
 * a wait that began earlier could hold up the put that its peer is waiting for. */
static halogen_status await_messages(halogen_exchange *exchange)
{
    const halogen_device_state *state = halogen_device_of(exchange);
    HALOGEN_TRY(HALOGEN_DEVICE(state, stream_wait, state->stream, state->begun));
    return status_of(halogen_nvshmem_await(slabs_of(exchange)->received, state->stream));
}

static halogen_status release_slabs(halogen_exchange *exchange)
{
    return status_of(
        halogen_nvshmem_release(slabs_of(exchange)->received, halogen_device_of(exchange)->stream));
}

void halogen_register_nvshmem(void)
{
    static const halogen_stream_transport nvshmem = {
        .base = {.is_on_streams = true,
                 .prepare_context = probe,
                 .open_context = open_session,
                 .connect = connect_peers},
        .memory = memory_of,
        .open = open_parts,
        .send = put_messages,
        .await = await_messages,
        .release = release_slabs,
    };
    halogen_register(HALOGEN_TRANSPORT_NVSHMEM, &nvshmem.base);
}
