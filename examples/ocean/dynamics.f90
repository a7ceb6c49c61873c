! The linear shallow-water equations on a C grid, with rotation, wind and bottom drag.
module dynamics
    use, intrinsic :: iso_fortran_env, only: real64
    use mpi_f08
    use halogen
    use decomposition
    use planet
    implicit none
    private
    public :: set_up, step

    real(real64), parameter :: gravity = 9.81d0, rotation = 7.292d-5, drag = 2d-6

    ! What belongs to the faces of one direction. On a coast it is all 0.
    type :: faces
        real(real64), allocatable, dimension(:, :, :) :: velocity, section, weight
        real(real64), allocatable, dimension(:, :, :) :: slope, coriolis, wind
    end type

    real(real64), allocatable, dimension(:, :, :), target, asynchronous, public :: height
    real(real64), allocatable, dimension(:, :, :), target, asynchronous, public :: depth, area
    real(real64), public :: longest_step
    type(faces), target, asynchronous :: u, v

contains

    subroutine set_up()
        real(real64) :: x, y, dx, dy, narrowest
        integer :: b, i, j
        call new_field(height)
        call new_field(depth)
        call new_field(area)
        narrowest = huge(narrowest)
        do b = 1, blocks
            do j = 1, cells(2, b)
                do i = 1, cells(1, b)
                    depth(i, j, b) = sea_depth(first(1, b) + i - 1, first(2, b) + j - 1)
                    if (depth(i, j, b) == 0) cycle
                    x = first(1, b) + i - 1.5d0
                    y = first(2, b) + j - 1.5d0
                    dx = distance(position(x - 0.5d0, y), position(x + 0.5d0, y))
                    dy = distance(position(x, y - 0.5d0), position(x, y + 0.5d0))
                    area(i, j, b) = dx * dy
                    narrowest = min(narrowest, dx, dy)
                    ! A hill of water on one side of the fold.
                    height(i, j, b) = 2 * exp(-(distance(position(x, y), on_sphere(90d0, 80d0)) / 6d5)**2)
                end do
            end do
        end do
        call MPI_Allreduce(MPI_IN_PLACE, narrowest, 1, MPI_DOUBLE_PRECISION, MPI_MIN, MPI_COMM_WORLD)
        longest_step = min(0.5d0 * narrowest / sqrt(gravity * deepest), 0.1d0 / rotation)

        ! Beyond the southern edge, and in the blocks that no rank holds, is land.
        call halogen_update(context, "cell_halo", by_block(depth), fill=0d0)
        call set_up_faces(u, 1, 0)
        call set_up_faces(v, 0, 1)
        call halogen_update(context, "xface_halo", by_block(u%section), by_block(u%weight), &
            by_block(u%coriolis))
        call halogen_update(context, "yface_halo", by_block(v%section), by_block(v%weight), &
            by_block(v%coriolis))
    end subroutine

    ! (di, dj) leads from a cell to the one beyond its face.
    subroutine set_up_faces(on, di, dj)
        type(faces), intent(out) :: on
        integer, intent(in) :: di, dj
        real(real64) :: x, y, water, here(3), behind(3), ahead(3), east(3)
        integer :: b, i, j
        call new_field(on%velocity)
        call new_field(on%section)
        call new_field(on%weight)
        call new_field(on%slope)
        call new_field(on%coriolis)
        call new_field(on%wind)
        do b = 1, blocks
            do j = 1, cells(2, b)
                do i = 1, cells(1, b)
                    water = min(depth(i, j, b), depth(i + di, j + dj, b))
                    if (water == 0) cycle
                    x = first(1, b) + i - 1.5d0 + di / 2d0
                    y = first(2, b) + j - 1.5d0 + dj / 2d0
                    here = position(x, y)
                    behind = position(x - di / 2d0, y - dj / 2d0)
                    ahead = position(x + di / 2d0, y + dj / 2d0)
                    on%section(i, j, b) = water * distance(position(x - dj / 2d0, y - di / 2d0), &
                        position(x + dj / 2d0, y + di / 2d0))
                    on%weight(i, j, b) = sqrt(on%section(i, j, b) * distance(behind, ahead))
                    on%slope(i, j, b) = gravity / distance(behind, ahead)
                    on%coriolis(i, j, b) = 2 * rotation * here(3)
                    ! Trade winds and westerlies, which die down towards the poles.
                    east = [-here(2), here(1), 0d0]
                    on%wind(i, j, b) = -1d-4 * cos(4 * asin(here(3))) / water &
                        * dot_product(east, ahead - behind) / norm2(ahead - behind)
                end do
            end do
        end do
    end subroutine

    ! Forward and backward. Each update asks only for the sides that the next loops read.
    subroutine step(dt)
        real(real64), intent(in) :: dt
        integer :: b, i, j
        do b = 1, blocks
            do j = 1, cells(2, b)
                do i = 1, cells(1, b)
                    if (area(i, j, b) == 0) cycle
                    height(i, j, b) = height(i, j, b) - dt / area(i, j, b) &
                        * (flow(u, i, j, b) - flow(u, i - 1, j, b) &
                        + flow(v, i, j, b) - flow(v, i, j - 1, b))
                end do
            end do
        end do
        call halogen_update(context, "cell_halo", by_block(height), sides=HALOGEN_EAST + HALOGEN_NORTH)
        call accelerate(u, v, 1, 0, dt)
        call halogen_update(context, "xface_halo", by_block(u%velocity), vector=.true., &
            sides=HALOGEN_WEST + HALOGEN_NORTH)
        call accelerate(v, u, 0, 1, dt)
        ! This also gives each face on the fold one value, so what leaves one cell enters the other.
        call halogen_update(context, "yface_halo", by_block(v%velocity), vector=.true., &
            sides=HALOGEN_EAST + HALOGEN_SOUTH)
    end subroutine

    pure real(real64) function flow(on, i, j, b)
        type(faces), intent(in) :: on
        integer, intent(in) :: i, j, b
        flow = on%velocity(i, j, b) * on%section(i, j, b)
    end function

    ! The weights keep the Coriolis force from doing work over a sloping bottom.
    subroutine accelerate(on, other, di, dj, dt)
        type(faces), intent(inout) :: on
        type(faces), intent(in) :: other
        integer, intent(in) :: di, dj
        real(real64), intent(in) :: dt
        real(real64) :: turning
        integer :: b, i, j, k, l
        do b = 1, blocks
            do j = 1, cells(2, b)
                do i = 1, cells(1, b)
                    if (on%section(i, j, b) == 0) cycle
                    turning = 0
                    do l = j - di, j + dj
                        do k = i - dj, i + di
                            turning = turning + other%weight(k, l, b) * other%velocity(k, l, b) &
                                * (on%coriolis(i, j, b) + other%coriolis(k, l, b))
                        end do
                    end do
                    on%velocity(i, j, b) = (1 - dt * drag) * on%velocity(i, j, b) &
                        + dt * (on%wind(i, j, b) + (di - dj) * turning / (8 * on%weight(i, j, b)) &
                        - on%slope(i, j, b) * (height(i + di, j + dj, b) - height(i, j, b)))
                end do
            end do
        end do
    end subroutine
end module
