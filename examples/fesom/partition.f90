! Reads this rank's files in FESOM2's folder dist_N, and gives their lists to halogen.
module partition
    use mpi
    use exchanges
    use ocean_halogen
    implicit none
    private
    public :: read_partition

    ! One rank's nodes or triangles: its own first, then those of the halo.
    type, public :: points
        integer :: own, count
        integer, allocatable :: ids(:)
    end type

    ! The points for peer `i` are list(starts(i):starts(i + 1) - 1).
    type :: peer_lists
        integer, allocatable :: peers(:), starts(:), list(:)
    end type

    integer :: rank, ranks

contains

    subroutine read_partition(folder, nodes, triangles)
        character(*), intent(in) :: folder
        type(points), intent(out) :: nodes, triangles
        type(halogen_builder) :: builder
        type(peer_lists) :: received(3), sent(3)
        integer :: unit, error, i
        call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
        call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)

        unit = opened(folder, "my_list")
        call read_points(unit, 1, nodes)
        call read_points(unit, 2, triangles)
        close (unit)
        ! For the nodes, the first ring of triangles, and both rings.
        unit = opened(folder, "com_info")
        do i = 1, 3
            call read_lists(unit, received(i))
            call read_lists(unit, sent(i))
        end do
        close (unit)

        ! Each rank is one domain, and the lists count from 1.
        call halogen_builder_create(ocean_mesh(), 1, builder)
        call halogen_builder_points(builder, rank, "node", nodes%count)
        call halogen_builder_points(builder, rank, "triangle", triangles%count)
        call give_lists(builder, "nodes", received(1), sent(1))
        call give_lists(builder, "triangles", received(3), sent(3))
        call halogen_builder_finish(builder, MPI_COMM_WORLD, context)
        call halogen_group_create(context, pending)
    end subroutine

    subroutine give_lists(builder, pattern, received, sent)
        type(halogen_builder), intent(in) :: builder
        character(*), intent(in) :: pattern
        type(peer_lists), intent(in) :: received, sent
        integer :: i
        do i = 1, size(received%peers)
            call halogen_builder_receive(builder, pattern, received%peers(i), rank, &
                received%list(received%starts(i):received%starts(i + 1) - 1))
        end do
        do i = 1, size(sent%peers)
            call halogen_builder_send(builder, pattern, rank, sent%peers(i), &
                sent%list(sent%starts(i):sent%starts(i + 1) - 1))
        end do
    end subroutine

    integer function opened(folder, name) result(unit)
        character(*), intent(in) :: folder, name
        character(len(folder) + 64) :: path
        integer :: its_rank
        write (path, '(2a, i0, 2a, i5.5, a)') folder, "/dist_", ranks, "/", name, rank, ".out"
        open (newunit=unit, file=path, status="old", action="read")
        read (unit, *) its_rank
        if (its_rank /= rank) error stop "a file of the mesh belongs to another rank"
    end function

    subroutine read_points(unit, rings, found)
        integer, intent(in) :: unit, rings
        type(points), intent(out) :: found
        integer :: halo(rings)
        read (unit, *) found%own, halo
        found%count = found%own + sum(halo)
        allocate (found%ids(found%count))
        read (unit, *) found%ids
    end subroutine

    subroutine read_lists(unit, found)
        integer, intent(in) :: unit
        type(peer_lists), intent(out) :: found
        integer :: count
        read (unit, *) count
        allocate (found%peers(count), found%starts(count + 1))
        read (unit, *) found%peers, found%starts
        allocate (found%list(found%starts(count + 1) - 1))
        read (unit, *) found%list
    end subroutine
end module
