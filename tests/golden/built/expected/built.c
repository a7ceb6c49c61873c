/* Written by halogen. Do not edit: change the description and generate again. */
#include "built.h"

#include "halogen_device.h"
#include "halogen_plan.h"

static const halogen_outline outline = {
    .location_count = 1,
    .pattern_count = 1,
    .locations = (const char *const[]){"edge", NULL},
    .patterns = (const char *const[]){"edge_halo", NULL},
    .pattern_locations = (const int[]){0, -1},
    .declarations = (const char *const[]){
        "fields:\n",
        "  \"u\": {\"location\": \"edge\", \"type\": \"float64\", \"levels\": \"nlev\", ",
        "\"components\": 1, \"order\": [\"point\", \"level\", \"component\"], \"vector\": ",
        "true}\n",
        "exchanges:\n",
        "  \"wind\": {\"fields\": {\"u\": \"edge_halo\"}, \"op\": \"copy\", \"adjoint\": ",
        "true}\n",
        NULL,
    },
    .assemble = halogen_assemble,
};

const halogen_mesh built_mesh = {
    .abi = 4,
    .name = "built",
    .signature = UINT64_C(0x831bd57450f527bf),
    .backends = HALOGEN_BACKEND_CUDA,
    .outline = &outline,
};
