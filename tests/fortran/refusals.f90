! The arguments that the updates of slips.yaml refuse, on two ranks.
module refusals
    use checks
    implicit none
    private
    public :: try_updates, try_groups, try_lists

    real(c_double), target :: t(47, 10), wide(48, 11), h(3, 10, 6), blocks(4, 5, 3)
    integer :: status

contains

    subroutine pass_assumed_size(context, array)
        type(halogen_context), intent(in) :: context
        real(c_double), target :: array(47, *)
        call halogen_update(context, "nodes", array, status=status)
    end subroutine

    subroutine try_updates(context)
        type(halogen_context), intent(in) :: context
        type :: mixed
            complex(c_double_complex) :: z
            real(c_double) :: x
        end type
        type(mixed), target :: records(10)
        type(mixed), allocatable, target :: allocated_records(:)
        logical(c_bool) :: bools(10)
        real(c_float), target :: singles(10)
        integer(c_int8_t), target :: bytes(10)
        character(12) :: padded_name = "nodes"
        integer :: i

        t = rank
        call halogen_update(context, "nodes", t, wide, status=status)
        call refused(status, "update on nodes: array 2 for domain")
        call refused(status, "has the shape (48, 11), but needs the 10 points of location node, as (10), last")
        call expect(all(nint(t) == rank), "a refused call to change nothing")
        call halogen_update(context, "nodes", t(:, :9), status=status)
        call refused(status, "(47, 9)")
        call halogen_update(context, "nodes", t, points=HALOGEN_POINTS_FASTEST, status=status)
        call refused(status, "as (10), first")
        call halogen_update(context, "nodes", t, points=3, status=status)
        call refused(status, "at its axis 3")
        call halogen_update(context, "nodes", t, points=0, status=status)
        call refused(status, "`points` is 0")
        call halogen_update(context, "cells", h(:, :6, :), status=status)
        call refused(status, "(3, 6, 6), but needs the 60 points of location cell, as (10, 6) or on one axis")
        call halogen_update(context, "cells", wide(:10, :6), status=status)
        call refused(status, "not evenly spaced")
        call halogen_update(context, "nodes", t(:, 10:1:-1), status=status)
        call refused(status, "runs backwards")
        call halogen_update(context, "nodes", blocks, nproma=5, status=status)
        call refused(status, "(4, 5, 3), but the 10 points of location node need 5 at its first axis and 2 blocks")
        call halogen_update(context, "nodes", blocks(:, ::2, :), nproma=4, status=status)
        call refused(status, "must be contiguous")
        call halogen_update(context, "nodes", blocks, nproma=0, status=status)
        call refused(status, "`nproma` is 0")
        call halogen_update_device(context, stream, "nodes", wide, status=status)
        call refused(status, "(48, 11)")

        call halogen_update(context, "knots", t, status=status)
        call refused(status, "names the pattern knots")
        call halogen_update_team(context, halogen_team(0, 1), t, t, status=status)
        call refused(status, "`pattern` must be one character string")
        call halogen_update(context, "nodes", t, i, status=status)
        call refused(status, "is a scalar")
        call halogen_update(context, "nodes", bools, status=status)
        call refused(status, "or default logical")
        call halogen_update_team(context, halogen_team(0, 1), "nodes", records%z, status=status)
        call refused(status, "no whole number of values apart")
        call pass_assumed_size(context, t)
        call refused(status, "assumed size")
        call halogen_update_team(context, halogen_team(0, 1), "nodes", t, vector=1, status=status)
        call refused(status, "`vector` must be one default logical")
        call halogen_update(context, "nodes", t, fill=0.0, status=status)
        call refused(status, "which halo points pattern nodes leaves unreached")
        call halogen_update(context, "nodes", t, fill=[0, 0], status=status)
        call refused(status, "`fill` that is not one number")
        call halogen_update(context, "nodes", t, fill=.true., status=status)
        call refused(status, "must both be logical, or both be numbers")
        call halogen_update(context, "nodes", t, singles, fill=0.1_c_double, status=status)
        call refused(status, "array 2 can't hold its `fill` exactly")
        call halogen_update(context, "nodes", bytes, fill=128, status=status)
        call refused(status, "can't hold its `fill` exactly")
        call halogen_update(context, "nodes", bytes, fill=0.5, status=status)
        call refused(status, "can't hold its `fill` exactly")
        call halogen_update(context, "nodes", t, t, op=HALOGEN_ADD, status=status)
        call refused(status, "have one array")
        call halogen_update(context, "nodes", t, t, partner=t, status=status)
        call refused(status, "can't be in a call that has a `partner`")
        call halogen_update(context, "nodes", t, partner_pattern="cells", status=status)
        call refused(status, "needs a `partner`")
        call halogen_update(context, "nodes", t, partner=wide(:, :10), status=status)
        call refused(status, "values pass between partners")

        call halogen_update(context, "nodes", t(:40 + rank, :), status=status)
        call expect(status == HALOGEN_ERROR_MISMATCH, "ranks with different levels to be told")

        records = [(mixed(-1, i + 10 * rank), i=1, 10)]
        call halogen_update(context, padded_name, records%x, t)
        call expect(all(nint(records%x) == [(i + 10 * rank, i=1, 9), 12 - 10 * rank]), "a member")
        call expect(all(nint(real(records%z)) == -1), "the other members to stay")
        call expect(all(nint(t(:, 10)) == 1 - rank), "a call to work after all those")

        allocated_records = [(mixed(-1, i + 10 * rank), i=1, 10)]
        call halogen_update(context, "nodes", allocated_records%x)
        call expect(all(nint(allocated_records%x) == nint(records%x)), "an allocatable's member")
        allocated_records(10)%x = 0
        call halogen_update_team(context, halogen_team(0, 1), "nodes", allocated_records(:)%x)
        call expect(all(nint(allocated_records%x) == nint(records%x)), "the same in place")
        call expect(all(nint(real(allocated_records%z)) == -1), "its other members to stay")
    end subroutine

    subroutine try_groups(context)
        type(halogen_context), intent(in) :: context
        type(halogen_group) :: group, other
        type(halogen_stats) :: stats
        call halogen_group_add(group, "nodes", t, status=status)
        call refused(status, "the group is NULL")
        call halogen_group_create(context, group)
        call halogen_group_create(context, other)
        t = rank
        h = rank
        wide = rank

        call halogen_group_add(group, "cells", h, wide, status=status)
        call refused(status, "(48, 11)")
        call halogen_group_add(group, "nodes", t)
        call halogen_group_start(group)
        call halogen_group_add(group, "nodes", wide(:, :10))
        call halogen_group_start(group, status)
        call expect(status == HALOGEN_ERROR_STATE, "a second start to be refused")
        call halogen_group_destroy(group, status)
        call expect(status == HALOGEN_ERROR_STATE, "a group in flight to stay")
        call halogen_group_wait(group)
        call halogen_group_get_stats(group, stats)
        call expect(stats%bytes_sent == 47 * 8, "the bytes of one array")
        call expect(all(nint(h) == rank) .and. all(nint(wide) == rank), "only t to be exchanged")

        t = rank
        call halogen_group_add(other, "cells", h)
        call halogen_group_start(other)
        call halogen_group_start(group)
        if (rank == 0) call halogen_group_wait(other)
        call halogen_group_wait(group)
        call halogen_group_wait(other)
        call expect(all(nint(wide(:, 10)) == 1 - rank), "what was added in flight to be kept")
        call expect(all(nint(t) == rank), "a start to take its fields once")
        call expect(all(nint(h(:, 1, 4)) == 1 - rank), "the other group's halo")

        call halogen_group_start(group)
        call halogen_group_wait(group)
        call halogen_group_destroy(group)
    end subroutine

    ! On one rank.
    subroutine try_lists(context)
        type(halogen_context), intent(in) :: context
        type(halogen_array) :: list(2)
        integer, target :: whole(47, 10)
        call halogen_update(context, "nodes", t, status=status)
        call refused(status, "gives 1 array, but this rank holds 2 domains")
        list(1) = halogen_array(t)
        call halogen_update(context, "nodes", list, status=status)
        call refused(status, "for domain 1 is not set")
        list(2) = halogen_array(wide)
        call halogen_update(context, "nodes", list, status=status)
        call refused(status, "for domain 1 has the shape (48, 11)")
        list(2) = halogen_array(wide(:, :10))
        call halogen_update(context, "nodes", list, status=status)
        call refused(status, "for domain 1 differs from the others")
        list(2) = halogen_array(whole)
        call halogen_update(context, "nodes", list, status=status)
        call refused(status, "for domain 1 differs from the others")
    end subroutine
end module
