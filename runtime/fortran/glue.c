/* What the Fortran module cannot do itself with a communicator. */
#include "fortran/fortran.h"

#include "halogen_builder.h"

/* `comm` is an integer, or mpi_f08's type with that one member, or NULL for anything else. */
static MPI_Comm comm_of(const MPI_Fint *comm)
{
    return comm && halogen_check_mpi_is_running() == HALOGEN_OK ? MPI_Comm_f2c(*comm)
                                                                : MPI_COMM_NULL;
}

static halogen_status blame_comm(const MPI_Fint *comm, halogen_status status)
{
    if (comm) return status;
    return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                        "the communicator must be a default integer or a type(MPI_Comm)");
}

halogen_status halogen_fortran_context_create(const halogen_mesh *mesh, const MPI_Fint *comm,
                                              const halogen_options *options,
                                              halogen_context **context)
{
    return blame_comm(comm, halogen_context_create(mesh, comm_of(comm), options, context));
}

halogen_status halogen_fortran_builder_finish(halogen_builder *builder, const MPI_Fint *comm,
                                              const halogen_options *options,
                                              halogen_context **context)
{
    return blame_comm(comm, halogen_builder_finish(builder, comm_of(comm), options, context));
}
