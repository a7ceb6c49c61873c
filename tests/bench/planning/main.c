/* Times one rank's planning for a map of many ranks, with no MPI. Each rank has one domain of a
 * periodic grid, with 8 neighbours and 3 fields.
 *
 * Usage: planning SIDE, for SIDE x SIDE ranks
 * Prints the milliseconds for the map and for the routes, and the bytes that each keeps. */
#include "halogen_internal.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

#define FIELDS 3

static size_t bytes_in_use(void)
{
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static halogen_plan make_plan(int side)
{
    static const halogen_step steps[] = {{HALOGEN_HTOB, .rows = 64}, {HALOGEN_BTOH, .rows = 64}};
    static halogen_shape shapes[FIELDS];
    halogen_link *links = calloc((size_t)FIELDS * 8 * (size_t)side * (size_t)side, sizeof *links);
    size_t count = 0;
    for (int field = 0; links && field < FIELDS; ++field) {
        shapes[field] =
            (halogen_shape){field, field, .buffer_points = 64, .step_count = 2, .steps = steps};
        for (int domain = 0; domain < side * side; ++domain) {
            for (int way = 0; way < 9; ++way) {
                const int i = (domain % side + way % 3 - 1 + side) % side;
                const int j = (domain / side + way / 3 - 1 + side) % side;
                if (way != 4) links[count++] = (halogen_link){domain, i + side * j, &shapes[field]};
            }
        }
    }
    return (halogen_plan){
        .name = "grid", .field_count = FIELDS, .link_count = count, .links = links};
}

int main(int argc, char **argv)
{
    static halogen_layout layouts[FIELDS];
    static size_t needs[FIELDS];
    static halogen_context context;
    static halogen_exchange exchange;
    static halogen_plan plan;
    const int side = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 3;
    plan = make_plan(side);
    for (int i = 0; i < FIELDS; ++i) layouts[i] = (halogen_layout){"h", .width = 1, .layers = 60};
    context = (halogen_context){.domain_count = side * side,
                                .transport = &halogen_mpi_transport,
                                .rank = side * side / 2,
                                .rank_count = side * side};
    exchange = (halogen_exchange){
        &context, &plan, &plan, .array_count = FIELDS, .array_needs = needs, .layouts = layouts};

    const size_t at_first = bytes_in_use();
    const int64_t began = halogen_now();
    if (halogen_map_domains(&context, &(halogen_options){0}) != HALOGEN_OK) return 1;
    const int64_t mapped = halogen_now();
    const size_t with_map = bytes_in_use();
    if (halogen_route(&exchange) != HALOGEN_OK || exchange.channel_count != 16) return 1;
    const int64_t routed = halogen_now();
    printf("%.2f %.2f %zu %zu\n", 1e-6 * (double)(mapped - began), 1e-6 * (double)(routed - mapped),
           with_map - at_first, bytes_in_use() - with_map);
    return 0;
}
