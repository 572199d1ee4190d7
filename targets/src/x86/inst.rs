//! The instructions that selection chooses from.
//!
//! Every one that gives an `i32` leaves zeros in the upper half of its register.

use cortado_ir::{Condition, Slot, Symbol, Type};

use super::format::Opcode;
use super::pairs::{Pair, PairCompare};
use super::registers::{AX, BX, BYTE_REGISTERS, CX, DI, DX, R11, SI};
use super::x87::X87;
use crate::codegen::{Instruction, Operands, Reg, RegSet};

/// The size of an integer operand. An SSE opcode gives its own, and is encoded as `Bits32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Width {
    Bits8 = 8,
    Bits16 = 16,
    Bits32 = 32,
    Bits64 = 64,
}

/// `base + (index << scale) + offset`, where the scale is at most 3.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Memory {
    pub(super) base: Base,
    pub(super) index: Option<(Reg, u8)>,
    pub(super) offset: i32,
}

impl Memory {
    pub(super) fn at(base: impl Into<Reg>, offset: i32) -> Self {
        Self { base: Base::Reg(base.into()), index: None, offset }
    }

    pub(super) fn of(base: Base) -> Self {
        Self { base, index: None, offset: 0 }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Base {
    Reg(Reg),
    Symbol(Symbol),
    Slot(Slot),
    /// The start of the function's constants.
    Constants,
    /// A number that is to be put among them.
    Pooled(Type, i64),
    /// The thread's context, which a segment starts at.
    Context,
    /// Address zero.
    None,
}

/// What the r/m field can name.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Place {
    Reg(Reg),
    Memory(Memory),
}

impl Place {
    /// Its base and offset, if it is memory at a fixed distance from a register.
    pub(super) fn as_field(self) -> Option<(Reg, i32)> {
        let Place::Memory(Memory { base: Base::Reg(base), index: None, offset }) = self else { return None };
        Some((base, offset))
    }
}

impl<R: Into<Reg>> From<R> for Place {
    fn from(reg: R) -> Self {
        Place::Reg(reg.into())
    }
}

impl From<Memory> for Place {
    fn from(memory: Memory) -> Self {
        Place::Memory(memory)
    }
}

/// A register or an immediate.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Source {
    Reg(Reg),
    Immediate(i32),
}

/// The operations that share their encodings, by their number in those.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    Add = 0,
    Or = 1,
    AddWithCarry = 2,
    SubtractWithBorrow = 3,
    And = 4,
    Subtract = 5,
    Xor = 6,
    Compare = 7,
}

/// The operations of opcode `F7` that have one operand, by their extension.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Single {
    Not = 2,
    Negate = 3,
    MultiplyUnsigned = 4,
    Multiply = 5,
    DivideUnsigned = 6,
    Divide = 7,
}

/// The shifts, by their extension.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Shift {
    RotateLeft = 0,
    Left = 4,
    RightUnsigned = 5,
    Right = 7,
}

/// A state of the flags, by its number in `jcc`, `setcc` and `cmovcc`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Flags(u8);

impl Flags {
    pub(super) const OVERFLOW: Self = Self(0);
    pub(super) const BELOW: Self = Self(2);
    pub(super) const EQUAL: Self = Self(4);
    pub(super) const ABOVE: Self = Self(7);
    pub(super) const SIGN: Self = Self(8);
    /// After a comparison of floats: one was NaN.
    pub(super) const PARITY: Self = Self(10);
    const LESS: Self = Self(12);
    const GREATER: Self = Self(15);

    pub(super) fn number(self) -> u8 {
        self.0
    }

    /// Whether this depends on an instruction's result alone, and not on how it came about.
    pub(super) fn describes_result(self) -> bool {
        [Self::EQUAL, !Self::EQUAL, Self::SIGN, !Self::SIGN].contains(&self)
    }
}

impl std::ops::Not for Flags {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

impl From<Condition> for Flags {
    fn from(condition: Condition) -> Self {
        match condition {
            Condition::Equal => Self::EQUAL,
            Condition::Less => Self::LESS,
            Condition::Greater => Self::GREATER,
            Condition::Below => Self::BELOW,
            Condition::Above => Self::ABOVE,
            _ => !Self::from(condition.negated()),
        }
    }
}

/// A comparison, and the state of the flags in which it holds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Test {
    pub(super) compare: Compare,
    pub(super) flags: Flags,
}

impl Test {
    /// For float equality, which the flags alone get wrong for NaN: the outcome in that case.
    pub(super) fn unordered_outcome(&self) -> Option<bool> {
        let is_equality = self.flags == Flags::EQUAL || self.flags == !Flags::EQUAL;
        (is_equality && matches!(self.compare, Compare::Floats { .. })).then_some(self.flags != Flags::EQUAL)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Compare {
    Integers {
        width: Width,
        lhs: Reg,
        rhs: Place,
    },
    Immediate {
        width: Width,
        lhs: Place,
        rhs: i32,
    },
    Address {
        lhs: Place,
        rhs: (Symbol, i32),
    },
    /// `test`: compares `lhs & rhs` with zero.
    Bits {
        width: Width,
        lhs: Place,
        rhs: Source,
    },
    Pairs(PairCompare),
    Floats {
        ty: Type,
        lhs: Reg,
        rhs: Place,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Inst {
    /// `dst = op src`.
    Unary {
        opcode: Opcode,
        width: Width,
        dst: Reg,
        src: Place,
    },
    /// The same, for an instruction that would wait for the last writer of `dst`, as SSE conversions and bit counts do.
    Merging {
        opcode: Opcode,
        width: Width,
        dst: Reg,
        src: Place,
    },
    /// `dst = lhs op rhs`, in place.
    Binary {
        opcode: Opcode,
        width: Width,
        dst: Reg,
        lhs: Reg,
        rhs: Place,
    },
    /// The same, for an SSE instruction that would read more than a spill slot holds.
    Packed {
        opcode: Opcode,
        dst: Reg,
        lhs: Reg,
        rhs: Reg,
    },
    Immediate {
        op: Arithmetic,
        width: Width,
        dst: Reg,
        lhs: Reg,
        rhs: i32,
    },
    /// `add`, or `lea` if `dst` gets a register of its own.
    Add {
        width: Width,
        dst: Reg,
        lhs: Reg,
        rhs: Source,
    },
    MultiplyImmediate {
        width: Width,
        dst: Reg,
        lhs: Place,
        rhs: i32,
    },
    MultiplyHigh {
        op: Single,
        width: Width,
        low: Option<Reg>,
        dst: Reg,
        lhs: Reg,
        rhs: Place,
    },
    /// `guarded` keeps a divisor of -1 from the instruction, which would trap on the least dividend.
    Divide {
        op: Single,
        remainder: bool,
        guarded: bool,
        width: Width,
        dst: Reg,
        lhs: Reg,
        rhs: Reg,
    },
    InPlace {
        op: Single,
        width: Width,
        dst: Reg,
        src: Reg,
    },
    Shift {
        op: Shift,
        width: Width,
        dst: Reg,
        src: Reg,
        count: Source,
    },
    SwapBytes {
        width: Width,
        dst: Reg,
        src: Reg,
    },
    CountZeros {
        leading: bool,
        width: Width,
        dst: Reg,
        src: Reg,
    },
    /// `movd` or `movq`, from a float.
    FloatBits {
        width: Width,
        dst: Reg,
        src: Reg,
    },
    FloatToInt {
        ty: Type,
        width: Width,
        dst: Reg,
        src: Reg,
        zero: Reg,
    },
    /// `[to] = src`, or `[to] op= src`.
    Store {
        op: Option<Arithmetic>,
        width: Width,
        to: Memory,
        src: Source,
    },
    /// The same for a byte in 32-bit mode, where few registers will do.
    StoreByte {
        op: Option<Arithmetic>,
        to: Memory,
        src: Reg,
    },
    StoreAddress {
        to: Memory,
        src: (Symbol, i32),
    },
    StoreFloat {
        ty: Type,
        to: Memory,
        src: Reg,
    },
    /// `dst` is `among` the registers whose low byte has a name.
    Set {
        test: Test,
        dst: Reg,
        among: RegSet,
    },
    Select {
        test: Test,
        width: Width,
        dst: Reg,
        then: Reg,
        otherwise: Reg,
    },
    /// The only fence that needs an instruction.
    FullFence,
    CompareAndSwap {
        width: Width,
        old: Reg,
        at: Memory,
        expected: Reg,
        new: Reg,
    },
    JumpIndirect {
        target: Place,
    },
    SetContext {
        is_64_bit: bool,
        address: Reg,
    },
    /// Pushes a result on the x87's stack. An SSE register gets there through `scratch`.
    StackResult {
        ty: Type,
        src: Place,
        scratch: Option<Slot>,
    },
    Pair(Pair),
    X87(X87),
}

impl Instruction for Inst {
    fn operands(&mut self, operands: &mut Operands) {
        match self {
            Inst::Unary { dst, src, .. }
            | Inst::Merging { dst, src, .. }
            | Inst::MultiplyImmediate { dst, lhs: src, .. } => {
                src.operands(operands);
                operands.output(dst);
            }
            Inst::Binary { dst, lhs, rhs, .. } => {
                operands.tied(dst, lhs);
                rhs.operands(operands);
            }
            Inst::Packed { dst, lhs, rhs, .. } => {
                operands.tied(dst, lhs);
                operands.input(rhs);
            }
            Inst::Immediate { dst, lhs: src, .. }
            | Inst::InPlace { dst, src, .. }
            | Inst::SwapBytes { dst, src, .. } => {
                operands.tied(dst, src);
            }
            Inst::Add { dst, lhs, rhs, .. } => {
                operands.input(lhs);
                rhs.operands(operands);
                operands.output(dst);
            }
            Inst::MultiplyHigh { low, dst, lhs, rhs, .. } => {
                operands.fixed_input(lhs, AX);
                rhs.operands(operands);
                operands.fixed_output(dst, DX);
                low.iter_mut().for_each(|low| operands.fixed_output(low, AX));
                operands.clobber([AX]);
            }
            Inst::Divide { remainder, dst, lhs, rhs, .. } => {
                operands.fixed_input(lhs, AX);
                operands.late_input(rhs);
                operands.fixed_output(dst, if *remainder { DX } else { AX });
                operands.clobber([AX, DX]);
            }
            Inst::Shift { dst, src, count, .. } => {
                operands.tied(dst, src);
                count.shift_operands(operands);
            }
            Inst::CountZeros { dst, src, .. } | Inst::FloatBits { dst, src, .. } => {
                operands.input(src);
                operands.output(dst);
            }
            Inst::FloatToInt { dst, src, zero, .. } => {
                operands.input(src);
                operands.early_output(zero);
                operands.output(dst);
            }
            Inst::Store { to, src, .. } => {
                to.operands(operands);
                src.operands(operands);
            }
            Inst::StoreByte { to, src, .. } => {
                to.operands(operands);
                operands.input_among(src, BYTE_REGISTERS);
            }
            Inst::StoreAddress { to, .. } => to.operands(operands),
            Inst::StoreFloat { to, src, .. } => {
                to.operands(operands);
                operands.input(src);
            }
            Inst::Set { test, dst, among } => {
                test.operands(operands);
                operands.output_among(dst, *among);
            }
            Inst::Select { test, dst, then, otherwise, .. } => {
                operands.tied(dst, otherwise);
                operands.input(then);
                test.operands(operands);
            }
            Inst::FullFence => {}
            Inst::CompareAndSwap { old, at, expected, new, .. } => {
                at.operands(operands);
                operands.fixed_input(expected, AX);
                operands.input(new);
                operands.fixed_output(old, AX);
            }
            Inst::JumpIndirect { target } => target.operands(operands),
            Inst::SetContext { is_64_bit: true, address } => {
                operands.fixed_input(address, SI);
                operands.clobber([AX, CX, DI, R11]);
            }
            Inst::SetContext { is_64_bit: false, address } => {
                operands.fixed_input(address, CX);
                operands.clobber([AX, BX]);
            }
            Inst::StackResult { src, .. } => {
                src.operands(operands);
                operands.frame();
            }
            Inst::Pair(pair) => pair.operands(operands),
            Inst::X87(inst) => inst.operands(operands),
        }
    }
}

impl Instruction for Test {
    fn operands(&mut self, operands: &mut Operands) {
        match &mut self.compare {
            Compare::Integers { lhs, rhs, .. } | Compare::Floats { lhs, rhs, .. } => {
                operands.input(lhs);
                rhs.operands(operands);
            }
            Compare::Immediate { lhs, .. } | Compare::Address { lhs, .. } => lhs.operands(operands),
            Compare::Pairs(pairs) => pairs.operands(operands),
            Compare::Bits { lhs, rhs, .. } => {
                lhs.operands(operands);
                rhs.operands(operands);
            }
        }
    }
}

impl Instruction for Memory {
    fn operands(&mut self, operands: &mut Operands) {
        match &mut self.base {
            Base::Reg(base) => operands.input(base),
            Base::Slot(_) => operands.frame(),
            _ => {}
        }
        if let Some((index, _)) = &mut self.index {
            operands.input(index);
        }
    }
}

impl Instruction for Place {
    fn operands(&mut self, operands: &mut Operands) {
        match self {
            Place::Reg(reg) => operands.input_anywhere(reg),
            Place::Memory(memory) => memory.operands(operands),
        }
    }
}

impl Source {
    /// A count that is not a constant must be in `cl`.
    pub(super) fn shift_operands(&mut self, operands: &mut Operands) {
        if let Source::Reg(count) = self {
            operands.fixed_input(count, CX);
        }
    }
}

impl Instruction for Source {
    fn operands(&mut self, operands: &mut Operands) {
        if let Source::Reg(reg) = self {
            operands.input(reg);
        }
    }
}
