! Reads the namelist, runs the ocean, and reports on it.
program model
    use, intrinsic :: iso_fortran_env, only: int64, real64
    use mpi_f08
    use halogen
    use decomposition, only: context, decompose, rank, blocks, sea_blocks, first, held => cells
    use dynamics
    use planet, only: nx, ny
    implicit none

    integer :: cells(2) = 0, layout(2) = 1
    real(real64) :: days = 1
    character(1024) :: picture = "", settings = "ocean.nml"
    namelist /ocean/ cells, layout, days, picture

    real(real64), allocatable :: areas(:, :), before(:, :), after(:, :)
    integer :: unit, steps, k

    call MPI_Init()
    if (command_argument_count() > 0) call get_command_argument(1, settings)
    open (newunit=unit, file=settings, status="old", action="read")
    read (unit, nml=ocean)
    close (unit)
    if (any(layout < 1 .or. layout > cells)) error stop "the layout must be from 1 to the cells"
    nx = cells(1)
    ny = cells(2)

    call decompose(layout)
    call set_up()
    areas = gathered(area)
    before = gathered(height)
    steps = ceiling(days * 86400 / longest_step)
    do k = 1, steps
        call step(days * 86400 / steps)
    end do
    after = gathered(height)

    if (rank == 0) call report()
    if (picture /= "") call draw(gathered(1 + 0 * area) > 0)
    call halogen_context_destroy(context)
    call MPI_Finalize()

contains

    ! On all ranks. Each cell comes from one, so an `or` of the bits changes none.
    function gathered(field) result(whole)
        real(real64), intent(in) :: field(0:, 0:, :)
        real(real64), allocatable :: whole(:, :)
        integer(int64), allocatable :: bits(:)
        integer :: b
        allocate (whole(nx, ny), source=0d0)
        do b = 1, blocks
            associate (low => first(:, b), high => first(:, b) + held(:, b) - 1)
                whole(low(1):high(1), low(2):high(2)) = field(1:held(1, b), 1:held(2, b), b)
            end associate
        end do
        bits = transfer(whole, [0_int64])
        call MPI_Allreduce(MPI_IN_PLACE, bits, size(bits), MPI_INTEGER8, MPI_BOR, MPI_COMM_WORLD)
        whole = reshape(transfer(bits, [0d0]), [nx, ny])
    end function

    subroutine report()
        integer(int64) :: checksum
        integer :: i, j
        checksum = 0
        do j = 1, ny
            do i = 1, nx
                checksum = ieor(ishftc(checksum, 7), transfer(after(i, j), checksum))
            end do
        end do
        print '(a, i0)', "blocks ", sea_blocks, "omitted ", product(layout) - sea_blocks, "steps ", steps
        print '(a, es10.3)', "highest ", maxval(abs(after))
        print '(a, es10.3)', "volume ", sum(areas * (after - before)) / sum(areas * before)
        print '(a, z16.16)', "checksum ", checksum
    end subroutine

    ! The sea's height from blue to red, over the grid's rows and columns. Land is green, and grey in
    ! the blocks that no rank holds.
    subroutine draw(is_held)
        logical, intent(in) :: is_held(:, :)
        real(real64) :: level(nx, ny)
        integer :: colour(3), i, j
        if (rank /= 0) return
        level = after - sum(areas * after) / sum(areas)
        level = tanh(level / (2 * sqrt(sum(areas * level**2) / sum(areas))))
        open (newunit=unit, file=picture, status="replace", action="write")
        write (unit, '(a, 3(1x, i0))') "P3", nx, ny, 255
        do j = ny, 1, -1
            do i = 1, nx
                colour = nint(255 - [220, 160, 50] * max(-level(i, j), 0d0) &
                    - [60, 200, 220] * max(level(i, j), 0d0))
                if (areas(i, j) == 0) colour = merge([120, 150, 100], [90, 90, 90], is_held(i, j))
                write (unit, '(i0, 2(1x, i0))') colour
            end do
        end do
        close (unit)
    end subroutine
end program
