/* The globe from above longitude 90: depth as colour, and wind as strokes from a dot. */
#include "grid.h"

#include <stdio.h>
#include <stdlib.h>

#define SCALE 300.0
#define STROKES 500

static void put_point(FILE *file, vector at)
{
    fprintf(file, "%.1f,%.1f ", -SCALE * at.x, -SCALE * at.z);
}

static void put_cell(FILE *file, const patch *cell)
{
    const double share = fmin(fmax((cell->depth - 1000) / 2000, 0), 1);
    const int red = (int)(40 + 200 * share);
    const int green = (int)(90 + 140 * share);
    fprintf(file, "<polygon color='rgb(%d,%d,190)' points='", red, green);
    for (int k = 0; k < cell->shape.side_count; ++k) put_point(file, cell->shape.sides[k].corner);
    fputs("'/>\n", file);
}

static void put_wind(FILE *file, const patch *cell)
{
    fputs("<polyline points='", file);
    put_point(file, cell->centre);
    put_point(file, add(cell->centre, 0.002, cell->wind));
    fprintf(file, "'/><circle r='1.3' cx='%.1f' cy='%.1f'/>\n", -SCALE * cell->centre.x,
            -SCALE * cell->centre.z);
}

static void write_file(const char *path, const patch *all, int count)
{
    FILE *file = fopen(path, "w");
    if (!file) {
        perror(path);
        exit(1);
    }
    fputs("<svg xmlns='http://www.w3.org/2000/svg' viewBox='-310 -310 620 620'>\n<style>"
          "polygon{fill:currentColor;stroke:currentColor}polyline{stroke:black}</style>\n",
          file);
    for (int i = 0; i < count; ++i) {
        if (all[i].centre.y > 0) put_cell(file, &all[i]);
    }
    for (int i = 0; i < count; i += count / (2 * STROKES) + 2) {
        if (all[i].centre.y > 0.15) put_wind(file, &all[i]);
    }
    fputs("</svg>\n", file);
    if (fclose(file) != 0) perror(path);
}

void draw(const char *path, const patch *patches, int count)
{
    int rank = 0;
    int rank_count = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    int *counts = allocate((size_t)rank_count, sizeof *counts);
    int *starts = allocate((size_t)rank_count + 1, sizeof *starts);
    MPI_Gather(&count, 1, MPI_INT, counts, 1, MPI_INT, 0, MPI_COMM_WORLD);
    for (int r = 0; r < rank_count; ++r) starts[r + 1] = starts[r] + counts[r];
    patch *all = allocate((size_t)starts[rank_count], sizeof *all);
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(sizeof *all, MPI_BYTE, &type);
    MPI_Type_commit(&type);
    MPI_Gatherv(patches, count, type, all, counts, starts, type, 0, MPI_COMM_WORLD);
    MPI_Type_free(&type);
    if (rank == 0) write_file(path, all, starts[rank_count]);
    free(all);
    free(counts);
    free(starts);
}
