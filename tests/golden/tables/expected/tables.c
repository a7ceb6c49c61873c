/* Written by halogen. Do not edit: change the description and generate again. */
#include "tables.h"

#include "halogen_plan.h"

const halogen_mesh tables_mesh = {
    .abi = 4,
    .name = "tables",
    .domain_count = tables_domain_count,
    .signature = UINT64_C(0xf6f9eda4d739c21c),
};

const ptrdiff_t tables_edge_points[tables_domain_count] = {
    40, 40,
};
