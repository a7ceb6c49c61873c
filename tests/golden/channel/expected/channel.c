/* Written by halogen. Do not edit: change the description and generate again. */
#include "channel.h"

#include "halogen_device.h"
#include "halogen_plan.h"

const halogen_mesh channel_mesh = {
    .abi = 4,
    .name = "channel",
    .domain_count = channel_domain_count,
    .signature = UINT64_C(0xe53add1804a82526),
    .backends = HALOGEN_BACKEND_HIP | HALOGEN_BACKEND_OMP,
};

const ptrdiff_t channel_cell_points[channel_domain_count] = {
    1584, 1584, 1584,
};

const ptrdiff_t channel_cell_shape[channel_domain_count][2] = {
    {36, 44}, {36, 44}, {36, 44},
};
