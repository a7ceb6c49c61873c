/* One spectral element: a cube with Gauss-Lobatto-Legendre nodes. */
#ifndef ELEMENT_H
#define ELEMENT_H

#include "box.h"

#define PI 3.14159265358979323846

typedef double function(const double position[3]);

/* Call this once before the others. */
void element_prepare(void);

/* w = K u, where K is the element's stiffness matrix. */
void element_stiffness(const double *u, double *w);

/* The integral of f against each node's basis function. */
void element_load(int domain, int element, function *f, double *load);

/* The integral of (u - exact)^2, with a finer rule than the element's own. */
double element_squared_error(int domain, int element, const double *u, function *exact);

#endif
