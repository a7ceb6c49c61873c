/* The device kernel of updates. A back end's source names its device in HALOGEN_UPDATE_DEVICE. */
#ifndef HALOGEN_DEVICE_UPDATE_H
#define HALOGEN_DEVICE_UPDATE_H

#include "halogen_device_kernel.h"

#include "halogen_general.h"

HALOGEN_PIECE(update)
{
    const halogen_values *values = &item->values;
    const halogen_row row = {(halogen_kind)item->kind,
                             (const uint32_t *)item->table,
                             at.row,
                             {item->first[0], item->first[1]}};
    const bool reads_stash = row.kind == HALOGEN_KIND_FOLD_LISTS;
    halogen_run_value(values, row,
                      halogen_layer_of(values, to, item->to.array >= 0, item->to_points, at.layer),
                      halogen_layer_of(values, from, item->from.array >= 0, item->from_points,
                                       reads_stash ? 0 : at.layer),
                      at.value, reads_stash ? at.layer : -1);
}

HALOGEN_KERNEL(update)

/* NOLINTNEXTLINE(misc-definitions-in-headers): each library has one source that includes this */
HALOGEN_EXPORT const halogen_device_plan *halogen_update_device_plan(void)
{
    static const halogen_device_plan plan = {
        0,   HALOGEN_UPDATE_DEVICE, {launch_update, launch_update, launch_update}, 0, NULL, NULL,
        NULL};
    return &plan;
}

#endif
