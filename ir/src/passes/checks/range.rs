//! Intervals of signed integers, and the intervals that operations give.

use crate::passes::patterns::ones_up_to;
use crate::{BinaryOp, Conversion, InstData, Op, Storage, Type, UnaryOp};

/// The integers from `low` to `high`. In code that cannot run it may be empty.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Range {
    pub(super) low: i64,
    pub(super) high: i64,
}

impl Range {
    pub(super) const EMPTY: Self = Self::new(i64::MAX, i64::MIN);
    pub(super) const NOT_NEGATIVE: Self = Self::new(0, i64::MAX);

    pub(super) const fn new(low: i64, high: i64) -> Self {
        Self { low, high }
    }

    pub(super) fn all(ty: Type) -> Self {
        Self::signed(ty.bits())
    }

    fn signed(bits: u32) -> Self {
        Self::new(i64::MIN >> (64 - bits), i64::MAX >> (64 - bits))
    }

    pub(super) fn intersection(self, other: Self) -> Self {
        Self::new(self.low.max(other.low), self.high.min(other.high))
    }

    pub(super) fn hull(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub(super) fn contains(self, number: i64) -> bool {
        (self.low..=self.high).contains(&number)
    }

    pub(super) fn only(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    /// The range of an integer result of type `ty`, from that of each operand. `None` means any.
    pub(super) fn of_result(inst: &InstData, ty: Type, operand: impl Fn(usize) -> Self) -> Option<Self> {
        Some(match inst.op {
            Op::Constant(bits) => Self::new(bits, bits),
            Op::Compare(_) => Self::new(0, 1),
            Op::Load(access) => match access.storage {
                Storage::U8 | Storage::U16 => Self::new(0, access.storage.extend(-1)),
                Storage::I8 => Self::signed(8),
                Storage::I16 => Self::signed(16),
                Storage::Whole(_) => return None,
            },
            Op::Unary(UnaryOp::SignExtend8) => Self::signed(8),
            Op::Unary(UnaryOp::SignExtend16) => Self::signed(16),
            Op::Unary(UnaryOp::LeadingZeros | UnaryOp::TrailingZeros | UnaryOp::CountOnes) => {
                Self::new(0, ty.bits().into())
            }
            Op::Unary(UnaryOp::Negate) => Self::binary(BinaryOp::Subtract, ty, Self::new(0, 0), operand(0))?,
            Op::Binary(op) => Self::binary(op, ty, operand(0), operand(1))?,
            Op::Select => operand(1).hull(operand(2)),
            Op::Convert(Conversion::SignExtend) => operand(0),
            Op::Convert(Conversion::ZeroExtend) => {
                Some(operand(0)).filter(|x| x.low >= 0).unwrap_or(Self::new(0, u32::MAX.into()))
            }
            Op::Convert(Conversion::Truncate) => operand(0).fitting(ty)?,
            _ => return None,
        })
    }

    fn fitting(self, ty: Type) -> Option<Self> {
        (Self::all(ty).contains(self.low) && Self::all(ty).contains(self.high)).then_some(self)
    }

    fn binary(op: BinaryOp, ty: Type, x: Self, y: Self) -> Option<Self> {
        let count = y.only().map(|count| count as u32 % ty.bits());
        let range = match op {
            BinaryOp::Add => Self::new(x.low.checked_add(y.low)?, x.high.checked_add(y.high)?),
            BinaryOp::Subtract => Self::new(x.low.checked_sub(y.high)?, x.high.checked_sub(y.low)?),
            BinaryOp::Multiply => x.times(y.low)?.hull(x.times(y.high)?),
            BinaryOp::ShiftLeft => x.times(2i64.checked_pow(count?)?)?,
            BinaryOp::ShiftRightUnsigned if x.low < 0 => {
                Self::new(0, (ty.unsigned(-1) >> count.filter(|&count| count > 0)?) as i64)
            }
            BinaryOp::ShiftRight | BinaryOp::ShiftRightUnsigned => match count {
                Some(count) => Self::new(x.low >> count, x.high >> count),
                None => x.hull(Self::new(0, 0)),
            },
            BinaryOp::And => Self::new(0, [x, y].iter().filter(|range| range.low >= 0).map(|range| range.high).min()?),
            BinaryOp::Or | BinaryOp::Xor if x.low >= 0 && y.low >= 0 => {
                Self::new(0, ones_up_to(x.hull(y).high.max(0) as u64) as i64)
            }
            // The divisor is not zero, or the division would not run.
            _ if !op.divides_integers() || y.low < 0 => return None,
            BinaryOp::DivideUnsigned if x.low < 0 => return None,
            BinaryOp::Divide | BinaryOp::DivideUnsigned => {
                Self::new(x.low.min(0) / y.low.max(1), x.high.max(0) / y.low.max(1))
            }
            BinaryOp::Remainder if x.low < 0 => Self::new(1 - y.high.max(1), y.high.max(1) - 1),
            _ => Self::new(0, y.high.max(1) - 1),
        };
        range.fitting(ty)
    }

    fn times(self, factor: i64) -> Option<Self> {
        let (first, second) = (self.low.checked_mul(factor)?, self.high.checked_mul(factor)?);
        Some(Self::new(first.min(second), first.max(second)))
    }
}
