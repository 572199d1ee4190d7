//! The instructions that selection chooses from.

use cortado_ir::{Storage, Type};

use super::atomic::Atomic;
use super::format::InstructionSet;
use super::operand::{BitField, Immediate, Memory, Operand, Predicate, Shift};
use crate::codegen::{Instruction, Operands, Reg};

/// The data-processing operations, by their opcodes in A32.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Opcode {
    And = 0,
    Xor = 1,
    Subtract = 2,
    /// The second input minus the first.
    SubtractFrom = 3,
    Add = 4,
    AddWithCarry = 5,
    SubtractWithCarry = 6,
    SubtractFromWithCarry = 7,
    TestAnd = 8,
    TestXor = 9,
    Compare = 10,
    CompareNegated = 11,
    Or = 12,
    Move = 13,
    AndNot = 14,
    MoveNot = 15,
}

impl Opcode {
    /// The operation that gives the same with its inputs exchanged.
    pub(super) fn reversed(self, set: InstructionSet) -> Option<Self> {
        match self {
            Self::Subtract => Some(Self::SubtractFrom),
            Self::SubtractWithCarry if set == InstructionSet::A32 => Some(Self::SubtractFromWithCarry),
            Self::And | Self::Or | Self::Xor | Self::Add | Self::AddWithCarry | Self::TestAnd | Self::TestXor => {
                Some(self)
            }
            _ => None,
        }
    }

    /// The operation with `value` as an immediate, or its twin with the opposite. Both leave the same carry.
    pub(super) fn with_immediate(self, set: InstructionSet, value: u32) -> Option<(Self, Operand)> {
        let twin = match self {
            Self::Add => Some((Self::Subtract, value.wrapping_neg())),
            Self::Subtract => Some((Self::Add, value.wrapping_neg())),
            Self::Compare => Some((Self::CompareNegated, value.wrapping_neg())),
            Self::AddWithCarry => Some((Self::SubtractWithCarry, !value)),
            Self::SubtractWithCarry => Some((Self::AddWithCarry, !value)),
            Self::And => Some((Self::AndNot, !value)),
            Self::Move => Some((Self::MoveNot, !value)),
            _ => None,
        };
        // The smaller may fit an instruction of 16 bits.
        let choices = [(self, value)].into_iter().chain(twin);
        let fitting = choices.filter_map(|(op, value)| Some((op, Immediate::new(set, value)?)));
        fitting.min_by_key(|(_, value)| value.value()).map(|(op, value)| (op, Operand::Immediate(value)))
    }
}

/// A data-processing instruction, without its destination. Moves have no `lhs`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Data {
    pub(super) op: Opcode,
    pub(super) lhs: Option<Reg>,
    pub(super) rhs: Operand,
}

impl Data {
    pub(super) fn new(op: Opcode, lhs: impl Into<Reg>, rhs: impl Into<Operand>) -> Self {
        Self { op, lhs: Some(lhs.into()), rhs: rhs.into() }
    }

    pub(super) fn copy(rhs: impl Into<Operand>) -> Self {
        Self { op: Opcode::Move, lhs: None, rhs: rhs.into() }
    }

    /// A constant, if one instruction can make it.
    pub(super) fn constant(set: InstructionSet, value: u32) -> Option<Self> {
        Opcode::Move.with_immediate(set, value).map(|(op, rhs)| Self { op, lhs: None, rhs })
    }

    fn reads(self, reg: Reg) -> bool {
        self.lhs == Some(reg)
            || match self.rhs {
                Operand::Immediate(_) => false,
                Operand::Shifted(src, _) => src == reg,
                Operand::ShiftedBy(src, _, count) => src == reg || count == reg,
            }
    }

    /// The register that it copies, if that is all it does.
    pub(super) fn source(&mut self) -> Option<&mut Reg> {
        match self {
            Self { op: Opcode::Move, rhs: Operand::Shifted(reg, Shift::NONE), .. } => Some(reg),
            _ => None,
        }
    }
}

/// The operations on one core register that are not data processing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unary {
    LeadingZeros,
    SwapBytes,
    ReverseBits,
    SignExtend8,
    SignExtend16,
    ZeroExtend16,
    Extract(BitField),
}

/// The factors of a product.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Factors {
    pub(super) lhs: Reg,
    pub(super) rhs: Reg,
    /// Before ARMv6, no result may replace `rhs`.
    pub(super) keeps_rhs: bool,
}

/// What a product is added to, or subtracted from.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Accumulator {
    None,
    Plus(Reg),
    Minus(Reg),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FloatBinary {
    Add,
    Subtract,
    Multiply,
    Divide,
}

/// What is done with a product, after it has been rounded as a multiplication would round it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FloatAccumulate {
    Add,
    SubtractProduct,
    SubtractFromProduct,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FloatUnary {
    Move,
    Absolute,
    Negate,
    SquareRoot,
    /// To the other width.
    Resize,
    /// From an `i32` that is held as an `f32` would be.
    FromInteger,
    /// To such an `i32`, towards zero. It saturates, and NaN gives 0.
    ToInteger,
}

/// What sets the flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Compare {
    Integers(Data),
    /// The high halves, and if those are equal the low ones.
    UnsignedPairs {
        high: Data,
        low: Data,
    },
    /// The low halves, and then a subtraction of the high ones with that borrow. It says nothing of equality.
    SignedPairs {
        low: Data,
        high: Data,
        difference: Reg,
    },
    /// With no `rhs`, a comparison with zero.
    Floats {
        ty: Type,
        lhs: Reg,
        rhs: Option<Reg>,
    },
}

impl Compare {
    /// The register that it compares with zero, if that is all it does.
    pub(super) fn with_zero(self) -> Option<Reg> {
        let Compare::Integers(Data { op: Opcode::Compare, lhs, rhs: Operand::Immediate(value) }) = self else {
            return None;
        };
        lhs.filter(|_| value.value() == 0)
    }

    pub(super) fn reads(self, reg: Reg) -> bool {
        match self {
            Compare::Integers(data) => data.reads(reg),
            Compare::UnsignedPairs { high, low } | Compare::SignedPairs { low, high, .. } => {
                high.reads(reg) || low.reads(reg)
            }
            Compare::Floats { lhs, rhs, .. } => lhs == reg || rhs == Some(reg),
        }
    }
}

/// A comparison, and what it leaves in the flags if it holds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Test {
    pub(super) compare: Compare,
    pub(super) holds: Predicate,
}

impl Test {
    /// The same test, if the carry alone can answer it. To be zero is to be below one.
    pub(super) fn by_carry(self) -> Option<Self> {
        if [self.holds, !self.holds].contains(&Predicate::CARRY) {
            return Some(self);
        }
        let reg = self.compare.with_zero().filter(|_| [self.holds, !self.holds].contains(&Predicate::EQUAL))?;
        let compare = Compare::Integers(Data::new(Opcode::Compare, reg, Operand::Immediate(Immediate::byte(1))));
        Some(Self { compare, holds: if self.holds == Predicate::EQUAL { !Predicate::CARRY } else { Predicate::CARRY } })
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Inst {
    Data {
        dst: Reg,
        data: Data,
    },
    /// It leaves its carry for the next instruction. Nothing that the allocator puts between them changes it.
    Carrying {
        dst: Reg,
        data: Data,
    },
    Unary {
        op: Unary,
        dst: Reg,
        src: Reg,
    },
    Multiply {
        dst: Reg,
        factors: Factors,
        accumulator: Accumulator,
    },
    /// The low half comes first.
    MultiplyLong {
        signed: bool,
        dst: [Reg; 2],
        factors: Factors,
        plus: Option<[Reg; 2]>,
    },
    Divide {
        signed: bool,
        dst: Reg,
        lhs: Reg,
        rhs: Reg,
    },
    /// Runs one of two instructions. If `otherwise` only copies a register, `dst` is tied to that.
    Select {
        test: Test,
        dst: Reg,
        then: Data,
        otherwise: Data,
    },
    FloatSelect {
        test: Test,
        dst: Reg,
        then: Reg,
        otherwise: Reg,
    },
    FloatBinary {
        op: FloatBinary,
        ty: Type,
        dst: Reg,
        lhs: Reg,
        rhs: Reg,
    },
    FloatAccumulate {
        op: FloatAccumulate,
        ty: Type,
        dst: Reg,
        accumulator: Reg,
        lhs: Reg,
        rhs: Reg,
    },
    /// `ty` is the input's, unless that is an integer.
    FloatUnary {
        op: FloatUnary,
        ty: Type,
        dst: Reg,
        src: Reg,
    },
    /// Copies the bits of an `f32` from one class of register to the other.
    MoveSingle {
        dst: Reg,
        src: Reg,
    },
    SplitDouble {
        dst: [Reg; 2],
        src: Reg,
    },
    JoinDouble {
        dst: Reg,
        src: [Reg; 2],
    },
    JoinSingles {
        dst: Reg,
        lower: Reg,
        upper: Reg,
    },
    UpperSingle {
        dst: Reg,
        src: Reg,
    },
    /// A byte that is stored is [`Storage::U8`]. A `plain` access may be merged with its neighbour.
    Load {
        storage: Storage,
        dst: Reg,
        from: Memory,
        plain: bool,
    },
    Store {
        storage: Storage,
        src: Reg,
        to: Memory,
        plain: bool,
    },
    Atomic(Atomic),
    /// The address of this offset in the function's constants.
    TableAddress {
        dst: Reg,
        table: u32,
    },
    JumpThrough {
        entry: Memory,
    },
    /// A jump to the sum of two registers.
    JumpToSum {
        terms: [Reg; 2],
    },
    /// A jump with its table after it.
    JumpByTable {
        index: Reg,
        scratch: Reg,
        table: u32,
        length: u32,
    },
}

impl Instruction for Inst {
    fn operands(&mut self, operands: &mut Operands) {
        match self {
            Inst::Data { dst, data } | Inst::Carrying { dst, data } => {
                data.operands(operands);
                operands.output(dst);
            }
            Inst::Unary { dst, src, .. }
            | Inst::FloatUnary { dst, src, .. }
            | Inst::MoveSingle { dst, src }
            | Inst::JumpByTable { scratch: dst, index: src, .. }
            | Inst::UpperSingle { dst, src } => {
                operands.input(src);
                operands.output(dst);
            }
            Inst::Divide { dst, lhs, rhs, .. }
            | Inst::FloatBinary { dst, lhs, rhs, .. }
            | Inst::JoinDouble { dst, src: [lhs, rhs] } => {
                operands.input(lhs);
                operands.input(rhs);
                operands.output(dst);
            }
            Inst::Multiply { dst, factors, accumulator } => {
                if let Accumulator::Plus(reg) | Accumulator::Minus(reg) = accumulator {
                    operands.input(reg);
                }
                factors.operands(operands);
                operands.output(dst);
            }
            Inst::MultiplyLong { dst, factors, plus, .. } => {
                factors.operands(operands);
                match plus {
                    Some(plus) => dst.iter_mut().zip(plus).for_each(|(dst, plus)| operands.tied(dst, plus)),
                    None => dst.iter_mut().for_each(|half| operands.output(half)),
                }
            }
            Inst::Select { test, dst, then, otherwise } => {
                then.operands(operands);
                test.operands(operands);
                if let Some(source) = otherwise.source() {
                    operands.tied(dst, source);
                } else {
                    otherwise.operands(operands);
                    operands.output(dst);
                }
            }
            Inst::FloatSelect { test, dst, then, otherwise } => {
                operands.tied(dst, otherwise);
                operands.input(then);
                test.operands(operands);
            }
            Inst::FloatAccumulate { dst, accumulator, lhs, rhs, .. } => {
                operands.tied(dst, accumulator);
                operands.input(lhs);
                operands.input(rhs);
            }
            Inst::SplitDouble { dst, src } => {
                operands.input(src);
                dst.iter_mut().for_each(|half| operands.output(half));
            }
            Inst::JoinSingles { dst, lower, upper } => {
                operands.tied(dst, lower);
                operands.input(upper);
            }
            Inst::Load { dst, from, .. } => {
                from.operands(operands);
                operands.output(dst);
            }
            Inst::Store { src, to, .. } => {
                operands.input(src);
                to.operands(operands);
            }
            Inst::Atomic(atomic) => atomic.operands(operands),
            Inst::TableAddress { dst, .. } => operands.output(dst),
            Inst::JumpToSum { terms } => terms.iter_mut().for_each(|term| operands.input(term)),
            Inst::JumpThrough { entry } => entry.operands(operands),
        }
    }
}

impl Instruction for Data {
    fn operands(&mut self, operands: &mut Operands) {
        self.lhs.iter_mut().for_each(|lhs| operands.input(lhs));
        self.rhs.operands(operands);
    }
}

impl Instruction for Factors {
    fn operands(&mut self, operands: &mut Operands) {
        operands.input(&mut self.lhs);
        if self.keeps_rhs { operands.late_input(&mut self.rhs) } else { operands.input(&mut self.rhs) }
    }
}

impl Instruction for Test {
    fn operands(&mut self, operands: &mut Operands) {
        match &mut self.compare {
            Compare::Integers(data) => data.operands(operands),
            Compare::UnsignedPairs { high, low } => [high, low].into_iter().for_each(|half| half.operands(operands)),
            Compare::SignedPairs { low, high, difference } => {
                [high, low].into_iter().for_each(|half| half.operands(operands));
                operands.early_output(difference);
            }
            Compare::Floats { lhs, rhs, .. } => [lhs].into_iter().chain(rhs).for_each(|reg| operands.input(reg)),
        }
    }
}
