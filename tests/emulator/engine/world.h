/* MPI, as the stand-ins for other libraries use it. */
#ifndef EMULATOR_WORLD_H
#define EMULATOR_WORLD_H

#define MPICH_SKIP_MPICXX
#define OMPI_SKIP_MPICXX
#include <mpi.h>

namespace emulator
{

inline bool is_world(int rank, int rank_count)
{
    int place[2];
    PMPI_Comm_rank(MPI_COMM_WORLD, &place[0]);
    PMPI_Comm_size(MPI_COMM_WORLD, &place[1]);
    return place[0] == rank && place[1] == rank_count;
}

} // namespace emulator

#endif
