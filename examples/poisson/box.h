/* The unit cube as ELEMENTS^3 hexahedra in eight domains. Every element stores all of its own
 * nodes, so a node on a face, edge or corner has several copies. x is fastest throughout. */
#ifndef BOX_H
#define BOX_H

#ifndef ORDER
#define ORDER 7
#endif
#ifndef ELEMENTS
#define ELEMENTS 4
#endif

_Static_assert(ORDER >= 1 && ELEMENTS >= 2 && ELEMENTS % 2 == 0, "ELEMENTS must be even");

enum {
    DOMAINS = 8,
    SIDE = ORDER + 1,
    ELEMENT_NODES = SIDE * SIDE * SIDE,
    HALF = ELEMENTS / 2,
    DOMAIN_ELEMENTS = HALF * HALF * HALF,
    DOMAIN_NODES = DOMAIN_ELEMENTS * ELEMENT_NODES,
    LAST_LINE = ELEMENTS * ORDER
};

/* One coordinate of an index into a cube of side `side`. */
static inline int digit(int index, int side, int axis)
{
    for (; axis > 0; --axis) index /= side;
    return index % side;
}

/* Where an element lies along an axis, from 0 to ELEMENTS - 1. */
static inline int element_place(int domain, int element, int axis)
{
    return digit(domain, 2, axis) * HALF + digit(element, HALF, axis);
}

/* Which grid line a domain's point lies on along an axis, from 0 to LAST_LINE. */
static inline int grid_line(int domain, int point, int axis)
{
    return element_place(domain, point / ELEMENT_NODES, axis) * ORDER + digit(point, SIDE, axis);
}

#endif
