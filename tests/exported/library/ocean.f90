subroutine ocean_step(context, h)
    use halogen
    implicit none
    type(halogen_context), intent(in) :: context
    integer, intent(inout) :: h(4)
    call halogen_update(context, "cell_halo", h)
end subroutine
