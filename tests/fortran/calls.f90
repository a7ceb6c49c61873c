! The Fortran interface on mesh.yaml: directly on two ranks, and through lists on one.
program calls
    use, intrinsic :: iso_fortran_env, only: int32, int64, real32, real64
    use mpi_f08
    use omp_lib
    use halogen
    use strip_halogen
    implicit none

    type(halogen_context) :: context
    type(halogen_exchange) :: halo, total
    real(real64), asynchronous :: u(4, 2, 3, 2)
    integer(int32), asynchronous :: mask(6, 2) ! shorter than the domain, but long enough
    real(real32), asynchronous :: pair(2, 8, 2)
    integer(int64), asynchronous :: counts(8, 2)
    integer :: rank, ranks, status, provided

    call halogen_context_create(strip_mesh(), MPI_COMM_WORLD, context, status=status)
    call refused("before MPI_Init")
    call MPI_Init_thread(MPI_THREAD_FUNNELED, provided)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)
    call expect(strip_cell_points(1) == 8 .and. all(strip_cell_shape(1) == [4, 2]), "sizes")

    call halogen_context_create(strip_mesh(), MPI_COMM_WORLD, context, &
        halogen_options(domain_rank=[0]), status)
    call refused("domain_rank[1] is -1")
    call halogen_context_create(strip_mesh(), MPI_COMM_WORLD, context, &
        halogen_options(domain_rank=[ranks - 1, 0], transport=HALOGEN_TRANSPORT_MPI))
    call expect(halogen_local_domain(context, 1) == (ranks - 1) * (1 - rank), "the map")
    call exchange_all(tables=.false.)
    call create_with_old_module()
    call exchange_all(tables=.false.)
    call build(by_ids=.false.)
    call exchange_all(tables=.true.)
    call build(by_ids=.true.)
    call exchange_all(tables=.true.)
    call MPI_Finalize()
    if (command_argument_count() > 0) call halogen_wait(halo)

contains

    subroutine expect(holds, what)
        logical, intent(in) :: holds
        character(*), intent(in) :: what
        if (holds) return
        print *, "expected ", what, "; the last error is ", halogen_last_error()
        error stop 3
    end subroutine

    subroutine refused(words)
        character(*), intent(in) :: words
        call expect(index(halogen_last_error(), words) > 0, words)
        call expect(status /= HALOGEN_OK, words)
    end subroutine

    subroutine create_with_old_module()
        use mpi, only: world => MPI_COMM_WORLD
        call halogen_context_create(strip_mesh(), world, context)
    end subroutine

    subroutine build(by_ids)
        logical, intent(in) :: by_ids
        type(halogen_builder) :: builder
        integer :: domain, i
        call halogen_builder_create(strip_mesh(), 1, builder)
        call halogen_builder_points(builder, rank, "cell", 8)
        call halogen_builder_ids(builder, "seam", rank, [1_int64], status=status)
        call halogen_builder_finish(builder, MPI_COMM_WORLD, context, status=status)
        call refused("a list has 1 values for 8 points")

        call halogen_builder_create(strip_mesh(), 1, builder)
        call halogen_builder_points(builder, rank, "cell", 8)
        call halogen_builder_send(builder, "seam", rank, rank, [2], swap=.true.)
        call halogen_builder_receive(builder, "seam", rank, rank, [6])
        call halogen_builder_finish(builder, MPI_COMM_WORLD, context, status=status)
        call refused("disagree on which points swap")

        call halogen_builder_create(strip_mesh(), 1, builder)
        do domain = rank, 1, ranks
            call halogen_builder_points(builder, domain, "cell", 8)
            if (by_ids) then
                call halogen_builder_ids(builder, "seam", domain, &
                    int([-1, domain, -1, -1, -1, 1 - domain, -1, -1], int64), &
                    [(i == 2, i=1, 8)], [(merge(1, -1, i == 2), i=1, 8)])
            else
                call halogen_builder_send(builder, "seam", domain, 1 - domain, [2], swap=domain == 0)
                call halogen_builder_receive(builder, "seam", 1 - domain, domain, [6], [-1], &
                    swap=domain == 1)
            end if
        end do
        call halogen_builder_finish(builder, MPI_COMM_WORLD, context, halogen_options(tables=.true.))
    end subroutine

    subroutine fill()
        integer :: place, domain
        do place = 1, halogen_local_count(context)
            domain = halogen_local_domain(context, place)
            u(:, :, :, place) = domain + 1
            mask(:, place) = domain + 1
            pair(:, :, place) = real(domain + 1)
            counts(:, place) = domain + 1
        end do
    end subroutine

    subroutine verify()
        integer :: place, other
        do place = 1, halogen_local_count(context)
            other = 2 - halogen_local_domain(context, place)
            call expect(all(nint(u(2, 2, :, place)) == -other) .and. count(u(:, :, :, place) < 0) == 3, "u")
            call expect(mask(6, place) == other .and. all(nint(pair(:, 6, place)) == other), "scalars")
            call expect(counts(6, place) == 3 .and. counts(5, place) == 3 - other, "sums")
        end do
    end subroutine

    subroutine directly()
        type :: mixed
            integer(int64) :: count, other
        end type
        type(mixed), asynchronous :: records(8)
        logical :: done
        call strip_halo_start(halo, u(:, :, 1:2, 1), mask(:, 1), pair(:, :, 1), status)
        call refused("field u for domain")
        call refused("is too small: it has 16 values, and the exchange reaches 22")
        call strip_halo_start(halo, u(:, :, :, 1), mask(1:5, 1), pair(:, :, 1), status)
        call refused("it has 5 values, and the exchange reaches 6")
        call strip_halo_start(halo, u(::2, :, :, :), mask(:, 1), pair(:, :, 1), status)
        call refused("is not contiguous")
        call strip_sum_start(total, records%count, status)
        call refused("field status")
        call refused("is not contiguous")
        call strip_sum_start(halo, counts, status)
        call expect(status == HALOGEN_ERROR_ARGUMENT, "another exchange")

        call strip_halo_start(halo, u(:, :, :, 1), mask(:, 1), pair(:, :, 1))
        call strip_sum_start(total, counts(:, 1))
        call halogen_progress(context)
        call halogen_wait(halo)
        done = .false.
        do while (.not. done)
            call halogen_test(total, done)
        end do
    end subroutine

    subroutine through_lists()
        type(halogen_array) :: lists(2, 4)
        type(halogen_team) :: team
        integer :: place
        call strip_sum_start(total, counts, status)
        call refused("is given 1 array, but this rank holds 2 domains")
        call strip_sum_start(total, lists(:, 4), status)
        call refused("is NULL")
        do place = 1, 2
            lists(place, 1) = halogen_array(u(:, :, :, place))
            lists(place, 2) = halogen_array(mask(:, place))
            lists(place, 3) = halogen_array(pair(:, :, place))
            lists(place, 4) = halogen_array(counts(:, place))
        end do
        call strip_sum_start(total, lists(:, 1), status)
        call refused("is real(8), but must be integer(8)")
        call strip_sum_start(total, lists(:, 4))
        call halogen_wait(total)
        !$omp parallel private(team) num_threads(2)
        team = halogen_team(omp_get_thread_num(), omp_get_num_threads())
        call strip_halo_start_team(halo, team, lists(:, 1), lists(:, 2), lists(:, 3))
        call halogen_wait_team(halo, team)
        !$omp end parallel
    end subroutine

    subroutine exchange_all(tables)
        logical, intent(in) :: tables
        type(halogen_stats) :: stats
        call strip_halo_create(context, 3, halo)
        call strip_sum_create(context, total)
        call fill()
        if (ranks == 2) call directly()
        if (ranks == 1) call through_lists()
        call verify()
        call halogen_get_stats(halo, stats)
        call expect(stats%rounds == 1 .and. (stats%uses_tables .eqv. tables), "statistics")
        call halogen_exchange_destroy(halo)
        call halogen_exchange_destroy(total)
        call halogen_context_destroy(context)
    end subroutine
end program
