"""The names of an exchange's kernels, tables and shapes.

What serves one link of one field is named after it: `pack_h_west_to_east`. What is shared is named
by pattern and shape: `pack_h_cell_halo_40_at_105` packs 40 points, of which 105 is the lowest. It
has the field's name only if no other field uses it. A table kernel serves any points, so it is
named by its values: `pack_table_float64_79_layers`.
"""

from collections import defaultdict

from ..model import Description
from .ir import Array, Form, Job, Layout, Product, Role, Use


class Symbols:
    """The names in one generated file. Underscores let two readable names come out equal."""

    def __init__(self, taken: set[str]) -> None:
        self._taken = set(taken)
        self._repeats: dict[str, int] = defaultdict(lambda: 1)

    def new(self, wanted: str) -> str:
        name = wanted
        while name in self._taken:
            self._repeats[wanted] += 1
            name = f"{wanted}_{self._repeats[wanted]}"
        self._taken.add(name)
        return name


def exported_symbols(description: Description) -> set[str]:
    calls = ("create", "start", "start_team", "prepare_device", "start_device", "device_plan")
    names = ["mesh", "domain_count", "mesh_address", "size_in"]
    names += [f"{exchange.name}_{call}" for exchange in description.exchanges for call in calls]
    names += [
        f"{at}_{fact}" for at in description.topology.locations for fact in ("points", "shape")
    ]
    return {f"{description.name}_{name}" for name in names}


def job_name(job: Job, use: Use) -> str:
    return f"{_verb(job.role, job.batches[0].form)}_{_subject(job, use)}"


def shape_name(jobs: tuple[Job, ...], use: Use) -> str:
    return f"shape_{_subject(jobs[0], use)}"


def table_kernel_name(role: Role, form: Form, layout: Layout, has_table: bool) -> str:
    words = [_verb(role, form)]
    if len(form.terms) > 1:
        words.append(f"{len(form.terms)}_terms")
    if any(term.negated or term.flag is not None for term in form.terms):
        words.append("signed" if len(form.terms) > 1 else "negated")
    return "_".join([*words, "table" if has_table else "run", layout_name(layout)])


def layout_name(layout: Layout) -> str:
    words = [layout.type.value, *["rounded"] * layout.wire_float32]
    if not layout.width.is_one:
        words += [*_factors(layout.width), "wide"]
    if not layout.layers.is_one:
        words += [*_factors(layout.layers), "layers"]
    return "_".join(words + ["blocked"] * (layout.blocks is not None))


def _factors(product: Product) -> list[str]:
    return [str(product.constant)] * (product.constant != 1) + list(product.extents)


def _verb(role: Role, form: Form) -> str:
    if form.fills:
        return "fill"
    return "join" if role is Role.HTOH and len(form.terms) > 1 else role.value


def _subject(job: Job, use: Use) -> str:
    if len(use.fields) == 1 and use.links == 1:
        if use.source == use.target:
            return f"{use.fields[0]}_within_{use.source}"
        return f"{use.fields[0]}_{use.source}_to_{use.target}"
    field = use.fields if len(use.fields) == 1 else ()
    patterns = use.patterns if len(use.patterns) <= 2 else (use.patterns[0], "others")
    shape = f"{job.rows}_at_{_lowest_point(job)}"
    return "_".join([*field, "_and_".join(patterns), shape])


def _lowest_point(job: Job) -> int:
    """In the array that it writes, unless only the one that it reads is a field."""
    in_source = job.role.reads is Array.FIELD and job.role.writes is not Array.FIELD
    return min(
        int(batch.points[:, batch.form.columns(in_target=not in_source)].min())
        for batch in job.batches
    )
