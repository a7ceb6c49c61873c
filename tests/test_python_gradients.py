"""PyTorch differentiates through exchanges. `./run test-torch` installs it and runs these."""

from importlib.util import find_spec

import numpy as np
import pytest

import halogen_hpc as halogen
from support.channel import CHANNEL, assert_same, filled, unfilled
from support.commands import on_mesh
from support.ranks import on_ranks

pytestmark = pytest.mark.skipif(not find_spec("torch"), reason="./run test-torch installs PyTorch")


def as_on_one_rank(comm, exchange):
    """gradcheck knows no ranks. So every rank gives it the same function of all ranks' tensors,
    which it then calls in the same order everywhere."""
    import torch

    class Own(torch.autograd.Function):
        forward = staticmethod(lambda _, whole: whole[comm.rank].clone())
        backward = staticmethod(lambda _, part: Gathered.apply(part))

    class Gathered(torch.autograd.Function):
        forward = staticmethod(lambda _, part: torch.stack(comm.allgather(part.detach())))
        backward = staticmethod(lambda _, whole: Own.apply(whole))

    return lambda whole: Gathered.apply(exchange(Own.apply(whole)))


@on_ranks(2)
def test_gradcheck(comm):
    import torch

    torch.manual_seed(0)
    grid = halogen.Grid((4, 2), fold="north")
    grid.block((2 * comm.rank, 0), (2, 2))
    description = on_mesh(kind="runtime_grid", axes=2) | {"updates": {}}
    with halogen.Context(description, comm, mesh=grid) as context:

        def through(**options):
            return lambda x: context.exchanged("cell_u_halo", x.sin(), **options) ** 2

        for exchange, shape in [
            (through(), (4, 4)),
            (through(vector=True, fill=3.0), (2, 4, 4)),
            (through(points="slowest"), (4, 4, 4)),
            (through(sides="west"), (4, 4)),
            (through(op="add", vector=True), (4, 4)),
            (through(op="add", reverse=True), (4, 4)),
            (through(adjoint=True), (4, 4)),
            (lambda x: through()(x.T.contiguous().T).T, (4, 4)),
            (lambda x: through()(x).sum(), (4, 4)),
        ]:
            whole = torch.rand(2, *shape, dtype=torch.float64, requires_grad=True)
            assert torch.autograd.gradcheck(as_on_one_rank(comm, exchange), whole)
            assert torch.autograd.gradgradcheck(as_on_one_rank(comm, exchange), whole)
        with pytest.raises(halogen.ArgumentError, match="only a copy and a sum have an adjoint"):
            context.exchanged("cell_halo", whole[0], op="max")


@on_ranks(2)
def test_tensors_are_updated_in_place(comm):
    import torch

    with halogen.Context(CHANNEL, comm) as context:
        arrays = unfilled(context, 3)
        tensors = list(map(torch.from_numpy, arrays))
        halves = [one.to(torch.bfloat16) for one in tensors]
        copies = context.exchanged("cell_halo", tensors)
        assert_same(arrays, unfilled(context, 3))
        context.update("cell_halo", tensors, halves)
        assert_same(arrays, filled(context, 3))
        assert_same(map(np.asarray, copies), arrays)
        assert all(a.equal(b.to(torch.bfloat16)) for a, b in zip(halves, tensors, strict=True))
        loss = (torch.ones(1, requires_grad=True) * tensors[0]).sum()
        context.update("cell_halo", tensors)
        with pytest.raises(RuntimeError, match="modified by an inplace operation"):
            loss.backward()
        with torch.inference_mode():
            context.update("cell_halo", [one.clone() for one in tensors])
        with pytest.raises(halogen.ArgumentError, match="bfloat16 has no gradient"):
            context.exchanged("cell_halo", halves)
        with pytest.raises(halogen.ArgumentError, match="negated view"):
            context.update("cell_halo", [(1j * one).conj().imag for one in tensors])
        with pytest.raises(halogen.ArgumentError, match="requires a gradient"):
            context.update("cell_halo", [one.requires_grad_() for one in tensors])
