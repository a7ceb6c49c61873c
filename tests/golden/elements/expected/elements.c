/* Written by halogen. Do not edit: change the description and generate again. */
#include "elements.h"

#include "halogen_device.h"
#include "halogen_plan.h"

const halogen_mesh elements_mesh = {
    .abi = 4,
    .name = "elements",
    .domain_count = elements_domain_count,
    .signature = UINT64_C(0x4686893737c8ed30),
    .backends = HALOGEN_BACKEND_CUDA,
};

const ptrdiff_t elements_node_points[elements_domain_count] = {
    8, 4, 4,
};
