"""Meshes that Python gives at start-up, and the ids and owners of any mesh."""

import array

import numpy as np
import pytest

import halogen_hpc as halogen
from support import ROOT
from support.channel import CHANNEL, INNER, NX, NY, assert_same, filled, ids_of, unfilled
from support.commands import on_mesh
from support.ranks import on_ranks, python

ANY_GRID = on_mesh(kind="runtime_grid", axes=2) | {"updates": {}}
ANY_LISTS = on_mesh(kind="runtime", patterns={"halo": "node"}) | {"updates": {}}


def channel_grid(comm):
    grid = halogen.Grid((NX, NY), halo=2, periodic=(True, False))
    for domain in range(6)[comm.rank :: comm.size]:
        grid.block(first=(4 * (domain % 3), 4 * (domain // 3)), count=4)
    return grid


@on_ranks(2, 7)
def test_a_grid_gives_the_same_when_it_is_compiled_in(comm):
    for arguments, mesh in ((CHANNEL, None), (ANY_GRID, channel_grid(comm))):
        with halogen.Context(arguments, comm, mesh=mesh) as context:
            arrays = unfilled(context, 3)
            context.update("cell_halo", arrays)
            assert_same(arrays, filled(context, 3))
            numberings = context.numbering("cell_halo")
            for domain, found in zip(context.local_domains, numberings, strict=True):
                ids = ids_of(domain)
                owner = np.where(ids < 0, -1, ids // NX // 4 * 3 + ids % NX // 4)
                assert_same([found.ids, found.owner, found.owned], [ids, owner, owner == domain])
                assert found.owned[INNER].all()


@on_ranks(2)
def test_a_fold_and_a_wall(comm):
    grid = halogen.Grid((8, 4), fold="north", walls={"south": "nearest"}, index_base=1)
    grid.block(first=(1 + 4 * comm.rank, 1), count=(4, 4))
    whole = np.arange(1.0, 33).reshape(4, 8)
    extended = np.pad(np.vstack([whole[0], whole, -whole[-1, ::-1]]), [(0, 0), (1, 1)], "wrap")
    columns = np.s_[:, 4 * comm.rank : 4 * comm.rank + 6]
    with halogen.Context(ANY_GRID, comm, mesh=grid) as context:
        u = np.pad(extended[columns][1:-1, 1:-1], 1)
        context.update("cell_u_halo", u, vector=True)
        assert_same([u], [extended[columns]])


@on_ranks(1, 3)
def test_lists_of_points(comm):
    """Each domain gets the first two points of the one before it, and negates the second."""
    before, after = (comm.rank - 1) % comm.size, (comm.rank + 1) % comm.size
    mesh = halogen.Lists(index_base=1)
    mesh.points(comm.rank, "node", 5)
    mesh.send("halo", comm.rank, after, np.array([1, 2], np.uint8))
    mesh.receive("halo", before, comm.rank, np.array([5, 9, 4])[::2], sign=[1, -1])
    with halogen.Context(ANY_LISTS, comm, mesh=mesh) as context:
        values = 10.0 * comm.rank + np.arange(1, 6)
        context.update("halo", values, vector=True)
        assert values[3:].tolist() == [-(10 * before + 2), 10 * before + 1]
        with pytest.raises(halogen.ArgumentError, match="was not given by ids"):
            context.numbering("halo")


@on_ranks(3)
def test_ids_with_and_without_owners(comm):
    """Each domain shares its last id with the first of the next."""
    ids = 2**40 + 2 * comm.rank + np.arange(3)
    is_shared = np.array([comm.rank > 0, False, comm.rank < 2])
    for owned in (None, [True, True, comm.rank == 2]):
        mesh = halogen.Lists()
        mesh.ids("halo", comm.rank, ids, owned)
        with halogen.Context(ANY_LISTS, comm, mesh=mesh) as context:
            (numbering,) = context.numbering("halo")
            values = np.full(3, comm.rank + 1)
            if owned is None:
                context.update("halo", values, op="add")
                assert_same([values], [comm.rank + 1 + is_shared * (comm.rank + np.arange(3))])
                owner = comm.rank - is_shared * [1, 0, 0]
            else:
                context.update("halo", values)
                owner = comm.rank + is_shared * [0, 0, 1]
                assert_same([values], [owner + 1])
            assert_same(numbering[:3], [ids, owner == comm.rank, owner])


@on_ranks(2)
def test_a_mistake_on_one_rank_raises_on_all(comm):
    def refuse(cause, description, mesh):
        with pytest.raises(halogen.Error, match=cause):
            halogen.Context(description, comm, mesh=mesh)

    for points, cause in [
        ([0.5], "must be integers"),
        ([2**31], "must fit in 32 bits"),
        ([True], "not a mask"),
        ([[0], [0, 1]], "must form an array"),
        ([7], "point 7"),
        ([0, 1], "2 points"),
    ]:
        mesh = halogen.Lists()
        mesh.points(comm.rank, "node", 3)
        mesh.send("halo", comm.rank, 1 - comm.rank, points if comm.rank else [0])
        mesh.receive("halo", 1 - comm.rank, comm.rank, [2])
        refuse(cause, ANY_LISTS, mesh)
    grid = halogen.Grid((8, 4))
    grid.block((3 * comm.rank, 0), (5, 4))
    refuse("overlap", ANY_GRID, grid)
    refuse("needs a description with `mesh: {kind: runtime_grid}`", ANY_LISTS, grid)
    refuse("`walls` must be a dict", ANY_GRID, halogen.Grid((8, 4), walls=["south"]))
    refuse("pass a Grid or Lists", ANY_GRID, None)
    refuse("no rank's `mesh` has a domain", ANY_GRID, halogen.Grid((8, 4)))


@on_ranks(2)
def test_icosahedral_edges_have_an_axis_for_their_kind(comm):
    sphere = on_mesh(kind="icosahedral", nbp=5) | {"updates": {"patterns": ["e1"]}}
    with halogen.Context(sphere, comm) as context:
        assert context.shapes("e1") == [(3, 7, 7)] * 5
        numberings = context.numbering("e1")
        shaped = [np.stack([one.ids * one.owned] * 2) for one in numberings]
        flat = [one.reshape(2, -1).copy() for one in shaped]
        context.update("e1", shaped, flat)
        assert_same([one.reshape(2, -1) for one in shaped], flat)
        for found, one in zip(shaped, numberings, strict=True):
            assert ((found == one.ids) | (found == 0) & ~one.owned).all()
            assert found[:, ~one.owned].any()
        for short in ((7, 7), (79, 7, 7)):
            with pytest.raises(halogen.ArgumentError, match=r"147 points .* as \(7, 7, 3\)"):
                context.update("e1", [np.zeros(short) for _ in numberings])


@on_ranks(1, 2)
def test_domains_of_one_point_or_none(comm):
    """A slice's strides do not show there, so ranks would disagree on them."""
    for counts in ([3, 1], [3, 0]):
        mesh, own = halogen.Lists(), range(2)[comm.rank :: comm.size]
        for domain in own:
            ids = array.array("i", range(counts[domain]))
            mesh.ids("halo", domain, ids)
            ids.reverse()
        with halogen.Context(ANY_LISTS, comm, mesh=mesh) as context:
            for order, points in (("C", "slowest"), ("F", "fastest")):
                columns = [np.ones((counts[domain], 4), order=order) for domain in own]
                context.update("halo", columns, op="add", points=points)
                assert all((one[0] == 1 + counts[1]).all() for one in columns if len(one))
            if comm.size == 1 and not counts[1]:
                context.update("halo", columns, op="add", points=0)
                continue
            with pytest.raises(halogen.ArgumentError, match="strides tell nothing"):
                context.update("halo", columns, op="add", points=0)
            if comm.size == 2 and comm.rank == 0:
                with pytest.raises(halogen.ArgumentError, match="strides tell nothing"):
                    context.update("halo", np.ones((3, 7))[:, :4], op="add", points="slowest")


def test_the_example_converges_with_the_same_bits_on_any_ranks():
    def solve(ranks, size):
        done = python(ranks, ROOT / "examples" / "python" / "poisson.py", size)
        return dict(line.split() for line in done.stdout.splitlines())

    coarse, same, fine = solve(1, 19), solve(4, 19), solve(2, 39)
    assert coarse == same
    assert float(coarse["error"]) / float(fine["error"]) == pytest.approx(4, rel=0.02)
