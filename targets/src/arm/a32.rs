//! The A32 instruction formats (ARM Architecture Reference Manual, ARMv7-A and ARMv7-R, chapter A5).
//!
//! Each function gives an instruction that always runs. [`when`] makes it conditional.

use cortado_ir::{Storage, Type};

use super::format::{
    Access, Direction, Fixed, Flags, Formats, InstructionSet, Multiple, SETS_FLAGS, UPWARDS, WRITE_BACK, number, sign,
};
use super::inst::{Accumulator, Data, Factors, Unary};
use super::operand::{Displacement, Mode, Operand, Predicate, Shift};
use super::registers::PC;
use crate::codegen::{BranchForm, LiteralForm, PhysReg, Reg};

pub(super) const PC_AHEAD: i32 = 8;
pub(super) const ALWAYS: u32 = 0xe << 28;
const PRE_INDEXED: u32 = 1 << 24;

pub(super) const BRANCH_FORMS: &[BranchForm] =
    &[BranchForm { size: 4, reach: PC_AHEAD - (1 << 25)..=PC_AHEAD + (1 << 25) - 4 }];

pub(super) struct A32;

impl Formats for A32 {
    fn fixed(&self) -> &'static Fixed {
        &Fixed {
            pc_ahead: PC_AHEAD,
            // `mov r0, r0`, which every version has.
            nop: ALWAYS | 0x01a0_0000,
            undefined: ALWAYS | 0x07f0_00f0,
            system_call: ALWAYS | 0x0f00_0000,
            barrier: 0xf57f_f050,
            call: ALWAYS | 0x0b00_0000,
            call_relocation: 28,
            move_relocations: [43, 44],
            float_literal: LiteralForm { reach: 1024, patch: patch_literal::<4> },
        }
    }

    fn data(&self, dst: Option<Reg>, Data { op, lhs, rhs }: Data, flags: Flags) -> u32 {
        let rhs = match rhs {
            Operand::Immediate(value) => 1 << 25 | rotated(value.value()).expect("it was made for A32"),
            Operand::Shifted(reg, shift) => shift.count() << 7 | (shift.kind() as u32) << 5 | number(reg),
            Operand::ShiftedBy(reg, kind, count) => number(count) << 8 | (kind as u32) << 5 | 1 << 4 | number(reg),
        };
        let flags = if flags == Flags::Set || dst.is_none() { SETS_FLAGS } else { 0 };
        ALWAYS | (op as u32) << 21 | flags | lhs.map_or(0, number) << 16 | dst.map_or(0, number) << 12 | rhs
    }

    fn move_half(&self, high: bool, dst: PhysReg, value: u16) -> u32 {
        let value = u32::from(value);
        ALWAYS | 0x0300_0000 | u32::from(high) << 22 | (value >> 12) << 16 | number(dst) << 12 | value & 0xfff
    }

    fn unary(&self, op: Unary, dst: Reg, src: Reg) -> u32 {
        let opcode = match op {
            Unary::LeadingZeros => 0x016f_0f10,
            Unary::SwapBytes => 0x06bf_0f30,
            Unary::ReverseBits => 0x06ff_0f30,
            Unary::SignExtend8 => 0x06af_0070,
            Unary::SignExtend16 => 0x06bf_0070,
            Unary::ZeroExtend16 => 0x06ff_0070,
            Unary::Extract(field) => 0x07e0_0050 | (field.width() - 1) << 16 | field.lowest() << 7,
        };
        ALWAYS | opcode | number(dst) << 12 | number(src)
    }

    fn multiply(&self, dst: Reg, factors: Factors, accumulator: Accumulator) -> u32 {
        match accumulator {
            Accumulator::None => product(0, dst, None, factors),
            Accumulator::Plus(reg) => product(1, dst, Some(reg), factors),
            Accumulator::Minus(reg) => product(3, dst, Some(reg), factors),
        }
    }

    fn multiply_long(&self, signed: bool, accumulates: bool, [low, high]: [Reg; 2], factors: Factors) -> u32 {
        product(4 | u32::from(signed) << 1 | u32::from(accumulates), high, Some(low), factors)
    }

    fn divide(&self, signed: bool, dst: Reg, lhs: Reg, rhs: Reg) -> u32 {
        ALWAYS | 0x0710_f010 | u32::from(!signed) << 21 | number(dst) << 16 | number(rhs) << 8 | number(lhs)
    }

    fn branch_through(&self, target: PhysReg, links: bool) -> u32 {
        ALWAYS | 0x012f_ff10 | u32::from(links) << 5 | number(target)
    }

    fn transfer_at(&self, access: Access, offset: Displacement) -> u32 {
        let size = offset.get().unsigned_abs();
        transfer(access) | sign(offset.get()) | if is_word(access) { size } else { narrow_offset(size as u8) }
    }

    fn transfer_stepping(&self, access: Access, step: Displacement) -> Option<u32> {
        Some(self.transfer_at(access, step) | WRITE_BACK)
    }

    fn transfer_indexed(&self, access: Access, index: Reg, shift: Shift) -> u32 {
        transfer(access) | UPWARDS | if is_word(access) { 1 << 25 | shift.count() << 7 } else { 0 } | number(index)
    }

    /// The pair is an even register and the next.
    fn transfer_pair(&self, direction: Direction, pair: [PhysReg; 2], base: PhysReg, offset: i32) -> Option<u32> {
        let [first, second] = pair.map(number);
        let offset = u8::try_from(offset).ok().filter(|_| first.is_multiple_of(2) && second == first + 1)?;
        let opcode = if direction == Direction::Load { 0xd0 } else { 0xf0 };
        Some(ALWAYS | PRE_INDEXED | UPWARDS | opcode | number(base) << 16 | first << 12 | narrow_offset(offset))
    }

    fn transfer_multiple(&self, Multiple { direction, block, base, registers, moves_base }: Multiple) -> u32 {
        let mode = block as u32 | (u32::from(moves_base) * WRITE_BACK) | direction as u32;
        ALWAYS | 0x0800_0000 | mode | number(base) << 16 | registers.bits() as u32
    }

    fn load_literal(&self, dst: PhysReg) -> (u32, LiteralForm) {
        let access = Access { direction: Direction::Load, storage: Storage::Whole(Type::I32), reg: dst, base: PC };
        (self.transfer_at(access, Displacement::NONE), LiteralForm { reach: 4096, patch: patch_literal::<1> })
    }

    fn load_exclusive(&self, dst: Reg, address: Reg) -> u32 {
        ALWAYS | 0x0190_0f9f | number(address) << 16 | number(dst) << 12
    }

    fn store_exclusive(&self, failed: PhysReg, src: Reg, address: Reg) -> u32 {
        ALWAYS | 0x0180_0f90 | number(address) << 16 | number(failed) << 12 | number(src)
    }
}

/// The field for an immediate that is eight bits, rotated right by an even count.
pub(super) fn rotated(value: u32) -> Option<u32> {
    (0..16).find_map(|half| Some(half << 8 | u32::from(u8::try_from(value.rotate_left(2 * half)).ok()?)))
}

pub(super) fn when(predicate: Predicate, word: u32) -> u32 {
    word & !(0xf << 28) | predicate.field() << 28
}

/// The instruction without its predicate, if it is one that can have any.
pub(super) fn always(word: u32) -> u32 {
    if word < ALWAYS { word & !(0xf << 28) | ALWAYS } else { word }
}

/// The target is `distance` bytes after the branch, and within 32 MB.
pub(super) fn branch(distance: i32) -> u32 {
    ALWAYS | 0x0a00_0000 | ((distance - PC_AHEAD) >> 2).cast_unsigned() & 0x00ff_ffff
}

fn patch_literal<const UNIT: u32>(code: &mut [u8], distance: u32) {
    let word = code.first_chunk_mut().expect("the load is in the code");
    let offset = distance as i32 - PC_AHEAD;
    *word = (u32::from_le_bytes(*word) & !UPWARDS | sign(offset) | (offset.unsigned_abs() / UNIT)).to_le_bytes();
}

fn product(opcode: u32, high: Reg, low: Option<Reg>, factors: Factors) -> u32 {
    ALWAYS
        | opcode << 21
        | number(high) << 16
        | low.map_or(0, number) << 12
        | number(factors.lhs) << 8
        | 0x90
        | number(factors.rhs)
}

fn is_word(access: Access) -> bool {
    Mode::of(InstructionSet::A32, access.storage) == Mode::Word
}

fn transfer(Access { direction, storage, reg, base }: Access) -> u32 {
    let opcode = match storage {
        Storage::Whole(_) => 0x0400_0000,
        Storage::U8 => 0x0440_0000,
        Storage::I16 if direction == Direction::Load => 0xf0,
        Storage::I16 | Storage::U16 => 0xb0,
        Storage::I8 => 0xd0,
    };
    ALWAYS | PRE_INDEXED | opcode | direction as u32 | number(base) << 16 | number(reg) << 12
}

fn narrow_offset(offset: u8) -> u32 {
    1 << 22 | u32::from(offset >> 4) << 8 | u32::from(offset & 0xf)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_immediate_is_found_again_from_its_value() {
        let value = |field: u32| (field & 0xff).rotate_right(2 * (field >> 8));
        for expected in (0..1 << 12).map(value) {
            assert_eq!(rotated(expected).map(value), Some(expected));
        }
        assert_eq!([0x101, 0x1fe, u32::MAX].map(rotated), [None; 3]);
    }
}
