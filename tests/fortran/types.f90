! Complex, logical and short integer fields of mesh.yaml, on two ranks.
program types
    use, intrinsic :: iso_fortran_env, only: int8, int16, real32, real64
    use mpi_f08
    use halogen
    use strip_halogen
    implicit none

    ! The gap between two values of `z` is smaller than one of them.
    type :: mixed
        complex(real64) :: z
        logical :: wet, frozen
    end type

    type(halogen_context) :: context
    type(halogen_exchange) :: others, flags
    type(mixed), target :: records(8)
    complex(real64), target :: z(4, 2)
    complex(real32), asynchronous :: c(8, 2)
    integer(int16), asynchronous :: short(8)
    integer(int8), asynchronous :: byte(8)
    logical, target :: wet(8)
    real(real64), target :: reals(16)
    integer :: own, other, status

    call MPI_Init()
    call halogen_context_create(strip_mesh(), MPI_COMM_WORLD, context)
    call strip_others_create(context, others)
    call strip_flags_create(context, flags)
    own = 1 + halogen_local_domain(context, 1)
    other = 3 - own

    call strip_others_start(others, z(:, 1), c, short, byte, status)
    call refused("field z", "it has 4 values, and the exchange reaches 6")
    call strip_others_start(others, records%z, c, short, byte, status)
    call refused("field z", "is not contiguous")
    call strip_flags_start(flags, wet, records%z, status)
    call refused("field z", "is not contiguous")
    call strip_flags_start(flags, records%wet, z, status)
    call refused("field wet", "is not contiguous")
    call strip_flags_start(flags, [halogen_array(records%wet)], [halogen_array(z)], status)
    call refused("field wet", "is not contiguous")
    call strip_flags_start(flags, [halogen_array(wet)], [halogen_array(reals)], status)
    call refused("field z", "is real(8), but must be complex(8)")
    call strip_flags_start(flags, [halogen_array(byte)], [halogen_array(z)], status)
    call refused("field wet", "is integer(1), but must be logical")

    z = cmplx(own, 10 * own, real64)
    c = cmplx(own, -own, real32)
    short = int(1000 * own, int16)
    byte = int(own, int8)
    call strip_others_start(others, z, c, short, byte)
    call halogen_wait(others)
    call expect(all(nint([real(z(2, 2)), aimag(z(2, 2))]) == [-other, -10 * other]), "z")
    call expect(all(nint(real(c(6, :))) == other .and. nint(aimag(c(6, :))) == -other), "c")
    call expect(all(short(5:7) == 1000 * [own, -other, own]), "short")
    call expect(all(byte(5:7) == [own, other, own]), "byte")

    wet = own == 1
    call strip_flags_start(flags, wet, z)
    call halogen_wait(flags)
    call expect(all(wet(5:7) .eqv. [own, other, own] == 1), "wet")

    call halogen_exchange_destroy(others)
    call halogen_exchange_destroy(flags)
    call halogen_context_destroy(context)
    call MPI_Finalize()

contains

    subroutine expect(holds, what)
        logical, intent(in) :: holds
        character(*), intent(in) :: what
        if (holds) return
        print *, "expected ", what, "; the last error is ", halogen_last_error()
        error stop 3
    end subroutine

    subroutine refused(field, cause)
        character(*), intent(in) :: field, cause
        call expect(status == HALOGEN_ERROR_ARGUMENT, cause)
        call expect(index(halogen_last_error(), field) > 0, field)
        call expect(index(halogen_last_error(), cause) > 0, cause)
    end subroutine
end program
