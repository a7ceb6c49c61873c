/* The general kernel on the host. */
#include "update/update.h"

#include "halogen_general.h"
#include "halogen_kernel.h"

_Static_assert((int)HALOGEN_GENERAL_ADD == HALOGEN_ADD && (int)HALOGEN_GENERAL_MUL == HALOGEN_MUL &&
                   (int)HALOGEN_GENERAL_MIN == HALOGEN_MIN &&
                   (int)HALOGEN_GENERAL_MAX == HALOGEN_MAX,
               "halogen_general.h numbers the ops as halogen_op does");

static void move_column(const halogen_values *values, halogen_layer to, ptrdiff_t written,
                        halogen_layer from, ptrdiff_t read)
{
    void *target = halogen_value_in(values, to, written, 0);
    const void *source = halogen_value_in(values, from, read, 0);
    if (!values->wire_float32) {
        halogen_move(target, source, (size_t)(values->width * values->bytes));
    } else if (!to.is_field) {
        halogen_narrow_run(target, source, 0, values->width);
    } else if (!from.is_field) {
        halogen_widen_run(target, source, 0, values->width);
    } else {
        halogen_round_run(target, source, 0, values->width);
    }
}

static void run_kind(halogen_kind kind, void *to_array, const void *from_array,
                     const halogen_work *work)
{
    const halogen_step *step = work->step;
    const halogen_values values = halogen_values_of(work->layout);
    const bool moves_columns = values.width > 1 && !values.nproma &&
                               values.value_stride <= values.inner && !halogen_negates(kind) &&
                               kind != HALOGEN_KIND_COMBINE;
    for (ptrdiff_t layer = 0; layer < work->layers; ++layer) {
        const halogen_layer to = halogen_layer_of(
            &values, to_array, halogen_writes_field(step->role), work->to_points, layer);
        const halogen_layer from = halogen_layer_of(
            &values, from_array, halogen_reads_field(step->role), work->from_points, layer);
        HALOGEN_PART_FOR(number, step->rows, work->part)
        {
            const halogen_row row = {kind, step->table, number, {step->first[0], step->first[1]}};
            ptrdiff_t written = 0;
            ptrdiff_t read = 0;
            if (moves_columns && halogen_ends_of(row, &written, &read)) {
                move_column(&values, to, written, from, read);
                continue;
            }
            for (ptrdiff_t value = 0; value < values.width; ++value)
                halogen_run_value(&values, row, to, from, value, -1);
        }
    }
}

#define EACH_KIND(action)                                                                          \
    action(PACK) action(COPY) action(COPY_NEGATED) action(UNPACK) action(UNPACK_NEGATED)           \
        action(PACK_LISTS) action(GATHER_LISTS) action(JOIN_TWO) action(JOIN_FOUR)                 \
            action(JOIN_LISTS) action(SCATTER) action(WATCH) action(COMBINE) action(STASH)         \
                action(FOLD_LISTS) action(CLEAR)

#define DEFINE_KERNEL(kind)                                                                        \
    static void run_##kind(void *restrict to, const void *restrict from, const halogen_work *work) \
    {                                                                                              \
        run_kind(HALOGEN_KIND_##kind, to, from, work);                                             \
    }
#define LIST_KERNEL(kind) [HALOGEN_KIND_##kind] = run_##kind,

EACH_KIND(DEFINE_KERNEL)

halogen_kernel *const halogen_general_kernels[HALOGEN_KIND_COUNT] = {EACH_KIND(LIST_KERNEL)};
