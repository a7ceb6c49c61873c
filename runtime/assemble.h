/* For the transports that need a library, and that a model therefore registers. */
#ifndef HALOGEN_ASSEMBLE_H
#define HALOGEN_ASSEMBLE_H

#include "core/core.h"

void halogen_register(halogen_transport which, const halogen_transport_ops *transport);

#endif
