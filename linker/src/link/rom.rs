//! Places a program in the memory of a board.
//!
//! ```text
//! ROM:  | .vectors .rodata .text | what .data starts as |
//! RAM:  | .data .bss | free                             |
//! ```
//!
//! The file holds the ROM's bytes as they are. Start-up code copies `.data` and clears `.bss`, between the
//! [`BoardBoundary`] symbols.

use object::elf;
use object::write::elf::ProgramHeader;

use super::layout::{Output, headers_size, segment};
use super::pieces::Pieces;
use super::resolve::Inputs;
use crate::write::Place;
use crate::{Error, Format, SectionKind};

/// Every boundary is a multiple of this, so that start-up code can work in whole words.
const GRAIN: u64 = 8;
const STACK_ALIGNMENT: u64 = 16;

/// How many of the largest things an error names.
const LARGEST_SHOWN: usize = 5;

/// Where a program goes on a board.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Memory {
    /// For code, constants and initial data. It starts with the section that defines `cortado_vectors`.
    pub rom: Region,
    /// For writable data.
    pub ram: Region,
    /// What else must fit in that RAM, by name, such as a stack.
    pub reserved: Vec<(String, u64)>,
}

/// A range of addresses.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Region {
    /// What messages call it.
    pub name: String,
    /// Its first address.
    pub start: u64,
    /// Its length in bytes.
    pub size: u64,
}

impl Memory {
    /// These regions, with nothing reserved.
    pub fn new(rom: Region, ram: Region) -> Self {
        Self { rom, ram, reserved: Vec::new() }
    }
}

impl Region {
    /// The address after its last.
    pub fn end(&self) -> u64 {
        self.start.saturating_add(self.size)
    }
}

/// A symbol that the linker defines on a board, if no object does.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum BoardBoundary {
    DataImage,
    RomEnd,
    DataStart,
    DataEnd,
    ZeroedEnd,
    RamEnd,
}

impl BoardBoundary {
    pub(super) const COUNT: usize = 6;

    pub(super) fn named(name: &str) -> Option<Self> {
        Some(match name.strip_prefix("cortado_")? {
            "data_image" => Self::DataImage,
            "rom_end" => Self::RomEnd,
            "data_start" => Self::DataStart,
            "data_end" => Self::DataEnd,
            "bss_end" => Self::ZeroedEnd,
            "ram_end" => Self::RamEnd,
            _ => return None,
        })
    }
}

pub(super) struct Placement {
    pub(super) places: Vec<Place>,
    pub(super) segments: Vec<ProgramHeader>,
    /// Indexed by [`BoardBoundary`].
    pub(super) boundaries: [u64; BoardBoundary::COUNT],
}

/// The outputs are in the order of the picture above, and then come those that are not loaded.
pub(super) fn place(
    inputs: &Inputs,
    pieces: &Pieces,
    outputs: &[Output],
    format: &Format,
    memory: &Memory,
) -> Result<Placement, Error> {
    let Memory { rom, ram, reserved } = memory;
    let of_kinds = |kinds: &'static [SectionKind]| outputs.iter().filter(move |output| kinds.contains(&output.kind));
    let mut places = Vec::new();
    let mut append = |kinds, start: u64, offset: u64| {
        let mut end = start;
        for output in of_kinds(kinds) {
            let address = end.next_multiple_of(output.alignment);
            places.push(Place { address, offset: offset + (address - start) });
            end = address + output.size;
        }
        end.next_multiple_of(GRAIN)
    };
    const CONSTANT: &[SectionKind] = &[SectionKind::ReadOnly, SectionKind::Code];
    let rom_offset = headers_size(format, 3).next_multiple_of(GRAIN);
    let data_image = append(CONSTANT, rom.start, rom_offset);
    let data_offset = rom_offset + (data_image - rom.start);
    let data_start =
        ram.start.next_multiple_of(of_kinds(&[SectionKind::Data]).fold(GRAIN, |a, it| a.max(it.alignment)));
    let data_end = append(&[SectionKind::Data], data_start, data_offset);
    let data_bytes = data_end - data_start;
    let zeroed_end = append(&[SectionKind::Zeroed], data_end, data_offset + data_bytes);
    let (rom_end, ram_end) = (data_image + data_bytes, ram.end() / STACK_ALIGNMENT * STACK_ALIGNMENT);

    let stored = of_kinds(&[SectionKind::ReadOnly, SectionKind::Code, SectionKind::Data]);
    check_fit(rom, rom_end - rom.start, || contents(inputs, pieces, stored))?;
    let needed = reserved.iter().fold(zeroed_end - ram.start, |sum, (_, bytes)| sum.saturating_add(*bytes));
    let writable = of_kinds(&[SectionKind::Data, SectionKind::Zeroed]);
    check_fit(ram, needed, || [reserved.clone(), contents(inputs, pieces, writable)].concat())?;

    let mut file_size = data_offset + data_bytes;
    for output in &outputs[places.len()..] {
        let offset = file_size.next_multiple_of(output.alignment);
        places.push(Place { address: 0, offset });
        file_size = offset + output.size;
    }
    let load = |rights, address, offset, size| segment(elf::PT_LOAD, rights, Place { address, offset }, size, GRAIN);
    let (executable, writable) = (elf::PF_R | elf::PF_X, elf::PF_R | elf::PF_W);
    let segments = vec![
        load(executable, rom.start, rom_offset, data_image - rom.start),
        ProgramHeader { p_paddr: data_image, ..load(writable, data_start, data_offset, data_bytes) },
        ProgramHeader { p_filesz: 0, ..load(writable, data_end, data_offset + data_bytes, zeroed_end - data_end) },
    ];
    Ok(Placement { places, segments, boundaries: [data_image, rom_end, data_start, data_end, zeroed_end, ram_end] })
}

fn check_fit(region: &Region, needed: u64, contents: impl FnOnce() -> Vec<(String, u64)>) -> Result<(), Error> {
    if needed <= region.size {
        return Ok(());
    }
    let mut largest = contents();
    largest.sort_by_key(|&(_, bytes)| std::cmp::Reverse(bytes));
    largest.truncate(LARGEST_SHOWN);
    Err(Error::DoesNotFit { region: region.name.clone(), size: region.size, needed, largest })
}

/// The name and size of each input section.
fn contents<'a>(inputs: &Inputs, pieces: &Pieces, outputs: impl Iterator<Item = &'a Output<'a>>) -> Vec<(String, u64)> {
    let names = pieces.names(inputs);
    let members = outputs.flat_map(|output| &output.members);
    members.map(|&(input, _)| (names[input].to_owned(), pieces[input].size())).collect()
}
