//! Replaces division by a constant with multiplication by its scaled reciprocal.
//!
//! The method is Granlund and Montgomery's. With `m = 2^k / d + 1`, the quotient of any `x < 2^n`
//! is `x * m >> k`, provided that the error `m * d - 2^k` is at most `2^(k - n)`.
//!
//! Needs: `simplify` before it, which takes the trivial divisors and unsigned powers of two.

use super::Context;
use crate::BinaryOp::{
    Add, Divide, DivideUnsigned, Multiply, MultiplyHigh, MultiplyHighUnsigned, Remainder, ShiftRight,
    ShiftRightUnsigned, Subtract,
};
use crate::{Function, Op, Rewriter, UnaryOp, Value, Values};

pub(super) fn run(function: &mut Function, _: &Context) {
    function.rewrite(|rewriter, inst| {
        let data = &rewriter.function.insts[inst];
        let (Op::Binary(op), &[x, y]) = (data.op, &data.operands[..]) else { return None };
        let divisor =
            rewriter.function.constant(y).filter(|divisor| op.divides_integers() && divisor.unsigned_abs() > 1)?;
        let quotient = match op {
            Divide | Remainder => signed_quotient(rewriter, x, divisor),
            // A divisor with its top bit set is too rare to matter.
            _ => unsigned_quotient(rewriter, x, u64::try_from(divisor).ok()?),
        };
        if matches!(op, Divide | DivideUnsigned) {
            return Some(Values::from_slice(&[quotient]));
        }
        let product = rewriter.binary(Multiply, quotient, y);
        Some(Values::from_slice(&[rewriter.binary(Subtract, x, product)]))
    });
}

/// The multiplier, and the least shift to follow the upper half of the product, for dividends of `precision` bits.
fn reciprocal(divisor: u64, width: u32, precision: u32) -> (u128, i64) {
    let divisor = u128::from(divisor);
    let exact = (width..2 * width).find_map(|scale| {
        let multiplier = (1 << scale) / divisor + 1;
        (multiplier * divisor - (1 << scale) <= 1 << (scale - precision))
            .then_some((multiplier, (scale - width).into()))
    });
    exact.expect("a shift by the divisor's width is always enough")
}

fn signed_quotient(rewriter: &mut Rewriter, x: Value, divisor: i64) -> Value {
    let ty = rewriter.function.type_of(x);
    let (width, magnitude) = (i64::from(ty.bits()), divisor.unsigned_abs());
    let sign = rewriter.binary_with(ShiftRight, x, width - 1);
    let quotient = if magnitude.is_power_of_two() {
        // Adding `magnitude - 1` to a negative dividend makes the shift round towards zero.
        let shift = i64::from(magnitude.ilog2());
        let bias = rewriter.binary_with(ShiftRightUnsigned, if shift == 1 { x } else { sign }, width - shift);
        let biased = rewriter.binary(Add, x, bias);
        rewriter.binary_with(ShiftRight, biased, shift)
    } else {
        let (multiplier, shift) = reciprocal(magnitude, ty.bits(), ty.bits() - 1);
        let mut high = rewriter.binary_with(MultiplyHigh, x, multiplier as i64);
        if multiplier >> (width - 1) != 0 {
            // The signed multiplication read the multiplier as 2^width too small.
            high = rewriter.binary(Add, high, x);
        }
        let floor = rewriter.binary_with(ShiftRight, high, shift);
        rewriter.binary(Subtract, floor, sign)
    };
    if divisor < 0 { rewriter.compute(Op::Unary(UnaryOp::Negate), &[quotient], ty) } else { quotient }
}

fn unsigned_quotient(rewriter: &mut Rewriter, x: Value, divisor: u64) -> Value {
    let width = rewriter.function.type_of(x).bits();
    let (multiplier, shift) = reciprocal(divisor, width, rewriter.function.possible_ones(x).max(1).ilog2() + 1);
    let high = rewriter.binary_with(MultiplyHighUnsigned, x, multiplier as i64);
    if multiplier >> width == 0 {
        return rewriter.binary_with(ShiftRightUnsigned, high, shift);
    }
    // The multiplier has one bit too many, worth `x`. This is `(high + x) / 2` without overflow.
    let difference = rewriter.binary(Subtract, x, high);
    let half = rewriter.binary_with(ShiftRightUnsigned, difference, 1);
    let mean = rewriter.binary(Add, half, high);
    rewriter.binary_with(ShiftRightUnsigned, mean, shift - 1)
}
