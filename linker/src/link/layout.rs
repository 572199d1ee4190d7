//! Gathers the pieces into output sections and segments, and gives each an address.
//!
//! ```text
//! file:    | headers .rodata | .text | .tdata .got | .data | debug sections, symbols
//! memory:  | headers .rodata |  ..  | .text |  ..  | .tdata .got |  ..  | .data .bss |
//!            read                     read, execute  read, once loaded    read, write
//! ```
//!
//! A segment's address and file offset must agree modulo the page size. The gaps that this needs are put in the
//! address space and not in the file, so a page of the file may be mapped twice, with different rights.

use std::collections::BTreeMap;

use object::elf;
use object::write::elf::ProgramHeader;

use super::boundary::{Boundary, DYNAMIC, EXCEPTION_INDEX, is_identifier};
use super::dynamic::INTERPRETER;
use super::frames::{FRAME_INDEX, FRAMES};
use super::pieces::{Piece, Pieces, is_function_part, output_rank};
use super::resolve::{InputId, Inputs, Location};
use super::rom::{self, BoardBoundary, Memory, Placement};
use super::tables::TABLE;
use super::{Kind, Target, build_id};
use crate::machine::{Base, ThreadPointer};
use crate::write::Place;
use crate::{Error, Format, SectionId, SectionKind};

const ADDRESS_LIMIT: u64 = 1 << 32;
/// Every kernel maps at least up to a multiple of this.
const SMALLEST_PAGE: u64 = 1 << 12;

pub(super) const ABI_FLAGS: &str = ".MIPS.abiflags";

/// The sections that have a segment of their own, by which they are found at run time.
const ANNOUNCED: [(&str, elf::ProgramType); 4] = [
    (DYNAMIC, elf::PT_DYNAMIC),
    (FRAME_INDEX, elf::PT_GNU_EH_FRAME),
    (EXCEPTION_INDEX, elf::PT_ARM_EXIDX),
    (ABI_FLAGS, elf::PT_MIPS_ABIFLAGS),
];

pub(super) struct Layout<'a> {
    pub(super) outputs: Vec<Output<'a>>,
    /// One for each output.
    pub(super) places: Vec<Place>,
    pub(super) segments: Vec<ProgramHeader>,
    /// For each piece, its output and its offset there.
    pub(super) homes: Vec<Option<(SectionId, u64)>>,
    /// On a board, the address of each [`BoardBoundary`].
    pub(super) boundaries: [u64; BoardBoundary::COUNT],
    /// The address of [`Boundary::Table`].
    table: u64,
    target: Target,
}

/// A section of the file.
pub(super) struct Output<'a> {
    pub(super) name: &'a str,
    pub(super) kind: SectionKind,
    pub(super) size: u64,
    pub(super) alignment: u64,
    /// The pieces, with their offsets.
    pub(super) members: Vec<(InputId, u64)>,
}

impl<'a> Layout<'a> {
    pub(super) fn new(
        inputs: &Inputs,
        pieces: &Pieces<'a>,
        target: Target,
        board: Option<&Memory>,
    ) -> Result<Self, Error> {
        let mut outputs = gather(inputs, pieces, board.is_some())?;
        if outputs.iter().any(|output| output.kind == SectionKind::Debug) {
            outputs.push(build_id::output());
        }
        let mut homes = vec![None; pieces.len()];
        for (index, output) in outputs.iter().enumerate() {
            for &(input, offset) in &output.members {
                homes[input] = Some((SectionId(index), offset));
            }
        }
        let Placement { places, segments, boundaries } = match board {
            Some(memory) => rom::place(inputs, pieces, &outputs, &target.format, memory)?,
            None => place(&outputs, target, inputs.objects.iter().any(|object| object.needs_executable_stack))?,
        };
        let mut layout = Self { outputs, places, segments, homes, boundaries, table: 0, target };
        let bias = target.machine.linkage.map_or(0, |linkage| linkage.table_bias);
        layout.table = layout.boundary(Boundary::Start(TABLE)) + bias;
        Ok(layout)
    }

    /// `None` if the location is not in this file. A debug section starts at zero.
    pub(super) fn address(&self, location: Location) -> Option<u64> {
        match location {
            Location::InSection(input, offset) => {
                self.homes[input].map(|(output, start)| (self.places[output.0].address + start).wrapping_add(offset))
            }
            Location::Absolute(address) => Some(address),
            Location::Null => Some(0),
            Location::Boundary(boundary) => Some(self.boundary(boundary)),
            Location::Import(_) | Location::Discarded | Location::Missing => None,
        }
    }

    /// The address that a field at `place` counts from.
    pub(super) fn origin(&self, base: Base, place: u64) -> u64 {
        let linkage = self.target.machine.linkage;
        match base {
            Base::Zero | Base::SectionNumber => 0,
            Base::Place => place,
            Base::Region => (place + 4) & !0x0fff_ffff,
            Base::Table => self.table,
            Base::ThreadStart => self.thread_start(),
            Base::ThreadBlock => self.thread_start() + linkage.map_or(0, |linkage| linkage.thread_block_bias),
            Base::ThreadPointer => match self.segment(elf::PT_TLS).zip(linkage.map(|linkage| linkage.thread_pointer)) {
                Some((block, ThreadPointer::AtEnd)) => block.p_vaddr + block.p_memsz.next_multiple_of(block.p_align),
                Some((block, ThreadPointer::BeforeControlBlock(bytes))) => {
                    block.p_vaddr.wrapping_sub(bytes.next_multiple_of(block.p_align))
                }
                Some((block, ThreadPointer::PastStart(bytes))) => block.p_vaddr + bytes,
                None => 0,
            },
        }
    }

    pub(super) fn thread_start(&self) -> u64 {
        self.segment(elf::PT_TLS).map_or(0, |block| block.p_vaddr)
    }

    fn segment(&self, kind: elf::ProgramType) -> Option<&ProgramHeader> {
        self.segments.iter().find(|segment| segment.p_type == kind)
    }

    fn boundary(&self, boundary: Boundary) -> u64 {
        let image = || self.segment(elf::PT_LOAD).map_or(0, |first| first.p_vaddr);
        let loaded = || self.outputs.iter().zip(&self.places).filter(|(output, _)| output.kind.is_loaded());
        let named = |name| loaded().find(|(output, _)| output.name == name);
        let end = |(output, place): (&Output, &Place)| place.address + output.size;
        let end_of = |kind| loaded().rfind(|(it, _)| it.kind <= kind && it.kind != SectionKind::ThreadZeroed);
        match boundary {
            Boundary::Start(name) => named(name).map_or_else(image, |(_, place)| place.address),
            Boundary::End(name) => named(name).map_or_else(image, end),
            Boundary::Image => image(),
            Boundary::CodeEnd => end_of(SectionKind::Code).map_or_else(image, end),
            Boundary::DataEnd => end_of(SectionKind::Data).map_or_else(image, end),
            Boundary::ZeroedEnd => end_of(SectionKind::Zeroed).map_or_else(image, end),
            Boundary::Table | Boundary::TableDistance => self.table,
            Boundary::ThreadStart => self.thread_start(),
            Boundary::Board(boundary) => self.boundaries[boundary as usize],
        }
    }
}

fn gather<'a>(inputs: &Inputs, pieces: &Pieces<'a>, is_for_board: bool) -> Result<Vec<Output<'a>>, Error> {
    let joint_kinds = joint_kinds(inputs, pieces)?;
    let mut lists = BTreeMap::<_, Vec<InputId>>::new();
    for (id, piece) in pieces.iter() {
        let kind = match joint_kinds.get(piece.output).copied().unwrap_or(piece.kind) {
            // Nothing relocates it there, so it can stay in ROM.
            SectionKind::Relocated if is_for_board => SectionKind::ReadOnly,
            kind => kind,
        };
        lists.entry(output_rank(piece.output, kind)).or_default().push(id);
    }
    let mut outputs = Vec::new();
    for ((_, kind, _, name), mut list) in lists {
        list.sort_by_key(|&id| pieces[id].order);
        let mut output = Output { name, kind, size: 0, alignment: 1, members: Vec::new() };
        for id in list {
            let piece = &pieces[id];
            let offset =
                output.size.next_multiple_of(if is_function_part(&piece.section) { 1 } else { piece.alignment });
            output.members.push((id, offset));
            output.size = end_of(offset, piece.size())?;
            output.alignment = output.alignment.max(piece.alignment);
        }
        outputs.push(output);
    }
    // Each thread's copy is aligned as a whole.
    let strictest = outputs.iter().filter(|it| it.kind.is_thread_local()).map(|it| it.alignment).max();
    if let Some((first, strictest)) = outputs.iter_mut().find(|it| it.kind.is_thread_local()).zip(strictest) {
        first.alignment = strictest;
    }
    Ok(outputs)
}

/// For each output section whose pieces must be side by side, a kind that suits them all.
fn joint_kinds<'a>(inputs: &Inputs, pieces: &Pieces<'a>) -> Result<BTreeMap<&'a str, SectionKind>, Error> {
    let mut kinds = BTreeMap::new();
    for (id, &Piece { output, kind, .. }) in
        pieces.iter().filter(|(_, it)| it.output == FRAMES || is_identifier(it.output))
    {
        let joint = kinds.entry(output).or_insert(kind);
        *joint = match (kind.min(*joint), kind.max(*joint)) {
            (first, last) if first == last => first,
            (SectionKind::Code, _) => {
                let name = inputs.sections.get(id).map_or("the program", |_| &inputs.object(id).name);
                return Err(Error::bad_object(name, format!("section `{output}` is both code and writable data")));
            }
            (_, last) => last.min(SectionKind::Data),
        };
    }
    Ok(kinds)
}

/// The kinds of section that share a segment.
#[derive(Clone, Copy, PartialEq)]
enum Access {
    Read,
    Execute,
    ReadOnceLoaded,
    Write,
}

impl Access {
    /// `None` if the section is not loaded.
    fn of(output: &Output) -> Option<Self> {
        Some(match output.kind {
            SectionKind::Debug | SectionKind::Attributes | SectionKind::Note => return None,
            SectionKind::ReadOnly => Self::Read,
            SectionKind::Code => Self::Execute,
            SectionKind::ThreadData | SectionKind::ThreadZeroed | SectionKind::Relocated => Self::ReadOnceLoaded,
            SectionKind::Data | SectionKind::Zeroed => Self::Write,
        })
    }

    fn rights(self) -> elf::ProgramFlags {
        match self {
            Self::Read => elf::PF_R,
            Self::Execute => elf::PF_R | elf::PF_X,
            Self::ReadOnceLoaded | Self::Write => elf::PF_R | elf::PF_W,
        }
    }
}

fn place(outputs: &[Output], target: Target, has_executable_stack: bool) -> Result<Placement, Error> {
    // The number of segments does not depend on the addresses.
    let count = place_after(outputs, target, 0, has_executable_stack)?.segments.len();
    place_after(outputs, target, count as u64, has_executable_stack)
}

/// Places the sections after this many program headers.
fn place_after(outputs: &[Output], target: Target, count: u64, has_executable_stack: bool) -> Result<Placement, Error> {
    let Target { format, machine, kind } = target;
    let (image_base, page) = match kind {
        Kind::Shared => (0, outputs.iter().map(|output| output.alignment).fold(machine.page_size, u64::max)),
        _ => (machine.image_base, machine.page_size),
    };
    let in_headers = |offset| Place { address: image_base + offset, offset };
    let record_offset = headers_size(&format, count);
    let mut file_size = record_offset + target.loader_record().map_or(0, |(_, bytes)| bytes.len() as u64);
    // The first segment holds the headers, even if there is no read-only data.
    let mut loads = vec![(Access::Read, segment(elf::PT_LOAD, elf::PF_R, in_headers(0), file_size, page))];
    let mut places = Vec::new();
    for output in outputs {
        let place = match Access::of(output) {
            None => Place { address: 0, offset: file_size.next_multiple_of(output.alignment) },
            Some(access) => {
                if let Some((_, current)) = loads.last().filter(|(current, _)| *current != access) {
                    let free_page = (current.p_vaddr + current.p_memsz).next_multiple_of(page);
                    let start = Place { address: free_page + file_size % page, offset: file_size };
                    loads.push((access, segment(elf::PT_LOAD, access.rights(), start, 0, page)));
                }
                extend(&mut loads.last_mut().expect("the headers have one").1, output)?
            }
        };
        if !output.kind.is_zeroed() {
            file_size = place.offset + output.size;
        }
        places.push(place);
    }

    let placed = || outputs.iter().zip(places.iter().copied()).filter(|(output, _)| output.kind.is_loaded());
    let announce = |(name, kind): (&str, _)| {
        let (output, place) = placed().find(|(output, _)| output.name == name)?;
        Some(segment(kind, Access::of(output)?.rights(), place, output.size, output.alignment))
    };
    let mut segments = Vec::new();
    if let Some(interpreter) = announce((INTERPRETER, elf::PT_INTERP)) {
        let start = headers_size(&format, 0);
        segments.push(segment(elf::PT_PHDR, elf::PF_R, in_headers(start), record_offset - start, format.word_bytes()));
        segments.push(interpreter);
    }
    segments.extend(loads.iter().map(|(_, load)| load.clone()));
    segments.extend(ANNOUNCED.into_iter().filter_map(announce));
    let mut thread_locals = placed().filter(|(output, _)| output.kind.is_thread_local());
    if let Some((first, start)) = thread_locals.next() {
        let (last, place) = thread_locals.next_back().unwrap_or((first, start));
        let stored = if first.kind.is_zeroed() { 0 } else { first.size };
        let block = segment(elf::PT_TLS, elf::PF_R, start, stored, first.alignment);
        segments.push(ProgramHeader { p_memsz: place.address + last.size - start.address, ..block });
    }
    if let Some((_, load)) = loads.iter().find(|(access, _)| *access == Access::ReadOnceLoaded) {
        // The loader protects only whole pages.
        let p_memsz = (load.p_vaddr + load.p_memsz).next_multiple_of(SMALLEST_PAGE) - load.p_vaddr;
        segments.push(ProgramHeader { p_type: elf::PT_GNU_RELRO, p_flags: elf::PF_R, p_memsz, p_align: 1, ..*load });
    }
    if let Some((kind, bytes)) = target.loader_record() {
        segments.push(segment(kind, elf::PF_R, in_headers(record_offset), bytes.len() as u64, 4));
    }
    let stack = if has_executable_stack { elf::PF_R | elf::PF_W | elf::PF_X } else { elf::PF_R | elf::PF_W };
    segments.push(segment(elf::PT_GNU_STACK, stack, Place::default(), 0, 16));
    Ok(Placement { places, segments, boundaries: Default::default() })
}

/// Appends a section to a segment. Only each thread's copy of `.tbss` takes room.
fn extend(segment: &mut ProgramHeader, output: &Output) -> Result<Place, Error> {
    let address = (segment.p_vaddr + segment.p_memsz).next_multiple_of(output.alignment);
    let end = end_of(address, output.size)?;
    if output.kind != SectionKind::ThreadZeroed {
        segment.p_memsz = end - segment.p_vaddr;
    }
    if !output.kind.is_zeroed() {
        segment.p_filesz = segment.p_memsz;
    }
    Ok(Place { address, offset: segment.p_offset + (address - segment.p_vaddr) })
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
