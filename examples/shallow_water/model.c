/* Usage: shallow_water DAYS [PICTURE.svg] */
#include "grid.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DAY 86400.0
#define GRAVITY 9.80616
#define OMEGA 7.292e-5
#define SPEED (2 * PI * RADIUS / (12 * DAY))

/* Of the flow, and of the planet's rotation. */
static const vector axis = {-0.70710678118654752, 0, 0.70710678118654752};

/* One array for each local tile. */
typedef struct state {
    double **h, **u;
} state;

static int tile_count;
static tile *tiles;

static double steady_depth(vector at)
{
    const double sine = dot(at, axis);
    return (2.94e4 - (RADIUS * OMEGA * SPEED + SPEED * SPEED / 2) * sine * sine) / GRAVITY;
}

static state steady_state(void)
{
    double **lists = allocate(2 * (size_t)tile_count, sizeof *lists);
    const state made = {lists, lists + tile_count};
    for (int t = 0; t < tile_count; ++t) {
        const tile *grid = &tiles[t];
        made.h[t] = allocate(4 * (size_t)grid->slots, sizeof(double));
        made.u[t] = made.h[t] + grid->slots;
        for (const polygon *p = grid->polygons; p < grid->polygons + grid->polygon_count; ++p) {
            made.h[t][p->cell] = steady_depth(grid->position[p->cell]);
            for (const side *s = p->sides; s < p->sides + p->side_count; ++s) {
                const step out = s->round_corner[0];
                const vector normal =
                    unit(add(grid->position[out.cell], -1, grid->position[p->cell]));
                made.u[t][out.edge] = out.sign * SPEED * dot(cross(axis, s->middle), normal);
            }
        }
    }
    return made;
}

static void release(const state *one)
{
    for (int t = 0; t < tile_count; ++t) free(one->h[t]);
    free(one->h);
}

static double potential_vorticity(const side *s, const double *h, const double *u)
{
    double circulation = 0;
    double depth = 0;
    for (const step *way = s->round_corner; way < s->round_corner + 3; ++way) {
        circulation += way->sign * u[way->edge] * way->distance;
        depth += h[way->cell] / 3;
    }
    return (2 * OMEGA * dot(s->corner, axis) + circulation / s->triangle_area) / depth;
}

/* Sets the cell's tendency, and adds its half of those of its edges. Two halves give the same bits
 * in either order. */
static void tend_cell(const polygon *p, const double *h, const double *u, double *dh, double *du)
{
    const int n = p->side_count;
    double flux[6];
    double at_corner[6];
    double at_side[6];
    double energy = GRAVITY * h[p->cell];
    for (int k = 0; k < n; ++k) {
        const side *s = &p->sides[k];
        const step out = s->round_corner[0];
        flux[k] = out.sign * u[out.edge] * s->length * (h[p->cell] + h[out.cell]) / 2;
        dh[p->cell] -= flux[k] / p->area;
        energy += s->length * out.distance * u[out.edge] * u[out.edge] / (4 * p->area);
        at_corner[k] = potential_vorticity(s, h, u);
    }
    for (int k = 0; k < n; ++k) at_side[k] = (at_corner[k] + at_corner[(k + n - 1) % n]) / 2;
    for (int k = 0; k < n; ++k) {
        double weight = 0.5;
        double coriolis = 0;
        for (int m = k + 1; m < k + n; ++m) {
            weight -= p->sides[(m - 1) % n].kite_area / p->area;
            coriolis += weight * flux[m % n] * (at_side[k] + at_side[m % n]) / 2;
        }
        const step out = p->sides[k].round_corner[0];
        du[out.edge] += out.sign * (coriolis + energy) / out.distance;
    }
}

static void tend(const state *now, const state *tendency, bool inner)
{
    for (int t = 0; t < tile_count; ++t) {
        for (const polygon *p = tiles[t].polygons; p < tiles[t].polygons + tiles[t].polygon_count;
             ++p) {
            if (p->is_inner == inner)
                tend_cell(p, now->h[t], now->u[t], tendency->h[t], tendency->u[t]);
        }
    }
}

/* next = start + dt * tendency(now). The edges of a state follow its cells in memory. */
static void advance(halogen_exchange *halo, const state *start, const state *now,
                    const state *tendency, double dt, const state *next)
{
    require(water_state_start(halo, now->h, now->u));
    for (int t = 0; t < tile_count; ++t)
        memset(tendency->h[t], 0, 4 * sizeof(double) * (size_t)tiles[t].slots);
    tend(now, tendency, true);
    require(halogen_wait(halo));
    tend(now, tendency, false);
    for (int t = 0; t < tile_count; ++t) {
        for (int i = 0; i < 4 * tiles[t].slots; ++i)
            next->h[t][i] = start->h[t][i] + dt * tendency->h[t][i];
    }
}

static void report(const state *now, const char *picture)
{
    double sums[4] = {0};
    uint64_t checksum = 0;
    size_t room = 0;
    for (int t = 0; t < tile_count; ++t) room += (size_t)tiles[t].polygon_count;
    patch *patches = allocate(room, sizeof *patches);
    int count = 0;
    for (int t = 0; t < tile_count; ++t) {
        for (const polygon *p = tiles[t].polygons; p < tiles[t].polygons + tiles[t].polygon_count;
             ++p) {
            if (!p->is_owned) continue;
            patch *cell = &patches[count++];
            *cell = (patch){*p, tiles[t].position[p->cell], .depth = now->h[t][p->cell]};
            for (const side *s = p->sides; s < p->sides + p->side_count; ++s) {
                const double outward = s->round_corner[0].sign * now->u[t][s->round_corner[0].edge];
                cell->wind = add(cell->wind, outward * s->length * RADIUS / p->area,
                                 add(s->middle, -1, cell->centre));
            }
            const double steady = steady_depth(cell->centre);
            uint64_t bits = 0;
            memcpy(&bits, &cell->depth, sizeof bits);
            checksum += bits;
            sums[0] += p->area * (cell->depth - steady);
            sums[1] += p->area * steady;
            sums[2] += p->area * (cell->depth - steady) * (cell->depth - steady);
            sums[3] += p->area * steady * steady;
        }
    }
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Allreduce(MPI_IN_PLACE, sums, 4, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, &checksum, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0) {
        printf("error %.3e\nmass %.1e\nchecksum %016llx\n", sqrt(sums[2] / sums[3]),
               sums[0] / sums[1], (unsigned long long)checksum);
    }
    if (picture) draw(picture, patches, count);
    free(patches);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    const double days = argc > 1 ? strtod(argv[1], NULL) : 5;
    halogen_context *context = NULL;
    halogen_exchange *halo = NULL;
    require(halogen_context_create(&water_mesh, MPI_COMM_WORLD, NULL, &context));
    require(water_state_create(context, &halo));
    tile_count = halogen_local_count(context);
    tiles = make_tiles(context);

    const state now = steady_state();
    const state stage = steady_state();
    const state tendency = steady_state();
    const int steps = (int)ceil(days * 6 * resolution()); /* within the limit of gravity waves */
    for (int i = 0; i < steps; ++i) {
        const double dt = days * DAY / steps;
        advance(halo, &now, &now, &tendency, dt / 3, &stage);
        advance(halo, &now, &stage, &tendency, dt / 2, &stage);
        advance(halo, &now, &stage, &tendency, dt, &now);
    }
    require(water_state_start(halo, now.h, now.u));
    require(halogen_wait(halo));
    report(&now, argc > 2 ? argv[2] : NULL);

    release(&now);
    release(&stage);
    release(&tendency);
    require(halogen_exchange_destroy(halo));
    require(halogen_context_destroy(context));
    MPI_Finalize();
    return 0;
}
