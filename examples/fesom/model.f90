! Usage: mpiexec -n N model MESH_FOLDER, where MESH_FOLDER has FESOM2's dist_N.
program model
    use mpi
    use exchanges
    use partition
    implicit none

    integer, parameter :: nl = 48 ! levels, which bound nl - 1 layers
    type(points) :: nodes, triangles
    real(8), allocatable, asynchronous :: ssh(:), temperature(:, :), salinity(:, :), w(:, :)
    real(8), allocatable :: uv_nodes(:, :, :), uv(:, :, :)
    integer, allocatable :: bottom(:)
    character(4096) :: folder
    type(halogen_stats) :: stats
    integer :: rank, ranks, error, wrong, step

    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
    if (command_argument_count() /= 1) error stop "usage: model MESH_FOLDER"
    call get_command_argument(1, folder)
    call read_partition(trim(folder), nodes, triangles)

    wrong = 0
    do step = 1, 3
        bottom = nodes%ids + step
        bottom(nodes%own + 1:) = -1
        ssh = reshape(computed(nodes, 1, 2), [nodes%count])
        temperature = computed(nodes, nl - 1, 3)
        salinity = computed(nodes, nl - 1, 4)
        w = computed(nodes, nl, 5)
        uv_nodes = reshape(computed(nodes, 2 * (nl - 1), 6), [2, nl - 1, nodes%count])
        uv = reshape(computed(triangles, 2 * (nl - 1), 7), [2, nl - 1, triangles%count])

        call exchange_nod(bottom, ssh)
        call exchange_nod_begin(temperature, salinity, w)
        call exchange_nod(uv_nodes(1, :, :))
        call exchange_nod(uv_nodes(2, :, :))
        call exchange_elem(uv)
        call exchange_nod_end()

        wrong = wrong + count(bottom /= nodes%ids + step)
        call compare(ssh, nodes, 1, 2)
        call compare(temperature, nodes, nl - 1, 3)
        call compare(salinity, nodes, nl - 1, 4)
        call compare(w, nodes, nl, 5)
        call compare(uv_nodes, nodes, 2 * (nl - 1), 6)
        call compare(uv, triangles, 2 * (nl - 1), 7)
    end do

    call MPI_Allreduce(MPI_IN_PLACE, wrong, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
    call halogen_group_get_stats(pending, stats)
    if (rank == 0) print '(i0, 3a, i0, a)', ranks, " ranks, ", &
        trim(merge("tables     ", "specialised", stats%uses_tables)), ": ", wrong, " wrong values"
    call halogen_context_destroy(context)
    call MPI_Finalize(error)
    if (wrong /= 0) error stop 1

contains

    ! A whole number that tells the points, the levels, the fields and the steps apart.
    function exact(at, levels, field) result(values)
        type(points), intent(in) :: at
        integer, intent(in) :: levels, field
        real(8) :: values(levels, at%count)
        integer :: level
        do level = 1, levels
            values(level, :) = (100.0_8 * at%ids + level) * 32 + 4 * field + step
        end do
    end function

    ! A rank computes only its own points.
    function computed(at, levels, field) result(values)
        type(points), intent(in) :: at
        integer, intent(in) :: levels, field
        real(8) :: values(levels, at%count)
        values = exact(at, levels, field)
        values(:, at%own + 1:) = -1
    end function

    subroutine compare(values, at, levels, field)
        type(points), intent(in) :: at
        integer, intent(in) :: levels, field
        real(8), intent(in) :: values(levels, at%count)
        wrong = wrong + count(abs(values - exact(at, levels, field)) > 0)
    end subroutine
end program
