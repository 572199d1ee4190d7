//! What the arithmetic operations give. The interpreter and constant folding share it.

use crate::{BinaryOp, Condition, Conversion, Op, PairOp, Type, UnaryOp};

/// Applies an operation to the bits of constants, held as [`Op::Constant`] holds them.
///
/// `operand` is the type of the first operand. An operation with two results gives them as the
/// halves of one number. There is no answer for an integer division by zero, or for an operation
/// that needs more than its operands.
pub fn evaluate(op: Op, operand: Type, result: Type, operands: &[i64]) -> Option<i64> {
    let join = |low: i64, high: i64| high << 32 | i64::from(low as u32);
    let bits = match (op, operands) {
        (Op::Constant(bits), []) => bits,
        (Op::Unary(op), &[x]) => unary(op, operand, x),
        (Op::Binary(op), &[x, y]) if operand.is_float() => float_binary(op, operand, x, y)?,
        (Op::Binary(op), &[x, y]) => integer_binary(op, operand, x, y)?,
        (Op::Compare(condition), &[x, y]) => compare(condition, operand, x, y).into(),
        (Op::Select, &[condition, x, y]) => {
            if condition != 0 {
                x
            } else {
                y
            }
        }
        (Op::Convert(conversion), &[x]) => convert(conversion, operand, result, x),
        (Op::Pair(PairOp::Join), &[low, high]) => join(low, high),
        (Op::Pair(PairOp::Split), &[x]) => return Some(x),
        (Op::Pair(PairOp::Add), &[a, b, c, d]) => return Some(join(a, b).wrapping_add(join(c, d))),
        (Op::Pair(PairOp::Subtract), &[a, b, c, d]) => return Some(join(a, b).wrapping_sub(join(c, d))),
        (Op::Pair(PairOp::Compare(is)), &[a, b, c, d]) => compare(is, Type::I64, join(a, b), join(c, d)).into(),
        _ => return None,
    };
    Some(result.wrap(bits))
}

/// Exact for both widths.
fn to_float(ty: Type, bits: i64) -> f64 {
    if ty == Type::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits as u64) }
}

/// Every NaN becomes the same one, so that folding gives the same bits on every host.
fn from_float(ty: Type, number: f64) -> i64 {
    match (ty, number.is_nan()) {
        (Type::F32, true) => 0x7fc0_0000,
        (Type::F32, false) => (number as f32).to_bits().into(),
        (_, true) => 0x7ff8 << 48,
        (_, false) => number.to_bits() as i64,
    }
}

fn unary(op: UnaryOp, ty: Type, x: i64) -> i64 {
    let (sign, spare) = (1 << (ty.bits() - 1), 64 - ty.bits());
    match op {
        UnaryOp::Negate if ty.is_float() => x ^ sign,
        UnaryOp::Negate => x.wrapping_neg(),
        UnaryOp::SignExtend8 => (x as i8).into(),
        UnaryOp::SignExtend16 => (x as i16).into(),
        UnaryOp::LeadingZeros => (ty.unsigned(x).leading_zeros() - spare).into(),
        UnaryOp::TrailingZeros => x.trailing_zeros().min(ty.bits()).into(),
        UnaryOp::CountOnes => ty.unsigned(x).count_ones().into(),
        UnaryOp::SwapBytes => x.swap_bytes() >> spare,
        UnaryOp::Absolute => x & !sign,
        UnaryOp::SquareRoot => from_float(ty, to_float(ty, x).sqrt()),
    }
}

/// Binary64 has more than twice the digits of binary32, so rounding twice does no harm here.
fn float_binary(op: BinaryOp, ty: Type, x: i64, y: i64) -> Option<i64> {
    let (x, y) = (to_float(ty, x), to_float(ty, y));
    let number = match op {
        BinaryOp::Add => x + y,
        BinaryOp::Subtract => x - y,
        BinaryOp::Multiply => x * y,
        BinaryOp::FloatDivide => x / y,
        BinaryOp::FloatRemainder => x % y,
        _ => return None,
    };
    Some(from_float(ty, number))
}

fn integer_binary(op: BinaryOp, ty: Type, x: i64, y: i64) -> Option<i64> {
    let (unsigned_x, unsigned_y) = (ty.unsigned(x), ty.unsigned(y));
    let count = y as u32 % ty.bits();
    Some(match op {
        BinaryOp::FloatDivide | BinaryOp::FloatRemainder => return None,
        _ if op.divides_integers() && y == 0 => return None,
        BinaryOp::Add => x.wrapping_add(y),
        BinaryOp::Subtract => x.wrapping_sub(y),
        BinaryOp::Multiply => x.wrapping_mul(y),
        BinaryOp::MultiplyHigh => ((i128::from(x) * i128::from(y)) >> ty.bits()) as i64,
        BinaryOp::MultiplyHighUnsigned => ((u128::from(unsigned_x) * u128::from(unsigned_y)) >> ty.bits()) as i64,
        BinaryOp::Divide => x.wrapping_div(y),
        BinaryOp::Remainder => x.wrapping_rem(y),
        BinaryOp::DivideUnsigned => (unsigned_x / unsigned_y) as i64,
        BinaryOp::RemainderUnsigned => (unsigned_x % unsigned_y) as i64,
        BinaryOp::And => x & y,
        BinaryOp::Or => x | y,
        BinaryOp::Xor => x ^ y,
        BinaryOp::ShiftLeft => x << count,
        BinaryOp::ShiftRight => x >> count,
        BinaryOp::ShiftRightUnsigned => (unsigned_x >> count) as i64,
        BinaryOp::RotateLeft if ty == Type::I32 => (x as i32).rotate_left(count).into(),
        BinaryOp::RotateLeft => x.rotate_left(count),
    })
}

pub(crate) fn compare(condition: Condition, ty: Type, x: i64, y: i64) -> bool {
    let ordering = match condition {
        _ if ty.is_float() => to_float(ty, x).partial_cmp(&to_float(ty, y)),
        // Extending the sign keeps the unsigned order too.
        _ if condition.is_unsigned() => Some((x as u64).cmp(&(y as u64))),
        _ => Some(x.cmp(&y)),
    };
    ordering.map_or(condition == Condition::NotEqual, |ordering| match condition {
        Condition::Equal => ordering.is_eq(),
        Condition::NotEqual => ordering.is_ne(),
        Condition::Less | Condition::Below => ordering.is_lt(),
        Condition::LessOrEqual | Condition::BelowOrEqual => ordering.is_le(),
        Condition::Greater | Condition::Above => ordering.is_gt(),
        Condition::GreaterOrEqual | Condition::AboveOrEqual => ordering.is_ge(),
    })
}

fn convert(conversion: Conversion, from: Type, to: Type, x: i64) -> i64 {
    match conversion {
        Conversion::SignExtend | Conversion::Truncate | Conversion::Bitcast => x,
        Conversion::ZeroExtend => from.unsigned(x) as i64,
        Conversion::IntToFloat if to == Type::F32 => (x as f32).to_bits().into(),
        Conversion::IntToFloat => from_float(to, x as f64),
        Conversion::FloatToInt if to == Type::I32 => (to_float(from, x) as i32).into(),
        Conversion::FloatToInt => to_float(from, x) as i64,
        Conversion::FloatToFloat => from_float(to, to_float(from, x)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Type::{F32, F64, I32, I64};

    #[test]
    fn corner_cases_follow_the_specification() {
        let least = i64::from(i32::MIN);
        let nan = f64::NAN.to_bits() as i64;
        type Case<'a> = (Op, Type, Type, &'a [i64], Option<i64>);
        let cases: &[Case] = &[
            (Op::Binary(BinaryOp::Divide), I32, I32, &[least, -1], Some(least)),
            (Op::Binary(BinaryOp::Remainder), I64, I64, &[i64::MIN, -1], Some(0)),
            (Op::Binary(BinaryOp::Remainder), I32, I32, &[-7, 2], Some(-1)),
            (Op::Binary(BinaryOp::DivideUnsigned), I32, I32, &[-1, 2], Some(0x7fff_ffff)),
            (Op::Binary(BinaryOp::Divide), I32, I32, &[1, 0], None),
            (Op::Binary(BinaryOp::ShiftRightUnsigned), I32, I32, &[-1, 33], Some(0x7fff_ffff)),
            (Op::Binary(BinaryOp::RotateLeft), I32, I32, &[1, -1], Some(least)),
            (Op::Binary(BinaryOp::MultiplyHighUnsigned), I32, I32, &[-1, -1], Some(-2)),
            (Op::Binary(BinaryOp::MultiplyHigh), I64, I64, &[-1, 5], Some(-1)),
            (Op::Unary(UnaryOp::LeadingZeros), I32, I32, &[0], Some(32)),
            (Op::Unary(UnaryOp::TrailingZeros), I32, I32, &[0], Some(32)),
            (Op::Unary(UnaryOp::SwapBytes), I32, I32, &[0x80], Some(least)),
            (Op::Unary(UnaryOp::Negate), F32, F32, &[0], Some(least)),
            (Op::Compare(Condition::NotEqual), F64, I32, &[nan, nan], Some(1)),
            (Op::Compare(Condition::GreaterOrEqual), F64, I32, &[nan, 0], Some(0)),
            (Op::Convert(Conversion::FloatToInt), F64, I32, &[1e30f64.to_bits() as i64], Some(0x7fff_ffff)),
            (Op::Convert(Conversion::FloatToInt), F64, I64, &[nan], Some(0)),
            // Going through binary64 would round this down.
            (Op::Convert(Conversion::IntToFloat), I64, F32, &[(1 << 60) + (1 << 36) + 1], Some(0x5d80_0001)),
            (Op::Pair(PairOp::Add), I32, I32, &[-1, 0, 1, 0], Some(1 << 32)),
        ];
        for &(op, operand, result, operands, expected) in cases {
            assert_eq!(evaluate(op, operand, result, operands), expected, "{op:?} {operands:?}");
        }
    }
}
