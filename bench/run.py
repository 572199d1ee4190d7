#!/usr/bin/env python3
"""Measures Cortado against gcc and HotSpot, and prints the tables of docs/performance.md.

A run with no added parts that covers every target and every program of bench/programs also draws docs/speed.svg.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

import chart
from measure import HERE, TARGETS, Bench, Failure

PROGRAMS = sorted((HERE / "programs").glob("*.java"))
APPLICATIONS = sorted((HERE / "applications").glob("*.java"))


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_heading(first: str, *others: str) -> None:
    print_row(first, *others)
    print_row("---", *("---:" for _ in others))


def against_gcc(bench: Bench, sources: list[Path], targets: list[str]) -> dict[str, list[float]]:
    ratios: dict[str, list[float]] = {target: [] for target in targets}
    print_heading("Program", *(target.removesuffix("-linux") for target in targets))
    for source in sources:
        for target in targets:
            ours, theirs = bench.against_gcc(source, target)
            ratios[target].append(ours.work / theirs.work)
        print_row(source.stem, *(f"{row[-1]:.2f}" for row in ratios.values()))
    print_row("**Geometric mean**", *(f"**{geometric_mean(row):.2f}**" for row in ratios.values()))
    print()
    return ratios


def against_hotspot(bench: Bench, sources: list[Path]) -> None:
    print_heading("Application", "CPU time", "HotSpot's", "Ratio", "Peak memory", "HotSpot's", "Ratio")
    for source in sources:
        ours, theirs = bench.against_hotspot(source)
        times = f"{ours.work:.1f} s", f"{theirs.work:.1f} s", f"{ours.work / theirs.work:.2f}"
        sizes = f"{ours.kilobytes >> 10} MB", f"{theirs.kilobytes >> 10} MB", f"{ours.kilobytes / theirs.kilobytes:.2f}"
        print_row(source.stem, *times, *sizes)


def built_cortado() -> Path:
    if subprocess.run(["cargo", "build", "--release"], cwd=HERE.parent, check=False).returncode:
        raise Failure("cargo could not build cortado")
    return HERE.parent / "target/release/cortado"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    names = [source.stem for source in PROGRAMS + APPLICATIONS]
    parser.add_argument("--target", nargs="+", choices=TARGETS, default=list(TARGETS), metavar="T", help="default: all")
    parser.add_argument("--only", nargs="+", choices=names, default=names, metavar="NAME", help="default: all")
    parser.add_argument(
        "--runs", type=int, choices=range(1, 100), default=3, metavar="N", help="keep the least of N times"
    )
    parser.add_argument("--cortado", type=Path, metavar="PATH", help="default: a release build of this checkout")
    parser.add_argument("--with", dest="parts", nargs="+", default=[], metavar="PART", help="add parts of the runtime")
    options = parser.parse_args()
    programs, applications = ([it for it in group if it.stem in options.only] for group in (PROGRAMS, APPLICATIONS))
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench((options.cortado or built_cortado()).resolve(), Path(folder), options.runs, options.parts)
        ratios = against_gcc(bench, programs, list(dict.fromkeys(options.target))) if programs else {}
        if programs == PROGRAMS and ratios.keys() == TARGETS.keys() and not options.parts:
            (HERE.parent / "docs/speed.svg").write_text(chart.draw(ratios))
        if applications and "x86_64-linux" in options.target:
            against_hotspot(bench, applications)


if __name__ == "__main__":
    try:
        main()
    except Failure as failure:
        sys.exit(f"error: {failure}")
