//! Boards: machines with no operating system, each described by a TOML file. `docs/boards.md` has the format.

mod console;
mod file;
mod runner;

use std::path::{Path, PathBuf};

use cortado::java::{self, BOARDS};
use cortado::linker::{Memory, Region};
use cortado::targets::BareMetal;
use cortado::{Error, Fault, read_text};
pub(crate) use runner::Runner;

use crate::arguments::Java;
use crate::toml_file::Source;

/// What the main thread takes besides its frames: its context, and the margin for reporting an overflow.
const THREAD_OVERHEAD: u64 = 512;

#[derive(Hash)]
pub(crate) struct Board {
    pub(crate) description: String,
    /// The target whose code its CPU runs.
    pub(crate) target: &'static str,
    rom: Region,
    /// The first region of RAM, which holds the data and the main stack.
    ram: Region,
    /// The sources and jars of its own drivers.
    pub(crate) inputs: Vec<PathBuf>,
    /// The command that runs an image, with `{elf}` or `{bin}` for its file.
    run: Vec<String>,
    pub(crate) runtime: java::Board,
}

impl Board {
    /// A built-in board, or else the file with this path.
    pub(crate) fn find(name: &Path) -> Result<Self, Error> {
        if is_file_name(name) {
            return file::parse(&Source { path: name, text: &read_text(name)? });
        }
        let (name, text) = built_in(&name.to_string_lossy())?;
        file::parse(&Source { path: Path::new(&format!("{name}.toml")), text })
    }

    /// What the code generator and the linker need. A program in Java has `flags`, and a stack and a heap to fit in.
    pub(crate) fn for_toolkit(&self, flags: Option<&Java>) -> (BareMetal, Memory) {
        let mut bare_metal = BareMetal::default();
        bare_metal.interrupt_lines = self.runtime.interrupt_lines;
        let mut memory = Memory::new(self.rom.clone(), self.ram.clone());
        if let Some(flags) = flags {
            let stack = flags.stack.unwrap_or(self.runtime.main_stack_bytes());
            memory.reserved.push(("the main thread's stack".to_owned(), stack + THREAD_OVERHEAD));
            let fits_elsewhere = |&heap: &u64| self.runtime.spare_ram.iter().any(|ram| ram.end - ram.start >= heap);
            let heap = flags.heap.filter(|heap| !fits_elsewhere(heap));
            memory.reserved.extend(heap.map(|heap| ("the heap".to_owned(), heap)));
        }
        (bare_metal, memory)
    }
}

/// Whether the value of `--board` is a path, and not the name of a built-in board.
pub(crate) fn is_file_name(name: &Path) -> bool {
    name.extension().is_some() || name.components().count() > 1
}

/// The name and the text of a built-in board's file.
pub(crate) fn built_in(name: &str) -> Result<(&'static str, &'static str), Error> {
    BOARDS.iter().copied().find(|board| board.0.eq_ignore_ascii_case(name)).ok_or_else(|| {
        let nearest = BOARDS.iter().map(|board| board.0).min_by_key(|known| strsim::levenshtein(name, known));
        Error::new(Fault::Usage, format!("unknown board `{name}`; the nearest is `{}`", nearest.unwrap_or_default()))
            .help("`cortado targets` lists the boards; the name of a board's file ends in .toml")
    })
}

/// The lines about boards for `cortado targets`.
pub(crate) fn list() -> Result<String, Error> {
    let mut text = "\nBoards, for --board:\n".to_owned();
    for &(name, _) in BOARDS {
        let Board { description, rom, ram, runtime, .. } = Board::find(name.as_ref())?;
        let ram = runtime.spare_ram.iter().fold(ram.size, |sum, spare| sum + (spare.end - spare.start));
        let [rom, ram] = [rom.size, ram].map(|bytes| bytes.div_ceil(1024));
        text += &format!("{name:<16}{description}: {}, {rom} KB of ROM, {ram} KB of RAM\n", runtime.cpu);
    }
    Ok(text)
}
