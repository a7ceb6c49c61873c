"""The text of each file of the output."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from .. import progress
from ..check import Reference
from ..model import Description, Op, Topology
from ..plan import Plan
from . import fortran
from .environment import BANNER, environment_for
from .layout import Build, Entry, generated_files
from .runtime import RuntimeFile, public_headers, runtime_files


@dataclass(frozen=True)
class Output:
    description: Description
    with_runtime: bool
    files: Mapping[str, str]  # by path within the output folder
    needs: tuple[str, ...]  # of a runtime that another description brings

    @property
    def name(self) -> str:
        return self.description.name


def render(plan: Plan, reference: Reference, build: Build) -> Output:
    description, topology = plan.description, plan.description.topology
    environment = environment_for(description, build)
    generated = generated_files(description, build)
    runtime = runtime_files(description, build, any(one.packed for one in plan.exchanges))
    points = {at: topology.sizes(at) for at in topology.locations if topology.domains}
    shapes = dict(_shapes(topology))
    environment.globals.update(
        points=points,
        shapes=shapes,
        sizes=fortran.sizes(points, shapes),
        signature=plan.signature,
        reference=reference,
        reduces=bool(description.updates)
        or any(exchange.op != Op.COPY for exchange in description.exchanges),
        updates=plan.updates,
        own=_by_folder(generated, ".c", ".cu", ".hip"),
        runtime=_by_folder(runtime, ".c", ".cu", ".hip"),
        modules=_by_folder(generated, ".f90"),
        public_headers=[f"{description.name}.h", *public_headers(runtime)],
    )

    def fill(entry: Entry) -> str:
        values: dict[str, object] = {"backend": entry.backend, "on_device": bool(entry.backend)}
        if entry.exchange is not None:
            planned = plan.exchanges[entry.exchange]
            values |= {"plan": planned, "exchange": planned.exchange}
            values |= {"device": plan.devices[entry.exchange]} if entry.backend else {}
        if plan.updates and entry.pattern is not None:
            values["planned"] = plan.updates.patterns[entry.pattern]
        return environment.get_template(entry.template).render(values)

    files = {path: fill(generated[path]) for path in progress.track(list(generated))}
    files |= {path: _copy(file) for path, file in runtime.items()}
    needs = () if runtime else tuple(runtime_files(description, replace(build, with_runtime=True)))
    return Output(description, build.with_runtime, files, needs)


def host_sources(plan: Plan) -> list[str]:
    """The text of each exchange's host file, and of nothing else."""
    template = environment_for(plan.description, Build()).get_template("exchange.c.j2")
    return [template.render(plan=one, exchange=one.exchange) for one in plan.exchanges]


def _by_folder(paths: Iterable[str], *suffixes: str) -> dict[str, list[str]]:
    folders = defaultdict(list)
    for path in paths:
        if path.endswith(suffixes):
            folders[path.rpartition("/")[0]].append(path)
    return folders


def runtime_texts(description: Description, build: Build) -> dict[str, str]:
    return {path: _copy(file) for path, file in runtime_files(description, build).items()}


def _copy(source: RuntimeFile) -> str:
    banner = f"{BANNER}: this is a copy of its runtime."
    comment = f"! {banner}" if source.name.endswith(".f90") else f"/* {banner} */"
    return f"{comment}\n{source.text()}"


def _shapes(topology: Topology) -> Iterator[tuple[str, list[tuple[int, ...]]]]:
    """The locations on which every domain has a shape of the same rank."""
    for location in topology.locations:
        shapes = [domain.shape.get(location, ()) for domain in topology.domains]
        if shapes and shapes[0] and all(len(shape) == len(shapes[0]) for shape in shapes):
            yield location, shapes
