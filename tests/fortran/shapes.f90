! The shapes that the starts of slips.yaml take and refuse, on one rank through lists or on two.
module shapes
    use checks
    use slab_halogen
    use slab_halogen_device
    use uneven_halogen
    implicit none
    private
    public :: try_shapes, try_padded_shapes, try_built_shapes, try_teams_that_disagree

    integer, parameter :: room = 1000
    type(halogen_exchange) :: exchange
    real(c_double), target :: memory(room, 2)
    character(:), allocatable :: name
    integer :: held, domains(2)

    ! Where the values that a round moves are, counted in memory.
    integer, allocatable :: sources(:), halos(:)

contains

    subroutine choose(context, its_name, its_sources, its_halos)
        type(halogen_context), intent(in) :: context
        character(*), intent(in) :: its_name
        integer, intent(in) :: its_sources(:), its_halos(:)
        integer :: place
        held = halogen_local_count(context)
        domains = [(halogen_local_domain(context, place), place=1, 2)]
        name = its_name
        sources = its_sources
        halos = its_halos
    end subroutine

    function first_values(domain) result(values)
        integer, intent(in) :: domain
        real(c_double) :: values(room)
        integer :: i
        values = [(i + room * domain, i=1, room)]
    end function

    subroutine fill()
        integer :: place
        do place = 1, held
            memory(:, place) = first_values(domains(place))
        end do
    end subroutine

    subroutine verify(was_exchanged)
        logical, intent(in) :: was_exchanged
        real(c_double) :: wanted(room), other(room)
        integer :: place
        do place = 1, held
            wanted = first_values(domains(place))
            other = first_values(1 - domains(place))
            if (was_exchanged) wanted(halos) = other(sources)
            call expect(all(nint(memory(:, place)) == nint(wanted)), "the values of "//name)
        end do
    end subroutine

    ! `way` is 1 for a plain start, 2 for a team's and 3 for one on device arrays.
    subroutine start_plane(way, array, status)
        integer, intent(in) :: way
        real(c_double), target :: array(:, :, :)
        integer, intent(out) :: status
        if (way == 1) call slab_plane_start(exchange, array, status)
        if (way == 2) call slab_plane_start_team(exchange, team(), array, status)
        if (way == 3) call slab_plane_start_device(exchange, stream, array, status)
    end subroutine

    subroutine start_lists(way, list, status)
        integer, intent(in) :: way
        type(halogen_array), intent(in) :: list(:)
        integer, intent(out) :: status
        select case (name//achar(iachar("0") + way))
        case ("plane1"); call slab_plane_start(exchange, list, status)
        case ("plane2"); call slab_plane_start_team(exchange, team(), list, status)
        case ("plane3"); call slab_plane_start_device(exchange, stream, list, status)
        case ("column1"); call slab_column_start(exchange, list, status)
        case ("column2"); call slab_column_start_team(exchange, team(), list, status)
        case ("column3"); call slab_column_start_device(exchange, stream, list, status)
        case ("blocked1"); call slab_blocked_start(exchange, list, status)
        case ("blocked2"); call slab_blocked_start_team(exchange, team(), list, status)
        case ("blocked3"); call slab_blocked_start_device(exchange, stream, list, status)
        case default; error stop 4
        end select
    end subroutine

    type(halogen_array) function shaped(address, extents)
        type(c_ptr), intent(in) :: address
        integer, intent(in) :: extents(:)
        real(c_double), pointer :: one(:), two(:, :), three(:, :, :), four(:, :, :, :)
        select case (size(extents))
        case (1); call c_f_pointer(address, one, extents(:1)); shaped = halogen_array(one)
        case (2); call c_f_pointer(address, two, extents(:2)); shaped = halogen_array(two)
        case (3); call c_f_pointer(address, three, extents(:3)); shaped = halogen_array(three)
        case (4); call c_f_pointer(address, four, extents(:4)); shaped = halogen_array(four)
        end select
    end function

    ! In each way. With `right`, only the last array of the list has `extents`, and is refused.
    subroutine try(extents, right)
        integer, intent(in) :: extents(:)
        integer, intent(in), optional :: right(:)
        type(halogen_array) :: list(held)
        type(c_ptr) :: address
        real(c_double), pointer :: array(:, :, :)
        integer :: way, place, status
        do way = 1, 3
            call fill()
            address = c_loc(memory)
            if (way == 3) address = to_device(address, c_sizeof(memory))
            call c_f_pointer(address, array, [room, 1, 2])
            do place = 1, held
                list(place) = shaped(c_loc(array(1, 1, place)), extents)
                if (present(right) .and. place < held) &
                    list(place) = shaped(c_loc(array(1, 1, place)), right)
            end do
            if (held == 1 .and. name == "plane" .and. size(extents) == 3) then
                call c_f_pointer(address, array, extents(:3))
                call start_plane(way, array, status)
            else
                call start_lists(way, list, status)
            end if
            if (present(right)) then
                call refused(status, "for domain "//achar(iachar("0") + domains(held)))
                call refused(status, "its shape is "//text(extents)//", and the field's is "//text(right))
            else
                call expect(status == HALOGEN_OK, name//" to take "//text(extents))
                if (way == 2) call halogen_wait_team(exchange, team())
                if (way /= 2) call halogen_wait(exchange)
            end if
            if (way == 3) call from_device(c_loc(memory), address, c_sizeof(memory))
            call verify(.not. present(right))
        end do
    end subroutine

    function text(extents)
        integer, intent(in) :: extents(:)
        character(:), allocatable :: text
        character(60) :: line
        write (line, '(*(i0, :, ", "))') extents
        text = "("//trim(line)//")"
    end function

    subroutine try_shapes(context)
        type(halogen_context), intent(in) :: context
        integer :: i, status

        call slab_plane_create(context, exchange)
        call choose(context, "plane", [29, 89, 149], [31, 91, 151])
        call try([10, 6, 3])
        call try([60, 3])
        call try([10, 18])
        call try([5, 2, 6, 3])
        call try([10, 6, 1, 3])
        call try([180])
        call try([200])
        call try([10, 6, 4])
        call try([10, 6, 3, 2])
        call try([11, 6, 3], right=[10, 6, 3])
        call try([10, 7, 3], right=[10, 6, 3])
        call try([6, 10, 3], right=[10, 6, 3])
        call try([3, 10, 6], right=[10, 6, 3])
        call try([12, 5, 3], right=[10, 6, 3])
        call try([20, 3, 3], right=[10, 6, 3])
        call try([61, 3], right=[10, 6, 3])
        call try([3, 60], right=[10, 6, 3])
        call try([10, 6, 2], right=[10, 6, 3])
        call halogen_exchange_destroy(exchange)

        call slab_column_create(context, 47, exchange)
        call choose(context, "column", [(47 + i, i=1, 47)], [(9 * 47 + i, i=1, 47)])
        call try([47, 10])
        call try([47, 12])
        call try([47, 2, 5])
        call try([48, 10], right=[47, 10])
        call try([46, 11], right=[47, 10])
        call try([10, 47], right=[47, 10])
        call halogen_exchange_destroy(exchange)

        call slab_blocked_create(context, 4, exchange)
        call choose(context, "blocked", [(2 + 4 * i, 62 + 4 * i, i=0, 4)], &
            [(42 + 4 * i, 102 + 4 * i, i=0, 4)])
        call try([4, 5, 3, 2])
        call try([20, 3, 2])
        call try([4, 5, 3, 3])
        call try([4, 5, 4, 2], right=[4, 5, 3, 2])
        call try([4, 6, 3, 2], right=[4, 5, 3, 2])
        call try([5, 4, 3, 2], right=[4, 5, 3, 2])
        call halogen_exchange_destroy(exchange)

        call slab_plane_adjoint_create(context, exchange)
        call slab_plane_adjoint_start(exchange, [(shaped(c_loc(memory(1, i)), [11, 6, 3]), i=1, held)], status)
        call refused(status, "(11, 6, 3), and the field's is (10, 6, 3)")
        call halogen_exchange_destroy(exchange)

        call slab_blocked_create(context, 0, exchange, status)
        call refused(status, "nproma")
    end subroutine

    subroutine try_padded_shapes(context)
        type(halogen_context), intent(in) :: context
        integer :: status
        call uneven_padded_create(context, exchange)
        call uneven_padded_start(exchange, [shaped(c_loc(memory), [14, 2])], status)
        call refused(status, "(14, 2), and the field's is "//text([12 + rank, 2]))
        call uneven_padded_start(exchange, [shaped(c_loc(memory), [12 + rank, 2])])
        call halogen_wait(exchange)
        call halogen_exchange_destroy(exchange)

        ! The second component is planned as an array that starts later.
        call uneven_wind_create(context, exchange)
        call choose(context, "wind", [32, 42, 52, 2, 12, 22], [10, 20, 30, 40, 50, 60])
        call fill()
        call uneven_wind_start(exchange, [shaped(c_loc(memory), [10, 3])], status)
        call refused(status, "it has 30 values, and the exchange reaches 60")
        call uneven_wind_start(exchange, [shaped(c_loc(memory), [10, 2, 3])], status)
        call refused(status, "(10, 2, 3), and the field's is (10, 3, 2)")
        call uneven_wind_start(exchange, [shaped(c_loc(memory), [10, 3, 2])])
        call halogen_wait(exchange)
        call verify(.true.)
        call halogen_exchange_destroy(exchange)
    end subroutine

    ! The builder has given each domain 70 cells, which have no shape, and the same links.
    subroutine try_built_shapes(context)
        type(halogen_context), intent(in) :: context
        call slab_plane_create(context, exchange)
        call choose(context, "plane", [29, 99, 169], [31, 101, 171])
        call try([70, 3])
        call try([10, 7, 3])
        call try([10, 6, 4], right=[70, 3])
        call halogen_exchange_destroy(exchange)
    end subroutine

    ! One thread passes too short a section. Only thread 0's counts, and all get one status.
    subroutine try_teams_that_disagree(context)
        type(halogen_context), intent(in) :: context
        real(c_double), pointer :: array(:, :)
        type(halogen_team) :: mine
        integer :: odd_one, way, last, status, i
        call slab_column_create(context, 47, exchange)
        call choose(context, "column", [(47 + i, i=1, 47)], [(9 * 47 + i, i=1, 47)])
        array(1:47, 1:10) => memory(:, 1)
        do odd_one = 0, 1
            do way = 1, 2
                call fill()
                !$omp parallel private(mine, last, status) num_threads(2)
                mine = team()
                last = merge(5, 10, mine%thread == odd_one)
                if (way == 1) then
                    call slab_column_start_team(exchange, mine, array(:, :last), status)
                    if (status == HALOGEN_OK) call halogen_wait_team(exchange, mine)
                else
                    call halogen_update_team(context, mine, "nodes", array(:, :last), status=status)
                end if
                if (odd_one == 0) call refused(status, "(47, 5)")
                if (odd_one == 1) call expect(status == HALOGEN_OK, "thread 0's array to count")
                !$omp end parallel
                call verify(odd_one == 1)
            end do
        end do
        call halogen_exchange_destroy(exchange)
    end subroutine
end module
