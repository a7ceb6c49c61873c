/* Written by halogen. Do not edit: change the description and generate again. */
#include "elements.h"

#include "halogen_kernel.h"
#include "halogen_reduce.h"

/* w on node_shared, south -> south: 2 points. */
static void join_w_within_south(void *restrict to, const void *restrict from,
                                const halogen_work *work)
{
    double *field = to;
    (void)work;
    (void)from;
    field[1] = field[4] = halogen_canonical_float64(field[1] + field[4]);
    field[3] = field[6] = halogen_canonical_float64(field[3] + field[6]);
}

/* w on node_shared, south -> south: 2 points. */
static void fold_w_within_south(void *restrict to, const void *restrict from,
                                const halogen_work *work)
{
    double *field = to;
    const double *scratch = from;
    double value;
    (void)work;
    value = field[3];
    value = value + scratch[0];
    value = value + scratch[1];
    value = halogen_canonical_float64(value);
    field[3] = value;
    value = field[6];
    value = value + scratch[0];
    value = value + scratch[1];
    value = halogen_canonical_float64(value);
    field[6] = value;
}

/* w on node_shared, south -> northwest: 2 points. */
static void pack_w_south_to_northwest(void *restrict to, const void *restrict from,
                                      const halogen_work *work)
{
    double *buffer = to;
    const double *field = from;
    (void)work;
    buffer[0] = field[2];
    buffer[1] = halogen_canonical_float64(field[3] + field[6]);
}

/* w on node_shared, south -> northwest: 1 point. */
static void unpack_w_south_to_northwest(void *restrict to, const void *restrict from,
                                        const halogen_work *work)
{
    double *field = to;
    const double *buffer = from;
    (void)work;
    field[0] = halogen_canonical_float64(field[0] + buffer[0]);
}

/* w on node_shared, south -> northwest and 2 more links of this shape: 1 point. */
static void stash_w_node_shared_1_at_0(void *restrict to, const void *restrict from,
                                       const halogen_work *work)
{
    double *scratch = to;
    const double *buffer = from;
    (void)work;
    scratch[0] = buffer[1];
}

/* w on node_shared, northwest -> south and 1 more link of this shape: 2 points. */
static void pack_w_node_shared_2_at_0(void *restrict to, const void *restrict from,
                                      const halogen_work *work)
{
    double *buffer = to;
    const double *field = from;
    (void)work;
    buffer[0] = field[0];
    buffer[1] = field[1];
}

/* w on node_shared, northwest -> south: 1 point. */
static void unpack_w_northwest_to_south(void *restrict to, const void *restrict from,
                                        const halogen_work *work)
{
    double *field = to;
    const double *buffer = from;
    (void)work;
    field[2] = halogen_canonical_float64(field[2] + buffer[0]);
}

/* w on node_shared, south -> northeast: 2 points. */
static void pack_w_south_to_northeast(void *restrict to, const void *restrict from,
                                      const halogen_work *work)
{
    double *buffer = to;
    const double *field = from;
    (void)work;
    buffer[0] = field[7];
    buffer[1] = halogen_canonical_float64(field[3] + field[6]);
}

/* w on node_shared, south -> northeast: 1 point. */
static void unpack_w_south_to_northeast(void *restrict to, const void *restrict from,
                                        const halogen_work *work)
{
    double *field = to;
    const double *buffer = from;
    (void)work;
    field[1] = halogen_canonical_float64(field[1] + buffer[0]);
}

/* w on node_shared, northeast -> south: 1 point. */
static void unpack_w_northeast_to_south(void *restrict to, const void *restrict from,
                                        const halogen_work *work)
{
    double *field = to;
    const double *buffer = from;
    (void)work;
    field[7] = halogen_canonical_float64(field[7] + buffer[1]);
}

/* w on node_shared, northeast -> south and 2 more links of this shape: 1 point. */
static void stash_w_node_shared_1_at_1(void *restrict to, const void *restrict from,
                                       const halogen_work *work)
{
    double *scratch = to;
    const double *buffer = from;
    (void)work;
    scratch[1] = buffer[0];
}

/* w on node_shared, northwest -> northwest: 1 point. */
static void fold_w_within_northwest(void *restrict to, const void *restrict from,
                                    const halogen_work *work)
{
    double *field = to;
    const double *scratch = from;
    double value;
    (void)work;
    value = scratch[0];
    value = value + field[1];
    value = value + scratch[1];
    value = halogen_canonical_float64(value);
    field[1] = value;
}

/* w on node_shared, northwest -> northeast: 2 points. */
static void pack_w_northwest_to_northeast(void *restrict to, const void *restrict from,
                                          const halogen_work *work)
{
    double *buffer = to;
    const double *field = from;
    (void)work;
    buffer[0] = field[1];
    buffer[1] = field[3];
}

/* w on node_shared, northwest -> northeast: 1 point. */
static void unpack_w_northwest_to_northeast(void *restrict to, const void *restrict from,
                                            const halogen_work *work)
{
    double *field = to;
    const double *buffer = from;
    (void)work;
    field[2] = halogen_canonical_float64(field[2] + buffer[1]);
}

/* w on node_shared, northeast -> northwest: 2 points. */
static void pack_w_northeast_to_northwest(void *restrict to, const void *restrict from,
                                          const halogen_work *work)
{
    double *buffer = to;
    const double *field = from;
    (void)work;
    buffer[0] = field[0];
    buffer[1] = field[2];
}

/* w on node_shared, northeast -> northwest: 1 point. */
static void unpack_w_northeast_to_northwest(void *restrict to, const void *restrict from,
                                            const halogen_work *work)
{
    double *field = to;
    const double *buffer = from;
    (void)work;
    field[3] = halogen_canonical_float64(field[3] + buffer[1]);
}

/* w on node_shared, northeast -> northeast: 1 point. */
static void fold_w_within_northeast(void *restrict to, const void *restrict from,
                                    const halogen_work *work)
{
    double *field = to;
    const double *scratch = from;
    double value;
    (void)work;
    value = scratch[0];
    value = value + scratch[1];
    value = value + field[0];
    value = halogen_canonical_float64(value);
    field[0] = value;
}

/* w on node_shared, south -> south. */
static const halogen_shape shape_w_within_south = {
    .field = 0,
    .source_field = 0,
    .to_reach = 7,
    .from_reach = 0,
    .scratch_points = 2,
    .step_count = 2,
    .steps = (const halogen_step[]){
        {.role = HALOGEN_HTOH, .kernel = join_w_within_south, .rows = 2, .to_points = 8,
         .from_points = 8},
        {.role = HALOGEN_FOLD, .kernel = fold_w_within_south, .rows = 2, .to_points = 8,
         .from_points = 2},
    },
};

/* w on node_shared, south -> northwest. */
static const halogen_shape shape_w_south_to_northwest = {
    .field = 0,
    .source_field = 0,
    .to_reach = 1,
    .from_reach = 7,
    .buffer_points = 2,
    .step_count = 3,
    .steps = (const halogen_step[]){
        {.role = HALOGEN_HTOB, .kernel = pack_w_south_to_northwest, .rows = 2, .to_points = 2,
         .from_points = 8},
        {.role = HALOGEN_BTOH, .kernel = unpack_w_south_to_northwest, .rows = 1, .to_points = 4,
         .from_points = 2},
        {.role = HALOGEN_BTOS, .kernel = stash_w_node_shared_1_at_0, .rows = 1, .to_points = 2,
         .from_points = 2},
    },
};

/* w on node_shared, northwest -> south. */
static const halogen_shape shape_w_northwest_to_south = {
    .field = 0,
    .source_field = 0,
    .to_reach = 3,
    .from_reach = 2,
    .buffer_points = 2,
    .step_count = 3,
    .steps = (const halogen_step[]){
        {.role = HALOGEN_HTOB, .kernel = pack_w_node_shared_2_at_0, .rows = 2, .to_points = 2,
         .from_points = 4},
        {.role = HALOGEN_BTOH, .kernel = unpack_w_northwest_to_south, .rows = 1, .to_points = 8,
         .from_points = 2},
        {.role = HALOGEN_BTOS, .kernel = stash_w_node_shared_1_at_0, .rows = 1, .to_points = 2,
         .from_points = 2},
    },
};

/* w on node_shared, south -> northeast. */
static const halogen_shape shape_w_south_to_northeast = {
    .field = 0,
    .source_field = 0,
    .to_reach = 2,
    .from_reach = 8,
    .buffer_points = 2,
    .step_count = 3,
    .steps = (const halogen_step[]){
        {.role = HALOGEN_HTOB, .kernel = pack_w_south_to_northeast, .rows = 2, .to_points = 2,
         .from_points = 8},
        {.role = HALOGEN_BTOH, .kernel = unpack_w_south_to_northeast, .rows = 1, .to_points = 4,
         .from_points = 2},
        {.role = HALOGEN_BTOS, .kernel = stash_w_node_shared_1_at_0, .rows = 1, .to_points = 2,
         .from_points = 2},
    },
};

/* w on node_shared, northeast -> south. */
static const halogen_shape shape_w_northeast_to_south = {
    .field = 0,
    .source_field = 0,
    .to_reach = 8,
    .from_reach = 2,
    .buffer_points = 2,
    .step_count = 3,
    .steps = (const halogen_step[]){
        {.role = HALOGEN_HTOB, .kernel = pack_w_node_shared_2_at_0, .rows = 2, .to_points = 2,
         .from_points = 4},
        {.role = HALOGEN_BTOH, .kernel = unpack_w_northeast_to_south, .rows = 1, .to_points = 8,
         .from_points = 2},
        {.role = HALOGEN_BTOS, .kernel = stash_w_node_shared_1_at_1, .rows = 1, .to_points = 2,
         .from_points = 2},
    },
};

/* w on node_shared, northwest -> northwest. */
static const halogen_shape shape_w_within_northwest = {
    .field = 0,
    .source_field = 0,
    .to_reach = 2,
    .from_reach = 0,
    .scratch_points = 2,
    .step_count = 1,
    .steps = (const halogen_step[]){
        {.role = HALOGEN_FOLD, .kernel = fold_w_within_northwest, .rows = 1, .to_points = 4,
         .from_points = 2},
    },
};

/* w on node_shared, northwest -> northeast. */
static const halogen_shape shape_w_northwest_to_northeast = {
    .field = 0,
    .source_field = 0,
    .to_reach = 3,
    .from_reach = 4,
    .buffer_points = 2,
    .step_count = 3,
    .steps = (const halogen_step[]){
        {.role = HALOGEN_HTOB, .kernel = pack_w_northwest_to_northeast, .rows = 2, .to_points = 2,
         .from_points = 4},
        {.role = HALOGEN_BTOH, .kernel = unpack_w_northwest_to_northeast, .rows = 1, .to_points = 4,
         .from_points = 2},
        {.role = HALOGEN_BTOS, .kernel = stash_w_node_shared_1_at_1, .rows = 1, .to_points = 2,
         .from_points = 2},
    },
};

/* w on node_shared, northeast -> northwest. */
static const halogen_shape shape_w_northeast_to_northwest = {
    .field = 0,
    .source_field = 0,
    .to_reach = 4,
    .from_reach = 3,
    .buffer_points = 2,
    .step_count = 3,
    .steps = (const halogen_step[]){
        {.role = HALOGEN_HTOB, .kernel = pack_w_northeast_to_northwest, .rows = 2, .to_points = 2,
         .from_points = 4},
        {.role = HALOGEN_BTOH, .kernel = unpack_w_northeast_to_northwest, .rows = 1, .to_points = 4,
         .from_points = 2},
        {.role = HALOGEN_BTOS, .kernel = stash_w_node_shared_1_at_1, .rows = 1, .to_points = 2,
         .from_points = 2},
    },
};

/* w on node_shared, northeast -> northeast. */
static const halogen_shape shape_w_within_northeast = {
    .field = 0,
    .source_field = 0,
    .to_reach = 1,
    .from_reach = 0,
    .scratch_points = 2,
    .step_count = 1,
    .steps = (const halogen_step[]){
        {.role = HALOGEN_FOLD, .kernel = fold_w_within_northeast, .rows = 1, .to_points = 4,
         .from_points = 2},
    },
};

static const halogen_link links[] = {
    {0, 0, &shape_w_within_south}, /* south -> south */
    {0, 1, &shape_w_south_to_northwest}, /* south -> northwest */
    {1, 0, &shape_w_northwest_to_south}, /* northwest -> south */
    {0, 2, &shape_w_south_to_northeast}, /* south -> northeast */
    {2, 0, &shape_w_northeast_to_south}, /* northeast -> south */
    {1, 1, &shape_w_within_northwest}, /* northwest -> northwest */
    {1, 2, &shape_w_northwest_to_northeast}, /* northwest -> northeast */
    {2, 1, &shape_w_northeast_to_northwest}, /* northeast -> northwest */
    {2, 2, &shape_w_within_northeast}, /* northeast -> northeast */
};

static const halogen_plan plan = {
    .mesh = &elements_mesh,
    .name = "sum",
    .signature = UINT64_C(0x0fc0d1b64b84bd95),
    .field_count = 1,
    .extent_count = 0,
    .reduces = true,
    .link_count = sizeof links / sizeof *links,
    .links = links,
};

halogen_status elements_sum_create(halogen_context *context, halogen_exchange **exchange)
{
    const halogen_layout layouts[] = {
        {"w", HALOGEN_FLOAT64, .width = 1, .layers = 1},
    };
    return halogen_exchange_create(context, &plan, NULL, layouts, exchange);
}

halogen_status elements_sum_start(halogen_exchange *exchange, double *const w_arrays[])
{
    const void *const lists[] = {
        w_arrays,
    };
    return halogen_exchange_start(exchange, &plan, lists);
}

halogen_status elements_sum_start_team(halogen_exchange *exchange, halogen_team team,
                                       double *const w_arrays[])
{
    const void *const lists[] = {
        w_arrays,
    };
    return halogen_exchange_start_team(exchange, &plan, lists, team);
}
