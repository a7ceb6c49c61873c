/* When the table and the trace are written: as the context is destroyed, or else in MPI_Finalize,
 * which deletes the attributes of MPI_COMM_SELF before anything else. */
#include "parts/insight/insight.h"

#include "halogen_progress.h"

#include <stdlib.h>

static halogen_insight *insight_of(const halogen_context *context);

static int report(MPI_Comm self, int key, void *attribute, void *unused)
{
    (void)self;
    (void)key;
    (void)unused;
    halogen_context *context = attribute;
    halogen_insight *insight = insight_of(context);
    halogen_stop_progress_thread(context);
    for (const halogen_exchange *live = context->exchanges; live; live = live->next)
        halogen_settle_account(live);
    /* Before any message that a time-out would leave under way. */
    halogen_name_call("writing the statistics or the trace", "");
    insight->report_status = halogen_agree(context->comm, HALOGEN_OK, NULL, NULL);
    if (insight->prints_stats && insight->report_status == HALOGEN_OK)
        insight->report_status = halogen_print_stats(context, insight->accounts);
    if (insight->trace && insight->report_status == HALOGEN_OK)
        insight->report_status = halogen_trace_write(context, insight);
    return MPI_SUCCESS;
}

static halogen_status open_insight(halogen_context *context)
{
    halogen_insight *insight = insight_of(context);
    if (!insight->prints_stats && !insight->trace) return HALOGEN_OK;
    if (insight->trace) HALOGEN_TRY(halogen_trace_begin(context, insight->trace));
    HALOGEN_TRY(
        HALOGEN_MPI(MPI_Comm_create_keyval, MPI_COMM_NULL_COPY_FN, report, &insight->key, NULL));
    return HALOGEN_MPI(MPI_Comm_set_attr, MPI_COMM_SELF, insight->key, context);
}

static halogen_status close_insight(halogen_context *context)
{
    halogen_insight *insight = insight_of(context);
    if (insight->key != MPI_KEYVAL_INVALID) {
        MPI_Comm_delete_attr(MPI_COMM_SELF, insight->key);
        MPI_Comm_free_keyval(&insight->key);
    }
    while (insight->accounts) {
        halogen_account *first = insight->accounts;
        insight->accounts = first->next;
        free(first);
    }
    halogen_trace_free(insight->trace);
    return insight->report_status;
}

static halogen_status time_exchange(halogen_exchange *exchange, const halogen_extent *extents)
{
    return halogen_timers_attach(insight_of(exchange->context), exchange, extents);
}

static const halogen_extension insight_extension = {
    .open_context = open_insight,
    .close_context = close_insight,
    .open_exchange = time_exchange,
    .exchange_made = halogen_timers_enlist,
};

static halogen_insight *insight_of(const halogen_context *context)
{
    return halogen_attached(&context->attachments, &insight_extension);
}

halogen_status halogen_use_timers(halogen_context *context, bool prints_stats,
                                  const char *trace_path)
{
    halogen_insight *insight =
        halogen_attach(&context->attachments, &insight_extension, sizeof *insight);
    if (!insight) return HALOGEN_OUT_OF_MEMORY("the statistics");
    insight->key = MPI_KEYVAL_INVALID;
    insight->prints_stats = prints_stats;
    return trace_path ? halogen_trace_open(context, trace_path, &insight->trace) : HALOGEN_OK;
}
