/* Written by halogen. Do not edit: change the description and generate again. */
#include "ocean.h"

#include "halogen_plan.h"

const halogen_mesh ocean_mesh = {
    .abi = 2,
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
