"""Teaches gdb to show a Cortado program as Java. Every executable that is built with -g carries this script."""

from __future__ import annotations

import atexit
import itertools
import math
import os
import re
import shutil
import struct
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any

import gdb

Child = tuple[str, Any]

PRIMITIVES = {
    "Z": "boolean",
    "B": "byte",
    "C": "char",
    "S": "short",
    "I": "int",
    "J": "long",
    "F": "float",
    "D": "double",
}
BOXES = {
    f"java.lang.{name}" for name in ("Boolean", "Byte", "Character", "Short", "Integer", "Long", "Float", "Double")
}
ESCAPES = {"\b": "\\b", "\t": "\\t", "\n": "\\n", "\f": "\\f", "\r": "\\r", "\\": "\\\\"}
RUNTIME = "cortado.runtime."
# An object that has not been constructed yet, or that a collection is moving, can claim any size.
MOST_NODES = 1_000_000


def class_type(name: str) -> gdb.Type:
    return gdb.lookup_type(name.replace(".", "::"))


def read(address: int, size: int) -> bytes:
    return bytes(gdb.selected_inferior().read_memory(address, size))


def byte_order() -> str:
    return ">" if "big" in gdb.execute("show endian", to_string=True) else "<"


def source_name(name: str) -> str:
    """Turns what Class.getName gives into what the source says: [[I is int[][]."""
    element = name.lstrip("[")
    if element == name:
        return name
    return PRIMITIVES.get(element, element[1:-1]) + "[]" * (len(name) - len(element))


def quoted(text: str, quote: str) -> str:
    def escaped(letter: str) -> str:
        if letter == quote:
            return "\\" + letter
        if letter in ESCAPES or letter.isprintable():
            return ESCAPES.get(letter, letter)
        units = letter.encode("utf-16-be", "surrogatepass").hex()
        return "".join("\\u" + units[start : start + 4] for start in range(0, len(units), 4))

    return quote + "".join(map(escaped, text)) + quote


def decimal(number: float, is_single: bool) -> str:
    """The shortest digits that give the number back, laid out as by Double.toString."""
    if not math.isfinite(number):
        return "NaN" if math.isnan(number) else "Infinity" if number > 0 else "-Infinity"
    text = repr(number)
    if is_single:
        # Rounding the largest float up would overflow, where the double before it does not.
        tries = (f"{number:.{digits}e}" for digits in range(9))
        text = next(it for it in tries if abs(float(it)) < 2.0**128 - 2.0**103 and as_single(float(it)) == number)
    if number == 0 or 1e-3 <= abs(number) < 1e7:
        return repr(float(text))
    sign, digits, _ = (exact := Decimal(text).normalize()).as_tuple()
    return f"{'-' * sign}{digits[0]}.{''.join(map(str, digits[1:])) or 0}E{exact.adjusted()}"


def as_single(number: float) -> float:
    return float(struct.unpack("f", struct.pack("f", number))[0])


def scalar(value: gdb.Value) -> str | None:
    """The text of a primitive value, where gdb's own is not Java's."""
    name = value.type.name
    if name == "char16_t":
        return quoted(chr(int(value)), "'")
    if name in ("float", "double"):
        return decimal(float(value), name == "float")
    return str(int(value)) if name == "byte" else None


class Instance:
    """An object that is not null. Its first word is the address of its class, whose symbol has the name."""

    def __init__(self, address: int) -> None:
        self.address = address
        self.word = class_type("java.lang.Object").pointer()
        mirror = int(self.at(0, self.word))
        found = gdb.execute(f"with print demangle off -- info symbol {mirror:#x}", to_string=True)
        symbol = re.search(r"^(.+)\.class\$* in section", found, re.MULTILINE)
        if not symbol:
            raise gdb.MemoryError(f"there is no object at {address:#x}")
        self.name = symbol[1]

    def at(self, offset: int, type_: gdb.Type) -> gdb.Value:
        return gdb.Value(self.address + offset).cast(type_.pointer()).dereference()

    def lineage(self) -> Iterator[gdb.Type]:
        types = [] if self.name.startswith("[") else [class_type(self.name)]
        while types:
            yield types[0]
            types = [field.type.strip_typedefs() for field in types[0].fields() if field.is_base_class and field.type]

    def is_a(self, name: str) -> bool:
        return any(type_.name == name.replace(".", "::") for type_ in self.lineage())

    def __getitem__(self, field: str) -> gdb.Value:
        return self.at(0, class_type(self.name))[field]

    def follow(self, field: str) -> Instance | None:
        return instance(self[field])

    def fields(self) -> Iterator[Child]:
        for type_ in reversed(list(self.lineage())):
            for field in type_.fields():
                # Static fields have no position.
                if field.name and not field.is_base_class and hasattr(field, "bitpos"):
                    yield field.name, self.at(0, type_)[field]

    @staticmethod
    def array_layout() -> tuple[gdb.Type, int]:
        """The type and the offset of every array's length."""
        array = class_type("java.lang.String")["value"].type
        length = array.target()["length"] if array else None
        if not length or not length.type or length.bitpos is None:
            raise gdb.error("the program has no description of arrays")
        return length.type, length.bitpos // 8

    def length(self) -> int:
        type_, offset = self.array_layout()
        return int(self.at(offset, type_))

    def elements(self) -> Iterator[gdb.Value]:
        type_ = element_type(self.name[1:]) or self.word
        first = self.first_element(type_.sizeof)
        return (self.at(first + index * type_.sizeof, type_) for index in range(self.length()))

    def first_element(self, size: int) -> int:
        type_, offset = self.array_layout()
        return -(-(offset + type_.sizeof) // size) * size

    def text(self, length: int | None = None) -> str:
        """The characters of a string or of a builder, cut short as `set print elements` asks."""
        array = self.follow("value")
        if not array:
            return "null"
        width = 1 + int(self["coder"])
        length = array.length() // width if length is None else length
        shown = min(length, int(gdb.parameter("print elements") or length))
        encoding = "latin-1" if width == 1 else "utf-16-be" if byte_order() == ">" else "utf-16-le"
        letters = read(array.address + array.first_element(1), shown * width).decode(encoding, "surrogatepass")
        return quoted(letters, '"') + "..." * (shown < length)


def instance(reference: gdb.Value) -> Instance | None:
    return Instance(int(reference)) if int(reference) else None


def element_type(descriptor: str) -> gdb.Type | None:
    """The type of a primitive in an array, from a class that has a field of it."""
    return class_type("cortado.Primitives")[PRIMITIVES[descriptor]].type if descriptor in PRIMITIVES else None


def elements(array: Instance | None) -> Iterator[gdb.Value]:
    return array.elements() if array else iter(())


def chain(node: Instance | None, link: str) -> Iterator[Instance]:
    for _ in range(MOST_NODES):
        if not node:
            return
        yield node
        node = node.follow(link)


def hash_nodes(table: Instance) -> Iterator[Instance]:
    if table.is_a("java.util.LinkedHashMap") and has_field(table, "head"):
        return chain(table.follow("head"), "after")
    return (node for bucket in elements(table.follow("table")) for node in chain(instance(bucket), "next"))


def has_field(owner: Instance, name: str) -> bool:
    return any(field.name == name for type_ in owner.lineage() for field in type_.fields())


def tree_nodes(tree: Instance) -> Iterator[Instance]:
    path = list(chain(tree.follow("root"), "left"))
    while path:
        node = path.pop()
        yield node
        path.extend(chain(node.follow("right"), "left"))


def ring(deque: Instance) -> Iterator[gdb.Value]:
    slots, head = list(elements(deque.follow("elements"))), int(deque["head"])
    return itertools.takewhile(int, slots[head:] + slots[:head])


def pair(small: Instance) -> Iterator[gdb.Value]:
    """List.of with one element has a plain Object in the place of the second."""
    second = small.follow("e1")
    return iter([small["e0"]] + [small["e1"]] * bool(second and second.name != "java.lang.Object"))


def keys(owner: Instance | None, nodes: Callable[[Instance], Iterator[Instance]]) -> Iterator[gdb.Value]:
    return (node["key"] for node in nodes(owner)) if owner else iter(())


def entries(nodes: Iterator[Instance]) -> Iterator[gdb.Value]:
    return (node[part] for node in nodes for part in ("key", "value"))


def flat_entries(table: Instance) -> Iterator[gdb.Value]:
    slots = elements(table.follow("table"))
    return (part for key, value in zip(slots, slots, strict=True) if int(key) for part in (key, value))


# What each kind of collection holds. A map gives a key, then its value.
Contents = dict[str, Callable[[Instance], Iterator[gdb.Value]]]
LISTS: Contents = {
    "java.util.ArrayList": lambda it: itertools.islice(elements(it.follow("elementData")), int(it["size"])),
    "java.util.LinkedList": lambda it: (node["item"] for node in chain(it.follow("first"), "next")),
    "java.util.ArrayDeque": ring,
    "java.util.Arrays$ArrayList": lambda it: elements(it.follow("a")),
    "java.util.ImmutableCollections$List12": pair,
    "java.util.ImmutableCollections$ListN": lambda it: elements(it.follow("elements")),
    "java.util.HashSet": lambda it: keys(it.follow("map"), hash_nodes),
    "java.util.TreeSet": lambda it: keys(it.follow("m"), tree_nodes),
}
MAPS: Contents = {
    "java.util.HashMap": lambda it: entries(hash_nodes(it)),
    "java.util.TreeMap": lambda it: entries(tree_nodes(it)),
    "java.util.ImmutableCollections$Map1": lambda it: iter([it["k0"], it["v0"]]),
    "java.util.ImmutableCollections$MapN": flat_entries,
}


class Text:
    def __init__(self, text: str) -> None:
        self.text = text

    def to_string(self) -> str:
        return self.text


class Tree(Text):
    """A heading with children, which an IDE lets the user unfold."""

    def __init__(self, text: str, children: Callable[[], Iterator[Child]], hint: str | None = None) -> None:
        super().__init__(text)
        self.children = children
        self.hint = hint

    def display_hint(self) -> str | None:
        return self.hint


def numbered(values: Iterator[gdb.Value]) -> Iterator[Child]:
    return ((f"[{index}]", value) for index, value in enumerate(values))


def object_printer(it: Instance) -> Text:
    name = source_name(it.name)
    if it.name.startswith("["):
        return Tree(name.replace("[]", f"[{it.length()}]", 1), lambda: numbered(it.elements()), "array")
    try:
        return library_printer(it) or Tree(f"{name}@{it.address:x}", it.fields)
    except gdb.error:
        # A field that the program never reads has no memory.
        return Tree(f"{name}@{it.address:x}", it.fields)


def library_printer(it: Instance) -> Text | None:
    if it.name == "java.lang.String":
        return Text(it.text())
    if it.is_a("java.lang.AbstractStringBuilder"):
        return Text(it.text(int(it["count"])))
    if it.name in BOXES:
        return Text(scalar(it["value"]) or str(it["value"]))
    if it.is_a("java.lang.Enum") and (name := it.follow("name")):
        return Text(name.text()[1:-1])
    for table, hint in ((LISTS, "array"), (MAPS, "map")):
        for kind, contents in table.items():
            if it.is_a(kind):
                # This fails now, and not halfway through printing, if a field is missing.
                list(itertools.islice(contents(it), 4))
                return collection(it, contents, hint)
    return None


def collection(it: Instance, contents: Callable[[Instance], Iterator[gdb.Value]], hint: str) -> Tree:
    return Tree(it.name, lambda: numbered(contents(it)), hint)


def is_java(type_: gdb.Type) -> bool:
    """Whether it is an array or a class that descends from Object."""
    type_ = type_.strip_typedefs()
    if type_.code != gdb.TYPE_CODE_STRUCT:
        return False
    parents = (field.type for field in type_.fields() if field.is_base_class and field.type)
    return type_.name == "java::lang::Object" or (type_.name or "").endswith("[]") or any(map(is_java, parents))


def find_printer(value: gdb.Value) -> Text | None:
    if value.is_optimized_out:
        return None
    try:
        if value.type.code == gdb.TYPE_CODE_PTR and is_java(value.type.target()):
            it = instance(value)
            return object_printer(it) if it else Text("null")
        if value.address and is_java(value.type):
            return object_printer(Instance(int(value.address)))
        text = scalar(value)
        return Text(text) if text else None
    except gdb.MemoryError:
        is_array = value.type.code == gdb.TYPE_CODE_STRUCT and (value.type.name or "").endswith("[]")
        return Text("<no array is here; write an element as array.data[index]>") if is_array else None
    except gdb.error:
        return None


class Actual(gdb.Function):
    """$actual(REFERENCE) is the reference with the class that its object really has: print $actual(shape).radius"""

    def __init__(self) -> None:
        super().__init__("actual")

    def invoke(self, *arguments: gdb.Value) -> gdb.Value:
        (reference,) = arguments
        it = instance(reference)
        return reference.cast(class_type(it.name).pointer()) if it and not it.name.startswith("[") else reference


class Throw(gdb.Breakpoint):
    def __init__(self, wanted: str) -> None:
        super().__init__("__cxa_throw")
        self.wanted = wanted
        self.silent = True
        self.thrown = ""

    def stop(self) -> bool:
        exception = Instance(int(gdb.newest_frame().read_var("exception")))
        names = ("." + (type_.name or "").replace("::", ".") for type_ in exception.lineage())
        if self.wanted and not any(name.endswith(("." + self.wanted, "$" + self.wanted)) for name in names):
            return False
        message = exception.follow("detailMessage") if has_field(exception, "detailMessage") else None
        self.thrown = exception.name + (f": {message.text()}" if message else "")
        gdb.set_convenience_variable("exception", exception.at(0, class_type(exception.name)).address)
        return True

    def report(self) -> None:
        gdb.write(f"\nCatchpoint {self.number}, {self.thrown}\n")
        frame = gdb.newest_frame()
        while (frame.name() or "").startswith(RUNTIME) and (caller := frame.older()):
            frame = caller
        frame.select()
        gdb.execute("frame")


class CatchException(gdb.Command):
    """Stop where a Java exception is thrown.
    Usage: catch java [CLASS]
    With a class, such as IOException, stop only for it and its subclasses. $exception is what was thrown."""

    def __init__(self) -> None:
        super().__init__("catch java", gdb.COMMAND_BREAKPOINTS)

    def invoke(self, argument: str, from_tty: bool) -> None:
        Throw(argument.strip())


class Sources(gdb.Command):
    """Look for the program's sources in more places, in this order.
    Usage: java-sources PLACE...
    A place is a folder, a jar of sources, or the JDK's lib/src.zip."""

    def __init__(self) -> None:
        super().__init__("java-sources", gdb.COMMAND_FILES, gdb.COMPLETE_FILENAME)

    def invoke(self, argument: str, from_tty: bool) -> None:
        listed = re.split(r", |\n", gdb.execute("info sources", to_string=True))
        paths = {os.path.normpath(path) for path in listed if path.endswith(".java")}
        extracted = tempfile.mkdtemp(prefix="cortado-sources-")
        atexit.register(shutil.rmtree, extracted, ignore_errors=True)
        folders = []
        for number, place in enumerate(map(os.path.expanduser, gdb.string_to_argv(argument))):
            folders.append(place if os.path.isdir(place) else os.path.join(extracted, str(number)))
            if folders[-1] != place:
                try:
                    with zipfile.ZipFile(place) as archive:
                        self.extract(archive, paths, folders[-1])
                except (OSError, zipfile.BadZipFile) as error:
                    gdb.write(f"warning: cannot read sources from {place}: {error}\n", gdb.STDERR)
        found = [os.path.abspath(folder) for folder in folders if os.path.isdir(folder)]
        gdb.set_parameter("directories", os.pathsep.join([str(gdb.parameter("directories")), *found]))

    @staticmethod
    def extract(archive: zipfile.ZipFile, paths: set[str], folder: str) -> None:
        for entry in archive.infolist():
            # The JDK has a folder for each module. `extract` keeps a name from leading out of the folder.
            for path in {entry.filename, entry.filename.partition("/")[2]} & paths:
                entry.filename = path
                # gdb warns of a source that is newer than the program.
                os.utime(archive.extract(entry, folder), (0, 0))


class StepThrough(gdb.Command):
    """Go on stepping while in the class that forwards an interface's method to a lambda."""

    def __init__(self) -> None:
        super().__init__("java-step-through", gdb.COMMAND_OBSCURE)

    def invoke(self, argument: str, from_tty: bool) -> None:
        while gdb.selected_thread() and "$$Lambda$" in (gdb.newest_frame().name() or ""):
            gdb.execute("step")


class WhenStopped(gdb.Command):
    """Run a command once the program has stopped. At the prompt, a hook after `step` runs while it is still running."""

    def __init__(self) -> None:
        super().__init__("java-when-stopped", gdb.COMMAND_OBSCURE)
        self.waiting: list[str] = []
        gdb.events.exited.connect(self.run_waiting)

    def invoke(self, argument: str, from_tty: bool) -> None:
        thread = gdb.selected_thread()
        if not thread or not thread.is_running():
            gdb.execute(argument)
            return
        if not self.waiting:
            gdb.events.stop.connect(self.run_waiting)
        self.waiting.append(argument)

    def run_waiting(self, event: object) -> None:
        commands, self.waiting = self.waiting, []
        if commands:
            gdb.events.stop.disconnect(self.run_waiting)
        for command in commands:
            gdb.execute(command)


def on_stop(event: gdb.StopEvent) -> None:
    for point in getattr(event, "breakpoints", ()):
        if isinstance(point, Throw):
            point.report()


def install() -> None:
    (gdb.current_objfile() or gdb).pretty_printers.append(find_printer)
    # gdb runs the script again each time that it reads the executable again.
    if gdb.convenience_variable("_cortado") is not None:
        return
    gdb.set_convenience_variable("_cortado", 1)
    Actual()
    CatchException()
    Sources()
    StepThrough()
    WhenStopped()
    gdb.events.stop.connect(on_stop)
    gdb.execute("define hookpost-step\njava-when-stopped java-step-through\nend")
    gdb.execute(f"skip -rfunction ^{re.escape(RUNTIME)}", to_string=True)
    # Objects refer to each other in cycles.
    gdb.execute("set print max-depth 3")


install()
