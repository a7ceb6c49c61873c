#include "element.h"

#include <math.h>

enum {
    FINE = SIDE + 3
};

static const double half_width = 0.5 / ELEMENTS;
static double nodes[SIDE], weights[SIDE];
static double fine_nodes[FINE], fine_weights[FINE];
static double stiffness[SIDE][SIDE];     /* in one dimension, on [-1, 1] */
static double interpolation[FINE][SIDE]; /* each basis function at each fine node */

static double legendre(int degree, double x)
{
    double before = 0;
    double value = 1;
    for (int n = 0; n < degree; ++n) {
        const double next = ((2 * n + 1) * x * value - n * before) / (n + 1);
        before = value;
        value = next;
    }
    return value;
}

/* The nodes are the roots of P(n+1) - P(n-1), whose derivative is (2n + 1) P(n). */
static void lobatto_rule(int count, double *x, double *w)
{
    const int n = count - 1;
    for (int i = 0; i < count; ++i) {
        x[i] = -cos(PI * i / n);
        for (int newton = 0; newton < 20; ++newton) {
            x[i] -=
                (legendre(n + 1, x[i]) - legendre(n - 1, x[i])) / ((2 * n + 1) * legendre(n, x[i]));
        }
        w[i] = 2 / (n * (n + 1) * pow(legendre(n, x[i]), 2));
    }
}

/* The slope of basis function j at node i. */
static double slope(int i, int j)
{
    if (i != j)
        return legendre(ORDER, nodes[i]) / legendre(ORDER, nodes[j]) / (nodes[i] - nodes[j]);
    return ((i == ORDER) - (i == 0)) * ORDER * SIDE / 4.0;
}

void element_prepare(void)
{
    lobatto_rule(SIDE, nodes, weights);
    lobatto_rule(FINE, fine_nodes, fine_weights);
    for (int j = 0; j < SIDE; ++j) {
        for (int i = 0; i < SIDE; ++i) {
            for (int q = 0; q < SIDE; ++q)
                stiffness[i][j] += weights[q] * slope(q, i) * slope(q, j);
        }
        for (int q = 0; q < FINE; ++q) {
            interpolation[q][j] = 1;
            for (int k = 0; k < SIDE; ++k) {
                if (k != j)
                    interpolation[q][j] *= (fine_nodes[q] - nodes[k]) / (nodes[j] - nodes[k]);
            }
        }
    }
}

void element_stiffness(const double *u, double *w)
{
    for (int node = 0; node < ELEMENT_NODES; ++node) {
        const int at[3] = {digit(node, SIDE, 0), digit(node, SIDE, 1), digit(node, SIDE, 2)};
        w[node] = 0;
        for (int axis = 0, stride = 1; axis < 3; ++axis, stride *= SIDE) {
            double sum = 0;
            for (int k = 0; k < SIDE; ++k) {
                sum += stiffness[at[axis]][k] * u[node + (k - at[axis]) * stride];
            }
            w[node] += half_width * weights[at[(axis + 1) % 3]] * weights[at[(axis + 2) % 3]] * sum;
        }
    }
}

/* Gives the position of a rule's node in an element, and returns its weight. */
static double place(int domain, int element, int node, int side, const double *x, const double *w,
                    double position[3])
{
    double weight = 1;
    for (int axis = 0; axis < 3; ++axis) {
        const int i = digit(node, side, axis);
        position[axis] = (2 * element_place(domain, element, axis) + 1 + x[i]) * half_width;
        weight *= w[i] * half_width;
    }
    return weight;
}

void element_load(int domain, int element, function *f, double *load)
{
    for (int node = 0; node < ELEMENT_NODES; ++node) {
        double position[3];
        const double weight = place(domain, element, node, SIDE, nodes, weights, position);
        load[node] = weight * f(position);
    }
}

double element_squared_error(int domain, int element, const double *u, function *exact)
{
    double sum = 0;
    for (int q = 0; q < FINE * FINE * FINE; ++q) {
        double position[3];
        const double weight = place(domain, element, q, FINE, fine_nodes, fine_weights, position);
        double error = -exact(position);
        for (int node = 0; node < ELEMENT_NODES; ++node) {
            double term = u[node];
            for (int axis = 0; axis < 3; ++axis) {
                term *= interpolation[digit(q, FINE, axis)][digit(node, SIDE, axis)];
            }
            error += term;
        }
        sum += weight * error * error;
    }
    return sum;
}
