/* The memory floor: what it costs just to reach the values of an exchange. */
#include "bench.h"

#include <stdlib.h>

#define LINE 64

enum use {
    UNUSED,
    READ,
    WRITTEN
};

/* Cache lines at equal distances, all read or all written. */
typedef struct run {
    char *first;
    ptrdiff_t count, stride;
    bool is_written;
    float place; /* of the first line in its domain, from 0 to 1 */
} run;

typedef struct runs {
    run *items;
    size_t count;
} runs;

static void mark(const problem_field *field, unsigned char *uses, int domain, ptrdiff_t point,
                 enum use use)
{
    const size_t skew = (uintptr_t)field->values % LINE;
    for (ptrdiff_t layer = 0; layer < field->layers; ++layer) {
        const size_t first =
            skew + (size_t)unit_of(field, domain, layer, point) * field->unit_bytes;
        for (size_t line = first / LINE; line <= (first + field->unit_bytes - 1) / LINE; ++line) {
            if (uses[line] < use) uses[line] = (unsigned char)use;
        }
    }
}

static void add_line(runs *all, char *address, bool is_written, float place)
{
    run *last = all->count ? &all->items[all->count - 1] : NULL;
    if (last && last->is_written == is_written && last->count < 256 && place >= last->place &&
        (last->count == 1 || address == last->first + last->count * last->stride)) {
        if (last->count++ == 1) last->stride = address - last->first;
        return;
    }
    all->items[all->count++] = (run){address, 1, 0, is_written, place};
}

static void add_field(const problem *task, const problem_field *field, runs *all)
{
    const size_t skew = (uintptr_t)field->values % LINE;
    unsigned char *uses = reference_allocate(field->bytes / LINE + 2, 1);
    for (size_t i = 0; i < field->transfer_count; ++i) {
        const transfer *one = &field->transfers[i];
        if (task->domain_rank[one->from] == task->rank)
            mark(field, uses, one->from, one->htob, READ);
        if (task->domain_rank[one->to] == task->rank)
            mark(field, uses, one->to, one->btoh, WRITTEN);
    }
    for (int domain = 0; domain < halogen_reference.domain_count; ++domain) {
        if (task->domain_rank[domain] != task->rank) continue;
        const size_t begin = (size_t)field->first_unit[domain] * field->unit_bytes;
        const size_t bytes =
            (size_t)(field->layers * field->reference->size[domain]) * field->unit_bytes;
        for (size_t at = begin; at < begin + bytes; at += LINE - (at + skew) % LINE) {
            unsigned char *use = &uses[(at + skew) / LINE];
            if (*use)
                add_line(all, field->values + at, *use == WRITTEN,
                         (float)(at - begin) / (float)bytes);
            *use = UNUSED;
        }
    }
    free(uses);
}

static void *create(const problem *task)
{
    size_t lines = 0;
    for (int i = 0; i < task->exchange->field_count; ++i) lines += task->fields[i].bytes / LINE + 2;
    runs *all = reference_allocate(1, sizeof *all);
    all->items = reference_allocate(lines, sizeof *all->items);
    for (int i = 0; all->items && i < task->exchange->field_count; ++i)
        add_field(task, &task->fields[i], all);
    return all;
}

void touch_lines(const void *state, halogen_team team)
{
    const runs *all = state;
    for (const run *one = all->items; one < all->items + all->count; ++one) {
        if (team.threads > 1 && (int)(one->place * (float)team.threads) != team.thread) continue;
        volatile char *line = one->first;
        const ptrdiff_t stride = one->stride;
        if (one->is_written) {
            for (ptrdiff_t left = one->count; left > 0; --left, line += stride) *line = 0;
        } else {
            for (ptrdiff_t left = one->count; left > 0; --left, line += stride) (void)*line;
        }
    }
}

static void touch_alone(void *state)
{
    touch_lines(state, halogen_team_of(0, 1));
}

static void destroy(void *state)
{
    free(((runs *)state)->items);
    free(state);
}

const contender memory_floor = {"floor", create, touch_alone, destroy};
