//! The selection rules for comparisons, and for choices by conditional execution.

use cortado_ir::{BinaryOp, Condition, Op, PairOp, Type, UnaryOp, Value};

use super::Arm;
use super::format::InstructionSet;
use super::inst::{Compare, Data, Inst, Opcode, Test};
use super::operand::{Immediate, Operand, Predicate, Shift, ShiftKind};
use crate::codegen::{Comparison, Selector};

impl Selector<'_, Arm> {
    pub(super) fn test(&mut self, condition: Value) -> Test {
        if let Some((Op::Pair(PairOp::Compare(condition)), &[a, b, c, d])) = self.definition(condition) {
            return self.pair_test(condition, [a, b], [c, d]);
        }
        let Comparison { condition, x, y } = self.comparison(condition);
        let (data, holds) = match y {
            Some(y) if self.type_of(x).is_float() => {
                let (ty, lhs, rhs) = (self.type_of(x), self.reg(x), (self.word(y) != Some(0)).then(|| self.reg(y)));
                return Test { compare: Compare::Floats { ty, lhs, rhs }, holds: Predicate::of_floats(condition) };
            }
            Some(y) => self.compare(condition, x, y),
            None => self.compare_with_zero(condition, x),
        };
        Test { compare: Compare::Integers(data), holds }
    }

    fn compare(&mut self, condition: Condition, x: Value, y: Value) -> (Data, Predicate) {
        let has_late_stack_pointer =
            self.set() == InstructionSet::Thumb && matches!(self.definition(y), Some((Op::StackPointer, _)));
        let swaps = self.flexibility(x) > self.flexibility(y) || has_late_stack_pointer;
        let (condition, x, y) = if swaps { (condition.swapped(), y, x) } else { (condition, x, y) };
        let lhs = self.compared_reg(x);
        let Some(constant) = self.word(y) else {
            return (Data::new(Opcode::Compare, lhs, self.operand(y)), Predicate::of_integers(condition));
        };
        let fits = |&(_, constant): &(Condition, u32)| Opcode::Compare.with_immediate(self.set(), constant).is_some();
        let given = (condition, constant);
        let (condition, constant) = [given].into_iter().chain(with_next_constant(given)).find(fits).unwrap_or(given);
        (self.with_constant(Opcode::Compare, lhs, constant), Predicate::of_integers(condition))
    }

    fn compare_with_zero(&mut self, condition: Condition, x: Value) -> (Data, Predicate) {
        let holds = match condition {
            Condition::Less => Predicate::NEGATIVE,
            Condition::GreaterOrEqual => !Predicate::NEGATIVE,
            _ => Predicate::of_integers(condition),
        };
        // `tst` and `teq` have no twins for the masks that `bic` takes.
        let is_easy = |y| self.word(y).is_none_or(|constant| Immediate::new(self.set(), constant).is_some());
        let data = match self.coverable(x).filter(|_| holds.is_about_result()) {
            Some((Op::Binary(BinaryOp::And), &[x, y])) if is_easy(y) => self.operation(Opcode::TestAnd, x, y),
            Some((Op::Binary(BinaryOp::Xor), &[x, y])) if is_easy(y) => self.operation(Opcode::TestXor, x, y),
            _ => Data::new(Opcode::Compare, self.reg(x), Operand::Immediate(Immediate::byte(0))),
        };
        (data, holds)
    }

    fn pair_test(&mut self, condition: Condition, x: [Value; 2], y: [Value; 2]) -> Test {
        let (condition, x, y) = match condition {
            Condition::Greater | Condition::LessOrEqual => (condition.swapped(), y, x),
            _ => (condition, x, y),
        };
        let low = self.operation(Opcode::Compare, x[0], y[0]);
        let compare = if let Condition::Less | Condition::GreaterOrEqual = condition {
            let high = self.operation(Opcode::SubtractWithCarry, x[1], y[1]);
            Compare::SignedPairs { low, high, difference: self.temporary(Type::I32) }
        } else {
            Compare::UnsignedPairs { high: self.operation(Opcode::Compare, x[1], y[1]), low }
        };
        Test { compare, holds: Predicate::of_integers(condition) }
    }

    /// A comparison's result as 1 or 0.
    pub(super) fn truth(&mut self, condition: Value) -> Inst {
        let dst = self.result(condition);
        if let Comparison { condition: Condition::Less, x, y: None } = self.comparison(condition) {
            let sign = Operand::Shifted(self.reg(x), Shift::new(ShiftKind::RightUnsigned, 31));
            return Inst::Data { dst, data: Data::copy(sign) };
        }
        let [then, otherwise] = [1, 0].map(|bit| Data::copy(Operand::Immediate(Immediate::byte(bit))));
        Inst::Select { test: self.test(condition), dst, then, otherwise }
    }

    pub(super) fn choice(&mut self, result: Value, condition: Value, x: Value, y: Value) -> Inst {
        let (dst, can_replace_y) = (self.result(result), self.is_last_use(y));
        if self.type_of(result).is_float() {
            let (then, otherwise) = (self.reg(x), self.reg(y));
            return Inst::FloatSelect { test: self.test(condition), dst, then, otherwise };
        }
        let (mut then, mut otherwise) = (self.arm(x), self.arm(y));
        let mut test = self.test(condition);
        // An arm that only copies a register costs nothing if the result replaces that register.
        if then.source().is_some() && !(otherwise.source().is_some() && can_replace_y) {
            (then, otherwise, test.holds) = (otherwise, then, !test.holds);
        }
        Inst::Select { test, dst, then, otherwise }
    }

    /// One instruction that gives `value`, and need run only if that is chosen.
    fn arm(&mut self, value: Value) -> Data {
        use BinaryOp::{Add, And, Or, Subtract, Xor};
        if let Some(constant) = self.word(value).and_then(|value| Data::constant(self.set(), value)) {
            return constant;
        }
        let Some((op @ (Op::Binary(Add | Subtract | And | Or | Xor) | Op::Unary(UnaryOp::Negate)), operands)) =
            self.coverable(value)
        else {
            return Data::copy(if self.flexibility(value) == 2 { self.operand(value) } else { self.reg(value).into() });
        };
        let dst = self.temporary(Type::I32);
        match self.integer(dst, op, operands).expect("every CPU has these operations") {
            Inst::Data { data, .. } => data,
            other => {
                self.emit(other);
                Data::copy(dst)
            }
        }
    }
}

/// The same comparison, against the constant's neighbour.
fn with_next_constant((condition, constant): (Condition, u32)) -> Option<(Condition, u32)> {
    use Condition::*;
    let (other, step) = match condition {
        Equal | NotEqual => return None,
        Less => (LessOrEqual, -1),
        LessOrEqual => (Less, 1),
        Greater => (GreaterOrEqual, 1),
        GreaterOrEqual => (Greater, -1),
        Below => (BelowOrEqual, -1),
        BelowOrEqual => (Below, 1),
        Above => (AboveOrEqual, 1),
        AboveOrEqual => (Above, -1),
    };
    let signed = constant.cast_signed().checked_add(step).map(i32::cast_unsigned);
    Some((other, if condition.is_unsigned() { constant.checked_add_signed(step) } else { signed }?))
}
