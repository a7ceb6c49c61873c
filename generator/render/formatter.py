"""The text of a tree, for host and device code alike."""

from collections.abc import Iterator, Sequence

from . import spelling
from .tree import (
    Assign,
    Binary,
    Braces,
    Call,
    Cast,
    Choice,
    Declare,
    Element,
    Evaluate,
    Expression,
    For,
    If,
    Member,
    Name,
    Node,
    Operator,
    TunedFor,
    Turns,
    Unary,
    Unsigned,
)

_INDENT = "    "
# How tightly each kind of expression binds, as in C.
_CHOICE, _PREFIX, _POSTFIX = 0, 6, 7
_BINDING = {
    Operator.AND: 1,
    Operator.BIT_AND: 2,
    Operator.EQUALS: 3,
    Operator.LESS: 3,
    Operator.PLUS: 4,
    Operator.MINUS: 4,
    Operator.TIMES: 5,
    Operator.DIVIDED: 5,
    Operator.MODULO: 5,
}
_LOOP_MACROS = {  # by whether it is scalar, and whether threads divide it
    (True, False): "HALOGEN_SCALAR_FOR",
    (False, True): "HALOGEN_PART_FOR",
    (True, True): "HALOGEN_SCALAR_PART_FOR",
}


def format_body(nodes: Sequence[Node]) -> str:
    """What stands between the braces of a function."""
    return "\n".join(_lines(nodes, _INDENT))


def format_expression(value: Expression, binding: int = _CHOICE) -> str:
    """In brackets if it binds less tightly than `binding`. The text keeps the tree's order of
    operations, on which the bits of a sum depend."""
    match value:
        case Name(text):
            return text
        case int():
            text, own = str(value), _POSTFIX if value >= 0 else _PREFIX
        case Element(array, index):
            return f"{format_expression(array, _POSTFIX)}[{format_expression(index)}]"
        case Binary(left, operator, right):
            own = _BINDING[operator]
            sides = (format_expression(left, own), format_expression(right, own + 1))
            text = f" {operator.value} ".join(sides)
        case Member(holder, name, by_pointer):
            return f"{format_expression(holder, _POSTFIX)}{'->' if by_pointer else '.'}{name}"
        case Call(function, arguments):
            return f"{function}({', '.join(map(format_expression, arguments))})"
        case Unary(prefix, operand):
            text, own = prefix.value + format_expression(operand, _POSTFIX), _PREFIX
        case Cast(c_type, operand):
            text, own = f"({c_type}){format_expression(operand, _PREFIX)}", _PREFIX
        case Choice(condition, if_true, if_false):
            parts = (format_expression(e, _CHOICE + 1) for e in (condition, if_true, if_false))
            text, own = "{} ? {} : {}".format(*parts), _CHOICE
        case Unsigned(number):
            return f"{number}U"
        case Braces(items):
            return "{" + ", ".join(map(format_expression, items)) + "}"
    return f"({text})" if own < binding else text


def _lines(nodes: Sequence[Node], margin: str) -> Iterator[str]:
    for node in nodes:
        match node:
            case Assign(targets, value):
                head = " = ".join(map(format_expression, targets))
                yield from _assignment(margin, head, value)
            case Declare(c_type, name, value, pointer, length):
                head = f"{c_type} {'*' * pointer}{name.text}{f'[{length}]' if length else ''}"
                yield from (
                    [f"{margin}{head};"] if value is None else _assignment(margin, head, value)
                )
            case Evaluate(Call(function, arguments)):
                listed = map(format_expression, arguments)
                yield from spelling.call(margin + function, listed, ";").splitlines()
            case Evaluate(value):
                yield f"{margin}{format_expression(value)};"
            case For():
                yield from _block(margin, _for_head(node, margin), node.body, bool(node.advances))
            case TunedFor(counter, end, body, scalar, part):
                macro = _LOOP_MACROS[scalar, part is not None]
                head = format_expression(Call(f"{macro} ", [counter, end, *filter(None, [part])]))
                yield from _block(margin, head, body)
            case Turns(counter, most, limit, body):
                macro = "HALOGEN_TURNS " if limit else "HALOGEN_EACH "
                head = format_expression(Call(macro, [counter, most, *limit]))
                yield from _block(margin, head, body)
            case If(condition, body, otherwise):
                head = f"if ({format_expression(condition)})"
                *lines, last = _block(margin, head, body, braced=bool(otherwise))
                yield from lines
                yield from _block(margin, "} else", otherwise, braced=True) if otherwise else [last]


def _assignment(margin: str, head: str, value: Expression) -> list[str]:
    text = format_expression(value)
    line = f"{margin}{head} = {text};"
    if len(line) <= spelling.WIDTH:
        return [line]
    return [f"{margin}{head} =", f"{margin}{_INDENT}{text};"]


def _for_head(loop: For, margin: str) -> str:
    counter = loop.counter.text
    start, end = format_expression(loop.start), format_expression(loop.end)
    bounds = f"for (ptrdiff_t {counter} = {start}; {counter} < {end};"
    advances = (f"{name.text} += {format_expression(by)}" for name, by in loop.advances)
    steps = ", ".join([f"++{counter}", *advances])
    fits = len(f"{margin}{bounds} {steps}) {{") <= spelling.WIDTH
    return f"{bounds} {steps})" if fits else f"{bounds}\n{margin}     {steps})"


def _block(margin: str, head: str, body: Sequence[Node], braced: bool = False) -> list[str]:
    if not braced and len(body) == 1 and isinstance(body[0], Assign | Evaluate):
        first, *more = _lines(body, "")
        line = f"{margin}{head} {first}"
        if not more and len(line) <= spelling.WIDTH:
            return [line]
    return [f"{margin}{head} {{", *_lines(body, margin + _INDENT), f"{margin}}}"]
