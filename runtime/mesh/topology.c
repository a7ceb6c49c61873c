/* A context's hold on the mesh that a builder gave. */
#include "mesh/mesh.h"

#include <stdlib.h>

void halogen_topology_free(halogen_topology *topology)
{
    for (int i = 0; topology->transfers && i < topology->outline->pattern_count; ++i)
        halogen_pairs_free(&topology->transfers[i]);
    free(topology->transfers);
    free(topology->digests);
    free(topology->points);
    *topology = (halogen_topology){0};
}

static halogen_status close_topology(halogen_context *context);
static const halogen_extension topology_extension = {.close_context = close_topology};

static halogen_status close_topology(halogen_context *context)
{
    halogen_topology_free(halogen_attached(&context->attachments, &topology_extension));
    return HALOGEN_OK;
}

halogen_status halogen_give_topology(halogen_context *context, halogen_topology *topology)
{
    halogen_topology *kept =
        halogen_attach(&context->attachments, &topology_extension, sizeof *kept);
    if (kept) {
        *kept = *topology;
        return HALOGEN_OK;
    }
    halogen_topology_free(topology);
    return HALOGEN_OUT_OF_MEMORY("the mesh");
}

const halogen_topology *halogen_topology_of(const halogen_context *context)
{
    return halogen_attached(&context->attachments, &topology_extension);
}
