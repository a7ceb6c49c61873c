/* The geometry of a tile, on a sphere of the Earth's radius. */
#ifndef GRID_H
#define GRID_H

#include "water.h"

#include <math.h>

#define RADIUS 6.37122e6
#define PI 3.14159265358979323846

typedef struct vector {
    double x, y, z;
} vector;

static inline vector add(vector a, double factor, vector b)
{
    return (vector){a.x + factor * b.x, a.y + factor * b.y, a.z + factor * b.z};
}

static inline double dot(vector a, vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vector cross(vector a, vector b)
{
    return (vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline vector unit(vector a)
{
    return add((vector){0, 0, 0}, 1 / sqrt(dot(a, a)), a);
}

/* A way from a cell to its neighbour. */
typedef struct step {
    int edge, cell; /* that it crosses, and that it leads to */
    double sign;    /* +1 if it follows the edge's normal */
    double distance;
} step;

/* A side of a cell, with the corner that follows it anticlockwise. */
typedef struct side {
    step round_corner[3]; /* out through this side, on round the corner, and home */
    vector middle, corner;
    double length;
    double kite_area, triangle_area; /* the corner's share of the cell, and its dual cell */
} side;

typedef struct polygon {
    int cell, side_count;
    bool is_owned, is_inner; /* an inner one reads no halo */
    double area;
    side sides[6];
} polygon;

typedef struct tile {
    int iim, slots;
    vector *position;
    int polygon_count;
    polygon *polygons; /* the proper cells */
} tile;

/* Zeroed memory, or the end of the program. */
void *allocate(size_t count, size_t bytes);
void require(halogen_status status);

/* The intervals along a side of a rhombus. */
int resolution(void);
/* Collective. One for each local domain. */
tile *make_tiles(halogen_context *context);

/* What the picture shows of a cell. */
typedef struct patch {
    polygon shape;
    vector centre, wind;
    double depth;
} patch;

/* Collective. Rank 0 writes the file. */
void draw(const char *path, const patch *patches, int count);

#endif
