#!/usr/bin/env python3
"""Measures the pauses of the collectors on an emulated board, prints the table of docs/memory.md and draws its plot.

QEMU counts one nanosecond for each instruction there, so the figures are the same on every machine.
"""

import argparse
import math
import subprocess
from dataclasses import dataclass
from pathlib import Path

from chart import STYLE

HERE = Path(__file__).resolve().parent
BOUND = 100_000
WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 720, 360, 90, 170, 60, 36
LOWEST_POWER, HIGHEST_POWER = 3, 8


@dataclass
class Run:
    """What bench/memory/Pauses.java saw."""

    collector: str
    megabytes: int
    lateness: int
    waits: list[int]


def measure(cortado: Path, board: str, collector: str, megabytes: int) -> Run:
    flags = ["--board", board, "--gc", collector, "--heap", f"{megabytes}m", "--stack", "256k"]
    output = subprocess.check_output([str(cortado), "run", *flags, str(HERE / "memory/Pauses.java")], text=True)
    _, lateness, *waits = map(int, output.split())
    return Run(collector, megabytes, lateness, waits)


def height(instructions: int) -> float:
    share = (math.log10(instructions) - LOWEST_POWER) / (HIGHEST_POWER - LOWEST_POWER)
    return round(HEIGHT - BOTTOM - max(share, 0) * (HEIGHT - BOTTOM - TOP), 1)


def draw(board: str, runs: list[Run]) -> str:
    """A dot for each round of each run, on a logarithmic scale."""
    end = WIDTH - RIGHT
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}">',
        f"<style>{STYLE}</style>",
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="12" y="22" font-weight="bold">The longest pause of each round on {board}, in instructions</text>',
        '<text x="12" y="42">The heap is half full, with large arrays and a stack of 2,000 frames.</text>',
        f'<text x="{(LEFT + end) // 2}" y="{HEIGHT - 12}" text-anchor="middle">rounds</text>',
    ]
    for level in (10**power for power in range(LOWEST_POWER, HIGHEST_POWER + 1)):
        dashes = ' style="stroke: #24292f; stroke-dasharray: 4 3"' if level == BOUND else ""
        parts.append(f'<line x1="{LEFT}" x2="{end}" y1="{height(level)}" y2="{height(level)}"{dashes}/>')
        parts.append(f'<text x="{LEFT - 6}" y="{height(level) + 4}" text-anchor="end">{level:,}</text>')
    for row, (run, colour) in enumerate(zip(runs, ["#0969da", "#1a7f37", "#c08552", "#cf222e"], strict=True)):
        dots = [(LEFT + (end - LEFT) * (at + 0.5) / len(run.waits), height(wait)) for at, wait in enumerate(run.waits)]
        key = TOP + 10 + 22 * row
        parts.append(f'<g fill="{colour}" fill-opacity=".7">')
        parts.extend(f'<circle cx="{x:.1f}" cy="{y}" r="3"/>' for x, y in [*dots, (end + 16, key)])
        parts.append(f'</g><text x="{end + 26}" y="{key + 4}">{run.collector}, {run.megabytes} MB</text>')
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cortado", type=Path, help="the compiler [default: a new release build]")
    parser.add_argument("boards", nargs="*", default=["versatilepb", "malta", "40p", "pc"], help="the first is drawn")
    options = parser.parse_args()
    if options.cortado is None:
        subprocess.run(["cargo", "build", "--quiet", "--release"], cwd=HERE, check=True)
    cortado = options.cortado or HERE.parent / "target/release/cortado"
    print("| Board | `--gc` | Heap | Longest pause | Top priority late by |\n| --- | --- | ---: | ---: | ---: |")
    for board in options.boards:
        is_drawn = board == options.boards[0]
        collectors = ["incremental", "compact"] if is_drawn else ["incremental"]
        runs = [measure(cortado, board, collector, megabytes) for collector in collectors for megabytes in (1, 10)]
        for run in runs:
            print(f"| `{board}` | `{run.collector}` | {run.megabytes} MB | {max(run.waits):,} | {run.lateness:,} |")
        if is_drawn:
            (HERE.parent / "docs/pauses.svg").write_text(draw(board, runs))


if __name__ == "__main__":
    main()
