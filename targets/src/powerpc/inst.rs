//! The instructions that selection chooses from. Comparisons use condition register field 0.

use cortado_ir::{Condition, Slot, Storage, Symbol, Type};

use crate::codegen::{Instruction, Operands, Reg};

/// D-form operations on a register and a signed immediate, by primary opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Signed {
    Multiply = 7,
    /// The immediate minus the register. It sets the carry.
    SubtractFrom = 8,
    AddCarrying = 12,
    AddRecording = 13,
    Add = 14,
    AddShifted = 15,
}

/// D-form operations on a register and an unsigned immediate, by primary opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unsigned {
    Or = 24,
    OrShifted = 25,
    Xor = 26,
    XorShifted = 27,
    And = 28,
    AndShifted = 29,
}

/// XO-form operations, by extended opcode. A subtraction takes its first operand from its second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    SubtractFromCarrying = 8,
    AddCarrying = 10,
    MultiplyHighUnsigned = 11,
    SubtractFrom = 40,
    MultiplyHigh = 75,
    Negate = 104,
    SubtractFromExtended = 136,
    AddExtended = 138,
    SubtractFromZeroExtended = 200,
    AddZeroExtended = 202,
    AddMinusOneExtended = 234,
    Multiply = 235,
    Add = 266,
    DivideUnsigned = 459,
    Divide = 491,
}

/// X-form operations whose result is in the RA field, by extended opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Logical {
    ShiftLeft = 24,
    LeadingZeros = 26,
    And = 28,
    AndComplement = 60,
    Nor = 124,
    Equivalent = 284,
    Xor = 316,
    OrComplement = 412,
    Or = 444,
    Nand = 476,
    ShiftRightUnsigned = 536,
    ShiftRight = 792,
    SignExtend16 = 922,
    SignExtend8 = 954,
}

/// A-form float operations, by extended opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FloatBinary {
    Divide = 18,
    Subtract = 20,
    Add = 21,
    Multiply = 25,
}

/// X-form float operations, by extended opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FloatUnary {
    RoundToSingle = 12,
    Truncate = 15,
    Negate = 40,
    Move = 72,
    Absolute = 264,
}

/// A count of bits, below 32.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Count(u8);

impl Count {
    pub(super) const fn wrapping(count: u32) -> Self {
        Self(count as u8 & 31)
    }

    pub(super) fn get(self) -> u32 {
        self.0.into()
    }
}

/// One run of ones, which may wrap round from the lowest bit to the highest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mask(u32);

impl Mask {
    pub(super) const ALL: Self = Self(u32::MAX);

    pub(super) fn new(bits: u32) -> Option<Self> {
        (bits != 0 && (bits ^ bits.rotate_left(1)).count_ones() <= 2).then_some(Self(bits))
    }

    /// The lowest `count` bits, for a count from 1 to 32.
    pub(super) const fn low(count: u32) -> Self {
        Self(u32::MAX >> (32 - count))
    }

    pub(super) fn rotated(self, count: u32) -> Self {
        Self(self.0.rotate_left(count))
    }

    pub(super) fn bits(self) -> u32 {
        self.0
    }

    /// The run's first and last bit, numbered from the highest.
    pub(super) fn bounds(self) -> (u32, u32) {
        let edge = |neighbours: u32| Some((self.0 & !neighbours).leading_zeros()).filter(|&bit| bit < 32);
        (edge(self.0.rotate_right(1)).unwrap_or(0), edge(self.0.rotate_left(1)).unwrap_or(31))
    }
}

/// An address. An offset that needs more than 16 bits goes through `r12`.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Memory {
    Offset(Reg, i32),
    Indexed(Reg, Reg),
    Slot(Slot, i32),
    Symbol(Symbol, i32),
    /// A number among the function's constants.
    Pooled(Type, i64),
    /// This far beyond an offset in the function's constants.
    Table(u32, Reg),
}

/// A bit of the condition register, and the value that it must have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Flag {
    pub(super) bit: Bit,
    pub(super) set: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bit {
    Less = 0,
    Greater = 1,
    Equal = 2,
    /// After floats, one was NaN. After a system call, it failed.
    Overflow = 3,
}

impl Bit {
    pub(super) const fn is(self, set: bool) -> Flag {
        Flag { bit: self, set }
    }
}

impl std::ops::Not for Flag {
    type Output = Self;

    fn not(self) -> Self {
        self.bit.is(!self.set)
    }
}

impl From<Condition> for Flag {
    fn from(condition: Condition) -> Self {
        match condition {
            Condition::Equal => Bit::Equal.is(true),
            Condition::Less | Condition::Below => Bit::Less.is(true),
            Condition::Greater | Condition::Above => Bit::Greater.is(true),
            _ => !Self::from(condition.negated()),
        }
    }
}

/// What an integer is compared with, and whether as signed numbers.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Comparand {
    Signed(Reg),
    Unsigned(Reg),
    SignedImmediate(i16),
    UnsignedImmediate(u16),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Compare {
    Integers(Reg, Comparand),
    /// The high halves, and if those are equal the low ones.
    Pairs {
        high: (Reg, Comparand),
        low: (Reg, Comparand),
    },
    /// With `or_equal`, that bit is also set by equality, since "not less" would hold for NaN.
    Floats {
        lhs: Reg,
        rhs: Reg,
        or_equal: Option<Bit>,
    },
}

/// A comparison, and the flag that it leaves if it holds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Test {
    pub(super) compare: Compare,
    pub(super) flag: Flag,
}

/// One half of a 64-bit sum or difference.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Carrying {
    Immediate(Signed, Reg, i16),
    Registers(Arithmetic, Reg, Reg),
}

/// An operation with one input has `r0` for its second.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Inst {
    Signed {
        op: Signed,
        dst: Reg,
        src: Reg,
        value: i16,
    },
    Unsigned {
        op: Unsigned,
        dst: Reg,
        src: Reg,
        value: u16,
    },
    Arithmetic {
        op: Arithmetic,
        dst: Reg,
        lhs: Reg,
        rhs: Reg,
    },
    Logical {
        op: Logical,
        dst: Reg,
        lhs: Reg,
        rhs: Reg,
    },
    ShiftRight {
        dst: Reg,
        src: Reg,
        count: Count,
    },
    /// `rlwinm`: rotates, and clears what is outside the mask.
    Extract {
        dst: Reg,
        src: Reg,
        count: Count,
        mask: Mask,
    },
    /// `rlwimi`: rotates, and takes what is outside the mask from `into`.
    Insert {
        dst: Reg,
        into: Reg,
        src: Reg,
        count: Count,
        mask: Mask,
    },
    Rotate {
        dst: Reg,
        src: Reg,
        count: Reg,
    },
    /// `divw`, whose result is undefined for the least integer divided by -1, made right for that too.
    GuardedDivide {
        dst: Reg,
        lhs: Reg,
        rhs: Reg,
    },
    CarryChain {
        dst: [Reg; 2],
        low: Carrying,
        high: Carrying,
    },
    FloatBinary {
        op: FloatBinary,
        ty: Type,
        dst: Reg,
        lhs: Reg,
        rhs: Reg,
    },
    FloatUnary {
        op: FloatUnary,
        dst: Reg,
        src: Reg,
    },
    /// A byte is always loaded with zeros.
    Load {
        storage: Storage,
        dst: Reg,
        from: Memory,
    },
    Store {
        storage: Storage,
        src: Reg,
        to: Memory,
    },
    Set {
        test: Test,
        dst: Reg,
    },
    Select {
        test: Test,
        dst: Reg,
        then: Reg,
        otherwise: Reg,
    },
    Fence,
    /// The inputs are the address, the expected value and the new one.
    CompareAndSwap {
        old: Reg,
        inputs: [Reg; 3],
    },
    JumpIndirect {
        target: Reg,
    },
}

impl Instruction for Inst {
    fn operands(&mut self, operands: &mut Operands) {
        match self {
            Inst::Signed { dst, src, .. }
            | Inst::Unsigned { dst, src, .. }
            | Inst::ShiftRight { dst, src, .. }
            | Inst::Extract { dst, src, .. }
            | Inst::FloatUnary { dst, src, .. } => {
                operands.input(src);
                operands.output(dst);
            }
            Inst::Arithmetic { dst, lhs, rhs, .. }
            | Inst::Logical { dst, lhs, rhs, .. }
            | Inst::Rotate { dst, src: lhs, count: rhs }
            | Inst::GuardedDivide { dst, lhs, rhs }
            | Inst::FloatBinary { dst, lhs, rhs, .. } => {
                operands.input(lhs);
                operands.input(rhs);
                operands.output(dst);
            }
            Inst::Insert { dst, into, src, .. } => {
                operands.tied(dst, into);
                operands.input(src);
            }
            Inst::CarryChain { dst, low, high } => {
                low.operands(operands);
                high.operands(operands);
                dst.iter_mut().for_each(|half| operands.output(half));
            }
            Inst::Load { dst, from, .. } => {
                from.operands(operands);
                operands.output(dst);
            }
            Inst::Store { src, to, .. } => {
                operands.input(src);
                to.operands(operands);
            }
            Inst::Set { test, dst } => {
                test.operands(operands);
                operands.output(dst);
            }
            Inst::Select { test, dst, then, otherwise } => {
                operands.input(otherwise);
                operands.input(then);
                test.operands(operands);
                operands.output(dst);
            }
            Inst::Fence => {}
            Inst::CompareAndSwap { old, inputs } => {
                inputs.iter_mut().for_each(|input| operands.input(input));
                operands.early_output(old);
            }
            Inst::JumpIndirect { target } => operands.input(target),
        }
    }
}

impl Instruction for Test {
    fn operands(&mut self, operands: &mut Operands) {
        let mut integers = |lhs: &mut Reg, rhs: &mut Comparand| {
            operands.input(lhs);
            if let Comparand::Signed(rhs) | Comparand::Unsigned(rhs) = rhs {
                operands.input(rhs);
            }
        };
        match &mut self.compare {
            Compare::Integers(lhs, rhs) => integers(lhs, rhs),
            Compare::Pairs { high, low } => [high, low].into_iter().for_each(|(lhs, rhs)| integers(lhs, rhs)),
            Compare::Floats { lhs, rhs, .. } => [lhs, rhs].into_iter().for_each(|reg| operands.input(reg)),
        }
    }
}

impl Instruction for Carrying {
    fn operands(&mut self, operands: &mut Operands) {
        match self {
            Carrying::Immediate(_, src, _) => operands.input(src),
            Carrying::Registers(_, lhs, rhs) => [lhs, rhs].into_iter().for_each(|reg| operands.input(reg)),
        }
    }
}

impl Instruction for Memory {
    fn operands(&mut self, operands: &mut Operands) {
        match self {
            Memory::Offset(reg, _) | Memory::Table(_, reg) => operands.input(reg),
            Memory::Indexed(base, index) => [base, index].into_iter().for_each(|reg| operands.input(reg)),
            Memory::Slot(..) => operands.frame(),
            Memory::Symbol(..) | Memory::Pooled(..) => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Mask;

    #[test]
    fn every_pair_of_bounds_is_found_again_from_its_mask() {
        for (first, last) in (0..32).flat_map(|first| (0..32).map(move |last| (first, last))) {
            let (from_first, to_last) = (u32::MAX >> first, u32::MAX << (31 - last));
            let bits = if first <= last { from_first & to_last } else { from_first | to_last };
            let expected = if bits == u32::MAX { (0, 31) } else { (first, last) };
            assert_eq!(Mask::new(bits).map(Mask::bounds), Some(expected));
        }
        assert_eq!([0, 0b101, 0x8001_0001].map(Mask::new), [None; 3]);
    }
}
