/* One exchange's arrays and transfers, in the form that the contenders start from. */
#include "bench.h"

#include <stdlib.h>
#include <string.h>

static int in_order(const void *left_transfer, const void *right_transfer)
{
    const transfer *left = left_transfer;
    const transfer *right = right_transfer;
    if (left->to != right->to) return left->to - right->to;
    if (left->from != right->from) return left->from - right->from;
    if (left->negated != right->negated) return left->negated - right->negated;
    if (left->btoh != right->btoh) return left->btoh < right->btoh ? -1 : 1;
    return (left->htob > right->htob) - (left->htob < right->htob);
}

static void list_transfers(const reference_exchange *exchange, problem_field *field)
{
    size_t count = 0;
    for (const reference_link *link = reference_list(field->reference->links); link->count;
         ++link) {
        count += (size_t)link->count;
    }
    transfer *all = reference_allocate(count, sizeof *all);
    count = 0;
    for (const reference_link *listed = reference_list(field->reference->links); listed->count;
         ++listed) {
        const reference_link link = reference_directed(exchange, listed);
        for (ptrdiff_t k = 0; k < link.count; ++k) {
            if (reference_is_dropped(&link, k)) continue;
            const bool negated = field->reference->vector && link.sign && link.sign[k] < 0;
            all[count++] = (transfer){link.from, link.to, link.htob[k], link.btoh[k], negated};
        }
    }
    qsort(all, count, sizeof *all, in_order);
    field->transfers = all;
    for (size_t i = 0; i < count; ++i) {
        if (i == 0 || in_order(&all[i - 1], &all[i]) != 0) all[field->transfer_count++] = all[i];
    }
}

static void lay_out(const problem *task, int number)
{
    problem_field *field = &task->fields[number];
    const reference_array array = {task->exchange, number, .extents = task->extents};
    field->reference = &task->exchange->fields[number];
    field->width = field->layers = 1;
    ptrdiff_t *product = &field->width;
    for (const char *axis = field->reference->order; *axis; ++axis) {
        if (*axis == 'p') {
            product = &field->layers;
        } else {
            *product *= reference_axis_length(&array, *axis);
        }
    }
    field->unit_bytes = (size_t)field->width * reference_value_bytes(field->reference);

    const int domain_count = halogen_reference.domain_count;
    ptrdiff_t *units = reference_allocate((size_t)task->rank_count, sizeof *units);
    field->first_unit = reference_allocate((size_t)domain_count, sizeof *field->first_unit);
    for (int domain = 0; domain < domain_count; ++domain) {
        field->first_unit[domain] = units[task->domain_rank[domain]];
        units[task->domain_rank[domain]] += field->layers * field->reference->size[domain];
    }
    field->bytes = (size_t)units[task->rank] * field->unit_bytes;
    field->values = reference_allocate(field->bytes, 1);
    free(units);
}

problem problem_create(const reference_exchange *exchange, const int *extents,
                       const int *domain_rank)
{
    problem task = {.exchange = exchange, .extents = extents, .domain_rank = domain_rank};
    MPI_Comm_rank(MPI_COMM_WORLD, &task.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &task.rank_count);
    task.fields = reference_allocate((size_t)exchange->field_count, sizeof *task.fields);
    for (int i = 0; i < exchange->field_count; ++i) {
        lay_out(&task, i);
        list_transfers(exchange, &task.fields[i]);
    }
    return task;
}

void problem_destroy(problem *task)
{
    for (int i = 0; i < task->exchange->field_count; ++i) {
        free(task->fields[i].values);
        free(task->fields[i].first_unit);
        free(task->fields[i].transfers);
    }
    free(task->fields);
}

int *balanced_map(void)
{
    int rank_count = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    const int domain_count = halogen_reference.domain_count;
    int *domain_rank = reference_allocate((size_t)domain_count, sizeof *domain_rank);
    for (int domain = 0; domain < domain_count; ++domain) {
        domain_rank[domain] = (int)((int64_t)domain * rank_count / domain_count);
    }
    return domain_rank;
}
