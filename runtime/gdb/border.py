"""Makes gdb step and show frames between Java and C. An executable with C carries this after the main script.

The code at the border has no lines, so gdb would step over it and all that it calls. During a step, breakpoints stop it
there, and the step then goes on until it is out of that code.
"""

import functools
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any

import gdb

TO_C = ("<thunk>",)
TO_JAVA = ("<invoker>", "<body>")
CROSSINGS = (*TO_C, *TO_JAVA, "<entry>", "cortado_with_registers")
PLUMBING = ("cortado.", "cortado_")
LIBRARY = ("java.", "jdk.", "sun.")
C_START = "cortado.runtime.CProgram.enter"


@functools.cache
def gates(endings: tuple[str, ...]) -> list[gdb.Breakpoint]:
    """A disabled breakpoint for each generated function with one of these endings, other than the runtime's own."""
    points = []
    for ending in endings:
        listed = gdb.execute(f"info functions -q {ending}", to_string=True)
        for name in set(re.findall(rf"([^\s*]+{ending})\(", listed)):
            if not name.startswith(PLUMBING):
                points.append(gdb.Breakpoint(f"'{name}'", internal=True))
                points[-1].silent, points[-1].enabled = True, False
    return points


def is_hidden(name: str) -> bool:
    return name.startswith(PLUMBING) or name.endswith(CROSSINGS)


def is_plumbing(frame: gdb.Frame) -> bool:
    name = frame.name() or ""
    is_native_method = "." in name and not frame.find_sal().line
    return is_hidden(name) or is_native_method


def is_at_border(frame: gdb.Frame | None) -> bool:
    """Whether the runtime's frames from this one outwards are those of a crossing."""
    while frame and is_plumbing(frame):
        name = frame.name() or ""
        if name.endswith(CROSSINGS) or not name.startswith(PLUMBING):
            return True
        frame = frame.older()
    return False


def way_out(stepping: str) -> str | None:
    """The command that leads on from the border; None if the thread is not there."""
    frame = gdb.newest_frame()
    if is_at_border(frame):
        return stepping
    name, caller = frame.name() or "", frame.older()
    # Such as the boxing of an argument, and not the method that C has called.
    is_chore = name.startswith(LIBRARY) and caller and f".{name.rpartition('.')[2]}<" not in (caller.name() or "")
    return "finish" if is_chore and is_at_border(caller) else None


class Crossing:
    """The step in hand."""

    opened: Sequence[gdb.Breakpoint] = ()
    command = "step"
    is_interrupted = False
    # Someone who has stopped in the border's own code wants to see it.
    began_there = False
    # Its own steps run the hooks too.
    is_ending = False

    @classmethod
    def begin(cls, command: str) -> None:
        # A step that ended in an error has not closed its gates.
        cls.close()
        thread = gdb.selected_thread()
        table = gdb.newest_frame().find_sal().symtab if thread else None
        cls.command, cls.began_there = command, bool(table) and is_at_border(gdb.newest_frame())
        if table and command == "step":
            cls.opened = gates(TO_C if table.filename.endswith(".java") else TO_JAVA)
        for point in cls.opened:
            point.thread, point.enabled = thread.global_num, True

    @classmethod
    def on_stop(cls, event: gdb.StopEvent) -> None:
        points: list[gdb.Breakpoint] = getattr(event, "breakpoints", [])
        cls.is_interrupted = isinstance(event, gdb.SignalEvent) or any(point.visible for point in points)

    @classmethod
    def close(cls) -> None:
        for point in cls.opened:
            point.enabled = False
        cls.opened = ()

    @classmethod
    def end(cls) -> None:
        cls.close()
        if cls.began_there:
            return
        has_moved, cls.is_ending = False, True
        try:
            while gdb.selected_thread() and not cls.is_interrupted and (command := way_out(cls.command)):
                gdb.execute(f"with suppress-cli-notifications on -- {command}", to_string=True)
                has_moved = True
        finally:
            cls.is_ending = False
        if has_moved and gdb.selected_thread():
            gdb.execute("frame")


class StepAcross(gdb.Command):
    """Prepare for a `step` or `next` that may lead between Java and C, or with the argument `end` complete it."""

    def __init__(self) -> None:
        super().__init__("java-step-across", gdb.COMMAND_OBSCURE)

    def invoke(self, argument: str, from_tty: bool) -> None:
        if Crossing.is_ending:
            return
        if argument == "end":
            Crossing.end()
        else:
            Crossing.begin(argument)


class BorderFilter:
    """Leaves the frames of each crossing out of a backtrace, unless the thread has stopped in them."""

    name, priority, enabled = "cortado-border", 100, True

    def filter(self, frames: Iterator[Any]) -> Iterator[Any]:
        def name_of(frame: Any) -> str:
            return frame.inferior_frame().name() or ""

        for index, (hides, group) in enumerate(itertools.groupby(frames, lambda frame: is_hidden(name_of(frame)))):
            if index == 0 or not hides:
                yield from group
                continue
            run = list(group)
            if not any(name_of(frame).endswith(CROSSINGS) for frame in run):
                yield from run


def keep_to_the_program(point: gdb.Breakpoint) -> None:
    """To gdb, `add<entry>` is an instance of `add`, and the `main` that the C library calls is a `main` too."""
    generated = [it for it in point.locations if it.function == C_START or (it.function or "").endswith(CROSSINGS)]
    if len(generated) < len(point.locations):
        for location in generated:
            location.enabled = False


if gdb.convenience_variable("_cortado_border") is None:
    gdb.set_convenience_variable("_cortado_border", 1)
    StepAcross()
    gdb.events.stop.connect(Crossing.on_stop)
    gdb.events.breakpoint_created.connect(keep_to_the_program)
    gdb.frame_filters[BorderFilter.name] = BorderFilter()
    gdb.execute("define hook-next\njava-step-across next\nend")
    gdb.execute("define hookpost-next\njava-when-stopped java-step-across end\nend")
    gdb.execute("define hook-step\njava-step-across step\nend")
    gdb.execute(
        "define hookpost-step\njava-when-stopped java-step-across end\njava-when-stopped java-step-through\nend"
    )
