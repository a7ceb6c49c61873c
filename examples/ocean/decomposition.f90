! The blocks of this rank. A field is one array (0:longest(1) + 1, 0:longest(2) + 1, blocks), with a
! cell's east and north faces at the cell's own index.
module decomposition
    use, intrinsic :: iso_fortran_env, only: real64
    use mpi_f08
    use halogen
    use ocean_halogen
    use planet
    implicit none
    private
    public :: decompose, new_field, by_block

    type(halogen_context), public :: context
    integer, public :: rank, blocks, sea_blocks
    integer, allocatable, public :: first(:, :), cells(:, :)  ! by axis and block
    integer :: longest(2)

contains

    ! Blocks with some sea are dealt to the ranks in turn. The others are never named.
    subroutine decompose(layout)
        integer, intent(in) :: layout(2)
        type(halogen_builder) :: builder
        integer :: ranks, i, j, low(2), high(2)
        call MPI_Comm_rank(MPI_COMM_WORLD, rank)
        call MPI_Comm_size(MPI_COMM_WORLD, ranks)
        longest = ([nx, ny] + layout - 1) / layout
        call halogen_builder_create(ocean_mesh(), 1, builder)
        call halogen_builder_grid(builder, size=[nx, ny], halo=[1, 1], fold=HALOGEN_FOLD_NORTH_F, &
            symmetric=.false., block_size=longest)

        allocate (first(2, product(layout)), cells(2, product(layout)))
        blocks = 0
        sea_blocks = 0
        do j = 1, layout(2)
            do i = 1, layout(1)
                low = [nx, ny] * [i - 1, j - 1] / layout + 1
                high = [nx, ny] * [i, j] / layout
                if (.not. has_sea(low, high)) cycle
                sea_blocks = sea_blocks + 1
                if (mod(sea_blocks - 1, ranks) /= rank) cycle
                blocks = blocks + 1
                first(:, blocks) = low
                cells(:, blocks) = high - low + 1
                call halogen_builder_block(builder, first(:, blocks), cells(:, blocks))
            end do
        end do
        if (sea_blocks < ranks) error stop "there are more ranks than blocks with sea"
        call halogen_builder_finish(builder, MPI_COMM_WORLD, context)
    end subroutine

    logical function has_sea(low, high)
        integer, intent(in) :: low(2), high(2)
        integer :: i, j
        has_sea = .true.
        do j = low(2), high(2)
            do i = low(1), high(1)
                if (sea_depth(i, j) > 0) return
            end do
        end do
        has_sea = .false.
    end function

    subroutine new_field(field)
        real(real64), allocatable, intent(out) :: field(:, :, :)
        allocate (field(0:longest(1) + 1, 0:longest(2) + 1, blocks), source=0d0)
    end subroutine

    ! What an update takes from a rank with several blocks.
    function by_block(field)
        real(real64), target, asynchronous :: field(:, :, :)
        type(halogen_array) :: by_block(size(field, 3))
        integer :: b
        do b = 1, size(field, 3)
            by_block(b) = halogen_array(field(:, :, b))
        end do
    end function
end module
