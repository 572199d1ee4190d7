//! Lowers the combinations of operations that selectors and rewriting rules look for, and chance would seldom make.

use cortado_ir::BinaryOp::{self, *};
use cortado_ir::Type::{I32, I64};
use cortado_ir::{Condition, Conversion, Op, Type, UnaryOp, Value};

use super::plan::{Expression, Idiom, Shape};
use super::routine::Lowering;

const LOGIC: &[BinaryOp] = &[And, Or, Xor];
const RIGHT_SHIFTS: &[BinaryOp] = &[ShiftRightUnsigned, ShiftRight];

impl Lowering<'_> {
    /// `ty` is a number's.
    pub(super) fn idiom(&mut self, ty: Type, idiom: &Idiom) -> Value {
        let Idiom { shape, variant, swapped, ref operands, counts, constants } = *idiom;
        let width = 8 * self.module.layout.bytes(ty);
        let [count, length] = counts.map(|count| i64::from(u32::from(count) % width));
        let ones = !(-2_i64 << length);
        let order = |x, y| if swapped { (y, x) } else { (x, y) };
        let (x, operand) = (self.value(ty, &operands[0]), |this: &mut Self, n: usize| this.value(ty, &operands[n]));
        // Most shapes end in one operation on two values, which may be either way round.
        let (op, first, second) = match if ty.is_float() { Shape::ProductAndSum } else { shape } {
            Shape::ProductAndSum => {
                let (y, z) = (operand(self, 1), operand(self, 2));
                (variant.of(&[Add, Subtract]), self.builder.binary(Multiply, x, y), z)
            }
            Shape::WideProduct => {
                let product = self.wide_product(variant.below(2) == 0, operands);
                if ty == I32 {
                    let high = self.with(variant.of(RIGHT_SHIFTS), product, 32);
                    return self.builder.convert(Conversion::Truncate, ty, high);
                }
                (variant.of(&[Add, Add, Subtract]), product, x)
            }
            Shape::WithComplement => {
                let y = operand(self, 1);
                (variant.of(LOGIC), x, self.with(Xor, y, -1))
            }
            Shape::SharedMask => {
                let (y, z) = (operand(self, 1), operand(self, 2));
                let mask = if count % 2 == 0 { x } else { self.with(Xor, x, -1) };
                (variant.of(LOGIC), self.builder.binary(And, x, y), self.builder.binary(And, z, mask))
            }
            Shape::Complemented => {
                let y = operand(self, 1);
                let combined = self.builder.binary(variant.of(LOGIC), x, y);
                return self.with(Xor, combined, -1);
            }
            Shape::Extraction => {
                let shifted = self.with(variant.of(RIGHT_SHIFTS), x, count);
                return self.with(And, shifted, ones);
            }
            Shape::Insertion => {
                let y = operand(self, 1);
                let raised = self.with(ShiftLeft, y, count);
                (
                    variant.of(&[Or, Or, Xor, Add]),
                    self.with(And, x, !(ones << count)),
                    self.with(And, raised, ones << count),
                )
            }
            Shape::TwoShifts => {
                let (first, second) = if swapped { (ShiftRight, ShiftLeft) } else { (ShiftLeft, ShiftRight) };
                let shifted = self.with(variant.of(&[first, first, second]), x, count);
                // Rules care most about counts that are equal, or that add up to the width.
                let rest = i64::from(width) - count;
                let count = variant.of(&[length, count, rest, rest - 1, length]);
                return self.with(variant.of(&[second, second, second, ShiftRightUnsigned]), shifted, count);
            }
            Shape::TwoConstants => {
                const OPS: &[BinaryOp] = &[Add, Subtract, Multiply, And, Or, Xor];
                let inner = self.with(variant.of(OPS), x, constants[0].bits(ty));
                let outer = if swapped { variant.of(OPS) } else { OPS[count as usize % OPS.len()] };
                return self.with(outer, inner, constants[1].bits(ty));
            }
            Shape::Narrowing if ty == I64 => {
                let low = self.builder.convert(Conversion::Truncate, I32, x);
                return self.builder.convert(variant.of(&[Conversion::ZeroExtend, Conversion::SignExtend]), ty, low);
            }
            Shape::Narrowing => return self.with(And, x, variant.of(&[0xff, 0xffff])),
            Shape::Rotation if variant.below(2) == 0 => {
                let right = self.with(ShiftRightUnsigned, x, i64::from(width) - count);
                (variant.of(&[Or, Xor, Add]), self.with(ShiftLeft, x, count), right)
            }
            Shape::Rotation => {
                let left = self.value(I32, &operands[1]);
                let right = self.builder.compute(Op::Unary(UnaryOp::Negate), &[left], I32);
                let (left, right) = order(left, right);
                (Or, self.builder.binary(ShiftLeft, x, left), self.builder.binary(ShiftRightUnsigned, x, right))
            }
            Shape::ScaledSum => {
                let y = operand(self, 1);
                let (displaced, scaled) = (self.with(Add, x, length), self.with(ShiftLeft, y, count % 5));
                (variant.of(&[Add, Add, Subtract]), displaced, scaled)
            }
            Shape::QuotientAndRemainder => {
                let y = operand(self, 1);
                let divisor = self.divisor(y);
                let ops = variant.of(&[[Divide, Remainder], [DivideUnsigned, RemainderUnsigned]]);
                let [quotient, remainder] = ops.map(|op| self.builder.binary(op, x, divisor));
                (Xor, quotient, remainder)
            }
            Shape::Magnitude => {
                let (zero, negated) =
                    (self.builder.constant(ty, 0), self.builder.compute(Op::Unary(UnaryOp::Negate), &[x], ty));
                let test = self.builder.compare(variant.of(&[Condition::Less, Condition::GreaterOrEqual]), x, zero);
                let (then, otherwise) = order(negated, x);
                return self.builder.select(test, then, otherwise);
            }
        };
        let (first, second) = order(first, second);
        self.builder.binary(op, first, second)
    }

    fn wide_product(&mut self, signed: bool, [_, factors @ ..]: &[Expression; 3]) -> Value {
        let [x, y] = factors.each_ref().map(|factor| {
            let narrow = self.value(I32, factor);
            self.builder.convert(if signed { Conversion::SignExtend } else { Conversion::ZeroExtend }, I64, narrow)
        });
        self.builder.binary(Multiply, x, y)
    }
}
