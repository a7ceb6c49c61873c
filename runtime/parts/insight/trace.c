/* HALOGEN_TRACE: each rank keeps its spans in memory, and rank 0 writes them all at the end, in the
 * JSON of Chrome's trace events.
 *
 * Times are moved to rank 0's clock. A rank asks for that several times, and takes the answer that
 * came back soonest as read halfway through the trip. It does so at both ends of the run, and the
 * line through the two corrects for drift. */
#include "parts/insight/insight.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MOST_SPANS ((size_t)1 << 20) /* on each rank; pages that are never used cost nothing */
#define SPANS_PER_MESSAGE 512
#define CLOCK_TRIPS 16

typedef struct span {
    int64_t begin, end;
    uint64_t round;
    int account, peer, thread;
    halogen_activity activity;
} span;

typedef struct clock_pair {
    int64_t mine, reference;
} clock_pair;

struct halogen_trace {
    span *spans;
    atomic_size_t count; /* goes on counting when there is no room left */
    clock_pair first;
    FILE *file; /* on rank 0 */
    char path[];
};

/* Only the first context of the job's first rank gets the plain name, so that none overwrites
 * another. Others get `.RANK.NUMBER` before the suffix. */
static void name_file(char *path, size_t room, const char *wanted)
{
    static atomic_int files;
    const int number = files++;
    int world_rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    const char *suffix = strrchr(wanted, '.');
    if (!suffix || strchr(suffix, '/')) suffix = wanted + strlen(wanted);
    if (number == 0 && world_rank == 0) {
        snprintf(path, room, "%s", wanted);
    } else {
        snprintf(path, room, "%.*s.%d.%d%s", (int)(suffix - wanted), wanted, world_rank, number,
                 suffix);
    }
}

static halogen_status cannot_write(const halogen_trace *trace)
{
    return HALOGEN_FAIL(HALOGEN_ERROR_SYSTEM, "HALOGEN_TRACE: cannot write %s: %s", trace->path,
                        strerror(errno));
}

/* Another job may have the same path, so the file is emptied and written under a lock. Where a file
 * can't be locked or emptied, as a pipe can't, the trace is still worth having. */
static bool set_lock(const halogen_trace *trace, short kind)
{
    struct flock whole = {.l_type = kind, .l_whence = SEEK_SET};
    return fcntl(fileno(trace->file), F_SETLK, &whole) == 0 || (errno != EAGAIN && errno != EACCES);
}

static halogen_status lock_and_empty(const halogen_context *context, const halogen_trace *trace)
{
    for (int64_t deadline = 0; !set_lock(trace, F_WRLCK);) {
        if (!halogen_yield_until(&deadline, context->timeout)) continue;
        return HALOGEN_FAIL(HALOGEN_ERROR_TIMEOUT,
                            "HALOGEN_TRACE: another process has kept %s locked for %g s",
                            trace->path, context->timeout);
    }
    const bool is_empty = ftruncate(fileno(trace->file), 0) == 0 || errno == EINVAL;
    return is_empty ? HALOGEN_OK : cannot_write(trace);
}

halogen_status halogen_trace_open(const halogen_context *context, const char *path,
                                  halogen_trace **made)
{
    const size_t room = strlen(path) + 32;
    halogen_trace *trace = *made = calloc(1, sizeof *trace + room);
    if (trace) trace->spans = calloc(MOST_SPANS, sizeof *trace->spans);
    if (!trace || !trace->spans) return HALOGEN_OUT_OF_MEMORY("the trace");
    if (context->rank != 0) return HALOGEN_OK;
    /* Now, so that a bad path does not cost a whole run. */
    name_file(trace->path, room, path);
    trace->file = fopen(trace->path, "a");
    if (!trace->file) return cannot_write(trace);
    HALOGEN_TRY(lock_and_empty(context, trace));
    set_lock(trace, F_UNLCK);
    return HALOGEN_OK;
}

void halogen_trace_free(halogen_trace *trace)
{
    if (!trace) return;
    if (trace->file) fclose(trace->file);
    free(trace->spans);
    free(trace);
}

void halogen_trace_span(const halogen_timers *timers, halogen_activity activity, int peer,
                        uint64_t round, int64_t begin, int64_t end)
{
    static atomic_int threads;
    static _Thread_local int this_thread;
    halogen_trace *trace = timers->insight->trace;
    if (!trace) return;
    if (this_thread == 0) this_thread = ++threads;
    const size_t place = atomic_fetch_add_explicit(&trace->count, 1, memory_order_relaxed);
    if (place >= MOST_SPANS) return;
    trace->spans[place] =
        (span){begin, end, round, timers->account->number, peer, this_thread, activity};
}

/* ---- Between the ranks ---- */

static halogen_status send_to(const halogen_context *context, int rank, const void *data,
                              size_t bytes)
{
    MPI_Request request = MPI_REQUEST_NULL;
    /* Synchronous, or all ranks' spans would pile up inside rank 0's MPI. */
    HALOGEN_TRY(HALOGEN_MPI(MPI_Issend, data, (int)bytes, MPI_BYTE, rank, HALOGEN_SETUP_TAG,
                            context->comm, &request));
    return halogen_await(&request);
}

static halogen_status receive_from(const halogen_context *context, int rank, void *data,
                                   size_t bytes)
{
    MPI_Request request = MPI_REQUEST_NULL;
    HALOGEN_TRY(HALOGEN_MPI(MPI_Irecv, data, (int)bytes, MPI_BYTE, rank, HALOGEN_SETUP_TAG,
                            context->comm, &request));
    return halogen_await(&request);
}

static halogen_status compare_clocks(const halogen_context *context, clock_pair *pair)
{
    pair->mine = pair->reference = halogen_now();
    for (int rank = 1; context->rank == 0 && rank < context->rank_count; ++rank) {
        for (int trip = 0; trip < CLOCK_TRIPS; ++trip) {
            HALOGEN_TRY(receive_from(context, rank, NULL, 0));
            const int64_t now = halogen_now();
            HALOGEN_TRY(send_to(context, rank, &now, sizeof now));
        }
    }
    int64_t shortest = INT64_MAX;
    for (int trip = 0; context->rank != 0 && trip < CLOCK_TRIPS; ++trip) {
        int64_t reference = 0;
        const int64_t asked = halogen_now();
        HALOGEN_TRY(send_to(context, 0, NULL, 0));
        HALOGEN_TRY(receive_from(context, 0, &reference, sizeof reference));
        const int64_t taken = halogen_now() - asked;
        if (taken >= shortest) continue;
        shortest = taken;
        *pair = (clock_pair){asked + taken / 2, reference};
    }
    return HALOGEN_OK;
}

halogen_status halogen_trace_begin(const halogen_context *context, halogen_trace *trace)
{
    return compare_clocks(context, &trace->first);
}

static int64_t on_reference_clock(int64_t time, clock_pair first, clock_pair last)
{
    const double rate =
        (double)(last.reference - first.reference) / (double)(last.mine - first.mine);
    return first.reference + (int64_t)(rate * (double)(time - first.mine));
}

/* ---- Writing ---- */

/* Microseconds, from integers: %f would follow the model's locale. */
static void write_time(FILE *file, const char *key, int64_t nanoseconds)
{
    if (nanoseconds < 0) nanoseconds = 0;
    fprintf(file, ",\"%s\":%" PRId64 ".%03d", key, nanoseconds / 1000, (int)(nanoseconds % 1000));
}

static void write_span(const halogen_insight *insight, int rank, const span *one)
{
    FILE *file = insight->trace->file;
    const halogen_account *account = insight->accounts;
    while (account->number != one->account) account = account->next;
    fprintf(file, ",\n{\"ph\":\"X\",\"name\":\"%s %s\",\"cat\":\"%s\",\"pid\":%d,\"tid\":%d",
            halogen_activity_names[one->activity], account->title,
            halogen_activity_names[one->activity], rank + 1, one->thread);
    write_time(file, "ts", one->begin - insight->trace->first.reference);
    write_time(file, "dur", one->end - one->begin);
    if (one->round > 0) fprintf(file, ",\"args\":{\"round\":%" PRIu64, one->round);
    if (one->peer >= 0) fprintf(file, ",\"peer\":%d", one->peer);
    fputs(one->round > 0 ? "}}" : "}", file);
}

/* Both `rank` and rank 0 call this. */
static halogen_status move_spans(const halogen_context *context, const halogen_insight *insight,
                                 int rank)
{
    const halogen_trace *trace = insight->trace;
    size_t count = trace->count;
    if (context->rank != 0) HALOGEN_TRY(send_to(context, 0, &count, sizeof count));
    if (context->rank != rank) HALOGEN_TRY(receive_from(context, rank, &count, sizeof count));
    if (context->rank == 0) {
        /* Viewers keep process 0 for the kernel. */
        fprintf(
            trace->file,
            "%s\n{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%d,\"args\":{\"name\":\"rank %d",
            rank > 0 ? "," : "", rank + 1, rank);
        if (count > MOST_SPANS)
            fprintf(trace->file, " (no room for its last %zu spans)", count - MOST_SPANS);
        fputs("\"}}", trace->file);
    }
    if (count > MOST_SPANS) count = MOST_SPANS;
    for (size_t first = 0; first < count; first += SPANS_PER_MESSAGE) {
        const size_t length = count - first < SPANS_PER_MESSAGE ? count - first : SPANS_PER_MESSAGE;
        /* Rank 0 has written its own spans by the time that it needs their room. */
        span *spans = &trace->spans[context->rank == rank ? first : 0];
        if (context->rank != 0) HALOGEN_TRY(send_to(context, 0, spans, length * sizeof *spans));
        if (context->rank != rank)
            HALOGEN_TRY(receive_from(context, rank, spans, length * sizeof *spans));
        for (size_t i = 0; context->rank == 0 && i < length; ++i)
            write_span(insight, rank, &spans[i]);
    }
    return HALOGEN_OK;
}

halogen_status halogen_trace_write(const halogen_context *context, const halogen_insight *insight)
{
    halogen_trace *trace = insight->trace;
    clock_pair last;
    HALOGEN_TRY(compare_clocks(context, &last));
    for (size_t i = 0; i < trace->count && i < MOST_SPANS; ++i) {
        trace->spans[i].begin = on_reference_clock(trace->spans[i].begin, trace->first, last);
        trace->spans[i].end = on_reference_clock(trace->spans[i].end, trace->first, last);
    }
    if (context->rank != 0) return move_spans(context, insight, context->rank);

    /* The other ranks wait for their turn even after a failure. Closing the file ends the lock. */
    const halogen_status emptied = lock_and_empty(context, trace);
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", trace->file);
    for (int rank = 0; rank < context->rank_count; ++rank)
        HALOGEN_TRY(move_spans(context, insight, rank));
    fputs("\n]}\n", trace->file);
    return fflush(trace->file) == 0 && !ferror(trace->file) ? emptied : cannot_write(trace);
}
