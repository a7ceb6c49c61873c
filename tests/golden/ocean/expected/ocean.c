/* Written by halogen. Do not edit: change the description and generate again. */
#include "ocean.h"

#include "halogen_plan.h"

const halogen_mesh ocean_mesh = {
    .abi = 4,
    .name = "ocean",
    .domain_count = ocean_domain_count,
    .signature = UINT64_C(0x38f080864b95cff5),
};

const ptrdiff_t ocean_cell_points[ocean_domain_count] = {
    12, 12,
};

const ptrdiff_t ocean_edge_points[ocean_domain_count] = {
    30, 30,
};

/* For the Fortran module, which could bind to a variable only by defining it again. */
const halogen_mesh *ocean_mesh_address(void)
{
    return &ocean_mesh;
}

int64_t ocean_size_in(int list, int domain, int axis)
{
    if (domain < 0 || domain >= ocean_domain_count || axis < 0) return 0;
    switch (list) {
    case 0: return ocean_cell_points[domain];
    case 1: return ocean_edge_points[domain];
    default: return 0;
    }
}
