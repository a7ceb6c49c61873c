/* A model that uses halogen's nvshmem transport, and with OWN_KERNELS calls NVSHMEM itself too. */
#include "heat.h"

void launch_own_kernel(void);

int main(int argc, char **argv)
{
    (void)argv;
    halogen_register_nvshmem();
#ifdef OWN_KERNELS
    if (argc > 1) launch_own_kernel();
#endif
    return argc > 1 ? (int)heat_step_prepare_device(NULL) : 0;
}
