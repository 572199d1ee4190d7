//! Rules for masks, shifts, rotations and extensions.

use super::Simplifier;
use crate::BinaryOp::{Add, And, Multiply, Or, RotateLeft, ShiftLeft, ShiftRight, ShiftRightUnsigned, Subtract, Xor};
use crate::passes::patterns::ones_up_to;
use crate::{BinaryOp, Conversion, Op, Type, UnaryOp, Value};

impl Simplifier<'_> {
    pub(super) fn reduce_logic(&mut self, op: BinaryOp, x: Value, y: Value, ty: Type) -> Option<Value> {
        match (op, self.function.constant(y)) {
            (Xor, _) if x == y => Some(self.constant(ty, 0)),
            _ if x == y => Some(x),
            (And, Some(mask)) => self.reduce_mask(x, ty.unsigned(mask), ty),
            (And, None) => None,
            (Xor, Some(1)) => self.negated_compare(x),
            _ => self.rotation(op, x, y).or_else(|| self.combine_masks(op, x, y)),
        }
    }

    /// `a & b ^ a & c` is `a & (b ^ c)`, and `a & b ^ ~a & c` is `a & (b ^ c) ^ c`. The same goes for `|`.
    fn combine_masks(&mut self, op: BinaryOp, x: Value, y: Value) -> Option<Value> {
        let orders = |value| {
            let [a, b] = self.function.operands_of(Op::Binary(And), value).filter(|_| self.has_one_use(value))?;
            Some([(a, b), (b, a)])
        };
        let (left, right) = (orders(x)?, orders(y)?);
        for (first, second) in left.into_iter().flat_map(|first| right.map(|second| (first, second))) {
            for ((a, b), (mask, c)) in [(first, second), (second, first)] {
                if mask == a {
                    let combined = self.binary(op, b, c);
                    return Some(self.binary(And, combined, a));
                } else if self.has_one_use(mask) && self.function.with_constant(Xor, mask) == Some((a, -1)) {
                    let differences = self.binary(Xor, b, c);
                    let chosen = self.binary(And, differences, a);
                    return Some(self.binary(Xor, chosen, c));
                }
            }
        }
        None
    }

    fn reduce_mask(&mut self, x: Value, mask: u64, ty: Type) -> Option<Value> {
        let ones = self.function.possible_ones(x);
        if ones & mask == 0 {
            return Some(self.constant(ty, 0));
        }
        if ones & !mask == 0 {
            return Some(x);
        }
        self.simpler_in(x, mask).map(|x| self.binary_with(And, x, mask as i64))
    }

    pub(super) fn reduce_sign_extension(&mut self, op: UnaryOp, x: Value, mask: u64) -> Option<Value> {
        let extended = matches!(self.function.defining_op(x), Some(Op::Unary(inner)) if inner == op || inner == UnaryOp::SignExtend8);
        if extended || self.function.possible_ones(x) <= mask >> 1 {
            return Some(x);
        }
        self.simpler_in(x, mask).map(|x| self.build(Op::Unary(op), &[x], Type::I32))
    }

    pub(super) fn reduce_shift(&mut self, op: BinaryOp, x: Value, count: Value, ty: Type) -> Option<Value> {
        let width = i64::from(ty.bits());
        if op == ShiftRight && self.function.is_non_negative(x) {
            return Some(self.binary(ShiftRightUnsigned, x, count));
        }
        let Some(count) = self.function.constant(count) else {
            return self.simpler_in(count, width as u64 - 1).map(|count| self.binary(op, x, count));
        };
        let all = ty.unsigned(-1);
        let inner =
            self.function.as_binary(x).and_then(|(op, inner, first)| Some((op, inner, self.function.constant(first)?)));
        Some(match (op, inner) {
            _ if count == 0 => x,
            _ if !(0..width).contains(&count) => self.binary_with(op, x, count & (width - 1)),
            (_, Some((inner_op, inner, first))) if inner_op == op => match (op, (first & (width - 1)) + count) {
                (_, total) if total < width || op == RotateLeft => self.binary_with(op, inner, total),
                (ShiftRight, _) => self.binary_with(op, inner, width - 1),
                _ => self.constant(ty, 0),
            },
            (ShiftRightUnsigned, Some((ShiftLeft, inner, first))) if first == count => {
                self.binary_with(And, inner, (all >> count) as i64)
            }
            (ShiftLeft, Some((ShiftRight | ShiftRightUnsigned, inner, first))) if first == count => {
                self.binary_with(And, inner, -1 << count)
            }
            (ShiftRight, Some((ShiftLeft, inner, first @ (16 | 24)))) if first == count && ty == Type::I32 => self
                .build(Op::Unary(if count == 24 { UnaryOp::SignExtend8 } else { UnaryOp::SignExtend16 }), &[inner], ty),
            (ShiftLeft, _) => self.simpler_in(x, all >> count).map(|x| self.binary_with(op, x, count))?,
            (ShiftRightUnsigned, _) if self.function.possible_ones(x) >> count == 0 => self.constant(ty, 0),
            _ => return None,
        })
    }

    /// `x << n | x >>> -n`. Only `Or` allows for a variable count, which may be zero.
    pub(super) fn rotation(&mut self, op: BinaryOp, first: Value, second: Value) -> Option<Value> {
        let function = &*self.function;
        let (x, left, right) = match (function.as_binary(first)?, function.as_binary(second)?) {
            ((ShiftLeft, x, left), (ShiftRightUnsigned, y, right)) if x == y => (x, left, right),
            ((ShiftRightUnsigned, x, right), (ShiftLeft, y, left)) if x == y => (x, left, right),
            _ => return None,
        };
        let negates = |one, other| function.operands_of(Op::Unary(UnaryOp::Negate), one) == Some([other]);
        let opposite = match function.constant(left).zip(function.constant(right)) {
            Some((left, right)) => left > 0 && right > 0 && left + right == function.type_of(x).bits().into(),
            None => op == Or && (negates(left, right) || negates(right, left)),
        };
        opposite.then(|| self.binary(RotateLeft, x, left))
    }

    /// A simpler value that agrees with `value` in the bits of `wanted`.
    pub(super) fn simpler_in(&mut self, value: Value, wanted: u64) -> Option<Value> {
        self.simpler_within(value, wanted, 2)
    }

    fn simpler_within(&mut self, value: Value, wanted: u64, depth: u32) -> Option<Value> {
        let inst = self.function.defining_inst(value)?;
        let (op, ty) = (inst.op, self.function.type_of(value));
        // Carries travel upwards only.
        let with_carries = ones_up_to(wanted);
        match (op, &inst.operands[..]) {
            (Op::Unary(UnaryOp::SignExtend8), &[x]) if wanted <= 0xff => Some(x),
            (Op::Unary(UnaryOp::SignExtend16), &[x]) if wanted <= 0xffff => Some(x),
            (Op::Convert(Conversion::SignExtend), &[x]) if wanted <= u32::MAX.into() => {
                Some(self.build(Op::Convert(Conversion::ZeroExtend), &[x], ty))
            }
            (Op::Binary(op), &[x, y]) => {
                let [left, right] = [x, y].map(|operand| self.function.constant(operand).map(|bits| bits as u64));
                let wanted = match op {
                    And if right.is_some_and(|mask| wanted & !mask == 0) => return Some(x),
                    Or | Xor if right.is_some_and(|bits| wanted & bits == 0) => return Some(x),
                    Add if right.is_some_and(|bits| with_carries & bits == 0) => return Some(x),
                    Subtract if left.is_some_and(|bits| with_carries & bits == 0) => {
                        return Some(self.build(Op::Unary(UnaryOp::Negate), &[y], ty));
                    }
                    _ if depth == 0 || !self.has_one_use(value) => return None,
                    And | Or | Xor => wanted,
                    Add | Subtract | Multiply => with_carries,
                    _ => return None,
                };
                let [new_x, new_y] = [x, y].map(|operand| self.simpler_within(operand, wanted, depth - 1));
                new_x.or(new_y).map(|_| self.binary(op, new_x.unwrap_or(x), new_y.unwrap_or(y)))
            }
            _ => None,
        }
    }
}
