//! Rules for comparisons and for the choices that they control.

use super::Simplifier;
use crate::Condition::{Above, AboveOrEqual, Below, BelowOrEqual, Equal, NotEqual};
use crate::evaluate::compare;
use crate::{BinaryOp, Condition, Conversion, Op, Type, UnaryOp, Value};

impl Simplifier<'_> {
    fn compare(&mut self, condition: Condition, x: Value, y: Value) -> Value {
        self.build(Op::Compare(condition), &[x, y], Type::I32)
    }

    fn compare_with(&mut self, condition: Condition, x: Value, y: i64) -> Value {
        let y = self.constant(self.function.type_of(x), y);
        self.compare(condition, x, y)
    }

    fn truth(&mut self, holds: bool) -> Value {
        self.constant(Type::I32, holds.into())
    }

    /// The opposite of `value`, if that is a comparison that has one.
    pub(super) fn negated_compare(&mut self, value: Value) -> Option<Value> {
        let (condition, x, y) = self.function.as_compare(value)?;
        (condition.is_equality() || !self.function.type_of(x).is_float())
            .then(|| self.compare(condition.negated(), x, y))
    }

    /// The comparison that `condition` denies. An order of floats has no opposite to stand in for that.
    pub(super) fn denied_compare(&self, condition: Value) -> Option<Value> {
        let denied = match self.function.as_compare(condition) {
            Some((Equal, x, y)) if self.function.constant(y) == Some(0) => x,
            _ => self.function.with_constant(BinaryOp::Xor, condition).filter(|&(_, bits)| bits == 1)?.0,
        };
        self.function.as_compare(denied).map(|_| denied)
    }

    pub(super) fn reduce_compare(&mut self, condition: Condition, x: Value, y: Value) -> Option<Value> {
        let ty = self.function.type_of(x);
        if self.function.constant(x).is_some() {
            return Some(self.compare(condition.swapped(), y, x));
        }
        if ty.is_float() {
            return None;
        }
        if x == y {
            return Some(self.truth(compare(condition, ty, 0, 0)));
        }
        if condition.is_equality() && self.are_different_addresses(x, y) {
            return Some(self.truth(condition == NotEqual));
        }
        if let Some(constant) = self.function.constant(y)
            && let Some(value) = self.reduce_compare_with(condition, x, constant, ty)
        {
            return Some(value);
        }
        if let (true, Some(x), Some(y)) = (condition.is_equality(), self.unsigned_byte(x), self.unsigned_byte(y)) {
            return Some(self.compare(condition, x, y));
        }
        let (x, y) = (self.narrow_operand(x)?, self.narrow_operand(y)?);
        Some(self.compare(condition, x, y))
    }

    fn reduce_compare_with(&mut self, condition: Condition, x: Value, y: i64, ty: Type) -> Option<Value> {
        if self.function.is_boolean(x) {
            return match [0, 1].map(|x| compare(condition, ty, x, y)) {
                [false, true] => Some(x),
                [true, false] if (condition, y) == (Equal, 0) => self.negated_compare(x),
                [true, false] => Some(self.compare_with(Equal, x, 0)),
                [always, _] => Some(self.truth(always)),
            };
        }
        // This takes apart a three-way comparison that is tested at once.
        if let Some([choice, first, second]) = self.function.operands_of(Op::Select, x) {
            let is_simple = |&arm: &Value| self.function.constant(arm).is_some() || self.function.is_boolean(arm);
            if [first, second].iter().all(is_simple) {
                let [first, second] = [first, second].map(|arm| self.compare_with(condition, arm, y));
                return Some(self.build(Op::Select, &[choice, first, second], Type::I32));
            }
        }
        match (condition, y) {
            (Below | AboveOrEqual, 0) => Some(self.truth(condition == AboveOrEqual)),
            (Above, 0) => Some(self.compare_with(NotEqual, x, 0)),
            (BelowOrEqual, 0) => Some(self.compare_with(Equal, x, 0)),
            (Equal | NotEqual, _) if ty.is_integer() && self.has_one_use(x) => self.reduce_equality(condition, x, y),
            _ => None,
        }
    }

    fn reduce_equality(&mut self, condition: Condition, x: Value, y: i64) -> Option<Value> {
        let (op, first, second) = self.function.as_binary(x)?;
        Some(match (op, self.function.constant(second)) {
            (BinaryOp::Add, Some(addend)) => self.compare_with(condition, first, y.wrapping_sub(addend)),
            (BinaryOp::Subtract | BinaryOp::Xor, _) if y == 0 => self.compare(condition, first, second),
            (BinaryOp::Remainder, Some(divisor)) if y == 0 && divisor > 0 && divisor.count_ones() == 1 => {
                let low_bits = self.binary_with(BinaryOp::And, first, divisor - 1);
                self.compare_with(condition, low_bits, 0)
            }
            _ => return None,
        })
    }

    /// The byte whose sign extension is `value`, if nothing else needs that. Equal bytes have equal signs.
    fn unsigned_byte(&self, value: Value) -> Option<Value> {
        let [byte] = self.function.operands_of(Op::Unary(UnaryOp::SignExtend8), value)?;
        (self.has_one_use(value) && self.function.possible_ones(byte) <= 0xff).then_some(byte)
    }

    /// The `i32` whose sign extension is `value`. Extension keeps both orders.
    fn narrow_operand(&mut self, value: Value) -> Option<Value> {
        let inst = self.function.defining_inst(value).filter(|_| self.function.type_of(value) == Type::I64)?;
        match inst.op {
            Op::Convert(Conversion::SignExtend) => Some(inst.operands[0]),
            Op::Convert(Conversion::ZeroExtend) => Some(inst.operands[0]).filter(|&x| self.function.is_non_negative(x)),
            Op::Constant(bits) if Type::I32.wrap(bits) == bits => Some(self.constant(Type::I32, bits)),
            _ => None,
        }
    }

    fn are_different_addresses(&self, x: Value, y: Value) -> bool {
        let function = &*self.function;
        // The end of one datum may be the start of the next.
        let is_inside =
            |(symbol, offset): (_, i32)| self.module.data.get(&symbol).is_some_and(|data| (offset as u32) < data.size);
        match function.as_address(x).zip(function.as_address(y)) {
            Some((x, y)) => x != y && (x.0 == y.0 || (is_inside(x) && is_inside(y))),
            None => function.is_never_null(x) && function.constant(y) == Some(0),
        }
    }

    pub(super) fn reduce_select(&mut self, condition: Value, x: Value, y: Value) -> Option<Value> {
        let ty = self.function.type_of(x);
        if let Some(bits) = self.function.constant(condition) {
            return Some(if bits != 0 { x } else { y });
        }
        if let Some(denied) = self.denied_compare(condition) {
            return Some(self.build(Op::Select, &[denied, y, x], ty));
        }
        match (ty, self.function.constant(x), self.function.constant(y)) {
            _ if x == y => Some(x),
            (Type::I32, Some(1), Some(0)) => Some(self.compare_with(NotEqual, condition, 0)),
            (Type::I32, Some(0), Some(1)) => Some(self.compare_with(Equal, condition, 0)),
            _ => self.combine_comparisons(condition, x, y),
        }
    }

    /// `a < b ? 1 : a == b` is `a <= b`: a choice among comparisons of two integers is one comparison.
    fn combine_comparisons(&mut self, condition: Value, x: Value, y: Value) -> Option<Value> {
        let (_, a, b) = self.function.as_compare(condition)?;
        // A truth table has an entry for each of `a < b`, `a == b` and `a > b`.
        let table_of = |is| [-1, 0, 1].map(|difference| compare(is, Type::I32, difference, 0));
        let table = |value| match (self.function.as_compare(value), self.function.constant(value)) {
            (Some((is, ..)), _) if is.is_unsigned() || !self.function.type_of(a).is_integer() => None,
            (Some((is, first, second)), _) if (first, second) == (a, b) => Some(table_of(is)),
            (_, Some(bit @ (0 | 1))) if self.function.type_of(value) == Type::I32 => Some([bit == 1; 3]),
            _ => None,
        };
        let (choice, x, y) = (table(condition)?, table(x)?, table(y)?);
        let wanted = [0, 1, 2].map(|case| if choice[case] { x[case] } else { y[case] });
        let mut conditions = [Equal, Condition::Less, Condition::Greater].into_iter().flat_map(|is| [is, is.negated()]);
        Some(match conditions.find(|&is| table_of(is) == wanted) {
            Some(is) => self.compare(is, a, b),
            None => self.truth(wanted[0]),
        })
    }
}
