"""The picture of an exchange's traffic: bytes from each rank to each other."""

import math
from collections import Counter
from collections.abc import Iterator

from ..errors import counted
from . import svg
from .text import byte_size
from .traffic import Message

_SIDE = 320
_LEFT, _TOP = 58, 34
_MOST_CELLS = 80  # along a side; more ranks share cells
_MOST_TOOLTIPS = 400
_MOST_TICKS = 8
_SHADES = ("#f6c85f", "#ee8a3c", "#cf4446", "#84206b", "#290b54")


def draw_matrix(messages: list[Message], ranks: int) -> svg.Panel:
    group = math.ceil(ranks / _MOST_CELLS)
    cells: Counter[tuple[int, int]] = Counter()
    for message in messages:
        cells[message.sender // group, message.receiver // group] += message.bytes
    pitch = _SIDE / math.ceil(ranks / group)
    least, most = min(cells.values(), default=1), max(cells.values(), default=1)

    elements = [svg.element("rect", x=_LEFT, y=_TOP, width=_SIDE, height=_SIDE, fill="#f4f4f4")]
    side = pitch - (pitch > 6)
    for (row, column), size in cells.items():
        label = f"{_span(row, group, ranks)} to {_span(column, group, ranks)}: {size:,} bytes"
        elements.append(
            svg.element(
                "rect",
                svg.tooltip(label) if len(cells) <= _MOST_TOOLTIPS else "",
                x=_LEFT + column * pitch,
                y=_TOP + row * pitch,
                width=side,
                height=side,
                fill=_shade(math.log(size / least) / math.log(most / least) if most > least else 1),
            )
        )
    elements += _axes(ranks, pitch / group)
    if cells:
        elements += _key(least, most, group)
    else:
        middle = (_LEFT + _SIDE / 2, _TOP + _SIDE / 2)
        elements.append(svg.text("no messages", *middle, svg.FAINT, text_anchor="middle"))
    return svg.Panel(_LEFT + _SIDE, _TOP + _SIDE + 40, elements)


def _span(cell: int, group: int, ranks: int) -> str:
    first, last = cell * group, min((cell + 1) * group, ranks) - 1
    return f"rank {first}" if first == last else f"ranks {first}-{last}"


def _shade(share: float) -> str:
    place = share * (len(_SHADES) - 1)
    below = min(int(place), len(_SHADES) - 2)
    return svg.mixed(_SHADES[below], _SHADES[below + 1], place - below)


def _axes(ranks: int, pitch: float) -> Iterator[str]:
    yield svg.text("to rank", _LEFT + _SIDE / 2, 10, text_anchor="middle")
    yield svg.text(
        "from rank", -_TOP - _SIDE / 2, 10, text_anchor="middle", transform="rotate(-90)"
    )
    steps = (digit * 10**power for power in range(10) for digit in (1, 2, 5))
    step = next(step for step in steps if ranks <= step * _MOST_TICKS)
    for rank in range(0, ranks, step):
        label, at = str(rank) if step < 10**5 else f"{rank:.2g}", (rank + 0.5) * pitch
        yield svg.text(label, _LEFT + at, _TOP - 5, svg.FAINT, text_anchor="middle", font_size=10)
        yield svg.text(label, _LEFT - 5, _TOP + at + 4, svg.FAINT, text_anchor="end", font_size=10)


def _key(least: int, most: int, group: int) -> Iterator[str]:
    top, steps = _TOP + _SIDE + 12, 16
    for step in range(steps):
        shade = _shade(step / (steps - 1) if most > least else 1)
        x, width = _LEFT + step * _SIDE / steps, _SIDE / steps
        yield svg.element("rect", x=x, y=top, width=width, height=8, fill=shade)
    note = f"in cells of {counted(group, 'rank')}" if group > 1 else "a message"
    yield svg.text(byte_size(least), _LEFT, top + 22)
    yield svg.text(note, _LEFT + _SIDE / 2, top + 22, svg.FAINT, text_anchor="middle")
    yield svg.text(byte_size(most), _LEFT + _SIDE, top + 22, text_anchor="end")
