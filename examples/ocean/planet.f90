! A tripolar grid on an invented planet. x and y count cells from the grid's south-west corner.
module planet
    use, intrinsic :: iso_fortran_env, only: real64
    implicit none
    private
    public :: position, sea_depth, distance, on_sphere

    real(real64), parameter, public :: radius = 6371d3, deepest = 4000
    integer, public :: nx, ny

    real(real64), parameter :: pi = acos(-1d0), degree = pi / 180
    real(real64), parameter :: south = -78 * degree, join = 60 * degree
    ! Discs of land: longitude, latitude and radius in degrees. The first two hide the grid's
    ! northern poles, where its cells shrink to nothing, and the third its southern edge.
    real(real64), parameter :: discs(3, 12) = reshape([real(real64) :: &
        0, 58, 21, 180, 58, 19, 0, -90, 24, 40, 45, 24, 330, 42, 17, 10, 25, 14, &
        290, 8, 22, 300, -20, 13, 190, 36, 16, 215, -8, 19, 212, -36, 9, 62, -25, 15], [3, 12])

contains

    pure function on_sphere(longitude, latitude)
        real(real64), intent(in) :: longitude, latitude
        real(real64) :: on_sphere(3)
        on_sphere = [cos(latitude * degree) * cos(longitude * degree), &
            cos(latitude * degree) * sin(longitude * degree), sin(latitude * degree)]
    end function

    ! North of the join, rows are the circles through two poles on it, seen from the south pole.
    ! The last of them is the straight line between those poles, along which the grid folds.
    pure function position(x, y)
        real(real64), intent(in) :: x, y
        real(real64) :: position(3), longitude, latitude, bend, plane(2)
        longitude = 2 * pi * x / nx
        latitude = south + (pi / 2 - south) * y / ny
        if (latitude <= join) then
            position = on_sphere(longitude / degree, latitude / degree)
            return
        end if
        bend = pi / 2 * (pi / 2 - latitude) / (pi / 2 - join)
        plane = tan(pi / 4 - join / 2) * [cos(longitude), sin(longitude) * sin(bend)] &
            / (1 + abs(sin(longitude)) * cos(bend))
        position = [2 * plane, 1 - sum(plane**2)] / (1 + sum(plane**2))
    end function

    pure real(real64) function distance(a, b)
        real(real64), intent(in) :: a(3), b(3)
        distance = 2 * radius * asin(min(norm2(a - b) / 2, 1d0))
    end function

    ! In metres, of cell (i, j) counted from 1. It is 0 on land, and falls away from the coast.
    pure real(real64) function sea_depth(i, j)
        integer, intent(in) :: i, j
        real(real64) :: centre(3), offshore
        integer :: k
        centre = position(i - 0.5d0, j - 0.5d0)
        offshore = huge(offshore)
        do k = 1, size(discs, 2)
            offshore = min(offshore, distance(centre, on_sphere(discs(1, k), discs(2, k))) &
                - radius * discs(3, k) * degree)
        end do
        sea_depth = merge(min(deepest, 200 + offshore / 150), 0d0, offshore > 0 .and. j > 1)
    end function
end module
