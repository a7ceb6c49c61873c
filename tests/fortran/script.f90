! Makes the updates of `cases.inc`, which tests/support/fortran_calls.py writes. All arrays of
! domain D lie in the file `before.D`, and go to `after.D`.
! Usage: script update|team|device|group|group_team|group_device
program script
    use checks
    use patches_halogen
    implicit none

    type :: memory
        integer(c_int8_t), pointer :: host(:), bytes(:)
        integer :: used = 0
    end type

    type(halogen_context) :: context
    type(halogen_group) :: group
    type(halogen_array) :: lists(patches_domain_count, 30)
    type(memory) :: memories(patches_domain_count)
    character(16) :: way
    logical :: on_device
    integer :: held, place, n, nx, ny, m

    call get_command_argument(1, way)
    on_device = index(way, "device") > 0
    call begin()
    call halogen_context_create(patches_mesh(), MPI_COMM_WORLD, context)
    call halogen_group_create(context, group)
    held = halogen_local_count(context)
    do place = 1, held
        call load(memories(place))
    end do
    if (held == 0) allocate (memories(1)%bytes(1))
    call all_cases()
    do place = 1, held
        call store(memories(place))
    end do
    call halogen_group_destroy(group)
    call finish(context)

contains

    include "cases.inc"

    integer function opened(name) result(unit)
        character(*), intent(in) :: name
        open (newunit=unit, file=name//achar(iachar("0") + halogen_local_domain(context, place)), &
            access="stream")
    end function

    subroutine load(its)
        type(memory), intent(inout) :: its
        integer :: unit, length
        unit = opened("before.")
        inquire (unit, size=length)
        allocate (its%host(length))
        read (unit) its%host
        close (unit)
        its%bytes => its%host
        if (on_device) &
            call c_f_pointer(to_device(c_loc(its%host), int(length, c_size_t)), its%bytes, [length])
    end subroutine

    subroutine store(its)
        type(memory), intent(inout) :: its
        integer :: unit
        if (on_device) &
            call from_device(c_loc(its%host), c_loc(its%bytes), size(its%host, kind=c_size_t))
        unit = opened("after.")
        write (unit) its%host
        close (unit)
    end subroutine

    ! A rank that holds no domain has arrays with no points.
    subroutine set_extents()
        integer :: domain, cells(2)
        domain = halogen_local_domain(context, place)
        cells = patches_cell_shape(domain)
        nx = cells(1)
        ny = cells(2)
        n = nx * ny
        m = patches_edge_points(domain)
    end subroutine

    type(c_ptr) function next(extents, value_bytes)
        integer, intent(in) :: extents(:), value_bytes
        associate (its => memories(place))
            next = c_loc(its%bytes(its%used + 1))
            if (held > 0) its%used = its%used + (product(extents) * value_bytes + 15) / 16 * 16
        end associate
    end function

    subroutine run_group()
        logical :: done
        select case (way)
        case ("group")
            call halogen_group_start(group)
            done = .false.
            do while (.not. done)
                call halogen_group_test(group, done)
            end do
        case ("group_team")
            !$omp parallel
            call halogen_group_start_team(group, team())
            call halogen_group_wait_team(group, team())
            !$omp end parallel
        case ("group_device")
            call halogen_group_start_device(group, stream)
            call halogen_group_wait(group)
        end select
    end subroutine
end program
