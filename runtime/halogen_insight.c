/* When the table and the trace are written: as the context is destroyed, or else in MPI_Finalize,
 * which deletes the attributes of MPI_COMM_SELF before anything else. */
#include "halogen_insight.h"

#include <stdlib.h>

halogen_status halogen_insight_prepare(halogen_context *context)
{
    context->insight = calloc(1, sizeof *context->insight);
    if (!context->insight) return HALOGEN_OUT_OF_MEMORY("the statistics");
    context->insight->key = MPI_KEYVAL_INVALID;
    return context->trace_path ? halogen_trace_open(context) : HALOGEN_OK;
}

static int report(MPI_Comm self, int key, void *attribute, void *unused)
{
    (void)self;
    (void)key;
    (void)unused;
    halogen_context *context = attribute;
    halogen_insight *insight = context->insight;
    halogen_stop_progress_thread(context);
    for (const halogen_exchange *live = context->exchanges; live; live = live->next)
        halogen_settle_account(live);
    if (context->prints_stats) insight->report_status = halogen_print_stats(context);
    if (insight->trace && insight->report_status == HALOGEN_OK)
        insight->report_status = halogen_trace_write(context);
    return MPI_SUCCESS;
}

halogen_status halogen_insight_begin(halogen_context *context)
{
    halogen_insight *insight = context->insight;
    if (!context->prints_stats && !insight->trace) return HALOGEN_OK;
    if (insight->trace) HALOGEN_TRY(halogen_trace_begin(context));
    HALOGEN_TRY(
        HALOGEN_MPI(MPI_Comm_create_keyval, MPI_COMM_NULL_COPY_FN, report, &insight->key, NULL));
    return HALOGEN_MPI(MPI_Comm_set_attr, MPI_COMM_SELF, insight->key, context);
}

halogen_status halogen_insight_end(halogen_context *context)
{
    halogen_insight *insight = context->insight;
    if (!insight) return HALOGEN_OK;
    if (insight->key != MPI_KEYVAL_INVALID) {
        MPI_Comm_delete_attr(MPI_COMM_SELF, insight->key);
        MPI_Comm_free_keyval(&insight->key);
    }
    while (insight->accounts) {
        halogen_account *first = insight->accounts;
        insight->accounts = first->next;
        free(first);
    }
    const halogen_status status = insight->report_status;
    halogen_trace_free(insight->trace);
    free(insight);
    return status;
}
