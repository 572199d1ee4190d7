"""Draws the cost of Java against C on each target, as SVG."""

import math
from statistics import geometric_mean

from measure import TARGETS

WIDTH, LEFT, RIGHT, TOP, ROW = 720, 190, 60, 66, 30
STYLE = """
text { font: 13px sans-serif; fill: #24292f }
line { stroke: #d0d7de }
.bar { fill: #c08552 }
.program { fill: #24292f; fill-opacity: .45 }
.gcc { stroke: #24292f; stroke-dasharray: 4 3 }
"""


def draw(ratios: dict[str, list[float]]) -> str:
    """A bar for each target's geometric mean, and a dot for each program."""
    halves = max(3, math.ceil(2 * max(max(row) for row in ratios.values())))
    bottom = TOP + ROW * len(ratios)

    def x(ratio: float) -> float:
        return round(LEFT + (WIDTH - LEFT - RIGHT) * 2 * ratio / halves, 1)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 30}">',
        f"<style>{STYLE}</style>",
        '<rect width="100%" height="100%" fill="white"/>',
        '<text x="12" y="22" font-weight="bold">Java built by Cortado, against the same program in C with gcc -O2</text>',
        '<text x="12" y="42">Shorter is faster. Bars are geometric means, and dots are single programs.</text>',
    ]
    for ratio in (half / 2 for half in range(halves + 1)):
        parts.append(f'<line x1="{x(ratio)}" x2="{x(ratio)}" y1="{TOP - 6}" y2="{bottom}"/>')
        label = "C" if ratio == 1 else f"{ratio:g}"
        parts.append(f'<text x="{x(ratio)}" y="{bottom + 18}" text-anchor="middle">{label}</text>')
    for row, (target, programs) in enumerate(ratios.items()):
        y, mean = TOP + ROW * row, geometric_mean(programs)
        unit = "instructions" if TARGETS[target].qemu else "CPU time"
        parts.append(f'<text x="12" y="{y + 15}">{target.removesuffix("-linux")} ({unit})</text>')
        parts.append(f'<rect class="bar" x="{LEFT}" y="{y}" width="{x(mean) - LEFT:.1f}" height="20"/>')
        parts.extend(f'<circle class="program" cx="{x(ratio)}" cy="{y + 10}" r="3"/>' for ratio in programs)
        parts.append(f'<text x="{WIDTH - 12}" y="{y + 15}" text-anchor="end" font-weight="bold">{mean:.2f}</text>')
    parts.append(f'<line class="gcc" x1="{x(1)}" x2="{x(1)}" y1="{TOP - 6}" y2="{bottom}"/>')
    return "\n".join([*parts, "</svg>\n"])
