//! What the encoder needs of an instruction set. `a32` and `thumb` each supply it, and `vfp` serves both.
//!
//! An instruction is a `u32`. In Thumb code, one of 32 bits has its first half in the upper half of that, and one of
//! 16 bits has zero there.

use cortado_ir::Storage;

use super::a32::A32;
use super::inst::{Accumulator, Data, Factors, Unary};
use super::operand::{Displacement, Shift};
use super::thumb::Thumb;
use crate::codegen::{LiteralForm, PhysReg, Reg, RegSet};

pub(super) const ABSOLUTE_32: u32 = 2;
pub(super) const RELATIVE_32: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum InstructionSet {
    A32,
    /// With the 32-bit instructions of Thumb-2.
    Thumb,
}

impl InstructionSet {
    pub(super) fn formats(self) -> &'static dyn Formats {
        match self {
            Self::A32 => &A32,
            Self::Thumb => &Thumb,
        }
    }

    pub(super) fn length(self, instruction: u32) -> u32 {
        if self == Self::Thumb && instruction >> 16 == 0 { 2 } else { 4 }
    }

    /// Gives `sink` the bytes of an instruction.
    pub(super) fn write(self, instruction: u32, sink: impl FnOnce(&[u8])) {
        let length = self.length(instruction) as usize;
        let stored = if self == Self::Thumb && length == 4 { instruction.rotate_left(16) } else { instruction };
        sink(&stored.to_le_bytes()[..length]);
    }
}

/// What a data-processing instruction must do with the flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flags {
    /// Whatever is shortest. A plain move still keeps the carry, and an instruction with a predicate keeps them all.
    Free,
    Set,
    Keep,
}

/// Which way a load or store goes, by its L bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Direction {
    Store = 0,
    Load = 1 << 20,
}

/// Where the words of a load or store multiple lie, by its P and U bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Block {
    From = 1 << 23,
    /// One word further on. Only the core registers have it, and only in A32.
    Above = 3 << 23,
    Below = 2 << 23,
}

/// A load or store of one register, without the rest of its address.
#[derive(Clone, Copy)]
pub(super) struct Access {
    pub(super) direction: Direction,
    pub(super) storage: Storage,
    pub(super) reg: PhysReg,
    pub(super) base: PhysReg,
}

/// A load or store of core registers, or of a run of doubles.
#[derive(Clone, Copy)]
pub(super) struct Multiple {
    pub(super) direction: Direction,
    pub(super) block: Block,
    pub(super) base: PhysReg,
    pub(super) registers: RegSet,
    pub(super) moves_base: bool,
}

/// The instructions that have no operands, and the numbers of the relocations.
pub(super) struct Fixed {
    /// How far beyond an instruction the program counter is when that instruction reads it.
    pub(super) pc_ahead: i32,
    pub(super) nop: u32,
    pub(super) undefined: u32,
    pub(super) system_call: u32,
    /// `dmb`, without its option.
    pub(super) barrier: u32,
    /// `bl`, for the linker to complete.
    pub(super) call: u32,
    pub(super) call_relocation: u32,
    /// For `movw` and for `movt`.
    pub(super) move_relocations: [u32; 2],
    /// How `vldr` with a base of `pc` and no offset gets one.
    pub(super) float_literal: LiteralForm,
}

/// The instructions on core registers. Each is the shortest that does the job, and has no predicate.
pub(super) trait Formats {
    fn fixed(&self) -> &'static Fixed;

    /// A comparison has no `dst`, and always sets the flags.
    fn data(&self, dst: Option<Reg>, data: Data, flags: Flags) -> u32;

    /// `movw`, or `movt` for the `high` half.
    fn move_half(&self, high: bool, dst: PhysReg, value: u16) -> u32;

    fn unary(&self, op: Unary, dst: Reg, src: Reg) -> u32;

    fn multiply(&self, dst: Reg, factors: Factors, accumulator: Accumulator) -> u32;

    fn multiply_long(&self, signed: bool, accumulates: bool, dst: [Reg; 2], factors: Factors) -> u32;

    fn divide(&self, signed: bool, dst: Reg, lhs: Reg, rhs: Reg) -> u32;

    /// `bx`, or `blx` if it `links`.
    fn branch_through(&self, target: PhysReg, links: bool) -> u32;

    fn transfer_at(&self, access: Access, offset: Displacement) -> u32;

    /// Adds `step` to the base first, if it is small enough.
    fn transfer_stepping(&self, access: Access, step: Displacement) -> Option<u32>;

    fn transfer_indexed(&self, access: Access, index: Reg, shift: Shift) -> u32;

    /// `ldrd` or `strd`, if it can have these operands.
    fn transfer_pair(&self, direction: Direction, pair: [PhysReg; 2], base: PhysReg, offset: i32) -> Option<u32>;

    fn transfer_multiple(&self, multiple: Multiple) -> u32;

    /// A load with a base of `pc` and no offset, and how it gets one.
    fn load_literal(&self, dst: PhysReg) -> (u32, LiteralForm);

    fn load_exclusive(&self, dst: Reg, address: Reg) -> u32;

    /// `failed` becomes 0 if the store happens.
    fn store_exclusive(&self, failed: PhysReg, src: Reg, address: Reg) -> u32;
}

/// The field that names a register.
pub(super) fn number(reg: impl Into<Reg>) -> u32 {
    u32::from(reg.into().physical().number() % 16)
}

/// The U bit of an access, which is in the same place in both instruction sets.
pub(super) fn sign(offset: i32) -> u32 {
    if offset < 0 { 0 } else { UPWARDS }
}

pub(super) const UPWARDS: u32 = 1 << 23;
pub(super) const WRITE_BACK: u32 = 1 << 21;
pub(super) const SETS_FLAGS: u32 = 1 << 20;
