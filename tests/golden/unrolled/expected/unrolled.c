/* Written by halogen. Do not edit: change the description and generate again. */
#include "unrolled.h"

#include "halogen_device.h"
#include "halogen_plan.h"

const halogen_mesh unrolled_mesh = {
    .abi = 4,
    .name = "unrolled",
    .domain_count = unrolled_domain_count,
    .signature = UINT64_C(0x239fef48b270d980),
    .backends = HALOGEN_BACKEND_CUDA | HALOGEN_BACKEND_HIP,
};

const ptrdiff_t unrolled_edge_points[unrolled_domain_count] = {
    40, 40,
};
