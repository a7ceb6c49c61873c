/* The parts that a setting chooses, for a context that is being made. */
#ifndef HALOGEN_PARTS_H
#define HALOGEN_PARTS_H

#include "core/core.h"

/* `wanted` is as `halogen_options.threads`. Team calls need this too. */
halogen_status halogen_use_threads(halogen_context *context, int wanted);

halogen_status halogen_use_debugging(halogen_context *context);
halogen_status halogen_use_overlap_check(halogen_context *context);
halogen_status halogen_read_map(halogen_context *context, const char *path);

/* `trace_path` may be NULL. */
halogen_status halogen_use_timers(halogen_context *context, bool prints_stats,
                                  const char *trace_path);

/* The sum of the back ends whose device memory MPI says that it takes. */
unsigned halogen_backends_of_mpi(void);

#endif
