"""The C text that folds row `i` of a table of lists, whose length is known only at run time."""

from collections.abc import Callable

from ..plan.ir import Generic, Role, Term
from .statements import StatementSpeller, block

Placer = Callable[[str, str], str]
"""The place of a point's value in the array of that name."""


def list_declaration(holder: str) -> str:
    return f"const uint32_t *list = &points[{holder}first[1] * i];"


def fold_list(kernel: Generic, spell: StatementSpeller, place: Placer, holder: str) -> list[str]:
    """`holder` is what precedes the members of the step."""

    def read(point: str, in_place: bool) -> str:
        array = spell.target if in_place else spell.source
        return spell.read(Term(0, in_place=in_place), place(array, point))

    def term(k: str) -> str:
        point = f"list[{k}]"
        if kernel.role is Role.FOLD:
            return f"{k} == {holder}first[0] ? {read(point, True)} : {read(point, False)}"
        if kernel.statement.form.terms[0].flag is None:
            return read(point, kernel.role is Role.HTOH)
        plain = read(point, False)
        negated = spell.negated(read(f"{point} - HALOGEN_NEGATED", False))
        return f"{point} & HALOGEN_NEGATED ? {negated} : {plain}"

    def store(point: str) -> str:
        return f"{spell.target}[{place(spell.target, point)}] = value;"

    def loop(start: int) -> str:
        return f"for (ptrdiff_t k = {start}; k < {holder}first[1]; ++k)"

    fold = [
        f"const {spell.c_type} next = {term('k')};",
        f"value = {spell.combine('value', 'next')};",
    ]
    lines = [f"value = {term('0')};", *block(loop(1), fold)]
    if spell.is_float:
        lines.append(f"value = {spell.result('value', in_vectors=False)};")
    if kernel.role is Role.HTOH:
        return lines + block(loop(0), [store("list[k]")])
    first = f"{holder}first[0]"
    return [*lines, store(f"list[{first}]" if kernel.role is Role.FOLD else f"{first} + i")]
