#!/usr/bin/env python3
"""Measures what modules cost in speed, in loading and in RAM, and prints the tables of docs/modules.md."""

import argparse
import os
import re
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

from measure import HERE, TARGETS, Bench, Failure, scale
from run import PROGRAMS, built_cortado, print_heading, print_row

LAUNCHER = HERE.parent / "conformance/modules/Launcher.java"
PRINTER = HERE.parent / "examples/printer"
BOARDS = ["lm3s6965evb", "malta"]

# The methods and the strings of the modules whose loading is counted.
SHAPES = [(1, 1), (2000, 1), (1, 200), (1, 2000)]
ROUNDS = 20

# With a count, it loads and releases the module so many times. The last round does not release it.
CYCLER = """
import cortado.modules.Modules;
public class Cycler {
    public static void main(String[] args) {
        for (int round = Integer.parseInt(args[0]); round > 0; round--) {
            Modules.load("shape");
            if (round > 1 && !Modules.release("shape")) throw new AssertionError();
        }
        System.out.println(Modules.ramBytes("shape"));
    }
}
"""


def speed(bench: Bench, sources: list[Path], targets: list[str]) -> None:
    """Each program as a module of a launcher, against the same program as one image."""
    ratios: dict[str, list[float]] = {target: [] for target in targets}
    for target in targets:
        options = ["--with", "modules", "--target", target]
        bench.run(bench.cortado, "build", *options, bench.compile(LAUNCHER), "-o", target)
    print_heading("Program", *(target.removesuffix("-linux") for target in targets))
    for source in sources:
        for target in targets:
            classes, size = bench.compile(source), scale(source, target)
            bench.run(bench.cortado, "build", "--target", target, classes, "-o", "whole")
            build_module(bench, target, source.stem, classes, "program.mod")
            commands = [[f"./{target}", source.stem, size], ["./whole", size]]
            module, whole = bench.compare(commands, TARGETS[target].qemu)
            ratios[target].append(module.work / whole.work)
        print_row(source.stem, *(f"{row[-1]:.2f}" for row in ratios.values()))
    print_row("**Geometric mean**", *(f"**{geometric_mean(row):.2f}**" for row in ratios.values()))
    (bench.folder / "program.mod").unlink()


def loading(bench: Bench, target: str = "mips-linux") -> None:
    """The instructions that loading takes, as code and data grow."""
    (bench.folder / "Cycler.java").write_text(CYCLER)
    bench.run(bench.cortado, "build", "--with", "modules", "--target", target, "Cycler.java", "-o", "cycler")
    print_heading("Methods", "Strings", "ROM", "RAM", "First load", "Release, and load again")
    for methods, strings in SHAPES:
        (bench.folder / "Shape.java").write_text(shape(methods, strings))
        build_module(bench, "cycler", "Shape", Path("Shape.java"), "shape.mod")
        counts = [bench.count(["./cycler", str(rounds)], TARGETS[target].qemu)[1].work for rounds in (0, 1, 1 + ROUNDS)]
        figures = methods, strings, *sizes(bench, "shape.mod"), counts[1] - counts[0], (counts[2] - counts[1]) / ROUNDS
        print_row(*(f"{figure:,.0f}" for figure in figures))
    (bench.folder / "shape.mod").unlink()


def shape(methods: int, strings: int) -> str:
    """A class whose code is a chain of methods, and whose data is an array of strings."""
    step = "static int step{0}(int x) {{ return x % {1} == 0 ? step{2}(x / 3) + step{2}(x ^ {0}) : x * {1}; }}"
    steps = "\n".join(step.format(index, index + 3, (index + 1) % methods) for index in range(methods))
    texts = ", ".join(f'"text {index}"' for index in range(strings))
    fields = f"static final String[] TEXTS = {{{texts}}}; public static String run(int x) {{ return TEXTS[Steps.step0(x)]; }}"
    return f"public class Shape {{ {fields} }} class Steps {{ {steps} }}"


def memory(bench: Bench) -> None:
    """The static RAM of the printer's ten features, as modules and in one image."""
    features = sorted(source.stem for source in PRINTER.glob("*.java") if source.stem not in ("Printer", "Feature"))
    print_heading("Board", "One image", "Base", "With ten unused", "With the largest in use", "With all in use")
    for board in BOARDS:
        options = ["--board", board, "-Os"]
        bench.run(bench.cortado, "build", *options, "--main", "Printer", PRINTER, "-o", "whole")
        bench.run("env", f"PATH={bench.cortado.parent}:{os.environ['PATH']}", PRINTER / "build", *options)
        printed = bench.run(bench.cortado, "run", "--board", board, "flash.elf").stdout
        if printed.count("gave back") != len(features):
            raise Failure(f"the printer printed {printed}")
        base, modules = sizes(bench, "printer")[1], [sizes(bench, f"{name}.mod")[1] for name in features]
        idle = base + 4 * len(features)
        figures = sizes(bench, "whole")[1], base, idle, idle + max(modules), idle + sum(modules)
        print_row(f"`{board}`", *(f"{figure:,}" for figure in figures))


def build_module(bench: Bench, base: str, kept: str, source: Path, output: str) -> None:
    bench.run(bench.cortado, "build", "--emit", "module", "--base", base, "--keep", kept, source, "-o", output)


def sizes(bench: Bench, file: str) -> list[int]:
    """Its ROM and its RAM."""
    return [int(it) for it in re.findall(r"R[OA]M (\d+) bytes", bench.run(bench.cortado, "size", file).stdout)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    names, tables = [source.stem for source in PROGRAMS], ["speed", "loading", "memory"]
    parser.add_argument("--table", nargs="+", choices=tables, default=tables, help="default: all")
    parser.add_argument("--target", nargs="+", choices=TARGETS, default=list(TARGETS), metavar="T", help="default: all")
    parser.add_argument("--only", nargs="+", choices=names, default=names, metavar="NAME", help="default: all")
    parser.add_argument("--runs", type=int, choices=range(1, 100), default=3, metavar="N", help="keep the least of N")
    parser.add_argument("--cortado", type=Path, metavar="PATH", help="default: a release build of this checkout")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench((options.cortado or built_cortado()).resolve(), Path(folder), options.runs)
        if "speed" in options.table:
            speed(bench, [it for it in PROGRAMS if it.stem in options.only], list(dict.fromkeys(options.target)))
        for name, table in (("loading", loading), ("memory", memory)):
            if name in options.table:
                print()
                table(bench)


if __name__ == "__main__":
    try:
        main()
    except Failure as failure:
        sys.exit(f"error: {failure}")
