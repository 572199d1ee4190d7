#!/usr/bin/env python3
"""Measures the interpreter and the JIT against ahead-of-time code and gcc, and prints the figures of docs/loading.md."""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

from measure import C_FLAGS, HERE, TARGETS, Bench, Failure, scale
from run import PROGRAMS, built_cortado, print_heading, print_row

RUNNER = HERE / "loading/Runner.java"
LIBRARY = {
    "java.io": ["PrintStream"],
    "java.lang": ["Integer", "Long", "Math", "Record", "String", "StringBuilder", "System"],
    "java.util": ["ArrayList", "Arrays", "Comparator", "HashMap", "Iterator", "function.*Function"],
}

# Interpreters take this many times fewer rounds when they are timed.
SHORTER = 20


def build_hosts(bench: Bench, target: str) -> None:
    kept = ",".join(f"{package}.{name}" for package, names in LIBRARY.items() for name in names)
    for part in ("interpreter", "jit"):
        options = ["--target", target, "--with", part, "--keep", kept]
        bench.run(bench.cortado, "build", *options, bench.compile(RUNNER), "-o", part)


def ratios(bench: Bench, source: Path, target: str) -> list[float]:
    """One for each column of the table."""
    classes, rounds, qemu = str(bench.compile(source)), scale(source, target), TARGETS[target].qemu
    bench.run(bench.cortado, "build", "--target", target, classes, "-o", "ahead")
    bench.run(*TARGETS[target].gcc.split(), *C_FLAGS, source.with_suffix(".c"), "-o", "gcc", "-lm")
    commands = [["./gcc"], ["./ahead"], ["./jit", classes, source.stem]]
    interpreters = [["./interpreter", classes, source.stem]]
    if not qemu:
        interpreters.append(["java", "-zero", "-cp", classes, source.stem])
    fewer = rounds if qemu else str(int(rounds) // SHORTER)
    gcc, ahead, jit = (cost.work for cost in bench.compare([[*it, rounds] for it in commands], qemu))
    # The first command shows that the interpreters print what C does.
    costs = bench.compare([[*it, fewer] for it in commands[:1] + interpreters], qemu)[1:]
    interpreter, *zero = (cost.work * int(rounds) / int(fewer) for cost in costs)
    return [interpreter / gcc, interpreter / jit, jit / ahead, *(interpreter / it for it in zero)]


def table(bench: Bench, sources: list[Path], target: str) -> None:
    build_hosts(bench, target)
    headings = ["Interpreter / gcc", "Interpreter / JIT", "JIT / ahead of time"]
    print_heading(f"`{target}`", *headings, *([] if TARGETS[target].qemu else ["Interpreter / Zero"]))
    rows = []
    for source in sources:
        rows.append(ratios(bench, source, target))
        print_row(source.stem, *(f"{ratio:.2f}" for ratio in rows[-1]))
    print_row("**Geometric mean**", *(f"**{geometric_mean(column):.2f}**" for column in zip(*rows, strict=True)))
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    names, usual = [source.stem for source in PROGRAMS], ["x86_64-linux", "mips-linux"]
    parser.add_argument("--target", nargs="+", choices=TARGETS, default=usual, metavar="T", help=f"default: {usual}")
    parser.add_argument("--only", nargs="+", choices=names, default=names, metavar="NAME", help="default: all")
    parser.add_argument("--runs", type=int, choices=range(1, 100), default=3, metavar="N", help="keep the least of N")
    parser.add_argument("--cortado", type=Path, metavar="PATH", help="default: a release build of this checkout")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench((options.cortado or built_cortado()).resolve(), Path(folder), options.runs)
        for target in options.target:
            table(bench, [it for it in PROGRAMS if it.stem in options.only], target)


if __name__ == "__main__":
    try:
        main()
    except Failure as failure:
        sys.exit(f"error: {failure}")
