"""What the comments in generated code say about kernels, tables and shapes."""

from itertools import groupby

from ..errors import counted
from ..plan.ir import Form, Generic, Role, Row, Specialised, Table, Use, Walk

_MOST_NAMED = 4
_ACTIONS = {
    Role.HTOB: "packs a message",
    Role.HTOH: "copies between fields on one rank",
    Role.HTOS: "folds a domain's own terms into the scratch array",
    Role.STOH: "puts a domain's own results into the field",
    Role.ZTOH: "sets an adjoint's sources to zero",
    Role.BTOH: "unpacks a message",
    Role.BTOS: "keeps the terms of a message for the last fold",
    Role.FOLD: "folds the terms from several domains",
    Role.HTOW: "shows HALOGEN_DEBUG the sources that are only read",
}
_FOLDING_ACTIONS = _ACTIONS | {
    Role.HTOB: "folds terms into a message",
    Role.HTOH: "folds a domain's own terms in place",
    Role.BTOH: "combines a message with the field",
}


def about_use(use: Use) -> str:
    more = f" and {counted(use.links - 1, 'more link')} of this shape" if use.links > 1 else ""
    origin = f" from {use.partner}" if use.partner else ""
    fields, patterns = _some(use.fields), _some(use.patterns)
    return f"{fields}{origin} on {patterns}, {use.source} -> {use.target}{more}"


def about_kernel(kernel: Specialised | Generic) -> str:
    if isinstance(kernel, Specialised):
        return f"{about_use(kernel.use)}: {counted(kernel.rows, 'point')}."
    form = kernel.statement.form
    negates = ", and negates" * (len(form.terms) == 1 and form.terms[0].negated)
    action = f"{_action(kernel.role, form)}{negates}"
    if kernel.walk is Walk.LISTS:
        source = "A row of its table is a list of terms, of any length."
    elif kernel.walk is Walk.PATCHES:
        source = "A row of its table is a face, an edge or a corner of some elements."
    elif kernel.table_columns:
        source = f"A row of its table has {_columns(kernel.role, form, kernel.table_columns)}."
    else:
        source = "Its points are consecutive, so it needs no table."
    return f"For any link: {action}. {source}"


def about_table(table: Table, readers: int) -> str:
    role, use, row, form, columns = table.purpose
    if row is Row.BOUNDS:
        content = "A row has, for one block of the field, the first row in each loop's table."
    elif row is Row.PATCH:
        content = "A row is a `halogen_patch`: a face, an edge or a corner of some elements."
    elif row is Row.BOX:
        content = f"A row is the corner of a box, with {_columns(role, form, columns)}."
    else:
        content = f"A row has {_columns(role, form, columns)}."
    others = f" The same numbers serve {counted(readers - 1, 'other use')}." * (readers > 1)
    return f"{about_use(use)}: for the kernel that {_action(role, form)}. {content}{others}"


def _action(role: Role, form: Form) -> str:
    if form.fills:
        return "fills the points that no transfer reaches"
    return (_FOLDING_ACTIONS if len(form.terms) > 1 else _ACTIONS)[role]


def _columns(role: Role, form: Form, columns: tuple[int, ...]) -> str:
    read = {term.column: term.in_place for term in form.terms}

    def meaning(column: int) -> tuple[str, str]:
        if column in form.flags:
            return "flag", "for a negated term"
        if column in form.targets:
            return f"{role.writes.value} point", "to update" if column in read else "to write"
        array = role.reads if role.reads and not read[column] else role.writes
        return f"{array.value} point", "to read"

    runs = groupby(map(meaning, columns))
    return ", then ".join(f"{counted(len(list(run)), noun)} {use}" for (noun, use), run in runs)


def _some(names: tuple[str, ...]) -> str:
    if len(names) > _MOST_NAMED:
        names = (*names[: _MOST_NAMED - 1], f"{len(names) - _MOST_NAMED + 1} others")
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
