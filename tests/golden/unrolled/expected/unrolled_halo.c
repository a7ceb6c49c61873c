/* Written by halogen. Do not edit: change the description and generate again. */
#include "unrolled.h"

#include "halogen_kernel.h"

/* flux on seam, a -> b: 10 points. */
static void pack_flux_a_to_b(void *restrict to, const void *restrict from, const halogen_work *work)
{
    int64_t *buffer = to;
    const int64_t *field = from;
    for (ptrdiff_t layer = 0; layer < work->layers; ++layer, buffer += 10, field += 40) {
        buffer[0] = field[1];
        buffer[1] = field[5];
        buffer[2] = field[30];
        buffer[3] = field[26];
        buffer[4] = field[22];
        buffer[5] = field[18];
        buffer[6] = field[14];
        buffer[7] = field[10];
        buffer[8] = field[6];
        buffer[9] = field[2];
    }
}

/* flux on seam, a -> b: 10 points. */
static void copy_flux_a_to_b(void *restrict to, const void *restrict from, const halogen_work *work)
{
    int64_t *target = to;
    const int64_t *source = from;
    for (ptrdiff_t layer = 0; layer < work->layers; ++layer, target += 40, source += 40) {
        target[11] = source[1];
        target[17] = source[5];
        target[0] = halogen_negate_int64(source[30]);
        target[1] = halogen_negate_int64(source[26]);
        target[2] = halogen_negate_int64(source[22]);
        target[3] = halogen_negate_int64(source[18]);
        target[4] = halogen_negate_int64(source[14]);
        target[5] = halogen_negate_int64(source[10]);
        target[6] = halogen_negate_int64(source[6]);
        target[7] = halogen_negate_int64(source[2]);
    }
}

/* flux on seam, a -> b: 10 points. */
static void unpack_flux_a_to_b(void *restrict to, const void *restrict from,
                               const halogen_work *work)
{
    int64_t *field = to;
    const int64_t *buffer = from;
    for (ptrdiff_t layer = 0; layer < work->layers; ++layer, field += 40, buffer += 10) {
        field[11] = buffer[0];
        field[17] = buffer[1];
        field[0] = halogen_negate_int64(buffer[2]);
        field[1] = halogen_negate_int64(buffer[3]);
        field[2] = halogen_negate_int64(buffer[4]);
        field[3] = halogen_negate_int64(buffer[5]);
        field[4] = halogen_negate_int64(buffer[6]);
        field[5] = halogen_negate_int64(buffer[7]);
        field[6] = halogen_negate_int64(buffer[8]);
        field[7] = halogen_negate_int64(buffer[9]);
    }
}

/* flux on seam, a -> b. */
static const halogen_shape shape_flux_a_to_b = {
    .field = 0,
    .source_field = 0,
    .to_reach = 18,
    .from_reach = 31,
    .buffer_points = 10,
    .step_count = 3,
    .steps = (const halogen_step[]){
        {.role = HALOGEN_HTOB, .kernel = pack_flux_a_to_b, .rows = 10, .to_points = 10,
         .from_points = 40},
        {.role = HALOGEN_HTOH, .kernel = copy_flux_a_to_b, .rows = 10, .to_points = 40,
         .from_points = 40},
        {.role = HALOGEN_BTOH, .kernel = unpack_flux_a_to_b, .rows = 10, .to_points = 40,
         .from_points = 10},
    },
};

static const halogen_link links[] = {
    {0, 1, &shape_flux_a_to_b}, /* a -> b */
};

static const halogen_plan plan = {
    .mesh = &unrolled_mesh,
    .name = "halo",
    .signature = UINT64_C(0x5ae6f4c07d8352ff),
    .field_count = 1,
    .extent_count = 1,
    .link_count = sizeof links / sizeof *links,
    .links = links,
};

halogen_status unrolled_halo_create(halogen_context *context, int nlev_extent,
                                    halogen_exchange **exchange)
{
    const halogen_extent extents[] = {
        {"nlev", nlev_extent},
    };
    const halogen_layout layouts[] = {
        {"flux", HALOGEN_INT64, .width = 1, .layers = nlev_extent},
    };
    return halogen_exchange_create(context, &plan, extents, layouts, exchange);
}

halogen_status unrolled_halo_start(halogen_exchange *exchange, int64_t *const flux_arrays[])
{
    const void *const lists[] = {
        flux_arrays,
    };
    return halogen_exchange_start(exchange, &plan, lists);
}

halogen_status unrolled_halo_start_team(halogen_exchange *exchange, halogen_team team,
                                        int64_t *const flux_arrays[])
{
    const void *const lists[] = {
        flux_arrays,
    };
    return halogen_exchange_start_team(exchange, &plan, lists, team);
}
