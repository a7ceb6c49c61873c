! The halogen runtime for Fortran. halogen.h states what each call means.
!
! Every subroutine takes an optional `status` last. Without it, a failure prints its message and
! stops the program. Arrays of any rank need TS 29113. No module of MPI is needed.
module halogen
    use, intrinsic :: iso_c_binding
    use, intrinsic :: iso_fortran_env, only: error_unit
    implicit none
    private

    public :: halogen_context_create, halogen_context_destroy, halogen_exchange_destroy
    public :: halogen_local_count, halogen_local_domain, halogen_last_error
    public :: halogen_test, halogen_wait, halogen_wait_team, halogen_progress, halogen_get_stats
    public :: halogen_start_progress_thread, halogen_stop_progress_thread
    public :: halogen_builder_create, halogen_builder_points, halogen_builder_send
    public :: halogen_builder_receive, halogen_builder_ids, halogen_builder_finish, halogen_record
    public :: halogen_builder_grid, halogen_builder_block
    public :: halogen_shared_allocate, halogen_register_nccl, halogen_register_nvshmem
    public :: halogen_update, halogen_update_team, halogen_update_device
    public :: halogen_group_create, halogen_group_destroy, halogen_group_add
    public :: halogen_group_start, halogen_group_start_team, halogen_group_start_device
    public :: halogen_group_test, halogen_group_wait, halogen_group_wait_team
    public :: halogen_group_get_stats
    ! For generated modules.
    public :: halogen_declare, halogen_list_length, halogen_take, halogen_refuse_team, halogen_report

    integer, parameter, public :: HALOGEN_OK = 0, HALOGEN_ERROR_ARGUMENT = 1, &
        HALOGEN_ERROR_STATE = 2, HALOGEN_ERROR_MISMATCH = 3, HALOGEN_ERROR_MEMORY = 4, &
        HALOGEN_ERROR_LIMIT = 5, HALOGEN_ERROR_MPI = 6, HALOGEN_ERROR_DEVICE = 7, &
        HALOGEN_ERROR_TIMEOUT = 8, HALOGEN_ERROR_SOURCE_WRITTEN = 9, HALOGEN_ERROR_SYSTEM = 10
    integer, parameter, public :: HALOGEN_TRANSPORT_AUTO = 0, HALOGEN_TRANSPORT_MPI = 1, &
        HALOGEN_TRANSPORT_SHM = 2, HALOGEN_TRANSPORT_DIRECT = 3, HALOGEN_TRANSPORT_RMA = 4, &
        HALOGEN_TRANSPORT_NCCL = 5, HALOGEN_TRANSPORT_NVSHMEM = 6, HALOGEN_TRANSPORT_MOCK = 7
    integer, parameter, public :: HALOGEN_MESSAGES_PEER = 0, HALOGEN_MESSAGES_FIELD = 1, &
        HALOGEN_MESSAGES_CHUNK = 2
    integer, parameter, public :: HALOGEN_DEVICE_PLAIN = 0, HALOGEN_DEVICE_PIPELINED = 1, &
        HALOGEN_DEVICE_GRAPH = 2
    integer, parameter, public :: HALOGEN_GPU_AWARE_AUTO = 0, HALOGEN_GPU_AWARE_YES = 1, &
        HALOGEN_GPU_AWARE_NO = 2
    integer, parameter, public :: HALOGEN_ALL_THREADS = -1, HALOGEN_ANY_CORE = -1
    integer, parameter, public :: HALOGEN_COPY = 0, HALOGEN_ADD = 1, HALOGEN_MUL = 2, &
        HALOGEN_MIN = 3, HALOGEN_MAX = 4
    integer, parameter, public :: HALOGEN_POINTS_FASTEST = 1, HALOGEN_POINTS_SLOWEST = -1
    integer, parameter, public :: HALOGEN_WEST = 1, HALOGEN_EAST = 2, HALOGEN_SOUTH = 4, &
        HALOGEN_NORTH = 8, HALOGEN_BOTTOM = 16, HALOGEN_TOP = 32
    integer, parameter, public :: HALOGEN_NO_WALL = 0, HALOGEN_WALL_MIRROR = 1, &
        HALOGEN_WALL_NEAREST = 2
    integer, parameter, public :: HALOGEN_NO_FOLD = 0, HALOGEN_FOLD_NORTH_F = 1, &
        HALOGEN_FOLD_NORTH_T = 2, HALOGEN_FOLD_POLES = 3

    type, public :: halogen_mesh
        type(c_ptr) :: handle
        integer :: domain_count
    end type

    type, public, bind(c) :: halogen_context
        type(c_ptr) :: handle = c_null_ptr
    end type

    type, public, bind(c) :: halogen_exchange
        type(c_ptr) :: handle = c_null_ptr
    end type

    type, public, bind(c) :: halogen_group
        type(c_ptr) :: handle = c_null_ptr
    end type

    type, public :: halogen_builder
        type(c_ptr) :: handle = c_null_ptr
    end type

    ! In OpenMP: halogen_team(omp_get_thread_num(), omp_get_num_threads()).
    type, public, bind(c) :: halogen_team
        integer(c_int) :: thread, threads
    end type

    type, public :: halogen_options
        integer, allocatable :: domain_rank(:), local_domains(:)
        integer :: transport = 0, device_mode = 0, gpu_aware_mpi = 0, threads = 0
        logical :: synchronous_send = .false., timers = .false., tables = .false.
        integer :: messages = 0
        logical :: tune = .false.
    end type

    type, bind(c) :: c_options
        type(c_ptr) :: domain_rank = c_null_ptr, local_domains = c_null_ptr
        integer(c_int) :: transport = 0, device_mode = 0, gpu_aware_mpi = 0, threads = 0
        logical(c_bool) :: synchronous_send = .false., timers = .false., tables = .false.
        integer(c_int) :: messages = 0
        logical(c_bool) :: tune = .false.
    end type

    type, bind(c) :: c_grid
        integer(c_int) :: size(3) = 0, halo(3) = 0
        logical(c_bool) :: periodic(3) = .false.
        integer(c_int) :: fold = 0, west = 0, east = 0, south = 0, north = 0, bottom = 0, top = 0
        integer(c_int) :: block_size(3) = 0
        logical(c_bool) :: nonsymmetric = .false., without_corners = .false.
    end type

    type, public, bind(c) :: halogen_stats
        integer(c_int64_t) :: rounds, bytes_sent, bytes_received
        real(c_double) :: pack_seconds, local_seconds, wait_seconds, unpack_seconds
        integer(c_int) :: peer_count
        logical(c_bool) :: uses_tables
        type(c_ptr) :: way_on_node = c_null_ptr, way_off_node = c_null_ptr
        real(c_double) :: tuning_seconds = 0
    end type

    ! Where one domain's array is. A rank with several domains passes an array of these.
    type, public, bind(c) :: halogen_array
        type(c_ptr) :: address = c_null_ptr
        integer(c_int64_t) :: size = 0
        integer(c_int) :: type = -1
        logical(c_bool) :: is_contiguous = .true.
        integer(c_int) :: rank = 0, value_bytes = 0
        integer(c_int64_t) :: extents(15) = 0, byte_strides(15) = 0
    end type

    interface halogen_array
        module procedure described
    end interface

    interface halogen_context_create
        module procedure create_context
    end interface

    interface halogen_builder_finish
        module procedure finish_builder
    end interface

    abstract interface
        integer(c_int) function on_handle(handle) bind(c)
            import
            type(c_ptr), value :: handle
        end function

        integer(c_int) function with_number(handle, number) bind(c)
            import
            type(c_ptr), value :: handle
            integer(c_int), value :: number
        end function

        integer(c_int) function making_context(source, comm, options, context) bind(c)
            import
            type(c_ptr), value :: source, comm
            type(c_options), intent(in) :: options
            type(c_ptr), intent(out) :: context
        end function
    end interface

    procedure(making_context), bind(c, name="halogen_fortran_context_create") :: c_context_create
    procedure(making_context), bind(c, name="halogen_fortran_builder_finish") :: c_finish
    procedure(on_handle), bind(c, name="halogen_context_destroy") :: c_context_destroy
    procedure(on_handle), bind(c, name="halogen_exchange_destroy") :: c_exchange_destroy
    procedure(on_handle), bind(c, name="halogen_fortran_group_destroy") :: c_group_destroy
    procedure(on_handle), bind(c, name="halogen_group_wait") :: c_group_wait
    procedure(on_handle), bind(c, name="halogen_local_count") :: c_local_count
    procedure(on_handle), bind(c, name="halogen_wait") :: c_wait
    procedure(on_handle), bind(c, name="halogen_progress") :: c_progress
    procedure(on_handle), bind(c, name="halogen_stop_progress_thread") :: c_stop_thread
    procedure(with_number), bind(c, name="halogen_start_progress_thread") :: c_start_thread
    procedure(with_number), bind(c, name="halogen_local_domain") :: c_local_domain

    interface
        type(c_ptr) function c_last_error() bind(c, name="halogen_last_error")
            import
        end function

        integer(c_size_t) function c_length(text) bind(c, name="strlen")
            import
            type(c_ptr), value :: text
        end function

        logical(c_bool) function c_has_learned() bind(c, name="halogen_fortran_has_learned")
            import
        end function

        subroutine c_learn(section, a, b, c, d, e, f, g, h, i, list) &
            bind(c, name="halogen_fortran_learn")
            type(*), dimension(..) :: section, a, b, c, d, e, f, g, h, i, list
        end subroutine

        subroutine c_describe(array, found) bind(c, name="halogen_fortran_describe")
            import
            type(*), target, asynchronous :: array(..)
            type(halogen_array), intent(inout) :: found
        end subroutine

        subroutine c_declare(exchange, field, local, rank, axes, shape_length, shape) &
            bind(c, name="halogen_fortran_declare")
            import
            type(c_ptr), value :: exchange
            integer(c_int), value :: field, local, rank, shape_length
            integer(c_int), intent(in) :: axes(*)
            integer(c_int64_t), intent(in) :: shape(*)
        end subroutine

        pure integer(c_int) function halogen_list_length(exchange) &
            bind(c, name="halogen_fortran_list_length")
            import
            type(c_ptr), value :: exchange
        end function

        integer(c_int) function c_take(exchange, field, type, count, arrays, addresses) &
            bind(c, name="halogen_fortran_take")
            import
            type(c_ptr), value :: exchange
            integer(c_int), value :: field, type, count
            type(halogen_array), intent(in) :: arrays(*)
            type(c_ptr), intent(inout) :: addresses(*)
        end function

        integer(c_int) function halogen_refuse_team(exchange, team) &
            bind(c, name="halogen_fortran_refuse_team")
            import
            type(c_ptr), value :: exchange
            type(halogen_team), value :: team
        end function

        integer(c_int) function c_test(exchange, done) bind(c, name="halogen_test")
            import
            type(c_ptr), value :: exchange
            logical(c_bool), intent(inout) :: done
        end function

        integer(c_int) function c_wait_team(exchange, team) bind(c, name="halogen_wait_team")
            import
            type(c_ptr), value :: exchange
            type(halogen_team), value :: team
        end function

        integer(c_int) function c_stats(exchange, stats) bind(c, name="halogen_get_stats")
            import
            type(c_ptr), value :: exchange
            type(halogen_stats), intent(out) :: stats
        end function

        integer(c_int) function c_builder(mesh, base, builder) bind(c, name="halogen_builder_create")
            import
            type(c_ptr), value :: mesh
            integer(c_int), value :: base
            type(c_ptr), intent(out) :: builder
        end function

        integer(c_int) function c_give_grid(builder, grid) bind(c, name="halogen_builder_grid")
            import
            type(c_ptr), value :: builder
            type(c_grid), intent(in) :: grid
        end function

        integer(c_int) function c_block(builder, first, count) bind(c, name="halogen_builder_block")
            import
            type(c_ptr), value :: builder
            integer(c_int), intent(in) :: first(3), count(3)
        end function

        integer(c_int) function c_check_axes(builder, list, length) &
            bind(c, name="halogen_builder_check_axes")
            import
            type(c_ptr), value :: builder
            character(kind=c_char), intent(in) :: list(*)
            integer(c_int), value :: length
        end function

        integer(c_int) function c_points(builder, domain, location, count) &
            bind(c, name="halogen_builder_points")
            import
            type(c_ptr), value :: builder
            integer(c_int), value :: domain, count
            character(kind=c_char), intent(in) :: location(*)
        end function

        integer(c_int) function c_send(builder, pattern, from, to, count, htob) &
            bind(c, name="halogen_builder_send")
            import
            type(c_ptr), value :: builder
            character(kind=c_char), intent(in) :: pattern(*)
            integer(c_int), value :: from, to, count
            integer(c_int), intent(in) :: htob(*)
        end function

        integer(c_int) function c_receive(builder, pattern, from, to, count, btoh, sign) &
            bind(c, name="halogen_builder_receive")
            import
            type(c_ptr), value :: builder
            character(kind=c_char), intent(in) :: pattern(*)
            integer(c_int), value :: from, to, count
            integer(c_int), intent(in) :: btoh(*)
            integer(c_int), intent(in), optional :: sign(*)
        end function

        integer(c_int) function c_send_swapped(builder, pattern, from, to, count, htob) &
            bind(c, name="halogen_builder_send_swapped")
            import
            type(c_ptr), value :: builder
            character(kind=c_char), intent(in) :: pattern(*)
            integer(c_int), value :: from, to, count
            integer(c_int), intent(in) :: htob(*)
        end function

        integer(c_int) function c_receive_swapped(builder, pattern, from, to, count, btoh, sign) &
            bind(c, name="halogen_builder_receive_swapped")
            import
            type(c_ptr), value :: builder
            character(kind=c_char), intent(in) :: pattern(*)
            integer(c_int), value :: from, to, count
            integer(c_int), intent(in) :: btoh(*)
            integer(c_int), intent(in), optional :: sign(*)
        end function

        integer(c_int) function c_ids(builder, pattern, domain, ids, owned, orientation) &
            bind(c, name="halogen_builder_ids")
            import
            type(c_ptr), value :: builder
            character(kind=c_char), intent(in) :: pattern(*)
            integer(c_int), value :: domain
            integer(c_int64_t), intent(in) :: ids(*)
            integer(c_int), intent(in), optional :: owned(*), orientation(*)
        end function

        integer(c_int) function c_check_length(builder, pattern, domain, length, wanted) &
            bind(c, name="halogen_builder_check_length")
            import
            type(c_ptr), value :: builder
            character(kind=c_char), intent(in) :: pattern(*)
            integer(c_int), value :: domain, length, wanted
        end function

        subroutine halogen_register_nccl() bind(c)
        end subroutine

        subroutine halogen_register_nvshmem() bind(c)
        end subroutine

        integer(c_int) function c_allocate(context, bytes, memory) &
            bind(c, name="halogen_shared_allocate")
            import
            type(c_ptr), value :: context
            integer(c_size_t), value :: bytes
            type(c_ptr), intent(out) :: memory
        end function

        integer(c_int) function c_record(context, folder) bind(c, name="halogen_record")
            import
            type(c_ptr), value :: context
            character(kind=c_char), intent(in) :: folder(*)
        end function
    end interface

    ! Updates. Each array has any type and rank, or is a list of halogen_array. Only to a C function
    ! does gfortran pass `records%member` without copying it. The patterns are strings and the
    ! switches are logical, but not every compiler lets a C function say so.
    interface
        subroutine c_update(context, pattern, a1, a2, a3, a4, a5, a6, a7, &
            a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19, a20, a21, a22, a23, a24, &
            a25, a26, a27, a28, a29, a30, op, vector, reverse, partner, partner_pattern, nproma, &
            points, status, wire_float32, fill, depth, sides) &
            bind(c, name="halogen_fortran_update")
            import
            type(halogen_context), intent(in) :: context
            type(*), dimension(..), intent(in) :: pattern
            type(*), dimension(..), target, asynchronous :: a1
            type(*), dimension(..), target, asynchronous, optional :: a2, a3, a4, a5, a6, a7, a8, &
                a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19, a20, a21, a22, a23, a24, &
                a25, a26, a27, a28, a29, a30, partner
            type(*), dimension(..), intent(in), optional :: vector, reverse, partner_pattern, &
                wire_float32, fill
            integer(c_int), intent(in), optional :: op, nproma, points, depth, sides
            integer(c_int), intent(out), optional :: status
        end subroutine

        subroutine halogen_update_team(context, team, pattern, a1, a2, a3, a4, a5, a6, a7, &
            a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19, a20, a21, a22, a23, a24, &
            a25, a26, a27, a28, a29, a30, op, vector, reverse, partner, partner_pattern, nproma, &
            points, status, wire_float32, fill, depth, sides) &
            bind(c, name="halogen_fortran_update_team")
            import
            type(halogen_context), intent(in) :: context
            type(halogen_team), intent(in) :: team
            type(*), dimension(..), intent(in) :: pattern
            type(*), dimension(..), target, asynchronous :: a1
            type(*), dimension(..), target, asynchronous, optional :: a2, a3, a4, a5, a6, a7, a8, &
                a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19, a20, a21, a22, a23, a24, &
                a25, a26, a27, a28, a29, a30, partner
            type(*), dimension(..), intent(in), optional :: vector, reverse, partner_pattern, &
                wire_float32, fill
            integer(c_int), intent(in), optional :: op, nproma, points, depth, sides
            integer(c_int), intent(out), optional :: status
        end subroutine

        subroutine halogen_update_device(context, stream, pattern, a1, a2, a3, a4, a5, a6, a7, &
            a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19, a20, a21, a22, a23, a24, &
            a25, a26, a27, a28, a29, a30, op, vector, reverse, partner, partner_pattern, nproma, &
            points, status, wire_float32, fill, depth, sides) &
            bind(c, name="halogen_fortran_update_device")
            import
            type(halogen_context), intent(in) :: context
            integer(c_intptr_t), intent(in) :: stream
            type(*), dimension(..), intent(in) :: pattern
            type(*), dimension(..), target, asynchronous :: a1
            type(*), dimension(..), target, asynchronous, optional :: a2, a3, a4, a5, a6, a7, a8, &
                a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19, a20, a21, a22, a23, a24, &
                a25, a26, a27, a28, a29, a30, partner
            type(*), dimension(..), intent(in), optional :: vector, reverse, partner_pattern, &
                wire_float32, fill
            integer(c_int), intent(in), optional :: op, nproma, points, depth, sides
            integer(c_int), intent(out), optional :: status
        end subroutine

        subroutine halogen_group_add(group, pattern, a1, a2, a3, a4, a5, a6, a7, &
            a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19, a20, a21, a22, a23, a24, &
            a25, a26, a27, a28, a29, a30, op, vector, reverse, partner, partner_pattern, nproma, &
            points, status, wire_float32, fill, depth, sides) &
            bind(c, name="halogen_fortran_group_add")
            import
            type(halogen_group), intent(in) :: group
            type(*), dimension(..), intent(in) :: pattern
            type(*), dimension(..), target, asynchronous :: a1
            type(*), dimension(..), target, asynchronous, optional :: a2, a3, a4, a5, a6, a7, a8, &
                a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19, a20, a21, a22, a23, a24, &
                a25, a26, a27, a28, a29, a30, partner
            type(*), dimension(..), intent(in), optional :: vector, reverse, partner_pattern, &
                wire_float32, fill
            integer(c_int), intent(in), optional :: op, nproma, points, depth, sides
            integer(c_int), intent(out), optional :: status
        end subroutine

        subroutine halogen_group_start_device(group, stream, status) &
            bind(c, name="halogen_fortran_group_start_device")
            import
            type(halogen_group), intent(in) :: group
            integer(c_intptr_t), intent(in) :: stream
            integer(c_int), intent(out), optional :: status
        end subroutine

        integer(c_int) function c_group_create(context, group) &
            bind(c, name="halogen_fortran_group_create")
            import
            type(c_ptr), value :: context
            type(c_ptr), intent(out) :: group
        end function

        integer(c_int) function c_group_start(group, team) &
            bind(c, name="halogen_fortran_group_start")
            import
            type(c_ptr), value :: group
            type(halogen_team), intent(in), optional :: team
        end function

        type(c_ptr) function c_group(group) bind(c, name="halogen_fortran_c_group")
            import
            type(c_ptr), value :: group
        end function
    end interface

    procedure(c_test), bind(c, name="halogen_group_test") :: c_group_test
    procedure(c_wait_team), bind(c, name="halogen_group_wait_team") :: c_group_wait_team
    procedure(c_stats), bind(c, name="halogen_group_get_stats") :: c_group_stats

contains

    ! When gfortran passes `records%member` of an allocatable to a C function, it moves `records`
    ! itself. To this routine it passes a copy, which does no harm in a call that blocks.
    recursive subroutine halogen_update(context, pattern, a1, a2, a3, a4, a5, a6, a7, &
        a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19, a20, a21, a22, a23, a24, &
        a25, a26, a27, a28, a29, a30, op, vector, reverse, partner, partner_pattern, nproma, &
        points, status, wire_float32, fill, depth, sides)
        type(halogen_context), intent(in) :: context
        character(*), intent(in) :: pattern
        type(*), dimension(..), target, asynchronous :: a1
        type(*), dimension(..), target, asynchronous, optional :: a2, a3, a4, a5, a6, a7, a8, &
            a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19, a20, a21, a22, a23, a24, &
            a25, a26, a27, a28, a29, a30, partner
        logical, intent(in), optional :: vector, reverse, wire_float32
        character(*), intent(in), optional :: partner_pattern
        type(*), dimension(..), intent(in), optional :: fill
        integer(c_int), intent(in), optional :: op, nproma, points, depth, sides
        integer(c_int), intent(out), optional :: status
        call c_update(context, pattern, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, &
            a14, a15, a16, a17, a18, a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, &
            op, vector, reverse, partner, partner_pattern, nproma, points, status, wire_float32, &
            fill, depth, sides)
    end subroutine

    ! ---- Errors. What threads may call at once is recursive, which keeps its variables apart. ----

    recursive function halogen_last_error() result(message)
        character(:), allocatable :: message
        character(kind=c_char), pointer :: letters(:)
        call c_f_pointer(c_last_error(), letters, [c_length(c_last_error())])
        allocate (character(size(letters)) :: message)
        message = transfer(letters, message)
    end function

    recursive subroutine halogen_report(code, status)
        integer(c_int), intent(in) :: code
        integer, intent(out), optional :: status
        if (present(status)) then
            status = code
        else if (code /= HALOGEN_OK) then
            write (error_unit, '(2a)') "halogen: error: ", halogen_last_error()
            flush (error_unit)
            error stop 1
        end if
    end subroutine

    ! ---- Contexts ----

    type(c_ptr) function address_of(value)
        type(*), intent(in), target :: value
        address_of = c_loc(value)
    end function

    ! MPI defines mpi_f08's type(MPI_Comm) as one default integer, so either is read as that.
    ! Lists that are too short end in -1, which the runtime refuses on all ranks.
    subroutine make_context(make, source, domain_count, comm, context, options, status)
        procedure(making_context) :: make
        type(c_ptr), intent(in) :: source
        integer, intent(in) :: domain_count
        class(*), intent(in), target :: comm
        type(halogen_context), intent(out) :: context
        type(halogen_options), intent(in), optional :: options
        integer, intent(out), optional :: status
        type(c_options) :: given
        integer(c_int), allocatable, target :: ranks(:), locals(:)
        type(c_ptr) :: handle
        call show_samples()
        handle = c_null_ptr
        if (storage_size(comm) == storage_size(domain_count)) handle = address_of(comm)
        if (present(options)) then
            given = c_options(c_null_ptr, c_null_ptr, options%transport, options%device_mode, &
                options%gpu_aware_mpi, options%threads, logical(options%synchronous_send, c_bool), &
                logical(options%timers, c_bool), logical(options%tables, c_bool), options%messages, &
                logical(options%tune, c_bool))
            if (allocated(options%domain_rank)) then
                ranks = int([options%domain_rank, spread(-1, 1, domain_count + 1)], c_int)
                given%domain_rank = c_loc(ranks)
            end if
            if (allocated(options%local_domains)) then
                locals = int([options%local_domains, spread(-1, 1, domain_count + 1)], c_int)
                given%local_domains = c_loc(locals)
            end if
        end if
        call halogen_report(make(source, handle, given, context%handle), status)
    end subroutine

    subroutine create_context(mesh, comm, context, options, status)
        type(halogen_mesh), intent(in) :: mesh
        class(*), intent(in) :: comm
        type(halogen_context), intent(out) :: context
        type(halogen_options), intent(in), optional :: options
        integer, intent(out), optional :: status
        call make_context(c_context_create, mesh%handle, mesh%domain_count, comm, context, &
            options, status)
    end subroutine

    subroutine destroy(destroyer, handle, status)
        procedure(on_handle) :: destroyer
        type(c_ptr), intent(inout) :: handle
        integer, intent(out), optional :: status
        integer(c_int) :: code
        code = destroyer(handle)
        if (code /= HALOGEN_ERROR_STATE) handle = c_null_ptr
        call halogen_report(code, status)
    end subroutine

    subroutine halogen_context_destroy(context, status)
        type(halogen_context), intent(inout) :: context
        integer, intent(out), optional :: status
        call destroy(c_context_destroy, context%handle, status)
    end subroutine

    subroutine halogen_exchange_destroy(exchange, status)
        type(halogen_exchange), intent(inout) :: exchange
        integer, intent(out), optional :: status
        call destroy(c_exchange_destroy, exchange%handle, status)
    end subroutine

    recursive integer function halogen_local_count(context)
        type(halogen_context), intent(in) :: context
        halogen_local_count = c_local_count(context%handle)
    end function

    ! `place` counts from 1, and domains from 0.
    recursive integer function halogen_local_domain(context, place)
        type(halogen_context), intent(in) :: context
        integer, intent(in) :: place
        halogen_local_domain = c_local_domain(context%handle, int(place - 1, c_int))
    end function

    ! ---- Arrays. Only with bind(c) does gfortran pass `records%member` without copying it. ----

    ! From these, descriptor.c learns how this compiler describes an array.
    recursive subroutine show_samples()
        integer(c_int8_t), save :: bytes(413, 161), int8(1, 1, 1)
        integer(c_int16_t), save :: int16(1, 1, 1)
        integer(c_int32_t), save :: int32(1, 1, 1)
        integer(c_int64_t), save :: int64(1, 1, 1)
        real(c_float), save :: float32(1, 1, 1)
        real(c_double), save :: float64(1, 1, 1)
        complex(c_float_complex), save :: complex64(1, 1, 1)
        complex(c_double_complex), save :: complex128(1, 1, 1)
        logical, save :: logicals(1, 1, 1)
        type(halogen_array), save :: list(1, 1, 1)
        if (c_has_learned()) return
        call c_learn(bytes(::7, ::7), float64, float32, int64, int32, int16, int8, logicals, &
            complex128, complex64, list)
    end subroutine

    recursive type(halogen_array) function described(array) result(found) bind(c, name="")
        type(*), target, asynchronous :: array(..)
        call show_samples()
        call c_describe(array, found)
    end function

    ! `place` counts from 1. start.c says what the lists hold.
    subroutine halogen_declare(exchange, field, place, axes, shape)
        type(halogen_exchange), intent(in) :: exchange
        integer, intent(in) :: field, place, axes(:)
        integer(c_int64_t), intent(in) :: shape(:)
        call c_declare(exchange%handle, int(field, c_int), int(place - 1, c_int), &
            size(axes, kind=c_int), int(axes, c_int), size(shape, kind=c_int), shape)
    end subroutine

    recursive subroutine halogen_take(exchange, field, type, arrays, addresses, code)
        type(halogen_exchange), intent(in) :: exchange
        integer, intent(in) :: field, type
        type(halogen_array), intent(in) :: arrays(:)
        type(c_ptr), intent(inout) :: addresses(*)
        integer(c_int), intent(inout) :: code
        if (code /= HALOGEN_OK) return
        code = c_take(exchange%handle, int(field, c_int), int(type, c_int), &
            size(arrays, kind=c_int), arrays, addresses)
    end subroutine

    ! c_f_pointer makes an array of it. It lasts as long as the context.
    subroutine halogen_shared_allocate(context, bytes, memory, status)
        type(halogen_context), intent(in) :: context
        integer(c_size_t), intent(in) :: bytes
        type(c_ptr), intent(out) :: memory
        integer, intent(out), optional :: status
        call halogen_report(c_allocate(context%handle, bytes, memory), status)
    end subroutine

    ! ---- Rounds ----

    recursive subroutine halogen_test(exchange, done, status)
        type(halogen_exchange), intent(in) :: exchange
        logical, intent(out) :: done
        integer, intent(out), optional :: status
        logical(c_bool) :: answer
        answer = .false.
        call halogen_report(c_test(exchange%handle, answer), status)
        done = answer
    end subroutine

    recursive subroutine halogen_wait(exchange, status)
        type(halogen_exchange), intent(in) :: exchange
        integer, intent(out), optional :: status
        call halogen_report(c_wait(exchange%handle), status)
    end subroutine

    recursive subroutine halogen_wait_team(exchange, team, status)
        type(halogen_exchange), intent(in) :: exchange
        type(halogen_team), intent(in) :: team
        integer, intent(out), optional :: status
        call halogen_report(c_wait_team(exchange%handle, team), status)
    end subroutine

    recursive subroutine halogen_progress(context, status)
        type(halogen_context), intent(in) :: context
        integer, intent(out), optional :: status
        call halogen_report(c_progress(context%handle), status)
    end subroutine

    subroutine halogen_start_progress_thread(context, core, status)
        type(halogen_context), intent(in) :: context
        integer, intent(in) :: core
        integer, intent(out), optional :: status
        call halogen_report(c_start_thread(context%handle, int(core, c_int)), status)
    end subroutine

    subroutine halogen_stop_progress_thread(context, status)
        type(halogen_context), intent(in) :: context
        integer, intent(out), optional :: status
        call halogen_report(c_stop_thread(context%handle), status)
    end subroutine

    subroutine halogen_get_stats(exchange, stats, status)
        type(halogen_exchange), intent(in) :: exchange
        type(halogen_stats), intent(out) :: stats
        integer, intent(out), optional :: status
        call halogen_report(c_stats(exchange%handle, stats), status)
    end subroutine

    ! ---- Groups ----

    subroutine halogen_group_create(context, group, status)
        type(halogen_context), intent(in) :: context
        type(halogen_group), intent(out) :: group
        integer, intent(out), optional :: status
        call show_samples()
        call halogen_report(c_group_create(context%handle, group%handle), status)
    end subroutine

    subroutine halogen_group_destroy(group, status)
        type(halogen_group), intent(inout) :: group
        integer, intent(out), optional :: status
        call destroy(c_group_destroy, group%handle, status)
    end subroutine

    recursive subroutine halogen_group_start(group, status)
        type(halogen_group), intent(in) :: group
        integer, intent(out), optional :: status
        call halogen_report(c_group_start(group%handle), status)
    end subroutine

    recursive subroutine halogen_group_start_team(group, team, status)
        type(halogen_group), intent(in) :: group
        type(halogen_team), intent(in) :: team
        integer, intent(out), optional :: status
        call halogen_report(c_group_start(group%handle, team), status)
    end subroutine

    recursive subroutine halogen_group_test(group, done, status)
        type(halogen_group), intent(in) :: group
        logical, intent(out) :: done
        integer, intent(out), optional :: status
        logical(c_bool) :: answer
        answer = .false.
        call halogen_report(c_group_test(c_group(group%handle), answer), status)
        done = answer
    end subroutine

    recursive subroutine halogen_group_wait(group, status)
        type(halogen_group), intent(in) :: group
        integer, intent(out), optional :: status
        call halogen_report(c_group_wait(c_group(group%handle)), status)
    end subroutine

    recursive subroutine halogen_group_wait_team(group, team, status)
        type(halogen_group), intent(in) :: group
        type(halogen_team), intent(in) :: team
        integer, intent(out), optional :: status
        call halogen_report(c_group_wait_team(c_group(group%handle), team), status)
    end subroutine

    subroutine halogen_group_get_stats(group, stats, status)
        type(halogen_group), intent(in) :: group
        type(halogen_stats), intent(out) :: stats
        integer, intent(out), optional :: status
        call halogen_report(c_group_stats(c_group(group%handle), stats), status)
    end subroutine

    ! ---- Run-time meshes ----

    subroutine halogen_builder_create(mesh, index_base, builder, status)
        type(halogen_mesh), intent(in) :: mesh
        integer, intent(in) :: index_base
        type(halogen_builder), intent(out) :: builder
        integer, intent(out), optional :: status
        call halogen_report(c_builder(mesh%handle, int(index_base, c_int), builder%handle), status)
    end subroutine

    ! A list with a value for each of the grid's axes, as C has it.
    subroutine take_axes(builder, name, given, taken, code)
        type(halogen_builder), intent(in) :: builder
        character(*), intent(in) :: name
        integer, intent(in) :: given(:)
        integer(c_int), intent(out) :: taken(3)
        integer(c_int), intent(inout) :: code
        taken = 0
        if (code /= HALOGEN_OK) return
        code = c_check_axes(builder%handle, name//c_null_char, size(given, kind=c_int))
        if (code == HALOGEN_OK) taken(:size(given)) = int(given, c_int)
    end subroutine

    subroutine halogen_builder_grid(builder, size, halo, periodic, fold, west, east, south, north, &
        bottom, top, block_size, symmetric, corners, status)
        type(halogen_builder), intent(in) :: builder
        integer, intent(in) :: size(:), halo(:)
        logical, intent(in), optional :: periodic(:), symmetric, corners
        integer, intent(in), optional :: fold, west, east, south, north, bottom, top, block_size(:)
        integer, intent(out), optional :: status
        type(c_grid) :: grid
        integer(c_int) :: code, wraps(3)
        code = HALOGEN_OK
        wraps = 0
        call take_axes(builder, "size", size, grid%size, code)
        call take_axes(builder, "halo", halo, grid%halo, code)
        if (present(periodic)) call take_axes(builder, "periodic", merge(1, 0, periodic), wraps, code)
        if (present(block_size)) call take_axes(builder, "block_size", block_size, grid%block_size, code)
        grid%periodic = wraps /= 0
        if (present(fold)) grid%fold = fold
        if (present(west)) grid%west = west
        if (present(east)) grid%east = east
        if (present(south)) grid%south = south
        if (present(north)) grid%north = north
        if (present(bottom)) grid%bottom = bottom
        if (present(top)) grid%top = top
        if (present(symmetric)) grid%nonsymmetric = .not. symmetric
        if (present(corners)) grid%without_corners = .not. corners
        if (code == HALOGEN_OK) code = c_give_grid(builder%handle, grid)
        call halogen_report(code, status)
    end subroutine

    subroutine halogen_builder_block(builder, first, count, status)
        type(halogen_builder), intent(in) :: builder
        integer, intent(in) :: first(:), count(:)
        integer, intent(out), optional :: status
        integer(c_int) :: code, firsts(3), counts(3)
        code = HALOGEN_OK
        call take_axes(builder, "first", first, firsts, code)
        call take_axes(builder, "count", count, counts, code)
        if (code == HALOGEN_OK) code = c_block(builder%handle, firsts, counts)
        call halogen_report(code, status)
    end subroutine

    subroutine halogen_builder_points(builder, domain, location, count, status)
        type(halogen_builder), intent(in) :: builder
        integer, intent(in) :: domain, count
        character(*), intent(in) :: location
        integer, intent(out), optional :: status
        call halogen_report(c_points(builder%handle, int(domain, c_int), &
            trim(location)//c_null_char, int(count, c_int)), status)
    end subroutine

    subroutine halogen_builder_send(builder, pattern, from, to, htob, status, swap)
        type(halogen_builder), intent(in) :: builder
        character(*), intent(in) :: pattern
        integer, intent(in) :: from, to, htob(:)
        integer, intent(out), optional :: status
        logical, intent(in), optional :: swap
        procedure(c_send), pointer :: send
        send => c_send
        if (present(swap)) then
            if (swap) send => c_send_swapped
        end if
        call halogen_report(send(builder%handle, trim(pattern)//c_null_char, int(from, c_int), &
            int(to, c_int), size(htob, kind=c_int), int(htob, c_int)), status)
    end subroutine

    ! `wanted` is -1 for the number of the domain's points.
    subroutine check_length(builder, pattern, domain, length, wanted, code)
        type(halogen_builder), intent(in) :: builder
        character(*), intent(in) :: pattern
        integer, intent(in) :: domain, length, wanted
        integer(c_int), intent(inout) :: code
        if (code /= HALOGEN_OK) return
        code = c_check_length(builder%handle, trim(pattern)//c_null_char, int(domain, c_int), &
            int(length, c_int), int(wanted, c_int))
    end subroutine

    subroutine halogen_builder_receive(builder, pattern, from, to, btoh, sign, status, swap)
        type(halogen_builder), intent(in) :: builder
        character(*), intent(in) :: pattern
        integer, intent(in) :: from, to, btoh(:)
        integer, intent(in), optional :: sign(:)
        integer, intent(out), optional :: status
        logical, intent(in), optional :: swap
        procedure(c_receive), pointer :: receive
        integer(c_int), allocatable :: signs(:)
        integer(c_int) :: code
        receive => c_receive
        if (present(swap)) then
            if (swap) receive => c_receive_swapped
        end if
        code = HALOGEN_OK
        if (present(sign)) then
            signs = int(sign, c_int)
            call check_length(builder, pattern, to, size(sign), size(btoh), code)
        end if
        if (code == HALOGEN_OK) code = receive(builder%handle, trim(pattern)//c_null_char, &
            int(from, c_int), int(to, c_int), size(btoh, kind=c_int), int(btoh, c_int), signs)
        call halogen_report(code, status)
    end subroutine

    subroutine halogen_builder_ids(builder, pattern, domain, ids, owned, orientation, status)
        type(halogen_builder), intent(in) :: builder
        character(*), intent(in) :: pattern
        integer, intent(in) :: domain
        integer(c_int64_t), intent(in) :: ids(:)
        logical, intent(in), optional :: owned(:)
        integer, intent(in), optional :: orientation(:)
        integer, intent(out), optional :: status
        integer(c_int), allocatable :: flags(:), signs(:)
        integer(c_int) :: code
        code = HALOGEN_OK
        call check_length(builder, pattern, domain, size(ids), -1, code)
        if (present(owned)) then
            flags = merge(1_c_int, 0_c_int, owned)
            call check_length(builder, pattern, domain, size(owned), -1, code)
        end if
        if (present(orientation)) then
            signs = int(orientation, c_int)
            call check_length(builder, pattern, domain, size(orientation), -1, code)
        end if
        if (code == HALOGEN_OK) code = c_ids(builder%handle, trim(pattern)//c_null_char, &
            int(domain, c_int), ids, flags, signs)
        call halogen_report(code, status)
    end subroutine

    subroutine finish_builder(builder, comm, context, options, status)
        type(halogen_builder), intent(inout) :: builder
        class(*), intent(in) :: comm
        type(halogen_context), intent(out) :: context
        type(halogen_options), intent(in), optional :: options
        integer, intent(out), optional :: status
        call make_context(c_finish, builder%handle, 0, comm, context, options, status)
        builder%handle = c_null_ptr
    end subroutine

    subroutine halogen_record(context, folder, status)
        type(halogen_context), intent(in) :: context
        character(*), intent(in) :: folder
        integer, intent(out), optional :: status
        call halogen_report(c_record(context%handle, trim(folder)//c_null_char), status)
    end subroutine
end module
