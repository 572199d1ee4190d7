"""Gives gdb the symbols of each module as the program loads it. A base that is built with -g carries this script."""

import os
import struct

import gdb

# The places that the runtime's Images and ModuleImage give.
IMAGE_CHECKSUM = 12
IMAGE_NAME = 56
TRAILER_BYTES = 16

SHT_NOBITS = 8
SHF_ALLOC = 2


class ModuleFiles(gdb.Command):
    """Look for the files of modules in more folders, besides that of the executable and CORTADO_MODULE_PATH.
    Usage: java-modules FOLDER..."""

    def __init__(self) -> None:
        super().__init__("java-modules", gdb.COMMAND_FILES, gdb.COMPLETE_FILENAME)
        self.folders: list[str] = []
        # For the image and the state of each loaded module, its file if that was found.
        self.known: dict[tuple[int, int], str | None] = {}

    def invoke(self, argument: str, from_tty: bool) -> None:
        self.folders += map(os.path.expanduser, gdb.string_to_argv(argument))
        self.known = {place: file for place, file in self.known.items() if file}
        self.update()

    def update(self) -> None:
        try:
            loaded = self.loaded()
        except gdb.error:
            return
        for image, state in self.known.keys() - loaded:
            if self.known.pop((image, state)):
                gdb.execute(f"with confirm off -- remove-symbol-file -a {image:#x}", to_string=True)
        for image, state in loaded - self.known.keys():
            self.known[image, state] = self.add(image, state)

    def loaded(self) -> set[tuple[int, int]]:
        """Each state starts with the address of the next, and that of its image."""
        word = gdb.lookup_type("java::lang::Object").pointer().sizeof
        found: set[tuple[int, int]] = set()
        state = self.number(int(gdb.parse_and_eval("&'cortado.runtime.Images.first'")), word)
        while state and (place := (self.number(state + word, word), state)) not in found:
            found.add(place)
            state = self.number(state, word)
        return found

    def add(self, image: int, state: int) -> str | None:
        start, length = image + self.number(image + IMAGE_NAME, 4), self.number(image + IMAGE_NAME + 4, 4)
        name = self.memory(start, 2 * length).decode("utf-16-be" if self.order() == ">" else "utf-16-le") + ".mod"
        executable = getattr(gdb.current_progspace(), "filename", None) or ""
        path = os.environ.get("CORTADO_MODULE_PATH", "").split(":")
        for folder in [*self.folders, *filter(None, path), os.path.dirname(executable)]:
            file = os.path.abspath(os.path.join(folder, name))
            if sections := self.sections(file, image, state):
                quoted = file.replace("\\", "\\\\").replace('"', '\\"')
                places = " ".join(f"-s {section} {address:#x}" for section, address in sections.items())
                gdb.execute(f'with confirm off -- add-symbol-file "{quoted}" {places}', to_string=True)
                return file
        gdb.write(f"warning: cannot find the {name} that is loaded; name its folder with java-modules\n", gdb.STDERR)
        return None

    def sections(self, file: str, image: int, state: int) -> dict[str, int]:
        """Where each section of a file is in memory; nothing unless its image is the one that is loaded."""
        try:
            with open(file, "rb") as stream:
                contents = stream.read()
            order, word = self.order(), "Q" if contents[4:5] == b"\2" else "I"
            (start,) = struct.unpack_from(order + "I", contents, -TRAILER_BYTES)
            table, size, count, strings = struct.unpack_from(
                f"{order}24x{2 * struct.calcsize(word)}x{word}10x3H", contents
            )
            headers = [struct.unpack_from(f"{order}II3{word}", contents, table + size * it) for it in range(count)]
        except (OSError, struct.error):
            return {}
        if contents[start + IMAGE_CHECKSUM :][:4] != self.memory(image + IMAGE_CHECKSUM, 4):
            return {}
        found = {}
        for name, kind, flags, _, offset in headers:
            if flags & SHF_ALLOC:
                text = contents[headers[strings][4] + name :].partition(b"\0")[0].decode()
                found[text] = state if kind == SHT_NOBITS else image + offset - start
        return found

    def number(self, address: int, size: int) -> int:
        return int(struct.unpack(self.order() + ("Q" if size == 8 else "I"), self.memory(address, size))[0])

    @staticmethod
    def memory(address: int, size: int) -> bytes:
        return bytes(gdb.selected_inferior().read_memory(address, size))

    @staticmethod
    def order() -> str:
        return ">" if "big" in gdb.execute("show endian", to_string=True) else "<"


class ModuleLoaded(gdb.Breakpoint):
    def __init__(self, files: ModuleFiles) -> None:
        super().__init__("cortado_module_loaded", internal=True)
        self.files = files

    def stop(self) -> bool:
        self.files.update()
        return False


def follow_modules() -> None:
    if gdb.convenience_variable("_cortado_modules") is None:
        gdb.set_convenience_variable("_cortado_modules", 1)
        files = ModuleFiles()
        ModuleLoaded(files)
        gdb.events.stop.connect(lambda _: files.update())
        # A breakpoint in a module is set before the module is there.
        gdb.execute("set breakpoint pending on")


follow_modules()
