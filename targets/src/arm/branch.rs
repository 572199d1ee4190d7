//! Branches, and Thumb's jump tables, whose sizes depend on how far they go.

use super::a32;
use super::format::{Flags, Formats, InstructionSet, number};
use super::inst::{Data, Opcode};
use super::operand::{Immediate, Operand, Predicate, Shift, ShiftKind};
use super::registers::PC;
use super::thumb::{PC_AHEAD, Thumb, append};
use crate::codegen::{BranchForm, PhysReg, TableForm};

/// What a conditional branch looks at.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Guard {
    pub(super) predicate: Predicate,
    /// In Thumb code, a low register that the branch itself compares with zero. That may change the flags.
    pub(super) compared: Option<PhysReg>,
}

impl From<Predicate> for Guard {
    fn from(predicate: Predicate) -> Self {
        Self { predicate, compared: None }
    }
}

/// A form of `size` bytes whose last instruction starts at `start` and has a signed offset of so many bits.
const fn form(size: u32, start: i32, bits: u32) -> BranchForm {
    BranchForm { size, reach: start + PC_AHEAD - (1 << (bits - 1))..=start + PC_AHEAD + (1 << (bits - 1)) - 2 }
}

const JUMPS: &[BranchForm] = &[form(2, 0, 12), form(4, 0, 25)];
/// The last is the opposite branch over a jump.
const ON_FLAGS: &[BranchForm] = &[form(2, 0, 9), form(4, 0, 21), form(6, 2, 25)];
/// `cbz`; then a comparison and a branch; then `cbnz` over a jump.
const ON_ZERO: &[BranchForm] =
    &[BranchForm { size: 2, reach: PC_AHEAD..=PC_AHEAD + 126 }, form(4, 2, 9), form(6, 2, 25)];

/// `tbb`, `tbh`, and an addition to `pc` that leads into a row of jumps.
pub(super) const TABLE_FORMS: &[TableForm] = &[
    TableForm { head: 4, entry: 1, is_data: true, reach: PC_AHEAD..=PC_AHEAD + 2 * 0xff },
    TableForm { head: 4, entry: 2, is_data: true, reach: PC_AHEAD..=PC_AHEAD + 2 * 0xffff },
    TableForm { head: 8, entry: 4, is_data: false, reach: 0..=1 << 24 },
];

pub(super) fn forms(set: InstructionSet, guard: Option<Guard>) -> &'static [BranchForm] {
    match guard {
        _ if set == InstructionSet::A32 => a32::BRANCH_FORMS,
        None => JUMPS,
        Some(Guard { compared: None, .. }) => ON_FLAGS,
        Some(_) => ON_ZERO,
    }
}

pub(super) fn write(code: &mut Vec<u8>, set: InstructionSet, guard: Option<Guard>, size: u32, distance: i32) {
    if set == InstructionSet::A32 {
        let word = a32::branch(distance);
        return code.extend(guard.map_or(word, |guard| a32::when(guard.predicate, word)).to_le_bytes());
    }
    let last = match (guard, size) {
        (None, 2) => 0xe000 | halves(distance) & 0x7ff,
        (None, _) => wide_jump(distance),
        (Some(guard), 2) => narrow(guard, distance),
        (Some(Guard { predicate, compared: None }), 4) => {
            let offset = halves(distance);
            let upper = (offset >> 19 & 1) << 26 | (offset >> 18 & 1) << 11 | (offset >> 17 & 1) << 13;
            0xf000_8000 | predicate.field() << 22 | upper | (offset >> 11 & 0x3f) << 16 | offset & 0x7ff
        }
        (Some(Guard { predicate, compared: Some(reg) }), 4) => {
            let comparison = Data::new(Opcode::Compare, reg, Operand::Immediate(Immediate::byte(0)));
            append(code, Thumb.data(None, comparison, Flags::Set));
            narrow(predicate.into(), distance - 2)
        }
        (Some(guard), _) => {
            append(code, narrow(Guard { predicate: !guard.predicate, ..guard }, 6));
            wide_jump(distance - 2)
        }
    };
    append(code, last);
}

/// Only the longest form writes `scratch`.
pub(super) fn write_table(code: &mut Vec<u8>, form: &TableForm, [index, scratch]: [PhysReg; 2], distances: &[i32]) {
    if form.is_data {
        append(code, 0xe8df_f000 | (form.entry - 1) << 4 | number(index));
        let entries = distances.iter().map(|&distance| halves(distance).to_le_bytes());
        return code.extend(entries.flat_map(|bytes| bytes.into_iter().take(form.entry as usize)));
    }
    let scaled = Data::copy(Operand::Shifted(index.into(), Shift::new(ShiftKind::Left, 2)));
    append(code, Thumb.data(Some(scratch.into()), scaled, Flags::Keep));
    append(code, Thumb.data(Some(PC.into()), Data::new(Opcode::Add, PC, scratch), Flags::Keep));
    append(code, Thumb.fixed().nop);
    for (&distance, start) in distances.iter().zip((form.head.cast_signed()..).step_by(4)) {
        append(code, wide_jump(distance - start));
    }
}

/// The offset of a target, in half-words.
fn halves(distance: i32) -> u32 {
    ((distance - PC_AHEAD) >> 1).cast_unsigned()
}

fn narrow(Guard { predicate, compared }: Guard, distance: i32) -> u32 {
    let offset = halves(distance);
    match compared {
        None => 0xd000 | predicate.field() << 8 | offset & 0xff,
        Some(reg) => {
            0xb100
                | u32::from(predicate != Predicate::EQUAL) << 11
                | (offset >> 5) << 9
                | (offset & 0x1f) << 3
                | number(reg)
        }
    }
}

/// Each of the two bits below the sign is stored as whether it equals the sign.
fn wide_jump(distance: i32) -> u32 {
    let offset = halves(distance);
    let agrees = |bit: u32| !(offset >> bit ^ offset >> 23) & 1;
    0xf000_9000
        | (offset >> 23 & 1) << 26
        | (offset >> 11 & 0x3ff) << 16
        | agrees(22) << 13
        | agrees(21) << 11
        | offset & 0x7ff
}
