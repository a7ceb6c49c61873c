! Usage: slips shapes|padded|built|teams|updates|groups|lists|stop
program slips
    use checks
    use refusals
    use shapes
    use slab_halogen
    use uneven_halogen
    implicit none

    type(halogen_context) :: context
    character(16) :: subject
    real :: short(9)

    call get_command_argument(1, subject)
    call begin()
    if (subject == "built") then
        call build()
    else if (subject == "padded") then
        call halogen_context_create(uneven_mesh(), MPI_COMM_WORLD, context)
    else
        call halogen_context_create(slab_mesh(), MPI_COMM_WORLD, context)
    end if
    select case (subject)
    case ("shapes"); call try_shapes(context)
    case ("padded"); call try_padded_shapes(context)
    case ("built"); call try_built_shapes(context)
    case ("teams"); call try_teams_that_disagree(context)
    case ("updates"); call try_updates(context)
    case ("groups"); call try_groups(context)
    case ("lists"); call try_lists(context)
    case ("stop"); call halogen_update(context, "nodes", short)
    case default; error stop 4
    end select
    call finish(context)

contains

    subroutine build()
        type(halogen_builder) :: builder
        call halogen_builder_create(slab_mesh(), 1, builder)
        call halogen_builder_points(builder, rank, "cell", 70)
        call halogen_builder_points(builder, rank, "node", 10)
        call halogen_builder_send(builder, "cells", rank, 1 - rank, [29])
        call halogen_builder_receive(builder, "cells", 1 - rank, rank, [31])
        call halogen_builder_finish(builder, MPI_COMM_WORLD, context)
    end subroutine
end program
