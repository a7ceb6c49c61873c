/* What the generated `*_start_device` and `*_prepare_device` call. */
#ifndef HALOGEN_DEVICE_START_H
#define HALOGEN_DEVICE_START_H

#include "halogen_device_plan.h"
#include "halogen_plan.h"

halogen_status halogen_device_prepare(halogen_exchange *exchange, const halogen_device_plan *plan);

halogen_status halogen_device_start(halogen_exchange *exchange, const halogen_device_plan *plan,
                                    void *stream, const void *const *lists);

#endif
