"""The descriptions that the stages run."""

import gzip
import json
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from gpu.start import KIT, Lacking

SAVED = "workloads.json.gz"


@dataclass(frozen=True)
class Case:
    name: str
    path: Path
    unroll: str = "auto"


def small_cases():
    folder = Path(__file__).parent / "cases"
    unrolls = {"all": "auto", "cube": "auto", "unrolled": "full"}
    return [Case(name, folder / f"{name}.yaml", unroll) for name, unroll in unrolls.items()]


def standard_descriptions():
    from bench import workloads

    # About 270 MB of halo, five times an H100's cache, in columns of 1 KB.
    field = {"location": "node", "levels": 128, "components": 40, "order": workloads.LEVEL_FASTEST}
    mesh = workloads.triangulated(8192, parts=8, rings=6, aspect=1)
    found = [workloads.description("large_level_fastest", mesh, {"tracers_40": ("halo", field)})]
    found += [description for suite in workloads.SUITES.values() for description in suite()]
    return {description["name"]: description for description in found}


def save_workloads(folder):
    """Making them needs SciPy, whose wheel is larger than all the others together."""
    (folder / SAVED).write_bytes(gzip.compress(json.dumps(standard_descriptions()).encode(), 6))


def standard_cases(folder):
    if find_spec("scipy"):
        descriptions = standard_descriptions()
    elif (KIT / SAVED).exists():
        descriptions = json.loads(gzip.decompress((KIT / SAVED).read_bytes()))
    else:
        raise Lacking(f"the standard workloads need SciPy, or {KIT} from ./run gpu --prepare")
    for name, description in descriptions.items():
        (folder / f"{name}.json").write_text(json.dumps(description))
    return [Case(name, folder / f"{name}.json") for name in descriptions]
