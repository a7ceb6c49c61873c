/* Tells LeakSanitizer that what MPI allocates while it starts is not ours. */
#include <mpi.h>

void __lsan_disable(void); /* NOLINT(bugprone-reserved-identifier) */
void __lsan_enable(void);  /* NOLINT(bugprone-reserved-identifier) */

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    __lsan_disable();
    const int code = PMPI_Init_thread(argc, argv, required, provided);
    __lsan_enable();
    return code;
}

int MPI_Init(int *argc, char ***argv)
{
    int provided = 0;
    return MPI_Init_thread(argc, argv, MPI_THREAD_SINGLE, &provided);
}
