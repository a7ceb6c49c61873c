/* Written by halogen. Do not edit: change the description and generate again. */
#include "ocean.h"

#include "halogen_kernel.h"

/* q on cell_halo, west -> east: 3 points. */
static void pack_q_west_to_east(void *restrict to, const void *restrict from,
                                const halogen_work *work)
{
    float *buffer = to;
    const float *field = from;
    const ptrdiff_t width = work->width;
    halogen_move(&buffer[0], &field[width * 2], width * sizeof(float));
    halogen_move(&buffer[width], &field[width * 6], width * sizeof(float));
    halogen_move(&buffer[width * 2], &field[width * 10], width * sizeof(float));
}

/* q on cell_halo, west -> east: 3 points. */
static void copy_q_west_to_east(void *restrict to, const void *restrict from,
                                const halogen_work *work)
{
    float *target = to;
    const float *source = from;
    const ptrdiff_t width = work->width;
    halogen_move(&target[0], &source[width * 2], width * sizeof(float));
    halogen_move(&target[width * 4], &source[width * 6], width * sizeof(float));
    halogen_move(&target[width * 8], &source[width * 10], width * sizeof(float));
}

/* q on cell_halo, west -> east: 3 points. */
static void unpack_q_west_to_east(void *restrict to, const void *restrict from,
                                  const halogen_work *work)
{
    float *field = to;
    const float *buffer = from;
    const ptrdiff_t width = work->width;
    halogen_move(&field[0], &buffer[0], width * sizeof(float));
    halogen_move(&field[width * 4], &buffer[width], width * sizeof(float));
    halogen_move(&field[width * 8], &buffer[width * 2], width * sizeof(float));
}

/* q on cell_halo, east -> west: 3 points. */
static void pack_q_east_to_west(void *restrict to, const void *restrict from,
                                const halogen_work *work)
{
    float *buffer = to;
    const float *field = from;
    const ptrdiff_t width = work->width;
    halogen_move(&buffer[0], &field[width], width * sizeof(float));
    halogen_move(&buffer[width], &field[width * 5], width * sizeof(float));
    halogen_move(&buffer[width * 2], &field[width * 9], width * sizeof(float));
}

/* q on cell_halo, east -> west: 3 points. */
static void copy_q_east_to_west(void *restrict to, const void *restrict from,
                                const halogen_work *work)
{
    float *target = to;
    const float *source = from;
    const ptrdiff_t width = work->width;
    halogen_move(&target[width * 3], &source[width], width * sizeof(float));
    halogen_move(&target[width * 7], &source[width * 5], width * sizeof(float));
    halogen_move(&target[width * 11], &source[width * 9], width * sizeof(float));
}

/* q on cell_halo, east -> west: 3 points. */
static void unpack_q_east_to_west(void *restrict to, const void *restrict from,
                                  const halogen_work *work)
{
    float *field = to;
    const float *buffer = from;
    const ptrdiff_t width = work->width;
    halogen_move(&field[width * 3], &buffer[0], width * sizeof(float));
    halogen_move(&field[width * 7], &buffer[width], width * sizeof(float));
    halogen_move(&field[width * 11], &buffer[width * 2], width * sizeof(float));
}

/* q on cell_halo, west -> east. */
static const halogen_shape shape_q_west_to_east = {
    .field = 0,
    .source_field = 0,
    .to_reach = 9,
    .from_reach = 11,
    .buffer_points = 3,
    .step_count = 3,
    .steps = (const halogen_step[]){
        {.role = HALOGEN_HTOB, .kernel = pack_q_west_to_east, .rows = 3, .to_points = 3,
         .from_points = 12},
        {.role = HALOGEN_HTOH, .kernel = copy_q_west_to_east, .rows = 3, .to_points = 12,
         .from_points = 12},
        {.role = HALOGEN_BTOH, .kernel = unpack_q_west_to_east, .rows = 3, .to_points = 12,
         .from_points = 3},
    },
};

/* q on cell_halo, east -> west. */
static const halogen_shape shape_q_east_to_west = {
    .field = 0,
    .source_field = 0,
    .to_reach = 12,
    .from_reach = 10,
    .buffer_points = 3,
    .step_count = 3,
    .steps = (const halogen_step[]){
        {.role = HALOGEN_HTOB, .kernel = pack_q_east_to_west, .rows = 3, .to_points = 3,
         .from_points = 12},
        {.role = HALOGEN_HTOH, .kernel = copy_q_east_to_west, .rows = 3, .to_points = 12,
         .from_points = 12},
        {.role = HALOGEN_BTOH, .kernel = unpack_q_east_to_west, .rows = 3, .to_points = 12,
         .from_points = 3},
    },
};

static const halogen_link links[] = {
    {0, 1, &shape_q_west_to_east}, /* west -> east */
    {1, 0, &shape_q_east_to_west}, /* east -> west */
};

static const halogen_plan plan = {
    .mesh = &ocean_mesh,
    .name = "tracers",
    .signature = UINT64_C(0xe5a934d2d5a698c4),
    .field_count = 1,
    .extent_count = 1,
    .link_count = sizeof links / sizeof *links,
    .links = links,
};

halogen_status ocean_tracers_create(halogen_context *context, int nlev_extent,
                                    halogen_exchange **exchange)
{
    const halogen_extent extents[] = {
        {"nlev", nlev_extent},
    };
    const halogen_layout layouts[] = {
        {"q", HALOGEN_FLOAT32, .width = (ptrdiff_t)nlev_extent * 5, .layers = 1},
    };
    return halogen_exchange_create(context, &plan, extents, layouts, exchange);
}

halogen_status ocean_tracers_start(halogen_exchange *exchange, float *const q_arrays[])
{
    const void *const lists[] = {
        q_arrays,
    };
    return halogen_exchange_start(exchange, &plan, lists);
}

halogen_status ocean_tracers_start_team(halogen_exchange *exchange, halogen_team team,
                                        float *const q_arrays[])
{
    const void *const lists[] = {
        q_arrays,
    };
    return halogen_exchange_start_team(exchange, &plan, lists, team);
}
