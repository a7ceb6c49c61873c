! Reads a file that `halogen numbering` wrote, and prints it. Usage: read FILE
program read_numbering
  use, intrinsic :: iso_fortran_env, only: int64
  implicit none
  character(4096) :: path
  integer :: unit
  integer(int64) :: points, owned_count, largest, p
  integer(int64), allocatable :: id(:)
  integer, allocatable :: owned(:), owner(:), orientation(:)

  call get_command_argument(1, path)
  open (newunit=unit, file=path, status='old', action='read')
  read (unit, *)
  read (unit, *) points, owned_count, largest
  allocate (id(points), owned(points), owner(points), orientation(points))
  read (unit, *) (id(p), owned(p), owner(p), orientation(p), p = 1, points)
  close (unit)

  print *, points, owned_count, largest
  do p = 1, points
    print *, id(p), owned(p), owner(p), orientation(p)
  end do
end program
