program coupler
    use mpi
    use halogen
    use loop_halogen
    implicit none
    type(halogen_context) :: context
    integer :: h(4), domain, error
    call MPI_Init(error)
    call halogen_context_create(loop_mesh(), MPI_COMM_WORLD, context)
    domain = halogen_local_domain(context, 1)
    h = [0, 1, 2, 0] + 2 * domain
    call ocean_step(context, h)
    if (domain == 0) print *, h
    call halogen_context_destroy(context)
    call MPI_Finalize(error)
end program
