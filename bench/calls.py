#!/usr/bin/env python3
"""Measures calls from Java to C, against calls from C and against HotSpot, and prints the tables of docs/performance.md."""

import argparse
import sys
import tempfile
from pathlib import Path

from measure import C_FLAGS, HERE, TARGETS, Bench, Failure, jdk_home, scale
from run import built_cortado, print_heading, print_row

SOURCES = HERE / "calls"

# What Natives.java calls each kind of call, what it does, and how often it is made.
JNI_CALLS = [
    ("numbers", "Takes two `int`s", 30_000_000),
    ("objects", "Takes `this` and an object", 30_000_000),
    ("field", "Calls `GetIntField`", 15_000_000),
    ("critical", "Gets and releases a critical array", 8_000_000),
    ("callback", "Calls `CallStaticIntMethod`", 4_000_000),
]


def net_work(bench: Bench, commands: list[list[str]], count: int, qemu: str = "") -> list[float]:
    """What so many calls cost each command, without its start-up."""
    whole, idle = (bench.compare([[*command, str(calls)] for command in commands], qemu) for calls in (count, 0))
    return [busy.work - start.work for busy, start in zip(whole, idle, strict=True)]


def leaf_ratio(bench: Bench, target: str) -> float:
    gcc, source = [*TARGETS[target].gcc.split(), *C_FLAGS], SOURCES / "Leaf.java"
    bench.run(*gcc, "-c", SOURCES / "mix.c")
    bench.run(bench.cortado, "build", "--target", target, source, "mix.o", "-o", "ours")
    bench.run(*gcc, source.with_suffix(".c"), "mix.o", "-o", "theirs")
    ours, theirs = net_work(bench, [["./ours"], ["./theirs"]], int(scale(source, target)), TARGETS[target].qemu)
    return ours / theirs


def jni_against_hotspot(bench: Bench) -> None:
    headers = [f"-I{jdk_home() / folder}" for folder in ("include", "include/linux")]
    bench.run("gcc", "-O2", "-fwrapv", "-shared", "-fPIC", *headers, SOURCES / "natives.c", "-o", "libnatives.so")
    classes, search = bench.compile(SOURCES / "Natives.java"), "-Djava.library.path=."
    bench.run(bench.cortado, "build", classes, "libnatives.so", "--rpath", bench.folder, "-o", "ours")
    print_heading("The native method", "CPU time", "HotSpot's", "Ratio")
    for kind, title, count in JNI_CALLS:
        commands = [["./ours", kind], ["java", search, "-cp", str(classes), "Natives", kind]]
        ours, theirs = (seconds / count * 1e9 for seconds in net_work(bench, commands, count))
        print_row(title, f"{ours:.1f} ns", f"{theirs:.1f} ns", f"{ours / theirs:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", nargs="+", choices=TARGETS, default=list(TARGETS), metavar="T", help="default: all")
    parser.add_argument("--runs", type=int, choices=range(1, 100), default=5, metavar="N", help="keep the least of N")
    parser.add_argument("--cortado", type=Path, metavar="PATH", help="default: a release build of this checkout")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench((options.cortado or built_cortado()).resolve(), Path(folder), options.runs)
        print_heading("Call", *(target.removesuffix("-linux") for target in options.target))
        print_row("Leaf", *(f"{leaf_ratio(bench, target):.2f}" for target in options.target))
        if "x86_64-linux" in options.target:
            print()
            jni_against_hotspot(bench)


if __name__ == "__main__":
    try:
        main()
    except Failure as failure:
        sys.exit(f"error: {failure}")
