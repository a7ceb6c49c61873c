/* docs/meshes.md has the layout of tiles that this follows. */
#include "grid.h"

#include <stdio.h>
#include <stdlib.h>

#ifndef SPLIT_I
#define SPLIT_I 2
#endif

void *allocate(size_t count, size_t bytes)
{
    void *memory = calloc(count + 1, bytes);
    if (memory) return memory;
    fputs("shallow_water: out of memory\n", stderr);
    exit(1);
}

void require(halogen_status status)
{
    if (status == HALOGEN_OK) return;
    fprintf(stderr, "shallow_water: %s\n", halogen_last_error());
    MPI_Abort(MPI_COMM_WORLD, 1);
}

/* The intervals of the first `tiles` tiles along an axis of a rhombus. */
static int intervals(int axis, int tiles)
{
    int sum = 0;
    for (int k = 0; k < tiles; ++k) sum += (int)water_cell_shape[axis ? k * SPLIT_I : k][axis] - 3;
    return sum;
}

int resolution(void)
{
    return intervals(0, SPLIT_I);
}

/* The pentagons off the poles zigzag round the equator, and the even ones are northern. */
static vector pentagon(int number)
{
    const double longitude = number % 10 * PI / 5;
    return unit((vector){2 * cos(longitude), 2 * sin(longitude), number % 2 ? -1 : 1});
}

static vector position_in(int rhombus, int a, int b)
{
    const int n = resolution();
    const int first = 2 * (rhombus % 5) + rhombus / 5;
    const vector origin = rhombus < 5 ? (vector){0, 0, 1} : pentagon(first + 1);
    const vector far = rhombus < 5 ? pentagon(first + 1) : (vector){0, 0, -1};
    const int beyond = a + b > n ? a + b - n : 0;
    vector sum = add((vector){0, 0, 0}, abs(n - a - b), beyond ? far : origin);
    sum = add(sum, a - beyond, pentagon(first));
    return unit(add(sum, b - beyond, pentagon(first + 2)));
}

static double arc(vector a, vector b)
{
    const vector normal = cross(a, b);
    return RADIUS * atan2(sqrt(dot(normal, normal)), dot(a, b));
}

static double triangle_area(vector a, vector b, vector c)
{
    return 2 * RADIUS * RADIUS * atan2(dot(a, cross(b, c)), 1 + dot(a, b) + dot(b, c) + dot(c, a));
}

/* The six directions go anticlockwise, and a cell holds the edges of the even ones. */
static step step_from(const tile *grid, int cell, int direction)
{
    const int iim = grid->iim;
    const int to = cell + (int[]){1, iim, iim - 1, -1, -iim, 1 - iim}[direction % 6];
    const bool is_own = direction % 2 == 0;
    const int block = (is_own ? direction : direction + 3) % 6 / 2;
    return (step){block * grid->slots + (is_own ? cell : to), to, is_own ? 1 : -1,
                  arc(grid->position[cell], grid->position[to])};
}

static void add_sides(const tile *grid, polygon *shape)
{
    const vector centre = grid->position[shape->cell];
    for (int direction = 0; direction < 6; ++direction) {
        const step out = step_from(grid, shape->cell, direction);
        const step on = step_from(grid, out.cell, direction + 2);
        const vector one = grid->position[out.cell];
        const vector other = grid->position[on.cell];
        /* A pentagon has one neighbour in two slots. */
        if (on.distance < 1) continue;
        const vector middle = unit(add(centre, 1, one));
        const vector corner = unit(cross(add(one, -1, centre), add(other, -1, centre)));
        side *made = &shape->sides[shape->side_count++];
        *made =
            (side){{out, on, step_from(grid, on.cell, direction + 4)}, middle, .corner = corner};
        made->kite_area = triangle_area(centre, middle, corner) +
                          triangle_area(centre, corner, unit(add(centre, 1, other)));
        made->triangle_area = triangle_area(centre, one, other);
        shape->area += made->kite_area;
    }
    for (int k = 0, before = shape->side_count - 1; k < shape->side_count; before = k++)
        shape->sides[k].length = arc(shape->sides[before].corner, shape->sides[k].corner);
}

static tile make_tile(int domain)
{
    const int per_rhombus = water_domain_count / 10;
    const int rhombus = domain / per_rhombus;
    const int first_a = intervals(0, domain % SPLIT_I);
    const int first_b = intervals(1, domain % per_rhombus / SPLIT_I);
    const int jjm = (int)water_cell_shape[domain][1];
    tile grid = {(int)water_cell_shape[domain][0], .slots = (int)water_cell_points[domain]};
    grid.position = allocate((size_t)grid.slots, sizeof *grid.position);
    grid.polygons = allocate((size_t)grid.slots, sizeof *grid.polygons);
    for (int j = 1; j < jjm - 1; ++j) {
        for (int i = 1; i < grid.iim - 1; ++i) {
            const int a = first_a + i - 1;
            const int b = first_b + j - 1;
            const bool is_pole = rhombus % 5 == 0 && a + b == rhombus / 5 * 2 * resolution();
            polygon *shape = &grid.polygons[grid.polygon_count++];
            shape->cell = i + grid.iim * j;
            shape->is_owned = is_pole || (i > 1 && j < jjm - 2);
            shape->is_inner = i > 2 && j > 2 && i < grid.iim - 3 && j < jjm - 3;
            grid.position[shape->cell] = position_in(rhombus, a, b);
        }
    }
    return grid;
}

tile *make_tiles(halogen_context *context)
{
    const int count = halogen_local_count(context);
    tile *tiles = allocate((size_t)count, sizeof *tiles);
    double *positions[water_domain_count];
    for (int t = 0; t < count; ++t) {
        tiles[t] = make_tile(halogen_local_domain(context, t));
        positions[t] = &tiles[t].position->x;
    }
    /* This fills the rings, and gives the cells that tiles share their owner's bits. */
    halogen_exchange *geometry = NULL;
    require(water_geometry_create(context, &geometry));
    require(water_geometry_start(geometry, positions));
    require(halogen_wait(geometry));
    require(halogen_exchange_destroy(geometry));
    for (int t = 0; t < count; ++t) {
        for (int p = 0; p < tiles[t].polygon_count; ++p)
            add_sides(&tiles[t], &tiles[t].polygons[p]);
    }
    return tiles;
}
