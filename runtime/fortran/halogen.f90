! The halogen runtime for Fortran. halogen.h states what each call means.
!
! Every subroutine takes an optional `status` last. Without it, a failure prints its message and
! stops the program. Arrays of any rank need TS 29113, as mpi_f08 does.
module halogen
    use, intrinsic :: iso_c_binding
    use, intrinsic :: iso_fortran_env, only: error_unit
    use mpi_f08, only: MPI_Comm
    implicit none
    private

    public :: halogen_context_create, halogen_context_destroy, halogen_exchange_destroy
    public :: halogen_local_count, halogen_local_domain, halogen_last_error
    public :: halogen_test, halogen_wait, halogen_wait_team, halogen_progress, halogen_get_stats
    public :: halogen_start_progress_thread, halogen_stop_progress_thread
    public :: halogen_builder_create, halogen_builder_points, halogen_builder_send
    public :: halogen_builder_receive, halogen_builder_ids, halogen_builder_finish, halogen_record
    public :: halogen_shared_allocate, halogen_register_nccl, halogen_register_nvshmem
    ! For generated modules.
    public :: halogen_take, halogen_report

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

    type, public :: halogen_mesh
        type(c_ptr) :: handle
        integer :: domain_count
    end type

    type, public :: halogen_context
        type(c_ptr) :: handle = c_null_ptr
    end type

    type, public, bind(c) :: halogen_exchange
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
    end type

    type, bind(c) :: c_options
        type(c_ptr) :: domain_rank = c_null_ptr, local_domains = c_null_ptr
        integer(c_int) :: transport = 0, device_mode = 0, gpu_aware_mpi = 0, threads = 0
        logical(c_bool) :: synchronous_send = .false., timers = .false., tables = .false.
        integer(c_int) :: messages = 0
    end type

    type, public, bind(c) :: halogen_stats
        integer(c_int64_t) :: rounds, bytes_sent, bytes_received
        real(c_double) :: pack_seconds, local_seconds, wait_seconds, unpack_seconds
        integer(c_int) :: peer_count
        logical(c_bool) :: uses_tables
    end type

    ! Where one domain's array is. A rank with several domains gives start an array of these.
    type, public, bind(c) :: halogen_array
        type(c_ptr) :: address = c_null_ptr
        integer(c_int64_t) :: size = 0
        integer(c_int) :: type = -1
        logical(c_bool) :: is_contiguous = .true.
    end type

    interface halogen_array
        module procedure of_float64, of_float32, of_int64, of_int32
    end interface

    interface halogen_context_create
        module procedure create_context, create_context_f08
    end interface

    interface halogen_builder_finish
        module procedure finish_builder, finish_builder_f08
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
            type(c_ptr), value :: source
            integer(c_int), value :: comm
            type(c_options), intent(in) :: options
            type(c_ptr), intent(out) :: context
        end function
    end interface

    procedure(making_context), bind(c, name="halogen_fortran_context_create") :: c_context_create
    procedure(making_context), bind(c, name="halogen_fortran_builder_finish") :: c_finish
    procedure(on_handle), bind(c, name="halogen_context_destroy") :: c_context_destroy
    procedure(on_handle), bind(c, name="halogen_exchange_destroy") :: c_exchange_destroy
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

        integer(c_int) function c_check(exchange, field, count, arrays) &
            bind(c, name="halogen_fortran_check")
            import
            type(c_ptr), value :: exchange
            integer(c_int), value :: field, count
            type(halogen_array), intent(in) :: arrays(*)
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

contains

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

    ! Lists that are too short end in -1, which the runtime refuses on all ranks.
    subroutine make_context(make, source, domain_count, comm, context, options, status)
        procedure(making_context) :: make
        type(c_ptr), intent(in) :: source
        integer, intent(in) :: domain_count, comm
        type(halogen_context), intent(out) :: context
        type(halogen_options), intent(in), optional :: options
        integer, intent(out), optional :: status
        type(c_options) :: given
        integer(c_int), allocatable, target :: ranks(:), locals(:)
        if (present(options)) then
            given = c_options(c_null_ptr, c_null_ptr, options%transport, options%device_mode, &
                options%gpu_aware_mpi, options%threads, logical(options%synchronous_send, c_bool), &
                logical(options%timers, c_bool), logical(options%tables, c_bool), options%messages)
            if (allocated(options%domain_rank)) then
                ranks = int([options%domain_rank, spread(-1, 1, domain_count + 1)], c_int)
                given%domain_rank = c_loc(ranks)
            end if
            if (allocated(options%local_domains)) then
                locals = int([options%local_domains, spread(-1, 1, domain_count + 1)], c_int)
                given%local_domains = c_loc(locals)
            end if
        end if
        call halogen_report(make(source, int(comm, c_int), given, context%handle), status)
    end subroutine

    subroutine create_context(mesh, comm, context, options, status)
        type(halogen_mesh), intent(in) :: mesh
        integer, intent(in) :: comm
        type(halogen_context), intent(out) :: context
        type(halogen_options), intent(in), optional :: options
        integer, intent(out), optional :: status
        call make_context(c_context_create, mesh%handle, mesh%domain_count, comm, context, &
            options, status)
    end subroutine

    subroutine create_context_f08(mesh, comm, context, options, status)
        type(halogen_mesh), intent(in) :: mesh
        type(MPI_Comm), intent(in) :: comm
        type(halogen_context), intent(out) :: context
        type(halogen_options), intent(in), optional :: options
        integer, intent(out), optional :: status
        call create_context(mesh, int(comm%MPI_VAL), context, options, status)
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

    recursive type(halogen_array) function described(array, type, is_contiguous) result(found)
        type(*), target, asynchronous :: array(..)
        integer, intent(in) :: type
        logical, intent(in) :: is_contiguous
        found%size = size(array, kind=c_int64_t)
        found%type = int(type, c_int)
        found%is_contiguous = is_contiguous .or. found%size <= 1
        if (found%size > 0 .and. found%is_contiguous) found%address = c_loc(array)
    end function

    recursive type(halogen_array) function of_float64(array) result(found) bind(c, name="")
        real(c_double), intent(inout), target, asynchronous :: array(..)
        found = described(array, 0, is_contiguous(array))
    end function

    recursive type(halogen_array) function of_float32(array) result(found) bind(c, name="")
        real(c_float), intent(inout), target, asynchronous :: array(..)
        found = described(array, 1, is_contiguous(array))
    end function

    recursive type(halogen_array) function of_int64(array) result(found) bind(c, name="")
        integer(c_int64_t), intent(inout), target, asynchronous :: array(..)
        found = described(array, 2, is_contiguous(array))
    end function

    recursive type(halogen_array) function of_int32(array) result(found) bind(c, name="")
        integer(c_int32_t), intent(inout), target, asynchronous :: array(..)
        found = described(array, 3, is_contiguous(array))
    end function

    recursive subroutine halogen_take(exchange, field, arrays, addresses, code)
        type(halogen_exchange), intent(in) :: exchange
        integer, intent(in) :: field
        type(halogen_array), intent(in) :: arrays(:)
        type(c_ptr), intent(out) :: addresses(:)
        integer(c_int), intent(inout) :: code
        integer :: place
        do place = 1, min(size(arrays), size(addresses))
            addresses(place) = arrays(place)%address
        end do
        if (code /= HALOGEN_OK) return
        code = c_check(exchange%handle, int(field, c_int), size(arrays, kind=c_int), arrays)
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

    ! ---- Run-time meshes ----

    subroutine halogen_builder_create(mesh, index_base, builder, status)
        type(halogen_mesh), intent(in) :: mesh
        integer, intent(in) :: index_base
        type(halogen_builder), intent(out) :: builder
        integer, intent(out), optional :: status
        call halogen_report(c_builder(mesh%handle, int(index_base, c_int), builder%handle), status)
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
        integer, intent(in) :: comm
        type(halogen_context), intent(out) :: context
        type(halogen_options), intent(in), optional :: options
        integer, intent(out), optional :: status
        call make_context(c_finish, builder%handle, 0, comm, context, options, status)
        builder%handle = c_null_ptr
    end subroutine

    subroutine finish_builder_f08(builder, comm, context, options, status)
        type(halogen_builder), intent(inout) :: builder
        type(MPI_Comm), intent(in) :: comm
        type(halogen_context), intent(out) :: context
        type(halogen_options), intent(in), optional :: options
        integer, intent(out), optional :: status
        call finish_builder(builder, int(comm%MPI_VAL), context, options, status)
    end subroutine

    subroutine halogen_record(context, folder, status)
        type(halogen_context), intent(in) :: context
        character(*), intent(in) :: folder
        integer, intent(out), optional :: status
        call halogen_report(c_record(context%handle, trim(folder)//c_null_char), status)
    end subroutine
end module
