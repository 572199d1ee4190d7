//! The selection rules for comparisons, and for the branches and choices that depend on them.
//!
//! Integers have no flags: a comparison gives an ordinary value, unless a branch can make it alone.

use cortado_ir::{Condition, Op, PairOp, Type, Value};

use super::Mips;
use super::inst::{Inst, Operation};
use super::opcodes::Opcode::*;
use super::registers::ZERO;
use crate::codegen::{Comparison, Constant, Reg, Selector};

/// What a condition can be told from.
enum Evidence {
    /// An operation, yet to be emitted, that gives 1 or 0.
    Bit(Operation),
    /// A register that is zero or not.
    NotZero(Reg),
    /// A comparison, yet to be emitted, that sets the FPU's flag.
    Flag(Operation),
}

impl Selector<'_, Mips> {
    /// A branch that is taken if `condition` holds.
    pub(super) fn test(&mut self, condition: Value) -> Inst {
        if let Some(branch) = self.direct_branch(condition) {
            return branch.into();
        }
        match self.evidence(condition) {
            (Evidence::Bit(bit), is_inverted) => Bne.on([self.evaluate(bit)]).inverted_if(is_inverted).into(),
            (Evidence::NotZero(tested), is_inverted) => Bne.on([tested]).inverted_if(is_inverted).into(),
            (Evidence::Flag(compare), is_inverted) => Inst::Chained(compare, Bc1t.on([]).inverted_if(is_inverted)),
        }
    }

    fn direct_branch(&mut self, condition: Value) -> Option<Operation> {
        use Condition::*;
        let is_pair = matches!(self.definition(condition), Some((Op::Pair(PairOp::Compare(_)), _)));
        let Comparison { condition, x, y } = self.comparison(condition);
        if is_pair || self.type_of(x).is_float() {
            return None;
        }
        let opcode = match (condition, y.map_or(Some(0), |y| self.constant(y))) {
            (Less, Some(0)) | (LessOrEqual, Some(-1)) => Bltz,
            (Less, Some(1)) | (LessOrEqual, Some(0)) => Blez,
            (Greater, Some(0)) | (GreaterOrEqual, Some(1)) => Bgtz,
            (Greater, Some(-1)) | (GreaterOrEqual, Some(0)) => Bgez,
            (Above, Some(0)) | (AboveOrEqual, Some(1)) => Bne,
            (Below, Some(1)) | (BelowOrEqual, Some(0)) => Beq,
            (Equal | NotEqual, _) => {
                let sides = [self.source(x), y.map_or(ZERO, |y| self.source(y))];
                return Some(Beq.on(sides).inverted_if(condition == NotEqual));
            }
            _ => return None,
        };
        Some(opcode.on([self.source(x)]))
    }

    /// A comparison's result as 1 or 0.
    pub(super) fn truth(&mut self, condition: Value) -> Inst {
        match self.evidence(condition) {
            (Evidence::Bit(bit), false) => bit.into(),
            (Evidence::Bit(bit), true) => Xori.with(self.evaluate(bit), 1).into(),
            (Evidence::NotZero(tested), false) => Sltu.on([ZERO, tested]).into(),
            (Evidence::NotZero(tested), true) => Sltiu.with(tested, 1).into(),
            (Evidence::Flag(compare), is_inverted) => {
                let one = self.materialize(Constant::Bits(Type::I32, 1));
                Inst::Chained(compare, Movf.on([ZERO]).keeping(one).inverted_if(is_inverted))
            }
        }
    }

    /// A conditional move over whichever of the two values is cheaper to lose.
    pub(super) fn choose(&mut self, condition: Value, then: Value, otherwise: Value) -> Inst {
        let (evidence, is_inverted) = self.evidence(condition);
        let cost = |value| match self.constant::<i64>(value) {
            _ if self.is_zero(value) => 2,
            Some(_) => u8::from(self.hoists_constants()),
            None => u8::from(!self.is_last_use(value)),
        };
        let keeps_then = cost(then) < cost(otherwise);
        let (moved, kept) = if keeps_then { (otherwise, then) } else { (then, otherwise) };
        let (ty, moved, kept) = (self.type_of(then), self.source(moved), self.reg(kept));
        let [if_set, if_not_zero] = if ty.is_float() { [FloatMovt, FloatMovn] } else { [Movt, Movn] };
        let finish = |operation: Operation| operation.keeping(kept).of(ty).inverted_if(is_inverted != keeps_then);
        match evidence {
            Evidence::Bit(bit) => finish(if_not_zero.on([moved, self.evaluate(bit)])).into(),
            Evidence::NotZero(tested) => finish(if_not_zero.on([moved, tested])).into(),
            Evidence::Flag(compare) => Inst::Chained(compare, finish(if_set.on([moved]))),
        }
    }

    /// The evidence for `condition`, and whether it says the opposite.
    fn evidence(&mut self, condition: Value) -> (Evidence, bool) {
        if let Some((Op::Pair(PairOp::Compare(condition)), &[a, b, c, d])) = self.definition(condition) {
            return self.compare_pairs(condition, [a, b], [c, d]);
        }
        let Comparison { condition, x, y } = self.comparison(condition);
        let is_equal = condition == Condition::Equal;
        let (is_swapped, is_inverted) = as_less(condition);
        let less = if condition.is_unsigned() { Sltu } else { Slt };
        match y {
            Some(y) if self.type_of(x).is_float() => {
                (Evidence::Flag(self.compare_floats(condition, x, y)), condition == Condition::NotEqual)
            }
            None if condition.is_equality() => (Evidence::NotZero(self.source(x)), is_equal),
            Some(y) if condition.is_equality() => (Evidence::NotZero(self.difference(x, y)), is_equal),
            None => {
                let x = self.source(x);
                (Evidence::Bit(less.on(if is_swapped { [ZERO, x] } else { [x, ZERO] })), is_inverted)
            }
            Some(y) => {
                // Only the right side can be an immediate, but `y < x` is the opposite of `x < y + 1`.
                let next = self.constant::<i16>(y).filter(|&y| is_swapped && y != -1).and_then(|y| y.checked_add(1));
                if let Some(next) = next {
                    let less = if condition.is_unsigned() { Sltiu } else { Slti };
                    return (Evidence::Bit(less.with(self.source(x), next)), !is_inverted);
                }
                let (x, y) = if is_swapped { (y, x) } else { (x, y) };
                let x = self.source(x);
                (Evidence::Bit(self.less(!condition.is_unsigned(), x, y)), is_inverted)
            }
        }
    }

    /// The order of the high halves, or that of the low ones if those are equal.
    fn compare_pairs(&mut self, condition: Condition, x: [Value; 2], y: [Value; 2]) -> (Evidence, bool) {
        let high_difference = self.difference(x[1], y[1]);
        if condition.is_equality() {
            let either = Or.on([self.difference(x[0], y[0]), high_difference]);
            return (Evidence::NotZero(self.evaluate(either)), condition == Condition::Equal);
        }
        let (is_swapped, is_inverted) = as_less(condition);
        let (x, y) = if is_swapped { (y, x) } else { (x, y) };
        let [low, high] = [(0, false), (1, !condition.is_unsigned())].map(|(half, is_signed)| {
            let x = self.source(x[half]);
            let less = self.less(is_signed, x, y[half]);
            self.evaluate(less)
        });
        (Evidence::Bit(Movz.on([low, high_difference]).keeping(high)), is_inverted)
    }

    /// A register that is zero exactly when `x` equals `y`.
    fn difference(&mut self, x: Value, y: Value) -> Reg {
        let (x, y) = self.constant_last(x, y);
        let is_negative = self.constant::<i16>(y).is_some_and(|y| y < 0);
        self.unless_zero(if is_negative { Self::subtract } else { Self::exclusive_or }, x, y)
    }

    /// `x < y`, as 1 or 0. An immediate has its sign extended even for an unsigned comparison.
    pub(super) fn less(&mut self, is_signed: bool, x: Reg, y: Value) -> Operation {
        let [on_registers, immediate] = if is_signed { [Slt, Slti] } else { [Sltu, Sltiu] };
        match self.constant::<i16>(y) {
            Some(value) => immediate.with(x, value),
            None => on_registers.on([x, self.source(y)]),
        }
    }
}

/// Whether to swap the sides, and then whether to invert the answer, to make an order into "less".
fn as_less(condition: Condition) -> (bool, bool) {
    match condition {
        Condition::Greater | Condition::Above => (true, false),
        Condition::LessOrEqual | Condition::BelowOrEqual => (true, true),
        Condition::GreaterOrEqual | Condition::AboveOrEqual => (false, true),
        _ => (false, false),
    }
}
