//! Lowers branches, loops and handlers.

use std::collections::BTreeMap;

use cortado_ir::Type::{I32, I64};
use cortado_ir::{Access, Alias, BinaryOp, Block, Condition, Storage, Terminator, UnaryOp, Value, Variable};

use super::memory::MARK;
use super::plan::{Body, Escape, Knot, Loop, Pick, Switch, Test, Walk};
use super::routine::Lowering;

/// How many knots of a tangle run before it is left.
const TANGLE_STEPS: i64 = 6;

/// Where a loop's counter goes. The loop goes on while the counter has `relation` to `limit`.
struct Course {
    start: Value,
    step: i64,
    relation: Condition,
    limit: Value,
}

impl<'a> Lowering<'a> {
    pub(super) fn test(&mut self, test: &'a Test) -> Value {
        let expression = match test {
            Test::New(expression) => expression,
            Test::Again(pick) if self.earlier_tests.is_empty() => return self.variable(I32, *pick),
            Test::Again(pick) => pick.of(&self.earlier_tests),
        };
        self.earlier_tests.push(expression);
        self.value(I32, expression)
    }

    pub(super) fn blocks<const N: usize>(&mut self) -> [Block; N] {
        std::array::from_fn(|_| self.builder.add_block())
    }

    /// Fills `block` with `body`, and a jump to `next`.
    fn arm(&mut self, block: Block, body: &'a Body, next: Block) {
        self.builder.switch_to(block);
        self.body(body);
        self.builder.jump(next);
    }

    /// Ends the current block with a branch, and goes on where the condition holds.
    fn proceed_if(&mut self, condition: Value, otherwise: Block) {
        let then = self.builder.add_block();
        self.builder.branch(condition, then, otherwise);
        self.builder.switch_to(then);
    }

    pub(super) fn only_if(&mut self, condition: Value, lower: impl FnOnce(&mut Self)) {
        let after = self.builder.add_block();
        self.proceed_if(condition, after);
        lower(self);
        self.builder.jump(after);
        self.builder.switch_to(after);
    }

    pub(super) fn choice(&mut self, test: &'a Test, arms: &'a [Body; 2]) {
        let condition = self.test(test);
        // A hint must change nothing, even where it is wrong.
        let then = if arms[0].len() == 3 { self.builder.add_cold_block() } else { self.builder.add_block() };
        let [otherwise, after] = self.blocks();
        self.builder.branch(condition, then, otherwise);
        self.arm(then, &arms[0], after);
        self.arm(otherwise, &arms[1], after);
        self.builder.switch_to(after);
    }

    pub(super) fn escape(&mut self, test: &'a Test, escape: &Escape) {
        if matches!(escape, Escape::Break(_) | Escape::Continue(_)) && self.loops.is_empty() {
            return;
        }
        let (condition, after) = (self.test(test), self.builder.add_block());
        self.proceed_if(condition, after);
        match escape {
            Escape::Return(value) => self.give(value),
            Escape::Continue(pick) => self.builder.jump(pick.of(&self.loops)[0]),
            Escape::Break(pick) => self.builder.jump(pick.of(&self.loops)[1]),
            Escape::Throw(code) => {
                let code = self.value(I32, code);
                self.builder.call(self.symbol("throw"), &[code], None);
            }
        }
        self.builder.switch_to(after);
    }

    pub(super) fn switch(&mut self, switch: &'a Switch) {
        let mut value = self.value(I32, &switch.value);
        let mut key = switch.first_key.bits(I32) as i32;
        if switch.byte.is_some() {
            key = (key as i8).into();
        }
        let blocks: Vec<_> = switch.arms.iter().map(|_| self.builder.add_block()).collect();
        let mut cases = BTreeMap::new();
        for &(gap, arm) in &switch.keys {
            cases.insert(key, arm.of(&blocks));
            key = key.wrapping_add(gap);
        }
        if let Some((aim, (&first, &last))) = switch.aim.zip(cases.keys().next().zip(cases.keys().next_back())) {
            let any = aim.among(cases.keys().copied()).unwrap_or(first);
            value = self.with(BinaryOp::And, value, 3);
            value = self.with(BinaryOp::Add, value, aim.of(&[first, last, any]).wrapping_sub(1).into());
        }
        value = match switch.byte {
            Some(true) => self.builder.unary(UnaryOp::SignExtend8, value),
            Some(false) => self.with(BinaryOp::And, value, 0xff),
            None => value,
        };
        let edges = cases.values().chain([&blocks[0]]).map(|&block| block.into()).collect();
        self.builder.terminate(Terminator::Switch { value, keys: cases.into_keys().collect(), edges });
        let after = self.builder.add_block();
        for (index, (body, falls_through)) in switch.arms.iter().enumerate() {
            self.builder.switch_to(blocks[index]);
            if switch.marked {
                let number = self.builder.constant(I32, index as i64 + 1);
                self.store_result(MARK, number);
            }
            self.body(body);
            self.builder.jump(*blocks.get(index + 1).filter(|_| *falls_through).unwrap_or(&after));
        }
        self.builder.switch_to(after);
    }

    pub(super) fn counted_loop(&mut self, plan: &'a Loop) {
        use Condition::{Above, Below, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
        let ty = if plan.is_wide { I64 } else { I32 };
        let relations = match plan.step {
            0.. => [Less, Less, NotEqual, LessOrEqual, Below],
            _ => [Greater, Greater, NotEqual, GreaterOrEqual, Above],
        };
        let (start, count) = (self.builder.constant(ty, plan.start.bits(ty)), self.value(ty, &plan.count));
        let count = self.with(BinaryOp::And, count, 3);
        let count = self.with(BinaryOp::Add, count, (!plan.tests_first).into());
        let distance = self.with(BinaryOp::Multiply, count, plan.step);
        let limit = self.builder.binary(BinaryOp::Add, start, distance);
        let course = Course { start, step: plan.step, relation: plan.relation.of(&relations), limit };
        self.repeat(course, plan.tests_first, |this, _| this.body(&plan.body));
    }

    /// The counter stays between 0 and 3.
    pub(super) fn walk(&mut self, plan: &'a Walk) {
        let ty = if plan.counts_in_words { self.word() } else { I32 };
        let [least, greatest] = plan.bounds.each_ref().map(|bound| self.value(ty, bound));
        let (least, greatest) = (self.with(BinaryOp::And, least, 1), self.with(BinaryOp::And, greatest, 3));
        let (start, relation, last) =
            if plan.step > 0 { (least, Condition::Less, greatest) } else { (greatest, Condition::Greater, least) };
        let limit = self.with(BinaryOp::Add, last, plan.step.signum());
        let arrays: Vec<_> = plan.arrays.iter().map(|array| self.first_element(array)).collect();
        self.repeat(Course { start, step: plan.step, relation, limit }, true, |this, counter| {
            for (array, first) in plan.arrays.iter().zip(arrays) {
                for visit in &array.visits {
                    let lower = |this: &mut Self| this.visit(array.ty, first, counter, visit);
                    match visit.guard.as_ref().map(|guard| this.test(guard)) {
                        Some(condition) => this.only_if(condition, lower),
                        None => lower(this),
                    }
                }
            }
            this.body(&plan.body);
        });
    }

    /// `lower` is given the counter's value.
    fn repeat(&mut self, course: Course, tests_first: bool, lower: impl FnOnce(&mut Self, Value)) {
        let ty = self.type_of(course.start);
        let counter = self.builder.add_variable(ty);
        self.builder.assign(counter, course.start);

        let [test, body, step, after] = self.blocks();
        self.builder.jump(if tests_first { test } else { body });
        self.builder.switch_to(test);
        let current = self.builder.read(counter);
        let goes_on = self.builder.compare(course.relation, current, course.limit);
        self.builder.branch(goes_on, body, after);

        self.counters.push((counter, ty));
        self.loops.push([step, after]);
        self.builder.switch_to(body);
        let current = self.builder.read(counter);
        lower(self, current);
        self.builder.jump(step);
        self.loops.pop();
        self.counters.pop();

        self.builder.switch_to(step);
        self.advance(counter, course.step);
        self.builder.jump(test);
        self.builder.switch_to(after);
    }

    pub(super) fn tangle(&mut self, test: &'a Test, knots: &'a [Knot]) {
        let (counter, steps) = (self.builder.add_variable(I32), self.builder.constant(I32, TANGLE_STEPS));
        self.builder.assign(counter, steps);
        let blocks: Vec<_> = knots.iter().map(|_| self.builder.add_block()).collect();
        let (condition, after) = (self.test(test), self.builder.add_block());
        self.builder.branch(condition, blocks[0], blocks[blocks.len() - 1]);
        self.counters.push((counter, I32));
        for (knot, &block) in knots.iter().zip(&blocks) {
            self.builder.switch_to(block);
            self.body(&knot.body);
            let left = self.advance(counter, -1);
            self.proceed_if(left, after);
            let (condition, [then, otherwise]) = (self.test(&knot.test), knot.targets.map(|pick| pick.of(&blocks)));
            self.builder.branch(condition, then, otherwise);
        }
        self.counters.pop();
        self.builder.switch_to(after);
    }

    pub(super) fn advance(&mut self, counter: Variable, step: i64) -> Value {
        let current = self.builder.read(counter);
        let next = self.with(BinaryOp::Add, current, step);
        self.builder.assign(counter, next);
        next
    }

    pub(super) fn attempt(&mut self, body: &'a Body, recovery: &'a Body) {
        let [handler, after] = self.blocks();
        let outer = self.handler.replace(handler);
        self.builder.set_handler(self.handler);
        self.body(body);
        self.builder.jump(after);
        self.handler = outer;
        self.builder.set_handler(outer);

        self.builder.switch_to(handler);
        let exception = self.address("exception", 0);
        let code = self.builder.load(Access::new(Storage::Whole(I32), 0, Alias::Any), &[exception]);
        self.assign(Pick(body.len() as u16), code);
        self.arm(handler, recovery, after);
        self.builder.switch_to(after);
    }
}
