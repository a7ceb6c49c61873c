/* Solves -laplace(u) = f on the unit cube, with u = 0 on its surface, by spectral elements and
 * conjugate gradients. Everything that it prints has the same bits on any number of ranks. */
#include "element.h"
#include "poisson.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TOLERANCE 1e-13
#define MOST_ITERATIONS 5000

/* The points of all local domains, one domain after another. */
typedef double *vector;

static halogen_context *context;
static halogen_exchange *border, *interior;
static int local_count, point_count;
static vector inside; /* 0 on the surface of the cube, and 1 elsewhere */
static vector share;  /* 1 over the number of copies of each point */

static double exact(const double x[3])
{
    return exp(x[0]) * sin(PI * x[0]) * sin(PI * x[1]) * sin(2 * PI * x[2]);
}

static double forcing(const double x[3])
{
    const double along_x = (6 * PI * PI - 1) * sin(PI * x[0]) - 2 * PI * cos(PI * x[0]);
    return exp(x[0]) * along_x * sin(PI * x[1]) * sin(2 * PI * x[2]);
}

static void require(halogen_status status)
{
    if (status == HALOGEN_OK) return;
    fprintf(stderr, "poisson: %s\n", halogen_last_error());
    MPI_Abort(MPI_COMM_WORLD, 1);
}

static vector new_vector(void)
{
    vector values = calloc((size_t)point_count + 1, sizeof *values);
    if (!values) abort();
    return values;
}

static int domain_of(int point)
{
    return halogen_local_domain(context, point / DOMAIN_NODES);
}

static int element_of(int point)
{
    return point % DOMAIN_NODES / ELEMENT_NODES;
}

/* ---- The operator ---- */

static bool touches_another_domain(int point)
{
    for (int axis = 0; axis < 3; ++axis) {
        const int place = element_place(domain_of(point), element_of(point), axis);
        if (place == HALF - 1 || place == HALF) return true;
    }
    return false;
}

static void apply_elements(const double *u, vector w, bool at_border)
{
    for (int p = 0; u && p < point_count; p += ELEMENT_NODES) {
        if (touches_another_domain(p) == at_border) element_stiffness(&u[p], &w[p]);
    }
}

/* Sums the copies of each point of w, after setting w = K u unless u is NULL. The border's sums
 * travel while the other elements are computed. */
static void assemble(const double *u, vector w)
{
    double *arrays[DOMAINS];
    for (int local = 0; local < local_count; ++local) arrays[local] = &w[local * DOMAIN_NODES];
    apply_elements(u, w, true);
    require(poisson_border_start(border, arrays));
    apply_elements(u, w, false);
    require(poisson_interior_start(interior, arrays));
    require(halogen_wait(interior));
    require(halogen_wait(border));
}

/* Each domain's term has a place of its own, so that the order of the sum is fixed. */
static double sum_of_domains(const double terms[DOMAINS])
{
    double all[DOMAINS];
    double sum = 0;
    MPI_Allreduce(terms, all, DOMAINS, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    for (int domain = 0; domain < DOMAINS; ++domain) sum += all[domain];
    return sum;
}

static double dot(const double *a, const double *b)
{
    double terms[DOMAINS] = {0};
    for (int p = 0; p < point_count; ++p) terms[domain_of(p)] += inside[p] * share[p] * a[p] * b[p];
    return sum_of_domains(terms);
}

/* ---- The solver ---- */

static void prepare_weights(void)
{
    inside = new_vector();
    share = new_vector();
    for (int p = 0; p < point_count; ++p) {
        inside[p] = share[p] = 1;
        for (int axis = 0; axis < 3; ++axis) {
            if (grid_line(domain_of(p), p % DOMAIN_NODES, axis) % LAST_LINE == 0) inside[p] = 0;
        }
    }
    assemble(NULL, share);
    for (int p = 0; p < point_count; ++p) share[p] = 1 / share[p];
}

/* Takes the load in `residual`, and returns the number of iterations. */
static int conjugate_gradients(vector u, vector residual, int most)
{
    vector direction = new_vector();
    vector image = new_vector();
    double norm = dot(residual, residual);
    const double goal = norm * TOLERANCE * TOLERANCE;
    double keep = 0;
    int iterations = 0;
    for (; norm > goal && iterations < most; ++iterations) {
        for (int p = 0; p < point_count; ++p) {
            direction[p] = inside[p] * residual[p] + keep * direction[p];
        }
        assemble(direction, image);
        const double step = norm / dot(direction, image);
        for (int p = 0; p < point_count; ++p) {
            u[p] += step * direction[p];
            residual[p] -= step * image[p];
        }
        const double earlier = norm;
        norm = dot(residual, residual);
        keep = norm / earlier;
    }
    free(direction);
    free(image);
    return iterations;
}

static double error_norm(const double *u)
{
    double terms[DOMAINS] = {0};
    for (int p = 0; p < point_count; p += ELEMENT_NODES) {
        terms[domain_of(p)] += element_squared_error(domain_of(p), element_of(p), &u[p], exact);
    }
    return sqrt(sum_of_domains(terms));
}

/* Depends on every bit of every point, and on where it is. */
static unsigned long long checksum(const double *values)
{
    unsigned long long mine = 0;
    unsigned long long all = 0;
    for (int p = 0; p < point_count; ++p) {
        unsigned long long bits = 0;
        memcpy(&bits, &values[p], sizeof bits);
        const unsigned long long place = (unsigned long long)domain_of(p) * DOMAIN_NODES;
        mine += (bits ^ bits >> 32) * (2 * (place + p % DOMAIN_NODES) + 1);
    }
    MPI_Allreduce(&mine, &all, 1, MPI_UNSIGNED_LONG_LONG, MPI_SUM, MPI_COMM_WORLD);
    return all;
}

static void solve(int most_iterations)
{
    vector load = new_vector();
    vector u = new_vector();
    for (int p = 0; p < point_count; p += ELEMENT_NODES) {
        element_load(domain_of(p), element_of(p), forcing, &load[p]);
    }
    assemble(NULL, load);
    assemble(load, u);
    const unsigned long long operator_bits = checksum(u);

    memset(u, 0, (size_t)point_count * sizeof *u);
    const int iterations = conjugate_gradients(u, load, most_iterations);
    const double error = error_norm(u);
    const unsigned long long solution_bits = checksum(u);
    if (local_count > 0 && halogen_local_domain(context, 0) == 0) {
        printf("operator %016llx\nsolution %016llx\niterations %d\nerror %.6e\n", operator_bits,
               solution_bits, iterations, error);
    }
    free(load);
    free(u);
}

/* Usage: poisson [MOST_ITERATIONS] */
int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    require(halogen_context_create(&poisson_mesh, MPI_COMM_WORLD, NULL, &context));
    require(poisson_border_create(context, &border));
    require(poisson_interior_create(context, &interior));
    local_count = halogen_local_count(context);
    point_count = local_count * DOMAIN_NODES;

    element_prepare();
    prepare_weights();
    solve(argc > 1 ? (int)strtol(argv[1], NULL, 10) : MOST_ITERATIONS);

    free(inside);
    free(share);
    require(halogen_exchange_destroy(interior));
    require(halogen_exchange_destroy(border));
    require(halogen_context_destroy(context));
    MPI_Finalize();
    return 0;
}
