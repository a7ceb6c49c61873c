/* A model that maps its own arrays with OpenMP, and hands over their device addresses. */
#include "scenario.h"

#define LEVELS 50

/* On 4 ranks, with a domain each. */
static void use_device_ptr(void)
{
    halogen_context *context = new_context(NULL);
    halogen_exchange *halo = NULL;
    OK(ring_halo_create(context, LEVELS, &halo));
    ring_field field = new_field(context, LEVELS);
    double *h = field.arrays[0];
#pragma omp target data map(tofrom : h [0:4 * LEVELS])
    {
#pragma omp target data use_device_ptr(h)
        {
            EXPECT(h != field.arrays[0]);
            OK(ring_halo_start_device(halo, NULL, &h));
            OK(halogen_wait(halo));
        }
        EXPECT(!has_halo(&field));
    }
    EXPECT(has_halo(&field));
    free_field(&field);
    OK(halogen_exchange_destroy(halo));
    OK(halogen_context_destroy(context));
}

static const scenario mapped_scenarios[] = {{"use_device_ptr", use_device_ptr}, {NULL, NULL}};

const scenario *const scenario_lists[] = {mapped_scenarios, NULL};
