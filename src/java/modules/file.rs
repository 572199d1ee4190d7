//! The file of a base or a module: an ELF executable, then its [`Record`], then a trailer.

use std::collections::BTreeMap;
use std::path::Path;

use object::{Object, ObjectSection, ObjectSegment, ObjectSymbol, SectionKind};

use super::record::Record;
use crate::cache::{join, separate};
use crate::ir::{DataLayout, Endian};
use crate::{Error, Fault};

/// Of both the image and the record.
pub(super) const VERSION: u32 = 1;

const TRAILER_BYTES: usize = 16;
/// The index of `EI_DATA` in an ELF file, and its value for big-endian CPUs.
const BYTE_ORDER: (usize, u8) = (5, 2);

pub(super) struct File {
    /// What messages call it.
    pub(super) name: String,
    pub(super) bytes: Vec<u8>,
    pub(super) record: Record,
    /// Where a module's image starts.
    pub(super) image: usize,
}

impl File {
    /// `kind` is `base` or `module`.
    pub(super) fn read(path: &Path, kind: &str) -> Result<Self, Error> {
        let bytes = std::fs::read(path).map_err(|cause| Error::file("read", path, cause))?;
        let name = path.display().to_string();
        let found = split(&bytes).filter(|(record, _)| record.one::<String>("kind").is_some_and(|it| it == kind));
        let Some((record, image)) = found else {
            let flag = if kind == "base" { "--with modules" } else { "--emit module" };
            return Err(Error::new(Fault::Input, format!("`{name}` is not a {kind}, or is damaged"))
                .help(format!("give a file that `cortado build {flag}` has written, and nothing has stripped")));
        };
        let file = Self { name, bytes, record, image };
        if file.record.one("version") == Some(VERSION) { Ok(file) } else { Err(file.unreadable()) }
    }

    pub(super) fn unreadable(&self) -> Error {
        Error::new(Fault::Input, format!("`{}` was built by another version of Cortado", self.name))
    }
}

/// Adds the record and the trailer to an executable.
pub(super) fn finish(mut bytes: Vec<u8>, layout: DataLayout, kind: &str, image: usize, mut record: Record) -> Vec<u8> {
    record.put("kind", [kind]);
    record.put("version", [VERSION]);
    let packed = join(&record.0);
    // The padding comes first, so that the record ends at the trailer.
    bytes.resize((bytes.len() + packed.len()).next_multiple_of(4) - packed.len(), 0);
    let start = bytes.len();
    bytes.extend(packed);
    for number in [image, start, bytes.len() + TRAILER_BYTES] {
        push(&mut bytes, layout, number as u32);
    }
    let sum = checksum(&bytes, 0, layout);
    push(&mut bytes, layout, sum);
    bytes
}

fn split(bytes: &[u8]) -> Option<(Record, usize)> {
    let endian = if *bytes.get(BYTE_ORDER.0)? == BYTE_ORDER.1 { Endian::Big } else { Endian::Little };
    let (layout, (body, trailer)) = (DataLayout::bits32(endian), bytes.split_last_chunk::<TRAILER_BYTES>()?);
    let [image, start, length, sum] = [0, 4, 8, 12].map(|offset| layout.read(&trailer[offset..][..4]) as usize);
    let is_whole = length == bytes.len() && image < start && checksum(&bytes[..length - 4], 0, layout) as usize == sum;
    Some((Record(separate(body.get(start..).filter(|_| is_whole)?)?), image))
}

pub(super) fn push(bytes: &mut Vec<u8>, layout: DataLayout, number: u32) {
    let start = bytes.len();
    bytes.resize(start + 4, 0);
    layout.write(&mut bytes[start..], number.into());
}

/// What the runtime's `ModuleImage.checksum` gives for the bytes from `start` on.
pub(super) fn checksum(bytes: &[u8], start: usize, layout: DataLayout) -> u32 {
    let add = |sum: u32, int: &[u8]| (sum ^ layout.read(int) as u32).wrapping_mul(0x9e37_79b1).rotate_left(13);
    bytes[start..].chunks_exact(4).fold(bytes.len() as u32, add)
}

/// FNV-1a.
pub(super) fn hash<'a>(bytes: impl IntoIterator<Item = &'a u8>) -> u64 {
    bytes.into_iter().fold(0xcbf2_9ce4_8422_2325, |sum, &byte| (sum ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

/// What is learnt from an executable that has just been linked.
pub(super) struct Survey {
    pub(super) symbols: BTreeMap<String, u64>,
    /// The hash of all that is loaded.
    pub(super) contents: u64,
    /// Where in the file the first segment is.
    pub(super) first_segment: std::ops::Range<usize>,
    /// The address after the last. On a board, that is where free RAM starts.
    pub(super) end: u64,
}

impl Survey {
    pub(super) fn of(executable: &[u8]) -> Result<Self, Error> {
        let file = object::File::parse(executable).map_err(|cause| Error::new(Fault::Compiler, cause))?;
        let symbols = file.symbols().filter(|symbol| !symbol.is_undefined());
        let symbols = symbols.filter_map(|symbol| Some((symbol.name().ok()?.to_owned(), symbol.address())));
        let is_loaded = |kind| matches!(kind, SectionKind::Text | SectionKind::ReadOnlyData | SectionKind::Data);
        let loaded = file.sections().filter(|section| is_loaded(section.kind()));
        let (start, size) = file.segments().next().map(|segment| segment.file_range()).unwrap_or_default();
        Ok(Self {
            symbols: symbols.collect(),
            contents: hash(loaded.flat_map(|section| section.data().unwrap_or_default())),
            first_segment: start as usize..(start + size) as usize,
            end: file.segments().last().map_or(0, |segment| segment.address() + segment.size()),
        })
    }
}
