#!/usr/bin/env python3
"""Prints the bytes of machine code for each byte of bytecode, at -Os. docs/performance.md gives the method."""

import argparse
import sys
import tempfile
from pathlib import Path

from measure import HERE, JARS, Bench, Failure, header

PROGRAMS = ["Xz", "Json"]
CPUS = {
    "i686": ["--target", "i686-linux"],
    "Thumb-2": ["--target", "armv5-linux", "--cpu", "cortex-m3"],
}


def row(bench: Bench, name: str, cpu: str) -> str:
    source = HERE.parent / "conformance" / "size" / f"{name}.java"
    jars = ":".join(str(JARS / jar) for jar in header(source, "jars"))
    program = ["-Os", *CPUS[cpu], "-cp", jars, str(bench.compile(source, "-cp", jars))]
    bench.run(bench.cortado, "build", *program, "-o", "program")
    sections = [line.split() for line in bench.run("size", "-A", "program").stdout.splitlines()]
    code = sum(int(section[1]) for section in sections if section[:1] == [".text"])
    methods = [line.split() for line in bench.run(bench.cortado, "why", "*", *program).stdout.splitlines()[1:]]
    live, whole = (sum(int(method[column]) for method in methods) for column in (0, 1))
    return f"| {name} | {cpu} | {code:,} | {live:,} | **{code / live:.2f}** | {whole:,} | {code / whole:.2f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cortado", type=Path, default=HERE.parent / "target/release/cortado")
    cortado = parser.parse_args().cortado.resolve()
    print("| Program | CPU | Code | Live bytecode | Ratio | Whole methods | Ratio |")
    print("| --- | --- | ---: | ---: | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as folder:
        try:
            for name in PROGRAMS:
                for cpu in CPUS:
                    print(row(Bench(cortado, Path(folder), 1), name, cpu), flush=True)
        except Failure as failure:
            sys.exit(f"error: {failure}")


if __name__ == "__main__":
    main()
