! What the programs that run under both compilers share. It needs no module of MPI.
module checks
    use, intrinsic :: iso_c_binding
    !$ use omp_lib
    use halogen
    implicit none
    include "mpif.h"

    integer(c_intptr_t), parameter :: stream = 0
    integer :: rank

    interface
        type(c_ptr) function to_device(host, bytes) bind(c)
            import
            type(c_ptr), value :: host
            integer(c_size_t), value :: bytes
        end function

        subroutine from_device(host, copy, bytes) bind(c)
            import
            type(c_ptr), value :: host, copy
            integer(c_size_t), value :: bytes
        end subroutine
    end interface

contains

    subroutine begin()
        integer :: provided, error
        call MPI_Init_thread(MPI_THREAD_FUNNELED, provided, error)
        call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    end subroutine

    subroutine finish(context)
        type(halogen_context), intent(inout) :: context
        integer :: error
        call halogen_context_destroy(context)
        call MPI_Finalize(error)
    end subroutine

    recursive type(halogen_team) function team()
        team = halogen_team(0, 1)
        !$ team = halogen_team(omp_get_thread_num(), omp_get_num_threads())
    end function

    recursive subroutine expect(holds, what)
        logical, intent(in) :: holds
        character(*), intent(in) :: what
        if (holds) return
        print *, "expected ", what, "; the last error is ", halogen_last_error()
        error stop 3
    end subroutine

    recursive subroutine refused(status, words)
        integer, intent(in) :: status
        character(*), intent(in) :: words
        call expect(status == HALOGEN_ERROR_ARGUMENT, "a refusal: "//words)
        call expect(index(halogen_last_error(), words) > 0, words)
    end subroutine
end module
