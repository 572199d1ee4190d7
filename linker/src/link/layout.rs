//! Gathers the live sections into output sections and segments, and gives each an address.
//!
//! ```text
//! file:    | headers .rodata | .text | .data | debug sections, symbols
//! memory:  | headers .rodata |  ..  | .text |  ..  | .data .bss |
//!            read                     read, execute  read, write
//! ```
//!
//! A segment's address and file offset must agree modulo the page size. The gaps that this needs are put in the
//! address space and not in the file, so a page of the file may be mapped twice, with different rights.

use std::collections::BTreeMap;

use object::elf;
use object::write::elf::ProgramHeader;

use super::build_id;
use super::resolve::{InputId, Inputs, Location};
use super::rom::{self, Boundary, Memory, Placement};
use crate::machine::Machine;
use crate::write::Place;
use crate::{Error, Format, SectionId, SectionKind};

const ADDRESS_LIMIT: u64 = 1 << 32;

pub(super) struct Layout<'a> {
    pub(super) outputs: Vec<Output<'a>>,
    /// One for each output.
    pub(super) places: Vec<Place>,
    pub(super) segments: Vec<ProgramHeader>,
    /// For each live input section, its output and its offset there.
    pub(super) homes: Vec<Option<(SectionId, u64)>>,
    /// On a board, the address of each [`Boundary`].
    pub(super) boundaries: [u64; Boundary::COUNT],
}

/// A section of the executable.
pub(super) struct Output<'a> {
    pub(super) name: &'a str,
    pub(super) kind: SectionKind,
    pub(super) size: u64,
    pub(super) alignment: u64,
    /// The input sections, with their offsets.
    pub(super) members: Vec<(InputId, u64)>,
}

impl<'a> Layout<'a> {
    /// A board comes with the section that its ROM starts with.
    pub(super) fn new(
        inputs: &Inputs<'a>,
        live: &[bool],
        (format, machine): (&Format, &Machine),
        board: Option<(&Memory, InputId)>,
    ) -> Result<Self, Error> {
        let mut outputs = gather(inputs, live, board.map(|(_, vectors)| vectors))?;
        if outputs.iter().any(|output| output.kind == SectionKind::Debug) {
            outputs.push(build_id::output());
        }
        let mut homes = vec![None; live.len()];
        for (index, output) in outputs.iter().enumerate() {
            for &(input, offset) in &output.members {
                homes[input] = Some((SectionId(index), offset));
            }
        }
        let Placement { places, segments, boundaries } = match board {
            Some((memory, _)) => rom::place(inputs, &outputs, format, memory)?,
            None => place(&outputs, format, machine)?,
        };
        Ok(Self { outputs, places, segments, homes, boundaries })
    }

    /// `None` if the location is in a section that was dropped. A debug section starts at zero.
    pub(super) fn address(&self, location: Location) -> Option<u64> {
        match location {
            Location::InSection(input, offset) => {
                self.homes[input].map(|(output, start)| (self.places[output.0].address + start).wrapping_add(offset))
            }
            Location::Absolute(address) => Some(address),
            Location::Boundary(boundary) => Some(self.boundaries[boundary as usize]),
            Location::Missing => None,
        }
    }
}

fn gather<'a>(inputs: &Inputs<'a>, live: &[bool], vectors: Option<InputId>) -> Result<Vec<Output<'a>>, Error> {
    let mut outputs = BTreeMap::new();
    for (id, input) in inputs.sections.iter().enumerate().filter(|&(id, _)| live[id]) {
        let (section, kind) = (input.section, input.section.kind);
        let name = match kind {
            _ if vectors == Some(id) => ".vectors",
            SectionKind::ReadOnly => ".rodata",
            SectionKind::Code => ".text",
            SectionKind::Data => ".data",
            SectionKind::Zeroed => ".bss",
            SectionKind::Debug | SectionKind::Attributes | SectionKind::Note => &section.name,
        };
        let place = outputs.entry((vectors != Some(id), kind, name));
        let output = place.or_insert(Output { name, kind, size: 0, alignment: 1, members: Vec::new() });
        let offset = output.size.next_multiple_of(section.alignment);
        output.members.push((id, offset));
        output.size = end_of(offset, section.size)?;
        output.alignment = output.alignment.max(section.alignment);
    }
    Ok(outputs.into_values().collect())
}

fn place(outputs: &[Output], format: &Format, machine: &Machine) -> Result<Placement, Error> {
    // The first segment holds the headers, even if there is no read-only data. The last one describes the stack.
    let mut loaded: Vec<_> = [elf::PF_R].into_iter().chain(outputs.iter().filter_map(rights)).collect();
    loaded.dedup();
    let record_offset = headers_size(format, loaded.len() as u64 + 1 + u64::from(machine.loader_record.is_some()));
    let headers_size = record_offset + machine.loader_record.map_or(0, |(_, bytes)| bytes.len() as u64);
    let start = Place { address: machine.image_base, offset: 0 };
    let mut segments = Vec::new();
    let mut current = segment(elf::PT_LOAD, elf::PF_R, start, headers_size, machine.page_size);

    let mut places = Vec::new();
    let mut file_size = headers_size;
    for output in outputs {
        let place = match rights(output) {
            None => Place { address: 0, offset: file_size.next_multiple_of(output.alignment) },
            Some(rights) => {
                if rights != current.p_flags {
                    let free_page = (current.p_vaddr + current.p_memsz).next_multiple_of(machine.page_size);
                    let start = Place { address: free_page + file_size % machine.page_size, offset: file_size };
                    let next = segment(elf::PT_LOAD, rights, start, 0, machine.page_size);
                    segments.push(std::mem::replace(&mut current, next));
                }
                extend(&mut current, output)?
            }
        };
        if output.kind != SectionKind::Zeroed {
            file_size = place.offset + output.size;
        }
        places.push(place);
    }
    segments.push(current);
    if let Some((kind, bytes)) = machine.loader_record {
        let place = Place { address: machine.image_base + record_offset, offset: record_offset };
        segments.push(segment(kind, elf::PF_R, place, bytes.len() as u64, 4));
    }
    segments.push(segment(elf::PT_GNU_STACK, elf::PF_R | elf::PF_W, Place::default(), 0, 16));
    Ok(Placement { places, segments, boundaries: Default::default() })
}

/// Appends a section to a segment.
fn extend(segment: &mut ProgramHeader, output: &Output) -> Result<Place, Error> {
    let address = (segment.p_vaddr + segment.p_memsz).next_multiple_of(output.alignment);
    segment.p_memsz = end_of(address, output.size)? - segment.p_vaddr;
    if output.kind != SectionKind::Zeroed {
        segment.p_filesz = segment.p_memsz;
    }
    Ok(Place { address, offset: segment.p_offset + (address - segment.p_vaddr) })
}

/// `None` if the section is not loaded.
fn rights(output: &Output) -> Option<elf::ProgramFlags> {
    match output.kind {
        SectionKind::Debug | SectionKind::Attributes | SectionKind::Note => None,
        SectionKind::ReadOnly => Some(elf::PF_R),
        SectionKind::Code => Some(elf::PF_R | elf::PF_X),
        SectionKind::Data | SectionKind::Zeroed => Some(elf::PF_R | elf::PF_W),
    }
}

pub(super) fn segment(
    p_type: elf::ProgramType,
    p_flags: elf::ProgramFlags,
    at: Place,
    size: u64,
    p_align: u64,
) -> ProgramHeader {
    let Place { address, offset: p_offset } = at;
    ProgramHeader {
        p_type,
        p_flags,
        p_offset,
        p_vaddr: address,
        p_paddr: address,
        p_filesz: size,
        p_memsz: size,
        p_align,
    }
}

pub(super) fn headers_size(format: &Format, segments: u64) -> u64 {
    let (file_header, program_header) = if format.is_64_bit { (64, 56) } else { (52, 32) };
    file_header + segments * program_header
}

fn end_of(start: u64, size: u64) -> Result<u64, Error> {
    start.checked_add(size).filter(|&end| end < ADDRESS_LIMIT).ok_or(Error::TooLarge)
}
