"""Draws the README's bar chart as SVG."""

from dataclasses import dataclass
from html import escape

TITLE = "Signature check: how many times as fast Hookstamp is"
LIBRARY_COLOUR, BY_HAND_COLOUR = "#2f6fb3", "#e0a030"
LEGEND = {
    "against standardwebhooks": LIBRARY_COLOUR,
    "against hand-written hmac or node:crypto": BY_HAND_COLOUR,
}
WIDTH = 640
BARS_LEFT = 170
BARS_WIDTH = 410
BAR_HEIGHT = 14
GROUP_GAP = 12
TOP = 52


@dataclass(frozen=True)
class Bar:
    group: str
    label: str
    ratio: float
    is_by_hand: bool


def text(x: float, y: float, content: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{escape(content)}</text>'


def box(x: float, y: float, width: float, colour: str) -> str:
    size = f'width="{width:.0f}" height="{BAR_HEIGHT}"'
    return f'<rect x="{x:.0f}" y="{y:.0f}" {size} fill="{colour}"/>'


def draw_chart(bars: list[Bar]) -> str:
    scale = BARS_WIDTH / max(bar.ratio for bar in bars)
    shapes = [text(12, 24, TITLE, 'font-size="15" font-weight="bold"')]
    for left, (name, colour) in zip((12, 220), LEGEND.items(), strict=True):
        shapes += [box(left, 36, BAR_HEIGHT, colour), text(left + 20, 47, name)]
    top, group = TOP, ""
    for bar in bars:
        if bar.group != group:
            top, group = top + GROUP_GAP, bar.group
            shapes.append(text(12, top + 12, group, 'font-weight="bold"'))
        length = bar.ratio * scale
        shapes += [
            text(BARS_LEFT - 8, top + 12, "" if bar.is_by_hand else bar.label, 'text-anchor="end"'),
            box(BARS_LEFT, top, length, BY_HAND_COLOUR if bar.is_by_hand else LIBRARY_COLOUR),
            text(BARS_LEFT + max(length, scale) + 6, top + 12, f"{bar.ratio:.1f}"),
        ]
        top += BAR_HEIGHT + 3
    parity = BARS_LEFT + scale
    shapes += [
        f'<path d="M{parity:.0f} {TOP + 8}V{top + 4}" stroke="#1f2328" stroke-dasharray="3"/>',
        text(parity, top + 18, "same speed", 'text-anchor="middle"'),
    ]
    size = f'width="{WIDTH}" height="{top + 30}"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" '
            'font-size="12" fill="#1f2328">',
            f'<rect {size} fill="#fff"/>',
            *shapes,
            "</svg>\n",
        ]
    )
