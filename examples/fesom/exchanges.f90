! The model's halo calls. Each array has any type and rank, with its points last.
module exchanges
    use halogen
    implicit none
    type(halogen_context) :: context
    type(halogen_group) :: pending
contains
    subroutine exchange_nod(a, b, c)
        type(*), dimension(..), target, optional :: a, b, c
        call halogen_update(context, "nodes", a, b, c)
    end subroutine

    subroutine exchange_elem(a, b, c)
        type(*), dimension(..), target, optional :: a, b, c
        call halogen_update(context, "triangles", a, b, c)
    end subroutine

    ! Without bind(c), gfortran would pass a short-lived copy of `records(:)%member`.
    subroutine exchange_nod_begin(a, b, c) bind(c)
        type(*), dimension(..), target, asynchronous, optional :: a, b, c
        call halogen_group_add(pending, "nodes", a, b, c)
        call halogen_group_start(pending)
    end subroutine

    subroutine exchange_nod_end()
        call halogen_group_wait(pending)
    end subroutine
end module
