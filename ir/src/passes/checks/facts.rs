//! What is known about values at one place, and what follows from it.
//!
//! There are three kinds of fact: an integer's range, that a value is not zero, and a relation
//! between two values. Facts are taken back in the reverse of the order that they were learnt.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::range::Range;
use crate::Condition::{
    Above, AboveOrEqual, Below, BelowOrEqual, Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual,
};
use crate::{BinaryOp, Condition, Function, Test, Value};

/// How many of a value's latest relations a proof tries, and how many steps it may chain.
const RELATIONS_TRIED: usize = 6;
const PROOF_DEPTH: u32 = 3;

pub(super) struct Facts<'a> {
    function: &'a Function,
    ranges: SecondaryMap<Value, Range>,
    not_zero: EntitySet<Value>,
    /// `(condition, y)` under `x` says that `x condition y` holds.
    relations: SecondaryMap<Value, Vec<(Condition, Value)>>,
    history: Vec<Change>,
}

enum Change {
    Range(Value, Range),
    NotZero(Value),
    Relation(Value),
}

impl<'a> Facts<'a> {
    pub(super) fn new(function: &'a Function) -> Self {
        let ranges = SecondaryMap::with_default(Range::new(i64::MIN, i64::MAX));
        Self { function, ranges, not_zero: EntitySet::new(), relations: SecondaryMap::new(), history: Vec::new() }
    }

    /// A point to [`forget`](Self::forget) back to.
    pub(super) fn mark(&self) -> usize {
        self.history.len()
    }

    pub(super) fn forget(&mut self, mark: usize) {
        for change in self.history.drain(mark..).rev() {
            match change {
                Change::Range(value, range) => self.ranges[value] = range,
                Change::NotZero(value) => drop(self.not_zero.remove(value)),
                Change::Relation(value) => drop(self.relations[value].pop()),
            }
        }
    }

    pub(super) fn learn_range(&mut self, value: Value, range: Range) {
        let old = self.ranges[value];
        self.ranges[value] = old.intersection(range);
        self.history.push(Change::Range(value, old));
    }

    pub(super) fn learn_not_zero(&mut self, value: Value) {
        if self.not_zero.insert(value) {
            self.history.push(Change::NotZero(value));
        }
        self.exclude(value, 0);
    }

    fn exclude(&mut self, value: Value, number: i64) {
        let Range { low, high } = self.range(value);
        if low < high && (number == low || number == high) {
            self.learn_range(value, Range::new(low + i64::from(number == low), high - i64::from(number == high)));
        }
    }

    pub(super) fn learn_test(&mut self, test: Test, operands: &[Value]) {
        match test {
            Test::NotNull | Test::NotZero => self.learn_outcome(operands[0], true),
            Test::InBounds => {
                self.learn_range(operands[1], Range::NOT_NEGATIVE);
                self.learn(Below, operands[0], operands[1]);
            }
            Test::StackRoom(_) => {}
        }
    }

    /// Learns that `condition` is not zero, or that it is.
    pub(super) fn learn_outcome(&mut self, condition: Value, holds: bool) {
        match self.function.as_compare(condition) {
            Some((is, x, y)) if !self.function.type_of(x).is_float() => {
                self.learn(if holds { is } else { is.negated() }, x, y)
            }
            _ => {}
        }
        if holds { self.learn_not_zero(condition) } else { self.learn_range(condition, Range::new(0, 0)) }
    }

    /// Learns that `x condition y` holds, of values that are not floats.
    pub(super) fn learn(&mut self, condition: Condition, x: Value, y: Value) {
        let (left, right) = (self.range(x), self.range(y));
        match condition {
            Greater | GreaterOrEqual | Above | AboveOrEqual => return self.learn(condition.swapped(), y, x),
            Below | BelowOrEqual if right.low >= 0 => {
                self.learn_range(x, Range::NOT_NEGATIVE);
                return self.learn(if condition == Below { Less } else { LessOrEqual }, x, y);
            }
            Below | BelowOrEqual => {}
            Less | LessOrEqual => {
                let gap = i64::from(condition == Less);
                self.learn_range(x, Range::new(left.low, right.high.saturating_sub(gap)));
                self.learn_range(y, Range::new(left.low.saturating_add(gap), right.high));
            }
            Equal => {
                self.learn_range(x, right);
                self.learn_range(y, left);
            }
            NotEqual => match right.only() {
                Some(0) => self.learn_not_zero(x),
                Some(number) => self.exclude(x, number),
                None => {}
            },
        }
        for (value, relation) in [(x, (condition, y)), (y, (condition.swapped(), x))] {
            if self.function.constant(value).is_none() {
                self.relations[value].push(relation);
                self.history.push(Change::Relation(value));
            }
        }
    }

    /// The range of an integer. Of a reference, it tells only whether that is null.
    pub(super) fn range(&self, value: Value) -> Range {
        self.range_within(value, 2)
    }

    /// More may be known of the operands now than where the value was defined.
    fn range_within(&self, value: Value, depth: u32) -> Range {
        let ty = self.function.type_of(value);
        let known = self.ranges[value].intersection(Range::all(ty));
        let inst = self
            .function
            .defining_inst(value)
            .filter(|inst| inst.operands.is_empty() || (depth > 0 && ty.is_integer()));
        let derived = inst
            .and_then(|inst| Range::of_result(inst, ty, |index| self.range_within(inst.operands[index], depth - 1)));
        derived.map_or(known, |derived| derived.intersection(known))
    }

    pub(super) fn is_not_zero(&self, value: Value) -> bool {
        self.not_zero.contains(value) || self.function.is_never_null(value) || !self.range(value).contains(0)
    }

    pub(super) fn proves_test(&self, test: Test, operands: &[Value]) -> bool {
        match test {
            Test::NotNull | Test::NotZero => self.decide(operands[0]) == Some(true),
            Test::InBounds => self.proves(Below, operands[0], operands[1]),
            Test::StackRoom(_) => false,
        }
    }

    /// Whether a truth value is known.
    pub(super) fn decide(&self, condition: Value) -> Option<bool> {
        match self.function.as_compare(condition) {
            _ if self.not_zero.contains(condition) => Some(true),
            _ if let Some(number) = self.range(condition).only() => Some(number != 0),
            Some((_, x, _)) if self.function.type_of(x).is_float() => None,
            Some((is, x, y)) if self.proves(is, x, y) => Some(true),
            Some((is, x, y)) => self.proves(is.negated(), x, y).then_some(false),
            None => self.is_not_zero(condition).then_some(true),
        }
    }

    /// Whether `x condition y` follows, for values that are not floats.
    pub(super) fn proves(&self, condition: Condition, x: Value, y: Value) -> bool {
        let is_integer = self.function.type_of(x).is_integer();
        let at_most = |x, y, slack| is_integer && self.is_at_most(x, y, slack, PROOF_DEPTH);
        self.latest_relations(x).any(|relation| relation == (condition, y))
            || match condition {
                Greater | GreaterOrEqual | Above | AboveOrEqual => self.proves(condition.swapped(), y, x),
                Less => at_most(x, y, -1),
                LessOrEqual => at_most(x, y, 0),
                Below | BelowOrEqual => self.range(x).low >= 0 && at_most(x, y, -i128::from(condition == Below)),
                Equal => self.range(x).only().is_some_and(|number| self.range(y).only() == Some(number)),
                NotEqual => {
                    (self.range(y).only() == Some(0) && self.is_not_zero(x)) || at_most(x, y, -1) || at_most(y, x, -1)
                }
            }
    }

    fn latest_relations(&self, value: Value) -> impl Iterator<Item = (Condition, Value)> {
        self.relations[value].iter().rev().take(RELATIONS_TRIED).copied()
    }

    /// Whether `x <= y + slack`, in arithmetic that does not wrap.
    fn is_at_most(&self, x: Value, y: Value, slack: i128, depth: u32) -> bool {
        if x == y {
            return slack >= 0;
        }
        let (left, right) = (self.range(x), self.range(y));
        let [surely, possibly] =
            [(left.high, right.low), (left.low, right.high)].map(|(x, y)| i128::from(x) <= i128::from(y) + slack);
        if surely || !possibly || depth == 0 {
            return surely;
        }
        let through = |(bound, excess): (Value, i128)| self.is_at_most(bound, y, slack - excess, depth - 1);
        let related = self.latest_relations(x).filter_map(|(condition, other)| match condition {
            Less => Some((other, -1)),
            LessOrEqual | Equal => Some((other, 0)),
            _ => None,
        });
        self.upper_bound(x).into_iter().chain(related).any(through)
            || self.lower_bound(y).is_some_and(|(bound, excess)| self.is_at_most(x, bound, slack + excess, depth - 1))
    }

    /// An operand and a number whose sum is at least `value`.
    fn upper_bound(&self, value: Value) -> Option<(Value, i128)> {
        let (op, x, y) = self.function.as_binary(value)?;
        let (left, right) = (self.range(x), self.range(y));
        // Wrapping past the greatest integer only makes a result smaller, so that needs no test.
        let least = i128::from(Range::all(self.function.type_of(value)).low);
        match op {
            BinaryOp::Add if i128::from(left.low) + i128::from(right.low) >= least => Some((x, right.high.into())),
            BinaryOp::Subtract if i128::from(left.low) - i128::from(right.high) >= least => {
                Some((x, -i128::from(right.low)))
            }
            BinaryOp::And if right.low >= 0 => Some((y, 0)),
            BinaryOp::Remainder | BinaryOp::RemainderUnsigned if right.low >= 0 => Some((y, -1)),
            BinaryOp::And | BinaryOp::ShiftRight | BinaryOp::ShiftRightUnsigned | BinaryOp::DivideUnsigned
                if left.low >= 0 =>
            {
                Some((x, 0))
            }
            _ => None,
        }
    }

    /// An operand and a number whose sum is at most `value`.
    fn lower_bound(&self, value: Value) -> Option<(Value, i128)> {
        let (BinaryOp::Add, x, y) = self.function.as_binary(value)? else { return None };
        let (left, right) = (self.range(x), self.range(y));
        let greatest = Range::all(self.function.type_of(value)).high;
        (i128::from(left.high) + i128::from(right.high) <= greatest.into()).then_some((x, right.low.into()))
    }
}
