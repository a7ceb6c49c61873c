! Written by halogen. Do not edit: change the description and generate again.
module ocean_halogen
    use, intrinsic :: iso_c_binding
    use halogen
    implicit none
    private

    public :: ocean_mesh
    integer, parameter, public :: ocean_domain_count = 2
    public :: ocean_cell_points
    public :: ocean_edge_points

    interface
        type(c_ptr) function halogen_c_mesh() &
            bind(c, name="ocean_mesh_address")
            import
        end function

        pure integer(c_int64_t) function halogen_c_size(list, domain, axis) &
            bind(c, name="ocean_size_in")
            import
            integer(c_int), value :: list, domain, axis
        end function
    end interface

    ! dynamics: copy.
    !   float64 h(cell points, 79) on cell_halo
    !   float64 u(edge points, 79) on edge_halo, a vector
    public :: ocean_dynamics_create
    public :: ocean_dynamics_start
    interface ocean_dynamics_start
        module procedure start_1, start_lists_1
    end interface
    public :: ocean_dynamics_start_team
    interface ocean_dynamics_start_team
        module procedure start_team_1, start_team_lists_1
    end interface

    interface
        integer(c_int) function c_create_1(context, exchange) &
            bind(c, name="ocean_dynamics_create")
            import
            type(c_ptr), value :: context
            type(c_ptr), intent(out) :: exchange
        end function

        integer(c_int) function c_start_1(exchange, h_field, u_field) &
            bind(c, name="ocean_dynamics_start")
            import
            type(c_ptr), value :: exchange
            type(c_ptr), intent(in) :: h_field(*)
            type(c_ptr), intent(in) :: u_field(*)
        end function

        integer(c_int) function c_start_team_1(exchange, team, h_field, u_field) &
            bind(c, name="ocean_dynamics_start_team")
            import
            type(c_ptr), value :: exchange
            type(halogen_team), value :: team
            type(c_ptr), intent(in) :: h_field(*)
            type(c_ptr), intent(in) :: u_field(*)
        end function
    end interface

    ! tracers: copy.
    !   float32 q(5, nlev, cell points) on cell_halo
    public :: ocean_tracers_create
    public :: ocean_tracers_start
    interface ocean_tracers_start
        module procedure start_2, start_lists_2
    end interface
    public :: ocean_tracers_start_team
    interface ocean_tracers_start_team
        module procedure start_team_2, start_team_lists_2
    end interface

    interface
        integer(c_int) function c_create_2(context, nlev_extent, exchange) &
            bind(c, name="ocean_tracers_create")
            import
            type(c_ptr), value :: context
            integer(c_int), value :: nlev_extent
            type(c_ptr), intent(out) :: exchange
        end function

        integer(c_int) function c_start_2(exchange, q_field) &
            bind(c, name="ocean_tracers_start")
            import
            type(c_ptr), value :: exchange
            type(c_ptr), intent(in) :: q_field(*)
        end function

        integer(c_int) function c_start_team_2(exchange, team, q_field) &
            bind(c, name="ocean_tracers_start_team")
            import
            type(c_ptr), value :: exchange
            type(halogen_team), value :: team
            type(c_ptr), intent(in) :: q_field(*)
        end function
    end interface

contains

    type(halogen_mesh) function ocean_mesh() result(mesh)
        mesh = halogen_mesh(halogen_c_mesh(), 2)
    end function

    pure function ocean_cell_points(domain) result(found)
        integer, intent(in) :: domain
        integer :: found
        found = int(halogen_c_size(0_c_int, int(domain, c_int), 0_c_int), kind(found))
    end function

    pure function ocean_edge_points(domain) result(found)
        integer, intent(in) :: domain
        integer :: found
        found = int(halogen_c_size(1_c_int, int(domain, c_int), 0_c_int), kind(found))
    end function

    subroutine ocean_dynamics_create(context, exchange, status)
        type(halogen_context), intent(in) :: context
        type(halogen_exchange), intent(out) :: exchange
        integer, intent(out), optional :: status
        integer(c_int) :: code, place, domain
        code = c_create_1(context%handle, exchange%handle)
        do place = 1, halogen_list_length(exchange%handle)
            domain = halogen_local_domain(context, place)
            call halogen_declare(exchange, 0, place, &
                [-1, 79], &
                [halogen_c_size(0, domain, 0)])
            call halogen_declare(exchange, 1, place, &
                [-1, 79], &
                [halogen_c_size(1, domain, 0)])
        end do
        call halogen_report(code, status)
    end subroutine

    recursive subroutine start_lists_1(exchange, h_field, u_field, status)
        type(halogen_exchange), intent(in) :: exchange
        type(halogen_array), intent(in) :: h_field(:)
        type(halogen_array), intent(in) :: u_field(:)
        integer, intent(out), optional :: status
        type(c_ptr) :: addresses(halogen_list_length(exchange%handle), 2)
        integer(c_int) :: code
        code = HALOGEN_OK
        call halogen_take(exchange, 0, 0, h_field, addresses(:, 1), code)
        call halogen_take(exchange, 1, 0, u_field, addresses(:, 2), code)
        if (code == HALOGEN_OK) code = c_start_1( &
            exchange%handle, addresses(:, 1), addresses(:, 2))
        call halogen_report(code, status)
    end subroutine

    recursive subroutine start_1(exchange, h_field, u_field, status) bind(c, name="")
        type(halogen_exchange), intent(in) :: exchange
        real(c_double), intent(inout), target, asynchronous :: h_field(..)
        real(c_double), intent(inout), target, asynchronous :: u_field(..)
        integer(c_int), intent(out), optional :: status
        call start_lists_1(exchange, [halogen_array(h_field)], [halogen_array(u_field)], status)
    end subroutine

    recursive subroutine start_team_lists_1(exchange, team, h_field, u_field, status)
        type(halogen_exchange), intent(in) :: exchange
        type(halogen_team), intent(in) :: team
        type(halogen_array), intent(in) :: h_field(:)
        type(halogen_array), intent(in) :: u_field(:)
        integer, intent(out), optional :: status
        type(c_ptr) :: addresses(halogen_list_length(exchange%handle), 2)
        integer(c_int) :: code
        code = HALOGEN_OK
        if (team%thread == 0) then
            call halogen_take(exchange, 0, 0, h_field, addresses(:, 1), code)
            call halogen_take(exchange, 1, 0, u_field, addresses(:, 2), code)
        end if
        if (code /= HALOGEN_OK) then
            call halogen_report(halogen_refuse_team(exchange%handle, team), status)
            return
        end if
        code = c_start_team_1(exchange%handle, team, addresses(:, 1), addresses(:, 2))
        call halogen_report(code, status)
    end subroutine

    recursive subroutine start_team_1(exchange, team, h_field, u_field, status) bind(c, name="")
        type(halogen_exchange), intent(in) :: exchange
        type(halogen_team), intent(in) :: team
        real(c_double), intent(inout), target, asynchronous :: h_field(..)
        real(c_double), intent(inout), target, asynchronous :: u_field(..)
        integer(c_int), intent(out), optional :: status
        call start_team_lists_1( &
            exchange, team, [halogen_array(h_field)], [halogen_array(u_field)], status)
    end subroutine

    subroutine ocean_tracers_create(context, nlev_extent, exchange, status)
        type(halogen_context), intent(in) :: context
        integer, intent(in) :: nlev_extent
        type(halogen_exchange), intent(out) :: exchange
        integer, intent(out), optional :: status
        integer(c_int) :: code, place, domain
        code = c_create_2(context%handle, int(nlev_extent, c_int), exchange%handle)
        do place = 1, halogen_list_length(exchange%handle)
            domain = halogen_local_domain(context, place)
            call halogen_declare(exchange, 0, place, &
                [5, nlev_extent, -1], &
                [halogen_c_size(0, domain, 0)])
        end do
        call halogen_report(code, status)
    end subroutine

    recursive subroutine start_lists_2(exchange, q_field, status)
        type(halogen_exchange), intent(in) :: exchange
        type(halogen_array), intent(in) :: q_field(:)
        integer, intent(out), optional :: status
        type(c_ptr) :: addresses(halogen_list_length(exchange%handle), 1)
        integer(c_int) :: code
        code = HALOGEN_OK
        call halogen_take(exchange, 0, 1, q_field, addresses(:, 1), code)
        if (code == HALOGEN_OK) code = c_start_2(exchange%handle, addresses(:, 1))
        call halogen_report(code, status)
    end subroutine

    recursive subroutine start_2(exchange, q_field, status) bind(c, name="")
        type(halogen_exchange), intent(in) :: exchange
        real(c_float), intent(inout), target, asynchronous :: q_field(..)
        integer(c_int), intent(out), optional :: status
        call start_lists_2(exchange, [halogen_array(q_field)], status)
    end subroutine

    recursive subroutine start_team_lists_2(exchange, team, q_field, status)
        type(halogen_exchange), intent(in) :: exchange
        type(halogen_team), intent(in) :: team
        type(halogen_array), intent(in) :: q_field(:)
        integer, intent(out), optional :: status
        type(c_ptr) :: addresses(halogen_list_length(exchange%handle), 1)
        integer(c_int) :: code
        code = HALOGEN_OK
        if (team%thread == 0) then
            call halogen_take(exchange, 0, 1, q_field, addresses(:, 1), code)
        end if
        if (code /= HALOGEN_OK) then
            call halogen_report(halogen_refuse_team(exchange%handle, team), status)
            return
        end if
        code = c_start_team_2(exchange%handle, team, addresses(:, 1))
        call halogen_report(code, status)
    end subroutine

    recursive subroutine start_team_2(exchange, team, q_field, status) bind(c, name="")
        type(halogen_exchange), intent(in) :: exchange
        type(halogen_team), intent(in) :: team
        real(c_float), intent(inout), target, asynchronous :: q_field(..)
        integer(c_int), intent(out), optional :: status
        call start_team_lists_2(exchange, team, [halogen_array(q_field)], status)
    end subroutine
end module
