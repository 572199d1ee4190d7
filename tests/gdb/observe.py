"""Steps a generated program in gdb, and prints the variables of its methods' frames at each stop."""

import math
import re
import struct

import gdb

METHOD = re.compile(r"Quiet\.(m\d+)$")
NAN = 0x7FF8000000000000


def bits(value: gdb.Value) -> str:
    """As the program reports it. It is ? if optimised out, and ! if it cannot be read."""
    try:
        if value.is_optimized_out:
            return "?"
        if value.type.code == gdb.TYPE_CODE_PTR:
            return bits(value["id"])
        if value.type.code == gdb.TYPE_CODE_FLT:
            number = float(value)
            return str(NAN if math.isnan(number) else struct.unpack("q", struct.pack("d", number))[0])
        return str(int(value))
    except gdb.error:
        return "!"


def variables(frame: gdb.Frame) -> str:
    found = []
    block: gdb.Block | None = frame.block()
    while block:
        found += [f"{it.name}={bits(it.value(frame))}" for it in block if re.match(r"v\d+$", it.name)]
        block = None if block.function else block.superblock
    return " ".join(found)


def observe(command: str, most_stops: int) -> None:
    gdb.execute("set suppress-cli-notifications on")
    gdb.execute("skip -rfunction ^(cortado|java|jdk)\\.")
    gdb.execute("tbreak main")
    gdb.execute("continue")
    for _ in range(most_stops):
        gdb.execute(command if (gdb.newest_frame().name() or "").startswith("Quiet") else "finish", to_string=True)
        frames = [gdb.newest_frame()]
        while older := frames[-1].older():
            frames.append(older)
        if not any(frame.name() == "Quiet.main" for frame in frames):
            break
        clock = int(gdb.parse_and_eval("Quiet::clock"))
        for frame in frames:
            if method := METHOD.match(frame.name() or ""):
                print("seen", method[1], frame.find_sal().line, clock, variables(frame))
    print("finished")
