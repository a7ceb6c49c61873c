program tracer
    use, intrinsic :: iso_fortran_env, only: int64, real64
    use mpi_f08
    use omp_lib
    use halogen
    use sphere_halogen
    implicit none

    real(real64), parameter :: pi = acos(-1d0)
    real(real64), parameter :: axis(3) = [0d0, -1d0, 1d0] / sqrt(2d0)
    ! Each tile's centre, and the directions of its x and y, in FV3's order.
    integer, parameter :: frames(3, 3, 0:5) = reshape([ &
        1, 0, 0, 0, 1, 0, 0, 0, 1, &
        0, 1, 0, -1, 0, 0, 0, 0, 1, &
        0, 0, 1, -1, 0, 0, 0, -1, 0, &
        -1, 0, 0, 0, 0, -1, 0, -1, 0, &
        0, -1, 0, 0, 0, -1, 1, 0, 0, &
        0, 0, -1, 0, 1, 0, 1, 0, 0], [3, 3, 6])

    type(halogen_context) :: context
    type(halogen_exchange) :: halo
    type(halogen_array), allocatable :: stages(:)
    real(real64), allocatable, asynchronous :: stage(:, :, :)
    real(real64), allocatable :: q(:, :, :), first(:, :, :), change(:, :, :)
    real(real64), allocatable :: stream(:, :, :), area(:, :, :)
    integer :: provided, n, tiles, t

    call MPI_Init_thread(MPI_THREAD_FUNNELED, provided)
    call halogen_context_create(sphere_mesh(), MPI_COMM_WORLD, context)
    call sphere_tracer_create(context, halo)
    n = minval(sphere_cell_shape(0)) - 4
    tiles = halogen_local_count(context)
    allocate (stage(-1:n + 2, -1:n + 2, tiles), stream(0:n, 0:n, tiles), source=0d0)
    allocate (q(n, n, tiles), change(n, n, tiles), area(n, n, tiles), stages(tiles))
    do t = 1, tiles
        call set_up(t, frames(:, :, halogen_local_domain(context, t)))
        stages(t) = halogen_array(stage(:, :, t))
    end do
    first = q
    stage(1:n, 1:n, :) = q

    !$omp parallel
    call revolve(steps=8 * n)
    !$omp end parallel

    call report()
    call halogen_exchange_destroy(halo)
    call halogen_context_destroy(context)
    call MPI_Finalize()

contains

    ! x and y count cells from the tile's corner, at equal angles.
    function position(frame, x, y)
        integer, intent(in) :: frame(3, 3)
        real(real64), intent(in) :: x, y
        real(real64) :: position(3)
        position = frame(:, 1) + frame(:, 2) * tan((x / n - 0.5d0) * pi / 2) &
            + frame(:, 3) * tan((y / n - 0.5d0) * pi / 2)
        position = position / norm2(position)
    end function

    ! Between the tile's centre and the corner of cells at (i, j).
    real(real64) function area_to(i, j)
        integer, intent(in) :: i, j
        real(real64) :: x, y
        x = tan((real(i, real64) / n - 0.5d0) * pi / 2)
        y = tan((real(j, real64) / n - 0.5d0) * pi / 2)
        area_to = atan(x * y / sqrt(1 + x * x + y * y))
    end function

    subroutine set_up(t, frame)
        integer, intent(in) :: t, frame(3, 3)
        integer :: i, j
        do j = 0, n
            do i = 0, n
                stream(i, j, t) = dot_product(axis, position(frame, 1d0 * i, 1d0 * j))
            end do
        end do
        do j = 1, n
            do i = 1, n
                area(i, j, t) = area_to(i, j) - area_to(i - 1, j) - area_to(i, j - 1) &
                    + area_to(i - 1, j - 1)
                q(i, j, t) = exp(-5 * sum((position(frame, i - 0.5d0, j - 0.5d0) - [1, 0, 0])**2))
            end do
        end do
    end subroutine

    ! Through the face in the middle of four cells.
    pure real(real64) function flux(flow, cells)
        real(real64), intent(in) :: flow, cells(4)
        if (flow > 0) then
            flux = flow * (-cells(1) + 5 * cells(2) + 2 * cells(3)) / 6
        else
            flux = flow * (-cells(4) + 5 * cells(3) + 2 * cells(2)) / 6
        end if
    end function

    pure real(real64) function outflow(i, j, t)
        integer, intent(in) :: i, j, t
        outflow = flux(stream(i, j, t) - stream(i, j - 1, t), stage(i - 1:i + 2, j, t)) &
            - flux(stream(i - 1, j, t) - stream(i - 1, j - 1, t), stage(i - 2:i + 1, j, t)) &
            + flux(stream(i - 1, j, t) - stream(i, j, t), stage(i, j - 1:j + 2, t)) &
            - flux(stream(i - 1, j - 1, t) - stream(i, j - 1, t), stage(i, j - 2:j + 1, t))
    end function

    ! Every thread runs this. A step has three Runge-Kutta stages.
    subroutine revolve(steps)
        integer, intent(in) :: steps
        type(halogen_team) :: team
        integer :: step, left, t, i, j
        team = halogen_team(omp_get_thread_num(), omp_get_num_threads())
        do step = 1, steps
            do left = 3, 1, -1
                call sphere_tracer_start_team(halo, team, stages)
                call halogen_wait_team(halo, team)
                !$omp do collapse(2)
                do t = 1, tiles
                    do j = 1, n
                        do i = 1, n
                            change(i, j, t) = -2 * pi / steps / left * outflow(i, j, t) / area(i, j, t)
                        end do
                    end do
                end do
                !$omp do collapse(2)
                do t = 1, tiles
                    do j = 1, n
                        stage(1:n, j, t) = q(:, j, t) + change(:, j, t)
                        if (left == 1) q(:, j, t) = stage(1:n, j, t)
                    end do
                end do
            end do
        end do
    end subroutine

    subroutine report()
        real(real64) :: sums(4)
        integer(int64) :: checksum
        integer :: rank
        sums = [sum(area * (q - first)**2), sum(area * first**2), sum(area * (q - first)), &
            sum(area * first)]
        checksum = iparity(transfer(q, checksum, size(q)))
        call MPI_Allreduce(MPI_IN_PLACE, sums, 4, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD)
        call MPI_Allreduce(MPI_IN_PLACE, checksum, 1, MPI_INTEGER8, MPI_BXOR, MPI_COMM_WORLD)
        call MPI_Comm_rank(MPI_COMM_WORLD, rank)
        if (rank == 0) print '("error", es10.3, /, "mass ", es8.1, /, "checksum ", z16.16)', &
            sqrt(sums(1) / sums(2)), sums(3) / sums(4), checksum
    end subroutine
end program
