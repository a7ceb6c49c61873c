"""The few SVG elements that the pictures need."""

from dataclasses import dataclass
from xml.sax.saxutils import escape, quoteattr

INK = "#222"
FAINT = "#666"
FRAME = "#ccc"


@dataclass(frozen=True)
class Panel:
    width: float
    height: float
    elements: list[str]


def element(tag: str, content: str = "", **attributes: str | float) -> str:
    """`content` is markup. Underscores in the names of attributes stand for hyphens."""
    listed = "".join(
        f" {name.replace('_', '-')}="
        + quoteattr(value if isinstance(value, str) else f"{round(value, 3):g}")
        for name, value in attributes.items()
    )
    return f"<{tag}{listed}>{content}</{tag}>" if content else f"<{tag}{listed}/>"


def text(words: str, x: float, y: float, fill: str = INK, **attributes: str | float) -> str:
    return element("text", escape(words), x=x, y=y, fill=fill, **attributes)


def text_width(words: str, size: float = 12) -> float:
    """Generous, since the viewer chooses the font."""
    return 0.6 * size * len(words)


def tooltip(words: str) -> str:
    return element("title", escape(words))


def placed(panel: Panel, x: float, y: float) -> str:
    return element("g", "\n".join(["", *panel.elements, ""]), transform=f"translate({x:g} {y:g})")


def headed(title: str, subtitle: str, panel: Panel) -> Panel:
    heading = [text(title, 0, 14, font_size=14, font_weight="bold"), text(subtitle, 0, 31, FAINT)]
    width = max(panel.width, text_width(title, 16), text_width(subtitle))
    return Panel(width, panel.height + 42, [*heading, placed(panel, 0, 42)])


def in_rows(panels: list[Panel], width: float, gap: float) -> Panel:
    """From left to right, with a new row whenever the next would pass `width`."""
    elements = []
    x = y = right = bottom = 0.0
    for panel in panels:
        if x and x + panel.width > width:
            x, y = 0, bottom + gap
        elements.append(placed(panel, x, y))
        right, bottom = max(right, x + panel.width), max(bottom, y + panel.height)
        x += panel.width + gap
    return Panel(right, bottom, elements)


def mixed(one: str, other: str, share: float) -> str:
    """The colour `share` of the way from `one` to `other`."""
    pairs = zip(bytes.fromhex(one[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(a + share * (b - a)) for a, b in pairs).hex()


def document(title: str, panel: Panel, margin: int = 20) -> str:
    width, height = round(panel.width) + 2 * margin, round(panel.height) + 2 * margin
    background = element("rect", width=width, height=height, fill="#fff")
    root = element(
        "svg",
        "\n".join(["", tooltip(title), background, placed(panel, margin, margin), ""]),
        xmlns="http://www.w3.org/2000/svg",
        width=width,
        height=height,
        viewBox=f"0 0 {width} {height}",
        font_family="Helvetica, Arial, DejaVu Sans, sans-serif",
        font_size=12,
    )
    return root + "\n"
