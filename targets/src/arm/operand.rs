//! The parts of instructions. A value that a field cannot hold cannot be made.

use cortado_ir::{Condition, Slot, Storage, Type};

use super::format::InstructionSet;
use super::{a32, thumb};
use crate::codegen::{Instruction, Operands, Reg};

/// What the flags must say for an instruction to run, by its condition field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Predicate(u8);

impl Predicate {
    pub(super) const EQUAL: Self = Self(0);
    pub(super) const CARRY: Self = Self(2);
    pub(super) const NEGATIVE: Self = Self(4);

    /// What holds after `cmp` if the integers are so related.
    pub(super) fn of_integers(condition: Condition) -> Self {
        match condition {
            Condition::Equal => Self::EQUAL,
            Condition::AboveOrEqual => Self::CARRY,
            Condition::Above => Self(8),
            Condition::GreaterOrEqual => Self(10),
            Condition::Greater => Self(12),
            _ => !Self::of_integers(condition.negated()),
        }
    }

    /// What holds after `vcmp` if the floats are so related. NaN sets the flags as a signed "less" does.
    pub(super) fn of_floats(condition: Condition) -> Self {
        match condition {
            Condition::Less => Self::NEGATIVE,
            Condition::LessOrEqual => Self::of_integers(Condition::BelowOrEqual),
            _ => Self::of_integers(condition),
        }
    }

    /// Whether it looks only at the flags that describe a result, and not at carry or overflow.
    pub(super) fn is_about_result(self) -> bool {
        [self, !self].iter().any(|&predicate| predicate == Self::EQUAL || predicate == Self::NEGATIVE)
    }

    pub(super) fn field(self) -> u32 {
        self.0.into()
    }
}

impl std::ops::Not for Predicate {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// A constant that a data-processing instruction of the instruction set which made it can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Immediate(u32);

impl Immediate {
    pub(super) const fn byte(value: u8) -> Self {
        Self(value as u32)
    }

    pub(super) fn new(set: InstructionSet, value: u32) -> Option<Self> {
        let field = match set {
            InstructionSet::A32 => a32::rotated(value),
            InstructionSet::Thumb => thumb::modified(value),
        };
        field.map(|_| Self(value))
    }

    /// One for an addition or subtraction that need not set the flags, for which Thumb has twelve plain bits.
    pub(super) fn addend(set: InstructionSet, value: u32) -> Option<Self> {
        if set == InstructionSet::Thumb && value < 1 << 12 { Some(Self(value)) } else { Self::new(set, value) }
    }

    /// [Addends](Self::addend) that share no bit and add up to `value`.
    pub(super) fn pieces(set: InstructionSet, mut value: u32) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let byte = value & 0xff_u32.checked_shl(value.trailing_zeros() & !1)?;
            let piece = Self::addend(set, value).filter(|_| set == InstructionSet::Thumb).unwrap_or(Self(byte));
            value -= piece.0;
            Some(piece)
        })
    }

    pub(super) fn value(self) -> u32 {
        self.0
    }
}

/// A float that VFPv3 can make from eight bits: a sign, three of exponent and four of fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct FloatImmediate(u8);

impl FloatImmediate {
    pub(super) fn new(ty: Type, bits: i64) -> Option<Self> {
        let bits = if ty == Type::F32 { f64::from(f32::from_bits(bits as u32)).to_bits() } else { bits as u64 };
        let fits = bits << 16 == 0 && (1020..=1027).contains(&(bits >> 52 & 0x7ff));
        fits.then_some(Self((bits >> 56 & 0x80 | bits >> 48 & 0x7f) as u8))
    }

    pub(super) fn field(self) -> u32 {
        self.0.into()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ShiftKind {
    Left = 0,
    RightUnsigned = 1,
    Right = 2,
    RotateRight = 3,
}

/// A shift by a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shift(ShiftKind, u8);

impl Shift {
    pub(super) const NONE: Self = Self(ShiftKind::Left, 0);

    /// The count is taken modulo 32. The hardware would read zero as 32 in a shift to the right.
    pub(super) fn new(kind: ShiftKind, count: u32) -> Self {
        if count.is_multiple_of(32) { Self::NONE } else { Self(kind, (count % 32) as u8) }
    }

    pub(super) fn kind(self) -> ShiftKind {
        self.0
    }

    pub(super) fn count(self) -> u32 {
        self.1.into()
    }
}

/// A run of bits in a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BitField {
    lowest: u8,
    width: u8,
}

impl BitField {
    /// The bits that are set in `mask`, if they are one run.
    pub(super) fn new(mask: u32) -> Option<Self> {
        let (lowest, width) = (mask.trailing_zeros(), mask.count_ones());
        (mask.checked_shr(lowest)?.trailing_ones() == width)
            .then_some(Self { lowest: lowest as u8, width: width as u8 })
    }

    pub(super) fn lowest(self) -> u32 {
        self.lowest.into()
    }

    pub(super) fn width(self) -> u32 {
        self.width.into()
    }
}

/// The second input of a data-processing instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operand {
    Immediate(Immediate),
    Shifted(Reg, Shift),
    /// Shifted by the low byte of a second register. In Thumb code, only a move has this.
    ShiftedBy(Reg, ShiftKind, Reg),
}

impl<R: Into<Reg>> From<R> for Operand {
    fn from(reg: R) -> Self {
        Operand::Shifted(reg.into(), Shift::NONE)
    }
}

/// The families of loads and stores, which have different addressing modes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mode {
    /// A32's words and unsigned bytes: twelve bits of offset, or a shifted index.
    Word,
    /// A32's half-words and signed bytes: eight bits of offset, or a plain index.
    Narrow,
    /// Thumb's integers: twelve bits of offset upwards or eight downwards, or an index shifted by up to three.
    Thumb,
    /// Floats: eight bits of offset that count words, and no index.
    Float,
}

impl Mode {
    pub(super) fn of(set: InstructionSet, storage: Storage) -> Self {
        match storage {
            Storage::Whole(ty) if ty.is_float() => Mode::Float,
            _ if set == InstructionSet::Thumb => Mode::Thumb,
            Storage::Whole(_) | Storage::U8 => Mode::Word,
            Storage::I8 | Storage::I16 | Storage::U16 => Mode::Narrow,
        }
    }

    pub(super) fn takes_index(self, shift: Shift) -> bool {
        match self {
            Mode::Word => true,
            Mode::Narrow => shift == Shift::NONE,
            Mode::Thumb => shift.count() <= 3,
            Mode::Float => false,
        }
    }

    /// The part of `offset` that an instruction can hold, and the rest.
    pub(super) fn split(self, offset: i32) -> (Displacement, i32) {
        let mask = match self {
            Mode::Thumb if offset < -0xff => return (Displacement((offset & 0xfff) as i16), offset & !0xfff),
            Mode::Word | Mode::Thumb => 0xfff,
            Mode::Narrow => 0xff,
            Mode::Float => 0x3fc,
        };
        let near = (offset.unsigned_abs() & mask) as i32 * offset.signum();
        (Displacement(near as i16), offset - near)
    }
}

/// An offset that fits the [`Mode`] which made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Displacement(i16);

impl Displacement {
    pub(super) const NONE: Self = Self(0);

    pub(super) fn get(self) -> i32 {
        self.0.into()
    }
}

/// An address.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Memory {
    Offset(Reg, Displacement),
    Indexed(Reg, Reg, Shift),
    Slot(Slot, i32),
}

impl Instruction for Operand {
    fn operands(&mut self, operands: &mut Operands) {
        match self {
            Operand::Immediate(_) => {}
            Operand::Shifted(reg, _) => operands.input(reg),
            Operand::ShiftedBy(reg, _, count) => [reg, count].into_iter().for_each(|reg| operands.input(reg)),
        }
    }
}

impl Instruction for Memory {
    fn operands(&mut self, operands: &mut Operands) {
        match self {
            Memory::Offset(base, _) => operands.input(base),
            Memory::Indexed(base, index, _) => [base, index].into_iter().for_each(|reg| operands.input(reg)),
            Memory::Slot(..) => operands.frame(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_fit_and_add_up() {
        for set in [InstructionSet::A32, InstructionSet::Thumb] {
            for whole in [0, 1, 0x1fe, 0xffc, 0x1234_5678, 0x8000_0001, u32::MAX] {
                assert!(Immediate::pieces(set, whole).all(|piece| Immediate::addend(set, piece.0).is_some()));
                assert_eq!(Immediate::pieces(set, whole).map(Immediate::value).sum::<u32>(), whole);
            }
        }
    }

    #[test]
    fn float_immediates_are_those_of_the_manual() {
        let field = |value: f64| FloatImmediate::new(Type::F64, value.to_bits() as i64).map(FloatImmediate::field);
        assert_eq!([2.0, 31.0, 0.125, 1.0, -1.9375].map(field), [0x00, 0x3f, 0x40, 0x70, 0xff].map(Some));
        assert_eq!([0.0, 32.0, 0.0625, 1.03125, f64::NAN].map(field), [None; 5]);
    }
}
