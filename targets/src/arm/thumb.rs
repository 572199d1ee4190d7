//! The Thumb-2 instruction formats (ARM Architecture Reference Manual, ARMv7-A and ARMv7-R, chapter A6).
//!
//! Most 16-bit forms name only `r0` to `r7`, and set the flags unless they are in an IT block. All here are in ARMv7-M.

use cortado_ir::{Storage, Type};

use super::format::{
    Access, Block, Direction, Fixed, Flags, Formats, InstructionSet, Multiple, SETS_FLAGS, UPWARDS, WRITE_BACK, number,
    sign,
};
use super::inst::{Accumulator, Data, Factors, Opcode, Unary};
use super::operand::{Displacement, Operand, Predicate, Shift, ShiftKind};
use super::registers::{LR, PC, SP};
use crate::codegen::{LiteralForm, PhysReg, Reg};

pub(super) const PC_AHEAD: i32 = 4;
/// The field of the stack pointer, and that which stands for no register.
const STACK: u32 = 13;
const ABSENT: u32 = 15;

pub(super) struct Thumb;

impl Formats for Thumb {
    fn fixed(&self) -> &'static Fixed {
        &Fixed {
            pc_ahead: PC_AHEAD,
            nop: 0xbf00,
            undefined: 0xde00,
            system_call: 0xdf00,
            barrier: 0xf3bf_8f50,
            call: 0xf000_d000,
            call_relocation: 10,
            move_relocations: [47, 48],
            float_literal: LiteralForm { reach: 1022, patch: patch_literal::<2, 4> },
        }
    }

    fn data(&self, dst: Option<Reg>, data: Data, flags: Flags) -> u32 {
        let (d, n) = (dst.map_or(ABSENT, number), data.lhs.map_or(ABSENT, number));
        let flags = if dst.is_none() { Flags::Set } else { flags };
        let keeping = || (flags != Flags::Set).then(|| narrow_keeping_flags(d, n, data)).flatten();
        let setting = || (flags != Flags::Keep).then(|| narrow_setting_flags(d, n, data)).flatten();
        keeping().or_else(setting).unwrap_or_else(|| wide_data(d, n, data, flags == Flags::Set))
    }

    fn move_half(&self, high: bool, dst: PhysReg, value: u16) -> u32 {
        let value = u32::from(value);
        0xf240_0000 | u32::from(high) << 23 | (value >> 12) << 16 | number(dst) << 8 | spread(value & 0xfff)
    }

    fn unary(&self, op: Unary, dst: Reg, src: Reg) -> u32 {
        let (d, m) = (number(dst), number(src));
        let extract = |lowest, width: u32| 0xf3c0_0000 | m << 16 | count_field(lowest) | (width - 1);
        let (narrow, wide) = match op {
            Unary::LeadingZeros => (None, 0xfab0_f080 | m << 16 | m),
            Unary::SwapBytes => (Some(0xba00), 0xfa90_f080 | m << 16 | m),
            Unary::ReverseBits => (None, 0xfa90_f0a0 | m << 16 | m),
            Unary::SignExtend8 => (Some(0xb240), 0xfa4f_f080 | m),
            Unary::SignExtend16 => (Some(0xb200), 0xfa0f_f080 | m),
            Unary::ZeroExtend16 => (Some(0xb280), extract(0, 16)),
            Unary::Extract(field) => {
                let (lowest, width) = (field.lowest(), field.width());
                (((lowest, width) == (0, 16)).then_some(0xb280), extract(lowest, width))
            }
        };
        narrow.filter(|_| are_low([d, m])).map_or(wide | d << 8, |opcode| opcode | m << 3 | d)
    }

    fn multiply(&self, dst: Reg, factors: Factors, accumulator: Accumulator) -> u32 {
        let [d, n, m] = [dst, factors.lhs, factors.rhs].map(number);
        let addend = match accumulator {
            Accumulator::None if let Some(other) = other_than(d, [n, m]).filter(|_| are_low([n, m])) => {
                return 0x4340 | other << 3 | d;
            }
            Accumulator::None => ABSENT << 12,
            Accumulator::Plus(reg) => number(reg) << 12,
            Accumulator::Minus(reg) => number(reg) << 12 | 0x10,
        };
        0xfb00_0000 | n << 16 | addend | d << 8 | m
    }

    fn multiply_long(&self, signed: bool, accumulates: bool, [low, high]: [Reg; 2], factors: Factors) -> u32 {
        let opcode = 0xfb80_0000 | u32::from(accumulates) << 22 | u32::from(!signed) << 21;
        opcode | number(factors.lhs) << 16 | number(low) << 12 | number(high) << 8 | number(factors.rhs)
    }

    fn divide(&self, signed: bool, dst: Reg, lhs: Reg, rhs: Reg) -> u32 {
        0xfb90_f0f0 | u32::from(!signed) << 21 | number(lhs) << 16 | number(dst) << 8 | number(rhs)
    }

    fn branch_through(&self, target: PhysReg, links: bool) -> u32 {
        0x4700 | u32::from(links) << 7 | number(target) << 3
    }

    fn transfer_at(&self, access: Access, offset: Displacement) -> u32 {
        let Ok(offset) = u32::try_from(offset.get()) else {
            return wide_transfer(access) | 0xc00 | offset.get().unsigned_abs();
        };
        let (t, n, (scale, is_signed)) = (number(access.reg), number(access.base), width(access));
        let (units, loads) = (offset >> scale, u32::from(access.direction == Direction::Load) << 11);
        let may_be_narrow = !is_signed && units << scale == offset;
        if may_be_narrow && are_low([t, n]) && units < 32 {
            [0x7000, 0x8000, 0x6000][scale as usize] | loads | units << 6 | n << 3 | t
        } else if may_be_narrow && are_low([t]) && n == STACK && scale == 2 && units < 256 {
            0x9000 | loads | t << 8 | units
        } else {
            wide_transfer(access) | UPWARDS | offset
        }
    }

    fn transfer_stepping(&self, access: Access, step: Displacement) -> Option<u32> {
        let size = u8::try_from(step.get().unsigned_abs()).ok()?;
        Some(wide_transfer(access) | 0xd00 | u32::from(step.get() >= 0) << 9 | u32::from(size))
    }

    fn transfer_indexed(&self, access: Access, index: Reg, shift: Shift) -> u32 {
        let (t, n, m) = (number(access.reg), number(access.base), number(index));
        if shift != Shift::NONE || !are_low([t, n, m]) {
            return wide_transfer(access) | shift.count() << 4 | m;
        }
        let opcode = match width(access) {
            (scale, true) => 3 + 4 * scale,
            (scale, false) => 2 - scale + 4 * u32::from(access.direction == Direction::Load),
        };
        0x5000 | opcode << 9 | m << 6 | n << 3 | t
    }

    fn transfer_pair(&self, direction: Direction, pair: [PhysReg; 2], base: PhysReg, offset: i32) -> Option<u32> {
        // An interrupt can make some Cortex-M3s repeat the load from the base that its first half has replaced.
        let is_unsafe = direction == Direction::Load && (pair[0] == base || pair[0] == pair[1]);
        let words = u8::try_from(offset.unsigned_abs() / 4).ok().filter(|_| offset % 4 == 0 && !is_unsafe)?;
        let [first, second] = pair.map(number);
        Some(
            0xe940_0000
                | sign(offset)
                | direction as u32
                | number(base) << 16
                | first << 12
                | second << 8
                | u32::from(words),
        )
    }

    fn transfer_multiple(&self, Multiple { direction, block, base, registers, moves_base }: Multiple) -> u32 {
        let (narrow, extra, alone) =
            if direction == Direction::Load { (0xbc00, PC, 0xb04) } else { (0xb400, LR, 0xd04) };
        let (is_stack, others) = (base == SP && moves_base, registers.without(extra).bits() as u32);
        match registers.iter().next() {
            _ if is_stack && others < 1 << 8 => narrow | u32::from(registers.contains(extra)) << 8 | others,
            // The wide form must have two registers.
            Some(reg) if is_stack && registers.len() == 1 => {
                wide_transfer(Access { direction, storage: Storage::Whole(Type::I32), reg, base }) | alone
            }
            _ => {
                assert!(block != Block::Above && registers.len() > 1, "Thumb has no such instruction");
                let mode = block as u32 | (u32::from(moves_base) * WRITE_BACK) | direction as u32;
                0xe800_0000 | mode | number(base) << 16 | registers.bits() as u32
            }
        }
    }

    fn load_literal(&self, dst: PhysReg) -> (u32, LiteralForm) {
        match number(dst) {
            low @ 0..8 => (0x4800 | low << 8, LiteralForm { reach: 1022, patch: patch_literal::<0, 4> }),
            high => (0xf8df_0000 | high << 12, LiteralForm { reach: 4094, patch: patch_literal::<2, 1> }),
        }
    }

    fn load_exclusive(&self, dst: Reg, address: Reg) -> u32 {
        0xe850_0f00 | number(address) << 16 | number(dst) << 12
    }

    fn store_exclusive(&self, failed: PhysReg, src: Reg, address: Reg) -> u32 {
        0xe840_0000 | number(address) << 16 | number(src) << 12 | number(failed) << 8
    }
}

/// The field for an immediate that is eight bits anywhere, or one byte in every place or every other.
pub(super) fn modified(value: u32) -> Option<u32> {
    let mut repeats = (0..).zip([1, 0x0001_0001, 0x0100_0100, 0x0101_0101]);
    let repeated = repeats.find(|&(_, unit)| value.is_multiple_of(unit) && value / unit < 0x100);
    repeated.map(|(kind, unit)| kind << 8 | (value / unit)).or_else(|| {
        let rotation = value.leading_zeros() + 8;
        u8::try_from(value.rotate_left(rotation)).ok().map(|byte| rotation << 7 | u32::from(byte & 0x7f))
    })
}

/// `it` for one instruction that runs if `predicate` holds, and perhaps a second that runs if not.
pub(super) fn if_then(predicate: Predicate, has_else: bool) -> u32 {
    0xbf00 | predicate.field() << 4 | if has_else { ((!predicate).field() & 1) << 3 | 4 } else { 8 }
}

pub(super) fn is_low(reg: impl Into<Reg>) -> bool {
    are_low([number(reg)])
}

fn are_low<const N: usize>(fields: [u32; N]) -> bool {
    fields.iter().all(|&field| field < 8)
}

/// The input that `dst` does not replace, if it replaces one.
fn other_than(dst: u32, [lhs, rhs]: [u32; 2]) -> Option<u32> {
    if dst == lhs { Some(rhs) } else { (dst == rhs).then_some(lhs) }
}

/// The format in which either register may be high.
fn any_two(opcode: u32, first: u32, second: u32) -> u32 {
    opcode | (first & 8) << 4 | second << 3 | first & 7
}

fn narrow_keeping_flags(d: u32, n: u32, Data { op, rhs, .. }: Data) -> Option<u32> {
    match rhs {
        Operand::Immediate(value) => match (op, value.value()) {
            (Opcode::And, 0xff) if are_low([d, n]) => Some(0xb2c0 | n << 3 | d),
            (_, bytes) if n != STACK || bytes % 4 != 0 => None,
            (Opcode::Add, bytes @ ..1024) if are_low([d]) => Some(0xa800 | d << 8 | (bytes / 4)),
            (Opcode::Add, bytes @ ..512) if d == STACK => Some(0xb000 | (bytes / 4)),
            (Opcode::Subtract, bytes @ ..512) if d == STACK => Some(0xb080 | (bytes / 4)),
            _ => None,
        },
        Operand::Shifted(m, Shift::NONE) => match op {
            Opcode::Move => Some(any_two(0x4600, d, number(m))),
            Opcode::Add => other_than(d, [n, number(m)]).map(|other| any_two(0x4400, d, other)),
            _ => None,
        },
        _ => None,
    }
}

fn narrow_setting_flags(d: u32, n: u32, Data { op, rhs, .. }: Data) -> Option<u32> {
    let subtracts = u32::from(op == Opcode::Subtract);
    let two_low =
        |opcode: u32, first, second| are_low([first, second]).then_some(0x4000 | opcode << 6 | second << 3 | first);
    match rhs {
        Operand::Immediate(value) => match (op, value.value()) {
            (Opcode::Move, byte @ ..256) if are_low([d]) => Some(0x2000 | d << 8 | byte),
            (Opcode::Compare, byte @ ..256) if are_low([n]) => Some(0x2800 | n << 8 | byte),
            (Opcode::Add | Opcode::Subtract, byte @ ..256) if are_low([d]) && d == n => {
                Some(0x3000 | subtracts << 11 | d << 8 | byte)
            }
            (Opcode::Add | Opcode::Subtract, small @ ..8) if are_low([d, n]) => {
                Some(0x1c00 | subtracts << 9 | small << 6 | n << 3 | d)
            }
            (Opcode::SubtractFrom, 0) => two_low(9, d, n),
            _ => None,
        },
        Operand::Shifted(m, shift) if op == Opcode::Move => {
            let fits = are_low([d, number(m)]) && shift.kind() != ShiftKind::RotateRight;
            fits.then(|| (shift.kind() as u32) << 11 | shift.count() << 6 | number(m) << 3 | d)
        }
        Operand::Shifted(m, Shift::NONE) => {
            let m = number(m);
            let either_way = |opcode| two_low(opcode, d, other_than(d, [n, m])?);
            match op {
                Opcode::Add | Opcode::Subtract if are_low([d, n, m]) => {
                    Some(0x1800 | subtracts << 9 | m << 6 | n << 3 | d)
                }
                Opcode::And => either_way(0),
                Opcode::Xor => either_way(1),
                Opcode::AddWithCarry => either_way(5),
                Opcode::SubtractWithCarry if d == n => two_low(6, d, m),
                Opcode::TestAnd => two_low(8, n, m),
                Opcode::Compare => two_low(10, n, m).or(Some(any_two(0x4500, n, m))),
                Opcode::Or => either_way(12),
                Opcode::AndNot if d == n => two_low(14, d, m),
                Opcode::MoveNot => two_low(15, d, m),
                _ => None,
            }
        }
        Operand::ShiftedBy(m, kind, count) if number(m) == d => two_low([2, 3, 4, 7][kind as usize], d, number(count)),
        _ => None,
    }
}

fn wide_data(d: u32, n: u32, Data { op, rhs, .. }: Data, sets_flags: bool) -> u32 {
    let opcode = match op {
        Opcode::And | Opcode::TestAnd => 0,
        Opcode::AndNot => 1,
        Opcode::Or | Opcode::Move => 2,
        Opcode::MoveNot => 3,
        Opcode::Xor | Opcode::TestXor => 4,
        Opcode::Add | Opcode::CompareNegated => 8,
        Opcode::AddWithCarry => 10,
        Opcode::SubtractWithCarry => 11,
        Opcode::Subtract | Opcode::Compare => 13,
        Opcode::SubtractFrom => 14,
        Opcode::SubtractFromWithCarry => unreachable!("Thumb has no `rsc`"),
    };
    let result = if sets_flags { SETS_FLAGS } else { 0 } | d << 8;
    match rhs {
        Operand::Immediate(value) => match (modified(value.value()), op) {
            (Some(field), _) => 0xf000_0000 | opcode << 21 | n << 16 | result | spread(field),
            (None, Opcode::Add) if !sets_flags => 0xf200_0000 | n << 16 | result | spread(value.value()),
            (None, Opcode::Subtract) if !sets_flags => 0xf2a0_0000 | n << 16 | result | spread(value.value()),
            _ => unreachable!("only `addw` and `subw` have twelve plain bits"),
        },
        Operand::Shifted(m, shift) => {
            let shift = count_field(shift.count()) | (shift.kind() as u32) << 4;
            0xea00_0000 | opcode << 21 | n << 16 | result | shift | number(m)
        }
        Operand::ShiftedBy(m, kind, count) => {
            assert_eq!(op, Opcode::Move, "nothing else in Thumb shifts by a register");
            0xfa00_f000 | (kind as u32) << 21 | number(m) << 16 | result | number(count)
        }
    }
}

/// Twelve bits, in the three places that an instruction has for them.
fn spread(field: u32) -> u32 {
    (field >> 11) << 26 | (field >> 8 & 7) << 12 | field & 0xff
}

/// Five bits, in their two places.
fn count_field(count: u32) -> u32 {
    (count >> 2) << 12 | (count & 3) << 6
}

/// The logarithm of an access's size, and whether it extends a sign.
fn width(Access { direction, storage, .. }: Access) -> (u32, bool) {
    let scale = match storage {
        Storage::I8 | Storage::U8 => 0,
        Storage::I16 | Storage::U16 => 1,
        Storage::Whole(_) => 2,
    };
    (scale, direction == Direction::Load && matches!(storage, Storage::I8 | Storage::I16))
}

fn wide_transfer(access: Access) -> u32 {
    let (scale, is_signed) = width(access);
    let opcode = 0xf800_0000 | u32::from(is_signed) << 24 | scale << 21 | access.direction as u32;
    opcode | number(access.base) << 16 | number(access.reg) << 12
}

/// The offset is in the half-word at `AT`. It counts from the program counter rounded down to a word, and the
/// literal is at a multiple of four.
fn patch_literal<const AT: usize, const UNIT: u32>(code: &mut [u8], distance: u32) {
    let half = code[AT..].first_chunk_mut().expect("the load is in the code");
    *half = (u16::from_le_bytes(*half) | (((distance - 2) & !3) / UNIT) as u16).to_le_bytes();
}

pub(super) fn append(code: &mut Vec<u8>, instruction: u32) {
    InstructionSet::Thumb.write(instruction, |bytes| code.extend(bytes));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arm::decode::thumb::expand;

    #[test]
    fn every_immediate_is_found_again_from_its_value() {
        for expected in (0..1 << 12).map(expand) {
            assert_eq!(modified(expected).map(expand), Some(expected));
        }
        assert_eq!([0x101, 0x8000_0001, 0xffff, 0x0102_0102].map(modified), [None; 4]);
    }
}
