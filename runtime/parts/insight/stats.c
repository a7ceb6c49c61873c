/* The counters of an exchange, for the model and for the table of HALOGEN_STATS. */
#include "parts/insight/insight.h"

#include "halogen_stats.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double seconds(int64_t nanoseconds)
{
    return 1e-9 * (double)nanoseconds;
}

static uint64_t rounds_of(const halogen_exchange *exchange)
{
    return exchange->round - exchange->skipped_rounds - HALOGEN_FIRST_ROUND;
}

static halogen_peer_stats peer_stats(const halogen_exchange *exchange,
                                     const halogen_channel *channel)
{
    const halogen_timers *timers = halogen_timers_of(exchange);
    halogen_peer_stats stats = {channel->peer, channel->ops->name, .rounds = rounds_of(exchange)};
    for (size_t i = 0; i < exchange->channel_count; ++i) {
        const halogen_channel *one = &exchange->channels[i];
        if (one->peer != channel->peer) continue;
        *(one->outgoing ? &stats.bytes_sent : &stats.bytes_received) +=
            stats.rounds * one->bytes + one->extra_bytes;
        if (!timers) continue;
        *(one->outgoing ? &stats.pack_seconds : &stats.unpack_seconds) +=
            seconds(timers->channels[i].working);
        if (seconds(timers->channels[i].waiting) > stats.wait_seconds)
            stats.wait_seconds = seconds(timers->channels[i].waiting);
    }
    return stats;
}

static halogen_stats exchange_stats(const halogen_exchange *exchange)
{
    halogen_stats stats = {.rounds = rounds_of(exchange),
                           .uses_tables = exchange->uses_tables,
                           .way_on_node = exchange->ways[0],
                           .way_off_node = exchange->ways[1],
                           .tuning_seconds = exchange->tuning_seconds};
    for (size_t i = 0; i < exchange->channel_count; ++i) {
        if (!halogen_stands_for_peer(exchange, &exchange->channels[i])) continue;
        const halogen_peer_stats peer = peer_stats(exchange, &exchange->channels[i]);
        stats.bytes_sent += peer.bytes_sent;
        stats.bytes_received += peer.bytes_received;
        ++stats.peer_count;
    }
    if (!halogen_timers_of(exchange)) return stats;
    const int64_t *times = halogen_timers_of(exchange)->times;
    stats.pack_seconds = seconds(times[HALOGEN_PACKING]);
    stats.local_seconds = seconds(times[HALOGEN_COPYING]);
    stats.wait_seconds = seconds(times[HALOGEN_WAITING]);
    stats.unpack_seconds = seconds(times[HALOGEN_UNPACKING]);
    return stats;
}

static halogen_status check_query(halogen_exchange *exchange, const void *place)
{
    if (!exchange) return HALOGEN_IS_NULL("the exchange");
    if (!place) return HALOGEN_IS_NULL("the place for the statistics");
    return halogen_state_of(exchange) == HALOGEN_BROKEN ? HALOGEN_OK : halogen_check_idle(exchange);
}

halogen_status halogen_get_stats(halogen_exchange *exchange, halogen_stats *stats)
{
    HALOGEN_TRY(check_query(exchange, stats));
    *stats = exchange_stats(exchange);
    return HALOGEN_OK;
}

halogen_status halogen_get_peer_stats(halogen_exchange *exchange, int index,
                                      halogen_peer_stats *stats)
{
    HALOGEN_TRY(check_query(exchange, stats));
    int count = 0;
    for (size_t i = 0; i < exchange->channel_count; ++i) {
        if (!halogen_stands_for_peer(exchange, &exchange->channels[i]) || count++ != index)
            continue;
        *stats = peer_stats(exchange, &exchange->channels[i]);
        return HALOGEN_OK;
    }
    return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "exchange %s has %d peers, and none at index %d",
                        exchange->plan->name, count, index);
}

/* ---- The table ---- */

void halogen_settle_account(const halogen_exchange *exchange)
{
    halogen_account *account = halogen_timers_of(exchange)->account;
    memcpy((void *)account->ways, (const void *)exchange->ways, sizeof account->ways);
    account->tuning_seconds += exchange->tuning_seconds;
    double *figures = account->figures;
    for (int i = 0; i < HALOGEN_ACTIVITY_COUNT; ++i)
        figures[i] += seconds(halogen_timers_of(exchange)->times[i]);
    figures[HALOGEN_ROUNDS] += (double)rounds_of(exchange);
    figures[HALOGEN_BYTES_SENT] += (double)exchange_stats(exchange).bytes_sent;
    figures[HALOGEN_MPI_PEERS] = figures[HALOGEN_SHM_PEERS] = 0;
    for (size_t i = 0; i < exchange->channel_count; ++i) {
        const halogen_channel *channel = &exchange->channels[i];
        if (!halogen_stands_for_peer(exchange, channel)) continue;
        const bool is_shared = channel->ops->medium == HALOGEN_SHARED_WINDOW;
        ++figures[is_shared ? HALOGEN_SHM_PEERS : HALOGEN_MPI_PEERS];
    }
}

static halogen_status reduce_figures(const halogen_context *context, const halogen_account *account,
                                     MPI_Op op, double *result)
{
    MPI_Request request = MPI_REQUEST_NULL;
    HALOGEN_TRY(HALOGEN_MPI(MPI_Ireduce, account->figures, result, HALOGEN_FIGURE_COUNT, MPI_DOUBLE,
                            op, 0, context->comm, &request));
    return halogen_await(&request);
}

static void print_row(FILE *table, const char *title, int width, const char *label,
                      const double *figures, double share)
{
    fprintf(table, "%-*s %-4s %10.0f %9.1f %9.1f %11.3f", width, title, label,
            share * figures[HALOGEN_ROUNDS], share * figures[HALOGEN_SHM_PEERS],
            share * figures[HALOGEN_MPI_PEERS], 1e-6 * share * figures[HALOGEN_BYTES_SENT]);
    for (int i = 0; i < HALOGEN_ACTIVITY_COUNT; ++i)
        fprintf(table, " %11.3f", 1e3 * share * figures[i]);
    fputc('\n', table);
}

static void print_ways(FILE *table, const halogen_account *first, int width)
{
    bool has_heading = false;
    for (const halogen_account *account = first; account; account = account->next) {
        const char *const *ways = account->ways;
        if (!ways[0] && !ways[1]) continue;
        if (!has_heading)
            fprintf(table, "%-*s %-12s %-12s %9s\n", width, "tuned", "on the node", "off it", "ms");
        has_heading = true;
        fprintf(table, "%-*s %-12s %-12s %9.1f\n", width, account->title, ways[0] ? ways[0] : "-",
                ways[1] ? ways[1] : "-", 1e3 * account->tuning_seconds);
    }
}

static halogen_status print_table(FILE *table, const halogen_context *context,
                                  const halogen_account *first)
{
    int width = (int)strlen("exchange");
    for (const halogen_account *account = first; account; account = account->next) {
        if ((int)strlen(account->title) > width) width = (int)strlen(account->title);
    }
    if (context->rank == 0) {
        fprintf(table, "halogen: %s on %d rank%s\n%-*s %-4s %10s %9s %9s %11s", context->mesh->name,
                context->rank_count, context->rank_count > 1 ? "s" : "", width, "exchange", "",
                "rounds", "shm peers", "mpi peers", "MB sent");
        for (int i = 0; i < HALOGEN_ACTIVITY_COUNT; ++i)
            fprintf(table, " %8s ms", halogen_activity_names[i]);
        fputc('\n', table);
    }
    for (const halogen_account *account = first; account; account = account->next) {
        double least[HALOGEN_FIGURE_COUNT];
        double sum[HALOGEN_FIGURE_COUNT];
        double most[HALOGEN_FIGURE_COUNT];
        HALOGEN_TRY(reduce_figures(context, account, MPI_MIN, least));
        HALOGEN_TRY(reduce_figures(context, account, MPI_SUM, sum));
        HALOGEN_TRY(reduce_figures(context, account, MPI_MAX, most));
        if (context->rank != 0) continue;
        print_row(table, account->title, width, "min", least, 1);
        print_row(table, "", width, "mean", sum, 1.0 / context->rank_count);
        print_row(table, "", width, "max", most, 1);
    }
    if (context->rank == 0) print_ways(table, first, width);
    return HALOGEN_OK;
}

/* In one write, since other contexts and jobs may print to the same place. */
halogen_status halogen_print_stats(const halogen_context *context, const halogen_account *first)
{
    char *text = NULL;
    size_t bytes = 0;
    FILE *table = open_memstream(&text, &bytes);
    const halogen_status status = print_table(table ? table : stderr, context, first);
    if (table && fclose(table) == 0) fwrite(text, 1, bytes, stderr);
    free(text);
    return status;
}
