"""Rounds of the Python interface: what they keep alive, and what may run meanwhile."""

import gc
import threading
import time
import weakref

import numpy as np
import pytest

import halogen_hpc as halogen
from support.channel import CHANNEL, assert_same, filled, unfilled
from support.ranks import on_ranks


@on_ranks(2, 7)
def test_blocks_nest_and_groups_end_in_any_order(comm):
    """The seventh rank holds no domain."""
    with halogen.Context(CHANNEL, comm, timers=True) as context:
        a, b, c, d, e = (unfilled(context, levels) for levels in range(1, 6))
        with context.updating("cell_halo", a), context.updating("cell_halo", b) as inner:
            while not inner.test():
                pass
        groups = [context.group(), context.group()]
        groups[0].add("cell_halo", c)
        groups[0].add("cell_halo", d, vector=True)
        groups[1].add("cell_halo", e)
        for group in groups:
            group.start()
        for group in groups[:: 1 if comm.rank % 2 else -1]:
            group.wait()
        for levels, arrays in enumerate([a, b, c, d, e], 1):
            assert_same(arrays, filled(context, levels))
        stats = groups[0].stats()
        assert stats.rounds == (stats.pack_seconds > 0) == bool(context.local_domains)


@on_ranks(2, HALOGEN_TRANSPORT="mpi")
def test_arrays_live_as_long_as_their_round(comm):
    with halogen.Context(CHANNEL, comm) as context:
        arrays = unfilled(context)
        watched = list(map(weakref.ref, arrays))
        group = context.group()
        group.add("cell_halo", arrays)
        group.start()
        arrays.clear()
        gc.collect()
        kept = [one() for one in watched]
        group.wait()
        assert_same(kept, filled(context))
        del kept
        assert [one() for one in watched] == [None] * 3

        resizable = [bytearray(64) for _ in context.local_domains]
        with context.updating("cell_halo", resizable), pytest.raises(BufferError):
            resizable[0].clear()
        resizable[0].clear()


@on_ranks(2)
def test_other_threads_run_during_a_wait(comm):
    """Rank 1 starts its round only once a thread of rank 0 has seen the wait from outside."""
    with halogen.Context(CHANNEL, comm) as context:
        context.update("cell_halo", unfilled(context))

        def release_rank_1():
            while True:
                try:
                    context.stats()
                except halogen.StateError as error:
                    return comm.send(str(error), 1)
                time.sleep(0.001)

        arrays, thread = unfilled(context), threading.Thread(target=release_rank_1)
        if comm.rank == 0:
            thread.start()
        else:
            assert "another thread is inside a call" in comm.recv()
        context.update("cell_halo", arrays)
        assert_same(arrays, filled(context))


@on_ranks(2)
def test_calls_out_of_order_are_refused(comm):
    context = halogen.Context(CHANNEL, comm)
    arrays = unfilled(context)
    with pytest.raises(KeyError), context.updating("cell_halo", arrays) as group:
        for call in (context.close, group.start, group.close):
            with pytest.raises(halogen.StateError, match="in flight"):
                call()
        raise KeyError
    assert_same(arrays, filled(context))
    context.close()
    context.close()
    for call in (lambda: context.update("cell_halo", arrays), group.start, context.stats):
        with pytest.raises(halogen.StateError, match="the context is closed"):
            call()


@on_ranks(2)
def test_ranks_that_disagree_all_get_the_cause(comm):
    with pytest.raises(halogen.MismatchError, match="differs from that of rank 0"):
        halogen.Context(CHANNEL | {"name": f"grid{comm.rank}"}, comm)
    with pytest.raises(halogen.ArgumentError, match="`transport` is 'tcp'"):
        halogen.Context(CHANNEL, comm, transport=["auto", "tcp"][comm.rank])
    with halogen.Context(CHANNEL, comm) as context:
        arrays = unfilled(context, 2 + comm.rank)
        with pytest.raises(halogen.MismatchError, match="cell_halo"):
            context.update("cell_halo", arrays)


@on_ranks(2, HALOGEN_DEBUG="1")
def test_debugging_tells_all_ranks_of_a_refusal(comm):
    with halogen.Context(CHANNEL, comm) as context:
        arrays = unfilled(context)
        with pytest.raises(halogen.Error, match="needs the 64 points"):
            context.update("cell_halo", list(np.zeros((3, 3))) if comm.rank else arrays)
        context.update("cell_halo", arrays)
        assert_same(arrays, filled(context))


@on_ranks(2, HALOGEN_TIMEOUT="1")
def test_a_round_that_timed_out_can_still_end(comm):
    with halogen.Context(CHANNEL, comm) as context:
        group = context.group()
        for is_late in (False, True):
            arrays = unfilled(context)
            group.add("cell_halo", arrays)
            if is_late and comm.rank == 1:
                comm.recv()
            group.start()
            if is_late and comm.rank == 0:
                with pytest.raises(halogen.TimedOutError, match="rank 1"):
                    group.wait()
                comm.send(None, 1)
            group.wait()
            assert_same(arrays, filled(context))


@on_ranks(3)
def test_each_communicator_has_its_own_context(comm):
    part = comm.Split(comm.rank // 2)
    with halogen.Context(CHANNEL, part, tune=True) as context:
        assert len(context.local_domains) == 6 // part.size
        arrays = unfilled(context, 1 + comm.rank // 2)
        context.update("cell_halo", arrays)
        assert_same(arrays, filled(context, 1 + comm.rank // 2))
    with pytest.raises(halogen.ArgumentError, match="must be an intracommunicator"):
        halogen.Context(CHANNEL, 0)
