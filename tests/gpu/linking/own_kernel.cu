/* NVSHMEM's device library has state of its own, so a program may hold only one device link of it.
 */
#include <nvshmem.h>

static __global__ void greet(int *word)
{
    nvshmem_int_p(word, nvshmem_my_pe(), 0);
}

extern "C" void launch_own_kernel(void)
{
    nvshmem_init();
    greet<<<1, 1>>>(static_cast<int *>(nvshmem_malloc(sizeof(int))));
}
