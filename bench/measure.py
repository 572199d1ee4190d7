"""Builds one program both ways, checks that both print the same, and gives what each cost."""

import re
import shlex
import shutil
import subprocess
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
JARS = Path("/usr/share/java")
C_FLAGS = ["-O2", "-ffp-contract=off", "-fwrapv", "-static", "-fno-pie", "-no-pie"]
MIPS_FLAGS = "-march=mips32r2 -mhard-float -mno-abicalls -fno-pic"


@dataclass(frozen=True)
class Target:
    """Its C compiler, and the emulator that counts its instructions if this machine cannot run it."""

    gcc: str
    qemu: str = ""


TARGETS = {
    "x86_64-linux": Target("x86_64-linux-gnu-gcc"),
    "i686-linux": Target("i686-linux-gnu-gcc -march=pentium4 -mfpmath=sse"),
    "armv5-linux": Target("arm-linux-gnueabi-gcc -marm", "qemu-arm -cpu arm926"),
    "armv7-linux": Target("arm-linux-gnueabihf-gcc -marm", "qemu-arm -cpu cortex-a8"),
    "powerpc-linux": Target("powerpc-linux-gnu-gcc", "qemu-ppc -cpu 750"),
    "mips-linux": Target(f"mips-linux-gnu-gcc {MIPS_FLAGS}", "qemu-mips -cpu 24Kf"),
    "mipsel-linux": Target(f"mipsel-linux-gnu-gcc {MIPS_FLAGS}", "qemu-mipsel -cpu 24Kf"),
}


class Failure(Exception):
    """A tool is missing, a command has failed, or two programs disagree."""


@dataclass(frozen=True)
class Cost:
    """CPU seconds or instructions, and the most memory that was resident."""

    work: float
    kilobytes: int = 0


def jdk_home() -> Path:
    return Path(shutil.which("javac") or "javac").resolve().parent.parent


def header(source: Path, key: str) -> list[str]:
    """The words of a program's line `// key: ...`."""
    line = re.search(rf"^// {key}:(.*)", source.read_text(), re.MULTILINE)
    return shlex.split(line[1]) if line else []


def scale(source: Path, target: str) -> str:
    """The argument that makes a program run for long enough on a target."""
    scales = dict(word.split("=") for word in header(source, "scale"))
    return scales.get(target) or scales["small" if TARGETS[target].qemu else "native"]


@dataclass(frozen=True)
class Bench:
    """The compiler under test, a folder to work in, how many timings to take the least of, and parts to build with."""

    cortado: Path
    folder: Path
    runs: int
    parts: Sequence[str] = ()

    def build(self, *arguments: str | Path) -> None:
        self.run(self.cortado, "build", *(f"--with={part}" for part in self.parts), *arguments)

    def against_gcc(self, source: Path, target: str) -> list[Cost]:
        """The costs of a Java program and of its twin in C."""
        ours, theirs = self.folder / "ours", self.folder / "theirs"
        self.build("--target", target, self.compile(source), "-o", ours)
        self.run(*TARGETS[target].gcc.split(), *C_FLAGS, source.with_suffix(".c"), "-o", theirs, "-lm")
        return self.compare([[str(program), scale(source, target)] for program in (ours, theirs)], TARGETS[target].qemu)

    def against_hotspot(self, source: Path) -> list[Cost]:
        """The costs of a Java program as an executable, and on the JVM with its default options."""
        jars = ":".join(str(JARS / jar) for jar in header(source, "jars"))
        classes, ours = self.compile(source, "-cp", jars), self.folder / "ours"
        self.build(*header(source, "flags"), "-cp", jars, classes, "-o", ours)
        if "java.base.jar" in source.read_text():
            self.pack_java_base()
        commands = [[str(ours)], ["java", "-cp", f"{classes}:{jars}", source.stem]]
        return self.compare([[*command, scale(source, "x86_64-linux")] for command in commands])

    def compile(self, source: Path, *options: str) -> Path:
        classes = self.folder / source.stem
        if not classes.exists():
            self.run("javac", *options, "-d", classes, source)
        return classes

    def pack_java_base(self) -> None:
        jdk = jdk_home()
        self.run(jdk / "bin/jimage", "extract", "--include", "regex:/java.base/java/.*", jdk / "lib/modules")
        with zipfile.ZipFile(self.folder / "java.base.jar", "w") as jar:
            for file in sorted((self.folder / "java.base").rglob("*.class")):
                jar.write(file, file.relative_to(self.folder / "java.base"))

    def compare(self, commands: list[list[str]], qemu: str = "") -> list[Cost]:
        """Takes turns, so that a busy moment does not fall on one side alone."""
        rounds = []
        for _ in range(1 if qemu else self.runs):
            outputs, costs = zip(
                *(self.count(command, qemu) if qemu else self.time(command) for command in commands), strict=True
            )
            if len(set(outputs)) > 1 or not outputs[0]:
                raise Failure(f"the two programs printed {outputs}")
            rounds.append(costs)
        return [min(costs, key=lambda cost: cost.work) for costs in zip(*rounds, strict=True)]

    def time(self, command: list[str]) -> tuple[str, Cost]:
        result = self.run("time", "--format", "%U %S %M", *command)
        user, system, kilobytes = result.stderr.split()[-3:]
        return result.stdout, Cost(float(user) + float(system), int(kilobytes))

    def count(self, command: list[str], qemu: str) -> tuple[str, Cost]:
        plugin = self.folder / "count.so"
        if not plugin.exists():
            self.run("gcc", "-O2", "-shared", "-fPIC", HERE / "count.c", "-o", plugin)
        result = self.run(*qemu.split(), "-plugin", plugin, *command)
        return result.stdout, Cost(int(result.stderr.split()[-1]))

    def run(self, *command: str | Path) -> subprocess.CompletedProcess[str]:
        try:
            return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=True)
        except FileNotFoundError as error:
            raise Failure(f"{command[0]} is not installed; docs/performance.md lists the packages") from error
        except subprocess.CalledProcessError as error:
            raise Failure(f"{shlex.join(map(str, command))} failed\n{error.stderr}") from error
