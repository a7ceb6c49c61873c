/* Written by halogen. Do not edit: change the description and generate again. */
#include "channel.h"

#include "halogen_kernel.h"
#include "halogen_reduce.h"

/* h on cell_halo_1, block_0_0 -> block_0_0 and 2 more links of this shape: 80 points. */
static void clear_h_cell_halo_1_80_at_73(void *restrict to, const void *restrict from,
                                         const halogen_work *work)
{
    double *field = to;
    (void)from;
    for (ptrdiff_t layer = 0; layer < work->layers; ++layer, field += 1584) {
        HALOGEN_SCALAR_FOR (i, 40) {
            field[73 + 36 * i] = 0;
            field[106 + 36 * i] = 0;
        }
    }
}

/* h on cell_halo_1, block_0_0 -> block_1_0 and 2 more links of this shape: 40 points. */
static void pack_h_cell_halo_1_40_at_106(void *restrict to, const void *restrict from,
                                         const halogen_work *work)
{
    double *buffer = to;
    const double *field = from;
    for (ptrdiff_t layer = 0; layer < work->layers; ++layer, buffer += 40, field += 1584) {
        HALOGEN_SCALAR_FOR (i, 40) buffer[i] = field[106 + 36 * i];
    }
}

/* h on cell_halo_1, block_0_0 -> block_1_0 and 2 more links of this shape: 40 points. */
static void unpack_h_cell_halo_1_40_at_74(void *restrict to, const void *restrict from,
                                          const halogen_work *work)
{
    double *field = to;
    const double *buffer = from;
    for (ptrdiff_t layer = 0; layer < work->layers; ++layer, field += 1584, buffer += 40) {
        HALOGEN_SCALAR_FOR (i, 40) {
            field[74 + 36 * i] = halogen_canonical_float64(field[74 + 36 * i] + buffer[i]);
        }
    }
}

/* h on cell_halo_1, block_1_0 -> block_0_0 and 2 more links of this shape: 40 points. */
static void pack_h_cell_halo_1_40_at_73(void *restrict to, const void *restrict from,
                                        const halogen_work *work)
{
    double *buffer = to;
    const double *field = from;
    for (ptrdiff_t layer = 0; layer < work->layers; ++layer, buffer += 40, field += 1584) {
        HALOGEN_SCALAR_FOR (i, 40) buffer[i] = field[73 + 36 * i];
    }
}

/* h on cell_halo_1, block_1_0 -> block_0_0 and 2 more links of this shape: 40 points. */
static void unpack_h_cell_halo_1_40_at_105(void *restrict to, const void *restrict from,
                                           const halogen_work *work)
{
    double *field = to;
    const double *buffer = from;
    for (ptrdiff_t layer = 0; layer < work->layers; ++layer, field += 1584, buffer += 40) {
        HALOGEN_SCALAR_FOR (i, 40) {
            field[105 + 36 * i] = halogen_canonical_float64(field[105 + 36 * i] + buffer[i]);
        }
    }
}

/* h on cell_halo_1, block_0_0 -> block_0_0 and 2 more links of this shape. */
static const halogen_shape shape_h_cell_halo_1_80_at_73 = {
    .field = 0,
    .source_field = 0,
    .to_reach = 1511,
    .from_reach = 0,
    .step_count = 1,
    .steps = (const halogen_step[]){
        {.role = HALOGEN_ZTOH, .kernel = clear_h_cell_halo_1_80_at_73, .rows = 80,
         .to_points = 1584, .from_points = 1584},
    },
};

/* h on cell_halo_1, block_0_0 -> block_1_0 and 2 more links of this shape. */
static const halogen_shape shape_h_cell_halo_1_40_at_106 = {
    .field = 0,
    .source_field = 0,
    .to_reach = 1479,
    .from_reach = 1511,
    .buffer_points = 40,
    .step_count = 2,
    .steps = (const halogen_step[]){
        {.role = HALOGEN_HTOB, .kernel = pack_h_cell_halo_1_40_at_106, .rows = 40, .to_points = 40,
         .from_points = 1584},
        {.role = HALOGEN_BTOH, .kernel = unpack_h_cell_halo_1_40_at_74, .rows = 40,
         .to_points = 1584, .from_points = 40},
    },
};

/* h on cell_halo_1, block_1_0 -> block_0_0 and 2 more links of this shape. */
static const halogen_shape shape_h_cell_halo_1_40_at_73 = {
    .field = 0,
    .source_field = 0,
    .to_reach = 1510,
    .from_reach = 1478,
    .buffer_points = 40,
    .step_count = 2,
    .steps = (const halogen_step[]){
        {.role = HALOGEN_HTOB, .kernel = pack_h_cell_halo_1_40_at_73, .rows = 40, .to_points = 40,
         .from_points = 1584},
        {.role = HALOGEN_BTOH, .kernel = unpack_h_cell_halo_1_40_at_105, .rows = 40,
         .to_points = 1584, .from_points = 40},
    },
};

static const halogen_link links[] = {
    {0, 0, &shape_h_cell_halo_1_80_at_73}, /* block_0_0 -> block_0_0 */
    {0, 1, &shape_h_cell_halo_1_40_at_106}, /* block_0_0 -> block_1_0 */
    {1, 0, &shape_h_cell_halo_1_40_at_73}, /* block_1_0 -> block_0_0 */
    {0, 2, &shape_h_cell_halo_1_40_at_73}, /* block_0_0 -> block_2_0 */
    {2, 0, &shape_h_cell_halo_1_40_at_106}, /* block_2_0 -> block_0_0 */
    {1, 1, &shape_h_cell_halo_1_80_at_73}, /* block_1_0 -> block_1_0 */
    {1, 2, &shape_h_cell_halo_1_40_at_106}, /* block_1_0 -> block_2_0 */
    {2, 1, &shape_h_cell_halo_1_40_at_73}, /* block_2_0 -> block_1_0 */
    {2, 2, &shape_h_cell_halo_1_80_at_73}, /* block_2_0 -> block_2_0 */
};

static const halogen_plan plan = {
    .mesh = &channel_mesh,
    .name = "halo_adjoint",
    .signature = UINT64_C(0x17058fc888b474e0),
    .field_count = 1,
    .extent_count = 0,
    .reduces = true,
    .link_count = sizeof links / sizeof *links,
    .links = links,
};

halogen_status channel_halo_adjoint_create(halogen_context *context, halogen_exchange **exchange)
{
    const halogen_layout layouts[] = {
        {"h", HALOGEN_FLOAT64, .width = 1, .layers = 30},
    };
    return halogen_exchange_create(context, &plan, NULL, layouts, exchange);
}

halogen_status channel_halo_adjoint_start(halogen_exchange *exchange, double *const h_arrays[])
{
    const void *const lists[] = {
        h_arrays,
    };
    return halogen_exchange_start(exchange, &plan, lists);
}

halogen_status channel_halo_adjoint_start_team(halogen_exchange *exchange, halogen_team team,
                                               double *const h_arrays[])
{
    const void *const lists[] = {
        h_arrays,
    };
    return halogen_exchange_start_team(exchange, &plan, lists, team);
}
