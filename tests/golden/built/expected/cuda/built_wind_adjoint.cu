/* Written by halogen. Do not edit: change the description and generate again. */
#include "device/halogen_device_kernel.h"

#include "halogen_reduce.h"

/* For any link: packs a message. A row of its table has 1 field point to read. */
HALOGEN_PIECE(pack_float64_nlev_layers)
{
    const ptrdiff_t to_points = item->to_points;
    const ptrdiff_t from_points = item->from_points;
    const ptrdiff_t i = at.row;
    const uint32_t *points = (const uint32_t *)item->table;
    uint64_t *buffer = (uint64_t *)to + to_points * at.layer;
    const uint64_t *field = (const uint64_t *)from + from_points * at.layer;
    buffer[item->first[0] + i] = field[points[i]];
}

/* For any link: folds terms into a message. A row of its table is a list of terms, of any
 * length. */
HALOGEN_PIECE(pack_lists_float64_nlev_layers)
{
    const ptrdiff_t to_points = item->to_points;
    const ptrdiff_t from_points = item->from_points;
    const ptrdiff_t i = at.row;
    const uint32_t *points = (const uint32_t *)item->table;
    double *buffer = (double *)to + to_points * at.layer;
    const double *field = (const double *)from + from_points * at.layer;
    const uint32_t *list = &points[item->first[1] * i];
    double value;
    value = list[0] & HALOGEN_NEGATED ? -field[list[0] - HALOGEN_NEGATED] : field[list[0]];
    for (ptrdiff_t k = 1; k < item->first[1]; ++k) {
        const double next =
            list[k] & HALOGEN_NEGATED ? -field[list[k] - HALOGEN_NEGATED] : field[list[k]];
        value = value + next;
    }
    value = halogen_canonical_float64(value);
    buffer[item->first[0] + i] = value;
}

/* For any link: folds a domain's own terms into the scratch array. A row of its table is a list
 * of terms, of any length. */
HALOGEN_PIECE(gather_lists_float64_nlev_layers)
{
    const ptrdiff_t to_points = item->to_points;
    const ptrdiff_t from_points = item->from_points;
    const ptrdiff_t i = at.row;
    const uint32_t *points = (const uint32_t *)item->table;
    double *scratch = (double *)to + to_points * at.layer;
    const double *field = (const double *)from + from_points * at.layer;
    const uint32_t *list = &points[item->first[1] * i];
    double value;
    value = list[0] & HALOGEN_NEGATED ? -field[list[0] - HALOGEN_NEGATED] : field[list[0]];
    for (ptrdiff_t k = 1; k < item->first[1]; ++k) {
        const double next =
            list[k] & HALOGEN_NEGATED ? -field[list[k] - HALOGEN_NEGATED] : field[list[k]];
        value = value + next;
    }
    value = halogen_canonical_float64(value);
    scratch[item->first[0] + i] = value;
}

HALOGEN_PIECE(pack)
{
    switch (item->kind) {
    case 0: pack_float64_nlev_layers(to, from, item, at); break;
    case 1: pack_lists_float64_nlev_layers(to, from, item, at); break;
    case 2: gather_lists_float64_nlev_layers(to, from, item, at); break;
    }
}

HALOGEN_KERNEL(pack)

/* For any link: folds a domain's own terms in place. A row of its table has 2 field points to
 * update. */
HALOGEN_PIECE(join_two_float64_nlev_layers)
{
    const ptrdiff_t to_points = item->to_points;
    const ptrdiff_t i = at.row;
    const uint32_t *points = (const uint32_t *)item->table;
    double *field = (double *)to + to_points * at.layer;
    double value;
    value = field[points[2 * i]];
    value = value + field[points[2 * i + 1]];
    value = halogen_canonical_lane_float64(value);
    field[points[2 * i]] = value;
    field[points[2 * i + 1]] = value;
}

/* For any link: folds a domain's own terms in place. A row of its table has 4 field points to
 * update. */
HALOGEN_PIECE(join_four_float64_nlev_layers)
{
    const ptrdiff_t to_points = item->to_points;
    const ptrdiff_t i = at.row;
    const uint32_t *points = (const uint32_t *)item->table;
    double *field = (double *)to + to_points * at.layer;
    double value;
    value = field[points[4 * i]];
    value = value + field[points[4 * i + 1]];
    value = value + field[points[4 * i + 2]];
    value = value + field[points[4 * i + 3]];
    value = halogen_canonical_lane_float64(value);
    field[points[4 * i]] = value;
    field[points[4 * i + 1]] = value;
    field[points[4 * i + 2]] = value;
    field[points[4 * i + 3]] = value;
}

/* For any link: folds a domain's own terms in place. A row of its table is a list of terms, of
 * any length. */
HALOGEN_PIECE(join_lists_float64_nlev_layers)
{
    const ptrdiff_t to_points = item->to_points;
    const ptrdiff_t i = at.row;
    const uint32_t *points = (const uint32_t *)item->table;
    double *field = (double *)to + to_points * at.layer;
    const uint32_t *list = &points[item->first[1] * i];
    double value;
    value = field[list[0]];
    for (ptrdiff_t k = 1; k < item->first[1]; ++k) {
        const double next = field[list[k]];
        value = value + next;
    }
    value = halogen_canonical_float64(value);
    for (ptrdiff_t k = 0; k < item->first[1]; ++k) field[list[k]] = value;
}

/* For any link: puts a domain's own results into the field. A row of its table has 1 field point
 * to write, then 1 scratch point to read. */
HALOGEN_PIECE(scatter_float64_nlev_layers)
{
    const ptrdiff_t to_points = item->to_points;
    const ptrdiff_t from_points = item->from_points;
    const ptrdiff_t i = at.row;
    const uint32_t *points = (const uint32_t *)item->table;
    uint64_t *field = (uint64_t *)to + to_points * at.layer;
    const uint64_t *scratch = (const uint64_t *)from + from_points * at.layer;
    field[points[2 * i]] = scratch[points[2 * i + 1]];
}

HALOGEN_PIECE(local)
{
    switch (item->kind) {
    case 0: join_two_float64_nlev_layers(to, from, item, at); break;
    case 1: join_four_float64_nlev_layers(to, from, item, at); break;
    case 2: join_lists_float64_nlev_layers(to, from, item, at); break;
    case 3: scatter_float64_nlev_layers(to, from, item, at); break;
    }
}

HALOGEN_KERNEL(local)

/* For any link: sets an adjoint's sources to zero. A row of its table has 1 field point to
 * write. */
HALOGEN_PIECE(clear_float64_nlev_layers)
{
    const ptrdiff_t to_points = item->to_points;
    const ptrdiff_t i = at.row;
    const uint32_t *points = (const uint32_t *)item->table;
    uint64_t *field = (uint64_t *)to + to_points * at.layer;
    field[points[i]] = 0;
}

/* For any link: combines a message with the field. A row of its table has 1 field point to
 * update, then 1 buffer point to read. */
HALOGEN_PIECE(combine_float64_nlev_layers)
{
    const ptrdiff_t to_points = item->to_points;
    const ptrdiff_t from_points = item->from_points;
    const ptrdiff_t i = at.row;
    const uint32_t *points = (const uint32_t *)item->table;
    double *field = (double *)to + to_points * at.layer;
    const double *buffer = (const double *)from + from_points * at.layer;
    field[points[2 * i]] =
        halogen_canonical_lane_float64(field[points[2 * i]] + buffer[points[2 * i + 1]]);
}

/* For any link: folds the terms from several domains. A row of its table is a list of terms, of
 * any length. */
HALOGEN_PIECE(fold_lists_float64_nlev_layers)
{
    const ptrdiff_t to_points = item->to_points;
    const ptrdiff_t i = at.row;
    const uint32_t *points = (const uint32_t *)item->table;
    double *field = (double *)to + to_points * at.layer;
    const halogen_stashed *scratch = (const halogen_stashed *)from;
    const uint32_t *list = &points[item->first[1] * i];
    double value;
    value =
        0 == item->first[0] ? field[list[0] % HALOGEN_BRACKETED] : HALOGEN_STASHED(double, scratch[list[0] % HALOGEN_BRACKETED], at);
    double partial = value;
    for (ptrdiff_t k = 1; k < item->first[1]; ++k) {
        const double next =
            k == item->first[0] ? field[list[k] % HALOGEN_BRACKETED] : HALOGEN_STASHED(double, scratch[list[k] % HALOGEN_BRACKETED], at);
        partial = list[k - 1] & HALOGEN_BRACKETED ? partial + next : next;
        if ((list[k] & HALOGEN_BRACKETED) == 0) value = value + partial;
    }
    value = halogen_canonical_float64(value);
    field[list[item->first[0]] % HALOGEN_BRACKETED] = value;
}

HALOGEN_PIECE(unpack)
{
    switch (item->kind) {
    case 0: clear_float64_nlev_layers(to, from, item, at); break;
    case 1: combine_float64_nlev_layers(to, from, item, at); break;
    case 2: fold_lists_float64_nlev_layers(to, from, item, at); break;
    }
}

HALOGEN_KERNEL(unpack)

/* `__extension__` allows designated initialisers in C++17. */

static const halogen_device_shape *const shapes[] = {
    NULL,
};

/* For links that the runtime plans: the case of each `halogen_kind` in its phase, or -1. */
static const int cases[][HALOGEN_KIND_COUNT] = {
    /* u */
    {0, -1, -1, -1, -1, 1, 2, 0, 1, 2, -1, 3, 0, -1, 1, -1, 2},
};

HALOGEN_EXPORT const halogen_device_plan *built_wind_adjoint_device_plan(void)
{
    __extension__ static const halogen_device_plan plan = {
        .signature = UINT64_C(0x8c3a51b31adede49),
        .device = halogen_cuda_device,
        .launchers = {launch_pack, launch_local, launch_unpack},
        .table_count = 0,
        .tables = NULL,
        .shapes = shapes,
        .cases = cases,
    };
    return &plan;
}
