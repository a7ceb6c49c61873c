/* Written by halogen. Do not edit: change the description and generate again. */
#include "ocean.h"

#include "halogen_kernel.h"

/* h on cell_halo, west -> east: 3 points. */
static void pack_h_west_to_east(void *restrict to, const void *restrict from,
                                const halogen_work *work)
{
    double *buffer = to;
    const double *field = from;
    for (ptrdiff_t layer = 0; layer < work->layers; ++layer, buffer += 3, field += 12) {
        buffer[0] = field[2];
        buffer[1] = field[6];
        buffer[2] = field[10];
    }
}

/* h on cell_halo, west -> east: 3 points. */
static void copy_h_west_to_east(void *restrict to, const void *restrict from,
                                const halogen_work *work)
{
    double *target = to;
    const double *source = from;
    for (ptrdiff_t layer = 0; layer < work->layers; ++layer, target += 12, source += 12) {
        target[0] = source[2];
        target[4] = source[6];
        target[8] = source[10];
    }
}

/* h on cell_halo, west -> east: 3 points. */
static void unpack_h_west_to_east(void *restrict to, const void *restrict from,
                                  const halogen_work *work)
{
    double *field = to;
    const double *buffer = from;
    for (ptrdiff_t layer = 0; layer < work->layers; ++layer, field += 12, buffer += 3) {
        field[0] = buffer[0];
        field[4] = buffer[1];
        field[8] = buffer[2];
    }
}

/* h on cell_halo, east -> west: 3 points. */
static void pack_h_east_to_west(void *restrict to, const void *restrict from,
                                const halogen_work *work)
{
    double *buffer = to;
    const double *field = from;
    for (ptrdiff_t layer = 0; layer < work->layers; ++layer, buffer += 3, field += 12) {
        buffer[0] = field[1];
        buffer[1] = field[5];
        buffer[2] = field[9];
    }
}

/* h on cell_halo, east -> west: 3 points. */
static void copy_h_east_to_west(void *restrict to, const void *restrict from,
                                const halogen_work *work)
{
    double *target = to;
    const double *source = from;
    for (ptrdiff_t layer = 0; layer < work->layers; ++layer, target += 12, source += 12) {
        target[3] = source[1];
        target[7] = source[5];
        target[11] = source[9];
    }
}

/* h on cell_halo, east -> west: 3 points. */
static void unpack_h_east_to_west(void *restrict to, const void *restrict from,
                                  const halogen_work *work)
{
    double *field = to;
    const double *buffer = from;
    for (ptrdiff_t layer = 0; layer < work->layers; ++layer, field += 12, buffer += 3) {
        field[3] = buffer[0];
        field[7] = buffer[1];
        field[11] = buffer[2];
    }
}

/* u on edge_halo, west -> east: 2 points. */
static void pack_u_west_to_east(void *restrict to, const void *restrict from,
                                const halogen_work *work)
{
    double *buffer = to;
    const double *field = from;
    for (ptrdiff_t layer = 0; layer < work->layers; ++layer, buffer += 2, field += 30) {
        buffer[0] = field[5];
        buffer[1] = field[15];
    }
}

/* u on edge_halo, west -> east: 2 points. */
static void copy_u_west_to_east(void *restrict to, const void *restrict from,
                                const halogen_work *work)
{
    double *target = to;
    const double *source = from;
    for (ptrdiff_t layer = 0; layer < work->layers; ++layer, target += 30, source += 30) {
        target[0] = source[5];
        target[10] = -source[15];
    }
}

/* u on edge_halo, west -> east: 2 points. */
static void unpack_u_west_to_east(void *restrict to, const void *restrict from,
                                  const halogen_work *work)
{
    double *field = to;
    const double *buffer = from;
    for (ptrdiff_t layer = 0; layer < work->layers; ++layer, field += 30, buffer += 2) {
        field[0] = buffer[0];
        field[10] = -buffer[1];
    }
}

/* h on cell_halo, west -> east. */
static const halogen_shape shape_h_west_to_east = {
    .field = 0,
    .source_field = 0,
    .to_reach = 9,
    .from_reach = 11,
    .buffer_points = 3,
    .step_count = 3,
    .steps = (const halogen_step[]){
        {.role = HALOGEN_HTOB, .kernel = pack_h_west_to_east, .rows = 3, .to_points = 3,
         .from_points = 12},
        {.role = HALOGEN_HTOH, .kernel = copy_h_west_to_east, .rows = 3, .to_points = 12,
         .from_points = 12},
        {.role = HALOGEN_BTOH, .kernel = unpack_h_west_to_east, .rows = 3, .to_points = 12,
         .from_points = 3},
    },
};

/* h on cell_halo, east -> west. */
static const halogen_shape shape_h_east_to_west = {
    .field = 0,
    .source_field = 0,
    .to_reach = 12,
    .from_reach = 10,
    .buffer_points = 3,
    .step_count = 3,
    .steps = (const halogen_step[]){
        {.role = HALOGEN_HTOB, .kernel = pack_h_east_to_west, .rows = 3, .to_points = 3,
         .from_points = 12},
        {.role = HALOGEN_HTOH, .kernel = copy_h_east_to_west, .rows = 3, .to_points = 12,
         .from_points = 12},
        {.role = HALOGEN_BTOH, .kernel = unpack_h_east_to_west, .rows = 3, .to_points = 12,
         .from_points = 3},
    },
};

/* u on edge_halo, west -> east. */
static const halogen_shape shape_u_west_to_east = {
    .field = 1,
    .source_field = 1,
    .to_reach = 11,
    .from_reach = 16,
    .buffer_points = 2,
    .step_count = 3,
    .steps = (const halogen_step[]){
        {.role = HALOGEN_HTOB, .kernel = pack_u_west_to_east, .rows = 2, .to_points = 2,
         .from_points = 30},
        {.role = HALOGEN_HTOH, .kernel = copy_u_west_to_east, .rows = 2, .to_points = 30,
         .from_points = 30},
        {.role = HALOGEN_BTOH, .kernel = unpack_u_west_to_east, .rows = 2, .to_points = 30,
         .from_points = 2},
    },
};

static const halogen_link links[] = {
    {0, 1, &shape_h_west_to_east}, /* west -> east */
    {1, 0, &shape_h_east_to_west}, /* east -> west */
    {0, 1, &shape_u_west_to_east}, /* west -> east */
};

static const halogen_plan plan = {
    .mesh = &ocean_mesh,
    .name = "dynamics",
    .signature = UINT64_C(0xa92fd62e2f6953af),
    .field_count = 2,
    .extent_count = 0,
    .link_count = sizeof links / sizeof *links,
    .links = links,
};

halogen_status ocean_dynamics_create(halogen_context *context, halogen_exchange **exchange)
{
    const halogen_layout layouts[] = {
        {"h", HALOGEN_FLOAT64, .width = 1, .layers = 79},
        {"u", HALOGEN_FLOAT64, .width = 1, .layers = 79},
    };
    return halogen_exchange_create(context, &plan, NULL, layouts, exchange);
}

halogen_status ocean_dynamics_start(halogen_exchange *exchange, double *const h_arrays[],
                                    double *const u_arrays[])
{
    const void *const lists[] = {
        h_arrays, u_arrays,
    };
    return halogen_exchange_start(exchange, &plan, lists);
}

halogen_status ocean_dynamics_start_team(halogen_exchange *exchange, halogen_team team,
                                         double *const h_arrays[], double *const u_arrays[])
{
    const void *const lists[] = {
        h_arrays, u_arrays,
    };
    return halogen_exchange_start_team(exchange, &plan, lists, team);
}
