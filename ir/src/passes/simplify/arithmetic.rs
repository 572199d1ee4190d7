//! Rules for sums, products, quotients and conversions.

use super::Simplifier;
use crate::BinaryOp::{
    Add, And, Divide, DivideUnsigned, FloatDivide, Multiply, Or, Remainder, RemainderUnsigned, ShiftLeft,
    ShiftRightUnsigned, Subtract, Xor,
};
use crate::{BinaryOp, Conversion, Op, Type, UnaryOp, Value};

const NEGATE: Op = Op::Unary(UnaryOp::Negate);

/// An address further than this from its symbol might not fit a relocation.
const NEAR_SYMBOL: std::ops::Range<i64> = -0x8000..0x10_0000;

impl Simplifier<'_> {
    pub(super) fn reduce_unary(&mut self, op: UnaryOp, x: Value) -> Option<Value> {
        match op {
            UnaryOp::Negate | UnaryOp::SwapBytes => self.function.operands_of(Op::Unary(op), x).map(|[inner]| inner),
            UnaryOp::SignExtend8 => self.reduce_sign_extension(op, x, 0xff),
            UnaryOp::SignExtend16 => self.reduce_sign_extension(op, x, 0xffff),
            _ => None,
        }
    }

    pub(super) fn reduce_binary(&mut self, op: BinaryOp, x: Value, y: Value, ty: Type) -> Option<Value> {
        let constant = self.function.constant(y);
        if op.is_commutative() && constant.is_none() && self.function.constant(x).is_some() {
            return Some(self.binary(op, y, x));
        }
        if ty.is_float() {
            let reciprocal = exact_reciprocal(ty, constant.filter(|_| op == FloatDivide)?)?;
            return Some(self.binary_with(Multiply, x, reciprocal));
        }
        if let Some(value) = constant.and_then(|constant| self.reduce_with_constant(op, x, constant, ty)) {
            return Some(value);
        }
        match op {
            Add => self.reduce_sum(x, y).or_else(|| self.reduce_sum(y, x)).or_else(|| self.rotation(op, x, y)),
            Subtract => self.reduce_difference(x, y, ty),
            And | Or | Xor => self.reduce_logic(op, x, y, ty),
            _ if op.is_shift() => self.reduce_shift(op, x, y, ty),
            _ if op.divides_integers() => self.reduce_division(op, x, y, ty),
            _ => None,
        }
    }

    fn reduce_with_constant(&mut self, op: BinaryOp, x: Value, y: i64, ty: Type) -> Option<Value> {
        let power = ty.unsigned(y).is_power_of_two().then(|| i64::from(y.trailing_zeros()));
        Some(match (op, y) {
            (Add | Or | Xor, 0) | (Multiply | Divide, 1) => x,
            (Multiply, 0) | (Remainder, 1 | -1) => self.constant(ty, 0),
            (Or, -1) => self.constant(ty, -1),
            (Multiply | Divide, -1) => self.build(NEGATE, &[x], ty),
            (Subtract, _) => self.binary_with(Add, x, y.wrapping_neg()),
            (Add | Multiply | And | Or | Xor, _) if let Some((inner, first)) = self.function.with_constant(op, x) => {
                self.binary_with(op, inner, crate::evaluate(Op::Binary(op), ty, ty, &[first, y])?)
            }
            (Multiply, _) => self.binary_with(ShiftLeft, x, power?),
            (DivideUnsigned, _) => self.binary_with(ShiftRightUnsigned, x, power?),
            (RemainderUnsigned, _) if power.is_some() => self.binary_with(And, x, y.wrapping_sub(1)),
            (Add, _) if let Some((symbol, offset)) = self.function.as_address(x) => {
                let offset = y.checked_add(offset.into()).filter(|offset| NEAR_SYMBOL.contains(offset))?;
                self.build(Op::Address { symbol, offset: offset as i32 }, &[], ty)
            }
            (Add, _) => {
                let [first, inner] = self.function.operands_of(Op::Binary(Subtract), x)?;
                let total = self.constant(ty, self.function.constant(first)?.wrapping_add(y));
                self.binary(Subtract, total, inner)
            }
            _ => return None,
        })
    }

    fn reduce_sum(&mut self, x: Value, y: Value) -> Option<Value> {
        if let Some([negated]) = self.function.operands_of(NEGATE, y) {
            return Some(self.binary(Subtract, x, negated));
        }
        let [minuend, subtrahend] = self.function.operands_of(Op::Binary(Subtract), x)?;
        (subtrahend == y).then_some(minuend)
    }

    fn reduce_difference(&mut self, x: Value, y: Value, ty: Type) -> Option<Value> {
        Some(match (self.function.as_binary(x), self.function.as_binary(y)) {
            _ if x == y => self.constant(ty, 0),
            _ if self.function.constant(x) == Some(0) => self.build(NEGATE, &[y], ty),
            (Some((Add, first, second)), _) if first == y => second,
            (Some((Add, first, second)), _) if second == y => first,
            (_, Some((Subtract, first, second))) if first == x => second,
            _ => {
                let [negated] = self.function.operands_of(NEGATE, y)?;
                self.binary(Add, x, negated)
            }
        })
    }

    fn reduce_division(&mut self, op: BinaryOp, x: Value, y: Value, ty: Type) -> Option<Value> {
        if let Some(unsigned) = op.unsigned_division()
            && self.function.is_non_negative(x)
            && self.function.is_non_negative(y)
        {
            return Some(self.binary(unsigned, x, y));
        }
        let division = match op {
            Remainder => Divide,
            RemainderUnsigned => DivideUnsigned,
            _ => return None,
        };
        // A constant divisor may yet become a mask.
        let quotient = self.find(Op::Binary(division), &[x, y], ty).filter(|_| self.function.constant(y).is_none())?;
        let product = self.binary(Multiply, quotient, y);
        Some(self.binary(Subtract, x, product))
    }

    pub(super) fn reduce_conversion(&mut self, conversion: Conversion, x: Value, ty: Type) -> Option<Value> {
        use Conversion::{Bitcast, SignExtend, Truncate, ZeroExtend};
        let inst = self.function.defining_inst(x)?;
        match (conversion, inst.op) {
            (Truncate, Op::Convert(SignExtend | ZeroExtend)) | (Bitcast, Op::Convert(Bitcast)) => {
                Some(inst.operands[0])
            }
            (SignExtend, _) if self.function.is_non_negative(x) => Some(self.build(Op::Convert(ZeroExtend), &[x], ty)),
            (Truncate, _) => self.simpler_in(x, u32::MAX.into()).map(|x| self.build(Op::Convert(Truncate), &[x], ty)),
            _ => None,
        }
    }
}

/// The bits of `1 / x`, if `x` and the result are normal powers of two.
fn exact_reciprocal(ty: Type, x: i64) -> Option<i64> {
    let (fraction_bits, bias) = if ty == Type::F32 { (23, 127) } else { (52, 1023) };
    let exponent = (x >> fraction_bits) & (2 * bias + 1);
    let is_power = x.trailing_zeros() >= fraction_bits && (1..2 * bias).contains(&exponent);
    is_power.then(|| x ^ ((exponent ^ (2 * bias - exponent)) << fraction_bits))
}
