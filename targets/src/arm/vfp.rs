//! The VFP instruction formats (ARM Architecture Reference Manual, ARMv7-A and ARMv7-R, chapter A7).
//!
//! In Thumb code they have the bits of A32 instructions that always run.

use cortado_ir::{Storage, Type};

use super::a32::ALWAYS;
use super::format::{Access, Direction, Multiple, WRITE_BACK, number, sign};
use super::inst::{FloatAccumulate, FloatBinary, FloatUnary};
use super::operand::{Displacement, FloatImmediate};
use crate::codegen::{PhysReg, Reg};

/// `vmrs APSR_nzcv, fpscr`.
pub(super) const TAKE_FLAGS: u32 = ALWAYS | 0x0ef1_fa10;

pub(super) fn transfer(Access { direction, storage, reg, base }: Access, offset: Displacement) -> u32 {
    let width = u32::from(storage == Storage::Whole(Type::F64)) << 8;
    let offset = sign(offset.get()) | (offset.get().unsigned_abs() / 4);
    ALWAYS | 0x0d00_0a00 | direction as u32 | width | number(base) << 16 | number(reg) << 12 | offset
}

pub(super) fn transfer_multiple(Multiple { direction, block, base, registers, moves_base }: Multiple) -> u32 {
    let doubles = (registers.bits() >> 16) as u32;
    let list = doubles.trailing_zeros() << 12 | doubles.count_ones() << 1;
    ALWAYS
        | 0x0c00_0b00
        | block as u32
        | (u32::from(moves_base) * WRITE_BACK)
        | direction as u32
        | number(base) << 16
        | list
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

pub(super) fn binary(op: FloatBinary, ty: Type, dst: Reg, lhs: Reg, rhs: Reg) -> u32 {
    let opcode = match op {
        FloatBinary::Multiply => 0x20_0000,
        FloatBinary::Add => 0x30_0000,
        FloatBinary::Subtract => 0x30_0040,
        FloatBinary::Divide => 0x80_0000,
    };
    float(opcode, ty, dst, Some(lhs), Some(rhs))
}

pub(super) fn accumulate(op: FloatAccumulate, ty: Type, dst: Reg, lhs: Reg, rhs: Reg) -> u32 {
    let opcode = match op {
        FloatAccumulate::Add => 0,
        FloatAccumulate::SubtractProduct => 0x40,
        FloatAccumulate::SubtractFromProduct => 0x10_0000,
    };
    float(opcode, ty, dst, Some(lhs), Some(rhs))
}

pub(super) fn unary(op: FloatUnary, ty: Type, dst: Reg, src: Reg) -> u32 {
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

pub(super) fn compare(ty: Type, lhs: Reg, rhs: Option<Reg>) -> u32 {
    float(if rhs.is_some() { 0xb4_0040 } else { 0xb5_0040 }, ty, lhs, None, rhs)
}

pub(super) fn immediate(ty: Type, dst: PhysReg, value: FloatImmediate) -> u32 {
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
