//! `.eh_frame`, which says how to unwind each function, and the sorted index by which an unwinder searches it (Linux
//! Standard Base, Core Specification, section 10.6).
//!
//! A table is a run of records: an FDE for each function, and CIEs that hold what FDEs have in common. An FDE is kept
//! if its function is, and then keeps its CIE and the exception tables that the two name.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::boundary::Boundary;
use super::pieces::{Piece, Pieces, Value};
use super::resolve::{InputId, Inputs, Location};
use crate::machine::Base;
use crate::{Error, Format, Relocation, Section, SectionKind};

pub(super) const FRAMES: &str = ".eh_frame";
pub(super) const FRAME_INDEX: &str = ".eh_frame_hdr";

/// Offsets in a record. The first field is zero in a CIE, and in an FDE is the distance back to its CIE.
const CIE_FIELD: usize = 4;
const FUNCTION_FIELD: usize = 8;

#[derive(Default)]
pub(super) struct Frames<'a> {
    tables: BTreeMap<InputId, (&'a Section, Vec<Record>)>,
    /// For each section of code, the tables and the numbers of its FDEs.
    descriptions: FxHashMap<InputId, Vec<(InputId, usize)>>,
}

struct Record {
    bytes: Range<usize>,
    relocations: Vec<Relocation>,
    /// For an FDE, the number of its CIE.
    cie: Option<usize>,
    function: Option<(InputId, u64)>,
}

/// A function, and the FDE for it.
pub(super) type Described = [(InputId, u64); 2];

impl<'a> Frames<'a> {
    pub(super) fn read(inputs: &Inputs<'a>, format: &Format) -> Result<Self, Error> {
        let mut frames = Self::default();
        for (id, input) in inputs.sections.iter().enumerate() {
            let section = input.section;
            if section.name != FRAMES
                || input.is_discarded
                || !matches!(section.kind, SectionKind::ReadOnly | SectionKind::Data)
            {
                continue;
            }
            let damaged = || Error::bad_object(&inputs.object(id).name, format!("its section `{FRAMES}` is damaged"));
            let mut records = split(&section.bytes, format).ok_or_else(damaged)?;
            for relocation in &section.relocations {
                let offset = relocation.offset as usize;
                let number = records.partition_point(|record| record.bytes.end <= offset);
                let record = records.get_mut(number).filter(|it| it.bytes.contains(&offset)).ok_or_else(damaged)?;
                record.relocations.push(*relocation);
                if record.cie.is_some()
                    && offset == record.bytes.start + FUNCTION_FIELD
                    && let Location::InSection(code, start) = inputs.locate_in_own_object(id, relocation.target)
                    && inputs.sections[code].section.kind == SectionKind::Code
                {
                    record.function = Some((code, start.wrapping_add_signed(relocation.addend)));
                    frames.descriptions.entry(code).or_default().push((id, number));
                }
            }
            frames.tables.insert(id, (section, records));
        }
        Ok(frames)
    }

    pub(super) fn is_table(&self, section: InputId) -> bool {
        self.tables.contains_key(&section)
    }

    /// What the records for a section of code refer to, each with its table.
    pub(super) fn references_for(&self, code: InputId) -> impl Iterator<Item = (InputId, &Relocation)> {
        self.descriptions.get(&code).into_iter().flatten().flat_map(|&(table, number)| {
            let records = &self.tables[&table].1;
            let both = [number].into_iter().chain(records[number].cie);
            both.flat_map(|number| &records[number].relocations).map(move |relocation| (table, relocation))
        })
    }

    /// Makes a piece of each table, with only the records that live code needs.
    pub(super) fn keep(&self, live: &[bool], pieces: &mut Pieces<'a>, format: &Format) -> Vec<Described> {
        let mut described = Vec::new();
        if !self.descriptions.keys().chain(self.tables.keys()).any(|&section| live[section]) {
            return described;
        }
        for (&table, (section, records)) in &self.tables {
            let (mut bytes, mut relocations, mut cie_starts) = (Vec::new(), Vec::new(), FxHashMap::default());
            let mut append = |record: &Record, bytes: &mut Vec<u8>| {
                let start = bytes.len();
                bytes.extend(&section.bytes[record.bytes.clone()]);
                let moved = |it: &Relocation| Relocation {
                    offset: it.offset + start as u64 - record.bytes.start as u64,
                    ..*it
                };
                relocations.extend(record.relocations.iter().map(moved));
                start
            };
            for record in records {
                let Some((cie, function)) = record.cie.zip(record.function.filter(|&(code, _)| live[code])) else {
                    continue;
                };
                let cie_start = *cie_starts.entry(cie).or_insert_with(|| append(&records[cie], &mut bytes));
                let start = append(record, &mut bytes);
                let mut distance = Vec::new();
                format.put(&mut distance, 4, (start + CIE_FIELD - cie_start) as u64);
                bytes[start + CIE_FIELD..start + FUNCTION_FIELD].copy_from_slice(&distance);
                described.push([function, (table, start as u64)]);
            }
            // Padding would end the table.
            let kept = Section { relocations, ..Section::new(FRAMES, SectionKind::ReadOnly, bytes, 1) };
            pieces.set(table, Some(Piece::from_section(FRAMES, Cow::Owned(kept))));
        }
        let mut end = Piece::new(FRAMES, SectionKind::ReadOnly, 4);
        end.put(format, 4, 0);
        pieces.add(end);
        described
    }
}

fn split(table: &[u8], format: &Format) -> Option<Vec<Record>> {
    let (mut records, mut start) = (Vec::<Record>::new(), 0);
    while start < table.len() {
        let length = format.get_u32(table, start)? as usize;
        let end = Some(start + 4 + length).filter(|&end| end <= table.len())?;
        if length > 0 {
            let cie = match format.get_u32(&table[..end], start + CIE_FIELD)? as usize {
                0 => None,
                distance => {
                    let cie_start = (start + CIE_FIELD).checked_sub(distance)?;
                    Some(records.binary_search_by_key(&cie_start, |record| record.bytes.start).ok()?)
                }
            };
            records.push(Record { bytes: start..end, relocations: Vec::new(), cie, function: None });
        }
        start = end;
    }
    Some(records)
}

pub(super) fn add_index(pieces: &mut Pieces, mut described: Vec<Described>, format: &Format) {
    const VERSION: u8 = 1;
    const FROM_FIELD: u8 = 0x1b;
    const UNSIGNED: u8 = 0x03;
    const FROM_INDEX: u8 = 0x3b;
    if described.is_empty() {
        return;
    }
    described.sort_by_cached_key(|&[(code, offset), _]| (pieces.rank(code), offset));
    let mut index = Piece::new(FRAME_INDEX, SectionKind::ReadOnly, 4);
    index.put_bytes(&[VERSION, FROM_FIELD, UNSIGNED, FROM_INDEX]);
    index.put_value(format, 4, Value::address(Location::Boundary(Boundary::Start(FRAMES))).from(Base::Place));
    index.put(format, 4, described.len() as u64);
    for (piece, offset) in described.into_iter().flatten() {
        let from_field = Value::address(Location::InSection(piece, offset)).from(Base::Place);
        index.put_value(format, 4, from_field.plus(index.size().cast_signed()));
    }
    pieces.add(index);
}
