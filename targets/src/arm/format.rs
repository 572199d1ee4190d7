//! The A32 instruction formats (ARM Architecture Reference Manual, ARMv7-A and ARMv7-R, chapters A5 and A7).
//!
//! Each function gives an instruction that always runs. [`when`] makes it conditional.

use cortado_ir::{Storage, Type};

use super::inst::{Accumulator, Data, Factors, FloatAccumulate, FloatBinary, FloatUnary, Unary};
use super::operand::{Displacement, FloatImmediate, Mode, Operand, Predicate, Shift};
use crate::codegen::{LiteralForm, PhysReg, Reg, RegSet};

pub(super) const ABSOLUTE_32: u32 = 2;
pub(super) const RELATIVE_32: u32 = 3;
pub(super) const CALL: u32 = 28;
pub(super) const MOVE_LOW: u32 = 43;
pub(super) const MOVE_HIGH: u32 = 44;

/// How far beyond an instruction the program counter is when that instruction reads it.
pub(super) const PC_AHEAD: i32 = 8;

const ALWAYS: u32 = 0xe << 28;
const PRE_INDEXED: u32 = 1 << 24;
const UPWARDS: u32 = 1 << 23;
pub(super) const WRITE_BACK: u32 = 1 << 21;
pub(super) const SETS_FLAGS: u32 = 1 << 20;

/// `mov r0, r0`, which every version has.
pub(super) const NOP: u32 = ALWAYS | 0x01a0_0000;
pub(super) const UNDEFINED: u32 = ALWAYS | 0x07f0_00f0;
pub(super) const SYSTEM_CALL: u32 = ALWAYS | 0x0f00_0000;
/// `dmb ish` and `dmb ishst`.
pub(super) const BARRIER: u32 = 0xf57f_f05b;
pub(super) const STORE_BARRIER: u32 = 0xf57f_f05a;
/// `bl`, for the linker to complete.
pub(super) const BRANCH_AND_LINK: u32 = ALWAYS | 0x0b00_0000;
/// `vmrs APSR_nzcv, fpscr`.
pub(super) const TAKE_FLOAT_FLAGS: u32 = ALWAYS | 0x0ef1_fa10;

/// How `ldr` and `vldr` with a base of `pc` and no offset get one.
pub(super) const WORD_LITERAL: LiteralForm = LiteralForm { reach: 4096, patch: patch_literal::<1> };
pub(super) const FLOAT_LITERAL: LiteralForm = LiteralForm { reach: 1024, patch: patch_literal::<4> };

fn patch_literal<const UNIT: u32>(code: &mut [u8], distance: u32) {
    let word = code.first_chunk_mut().expect("the load is in the code");
    let offset = distance as i32 - PC_AHEAD;
    *word = (u32::from_le_bytes(*word) & !UPWARDS | sign(offset) | (offset.unsigned_abs() / UNIT)).to_le_bytes();
}

fn sign(offset: i32) -> u32 {
    if offset < 0 { 0 } else { UPWARDS }
}

fn number(reg: impl Into<Reg>) -> u32 {
    u32::from(reg.into().physical().number() % 16)
}

pub(super) fn when(predicate: Predicate, word: u32) -> u32 {
    word & !(0xf << 28) | predicate.field() << 28
}

/// The instruction without its predicate, if it is one that can have any.
pub(super) fn always(word: u32) -> u32 {
    if word < ALWAYS { word & !(0xf << 28) | ALWAYS } else { word }
}

/// A comparison has no `dst`, and always sets the flags.
pub(super) fn data(dst: Option<Reg>, Data { op, lhs, rhs }: Data) -> u32 {
    let rhs = match rhs {
        Operand::Immediate(value) => 1 << 25 | value.field(),
        Operand::Shifted(reg, shift) => shift.field() << 5 | number(reg),
        Operand::ShiftedBy(reg, kind, count) => number(count) << 8 | (kind as u32) << 5 | 1 << 4 | number(reg),
    };
    ALWAYS | (op as u32) << 21 | lhs.map_or(0, number) << 16 | dst.map_or(SETS_FLAGS, |dst| number(dst) << 12) | rhs
}

/// `movw`, or `movt` for the `high` half.
pub(super) fn move_half(high: bool, dst: PhysReg, value: u16) -> u32 {
    let value = u32::from(value);
    ALWAYS | 0x0300_0000 | u32::from(high) << 22 | (value >> 12) << 16 | number(dst) << 12 | value & 0xfff
}

pub(super) fn unary(op: Unary, dst: Reg, src: Reg) -> u32 {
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

fn product(opcode: u32, high: Reg, low: Option<Reg>, factors: Factors) -> u32 {
    ALWAYS
        | opcode << 21
        | number(high) << 16
        | low.map_or(0, number) << 12
        | number(factors.lhs) << 8
        | 0x90
        | number(factors.rhs)
}

pub(super) fn multiply(dst: Reg, factors: Factors, accumulator: Accumulator) -> u32 {
    match accumulator {
        Accumulator::None => product(0, dst, None, factors),
        Accumulator::Plus(reg) => product(1, dst, Some(reg), factors),
        Accumulator::Minus(reg) => product(3, dst, Some(reg), factors),
    }
}

pub(super) fn multiply_long(signed: bool, accumulates: bool, [low, high]: [Reg; 2], factors: Factors) -> u32 {
    product(4 | u32::from(signed) << 1 | u32::from(accumulates), high, Some(low), factors)
}

pub(super) fn divide(signed: bool, dst: Reg, lhs: Reg, rhs: Reg) -> u32 {
    ALWAYS | 0x0710_f010 | u32::from(!signed) << 21 | number(dst) << 16 | number(rhs) << 8 | number(lhs)
}

/// The target is `distance` bytes after the branch, and within 32 MB.
pub(super) fn branch(distance: i32) -> u32 {
    ALWAYS | 0x0a00_0000 | ((distance - PC_AHEAD) >> 2).cast_unsigned() & 0x00ff_ffff
}

/// `bx`, or `blx` if it `links`.
pub(super) fn branch_through(target: PhysReg, links: bool) -> u32 {
    ALWAYS | 0x012f_ff10 | u32::from(links) << 5 | number(target)
}

/// Which way a load or store goes, by its L bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Direction {
    Store = 0,
    Load = 1 << 20,
}

fn transfer(direction: Direction, storage: Storage, reg: PhysReg, base: PhysReg) -> u32 {
    let opcode = match storage {
        Storage::Whole(ty) if ty.is_float() => 0x0c00_0a00 | precision(ty),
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

pub(super) fn transfer_at(
    direction: Direction,
    storage: Storage,
    reg: PhysReg,
    base: PhysReg,
    offset: Displacement,
) -> u32 {
    let size = offset.get().unsigned_abs();
    let field = match Mode::of(storage) {
        Mode::Word => size,
        Mode::Narrow => narrow_offset(size as u8),
        Mode::Float => size / 4,
    };
    transfer(direction, storage, reg, base) | sign(offset.get()) | field
}

pub(super) fn transfer_indexed(
    direction: Direction,
    storage: Storage,
    reg: PhysReg,
    base: PhysReg,
    index: Reg,
    shift: Shift,
) -> u32 {
    let field = if Mode::of(storage) == Mode::Word { 1 << 25 | shift.field() << 5 } else { 0 };
    transfer(direction, storage, reg, base) | UPWARDS | field | number(index)
}

/// `ldrd` or `strd` of an even register and the next.
pub(super) fn transfer_pair(direction: Direction, first: PhysReg, base: PhysReg, offset: u8) -> u32 {
    let opcode = if direction == Direction::Load { 0xd0 } else { 0xf0 };
    ALWAYS | PRE_INDEXED | UPWARDS | opcode | number(base) << 16 | number(first) << 12 | narrow_offset(offset)
}

pub(super) fn load_exclusive(dst: Reg, address: Reg) -> u32 {
    ALWAYS | 0x0190_0f9f | number(address) << 16 | number(dst) << 12
}

/// `failed` becomes 0 if the store happens.
pub(super) fn store_exclusive(failed: PhysReg, src: Reg, address: Reg) -> u32 {
    ALWAYS | 0x0180_0f90 | number(address) << 16 | number(failed) << 12 | number(src)
}

/// Where the words of a load or store multiple lie, by its P and U bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Block {
    From = UPWARDS as isize,
    /// One word further on. Floats have no such form.
    Above = (PRE_INDEXED | UPWARDS) as isize,
    Below = PRE_INDEXED as isize,
}

/// The registers are all core ones, or a run of doubles.
pub(super) fn transfer_multiple(direction: Direction, block: Block, base: PhysReg, registers: RegSet) -> u32 {
    let list = match (registers.bits() >> 16) as u32 {
        0 => 0x0800_0000 | registers.bits() as u32,
        doubles => 0x0c00_0b00 | doubles.trailing_zeros() << 12 | doubles.count_ones() << 1,
    };
    ALWAYS | block as u32 | direction as u32 | number(base) << 16 | list
}

fn precision(ty: Type) -> u32 {
    u32::from(ty == Type::F64) << 8
}

/// The lower half of `dN` is `s2N`, which has the same bits in every field.
fn float(opcode: u32, ty: Type, dst: Reg, lhs: Option<Reg>, rhs: Option<Reg>) -> u32 {
    ALWAYS
        | 0x0e00_0a00
        | opcode
        | precision(ty)
        | lhs.map_or(0, number) << 16
        | number(dst) << 12
        | rhs.map_or(0, number)
}

/// Makes an operation on singles write, or read, the upper half of its register.
pub(super) const TO_UPPER_HALF: u32 = 1 << 22;
pub(super) const FROM_UPPER_HALF: u32 = 1 << 5;

pub(super) fn float_binary(op: FloatBinary, ty: Type, dst: Reg, lhs: Reg, rhs: Reg) -> u32 {
    let opcode = match op {
        FloatBinary::Multiply => 0x20_0000,
        FloatBinary::Add => 0x30_0000,
        FloatBinary::Subtract => 0x30_0040,
        FloatBinary::Divide => 0x80_0000,
    };
    float(opcode, ty, dst, Some(lhs), Some(rhs))
}

pub(super) fn float_accumulate(op: FloatAccumulate, ty: Type, dst: Reg, lhs: Reg, rhs: Reg) -> u32 {
    let opcode = match op {
        FloatAccumulate::Add => 0,
        FloatAccumulate::SubtractProduct => 0x40,
        FloatAccumulate::SubtractFromProduct => 0x10_0000,
    };
    float(opcode, ty, dst, Some(lhs), Some(rhs))
}

pub(super) fn float_unary(op: FloatUnary, ty: Type, dst: Reg, src: Reg) -> u32 {
    let opcode = match op {
        FloatUnary::Move => 0xb0_0040,
        FloatUnary::Absolute => 0xb0_00c0,
        FloatUnary::Negate => 0xb1_0040,
        FloatUnary::SquareRoot => 0xb1_00c0,
        FloatUnary::Resize => 0xb7_00c0,
        FloatUnary::FromInteger => 0xb8_00c0,
        FloatUnary::ToInteger => 0xbd_00c0,
    };
    float(opcode, ty, dst, None, Some(src))
}

pub(super) fn float_compare(ty: Type, lhs: Reg, rhs: Option<Reg>) -> u32 {
    float(if rhs.is_some() { 0xb4_0040 } else { 0xb5_0040 }, ty, lhs, None, rhs)
}

pub(super) fn float_immediate(ty: Type, dst: PhysReg, value: FloatImmediate) -> u32 {
    float(0xb0_0000 | (value.field() >> 4) << 16 | value.field() & 0xf, ty, dst.into(), None, None)
}

/// A load goes to the core register.
pub(super) fn move_single(direction: Direction, core: Reg, single: Reg) -> u32 {
    ALWAYS | 0x0e00_0a10 | direction as u32 | number(single) << 16 | number(core) << 12
}

/// A load goes to the core registers.
pub(super) fn move_double(direction: Direction, [low, high]: [Reg; 2], double: Reg) -> u32 {
    ALWAYS | 0x0c40_0b10 | direction as u32 | number(high) << 16 | number(low) << 12 | number(double)
}
