//! Lowers the loops over arrays that the loop passes look for.

use cortado_ir::BinaryOp::{Add, And, Multiply, Or, Subtract, Xor};
use cortado_ir::Type::{I32, I64};
use cortado_ir::{Access, Alias, Condition, Conversion, Storage, Test, Value};

use super::memory::{GLOBALS, MARK, REGION_BYTES};
use super::plan::{Element, Sweep};
use super::routine::Lowering;

/// Counted from its origin, a counter that does not wrap stays within this.
const FURTHEST: i64 = 15;

impl<'a> Lowering<'a> {
    pub(super) fn sweep(&mut self, plan: &'a Sweep) {
        // A counter that wraps runs on until a check stops it.
        let is_stopped = plan.shortfall.is_some() && plan.elements.iter().any(|element| element.factor != 0);
        let extreme = if plan.step > 0 { i64::from(i32::MAX) - FURTHEST } else { i32::MIN.into() };
        let origin = plan.origin.of(&[0, 0, 0, -7, if is_stopped { extreme } else { 1 }]);
        let [near, far] = plan.bounds.each_ref().map(|bound| self.value(I32, bound));
        let (near, far) = (self.with(And, near, 3), self.with(And, far, FURTHEST));
        let (near, far) = if plan.step > 0 { (near, far) } else { (self.with(Or, near, FURTHEST - 3), far) };
        let [start, limit] = [near, far].map(|bound| self.with(Add, bound, origin));
        let shortfall = plan.shortfall.as_ref().map(|shortfall| self.value(I32, shortfall));
        let [counter, second] = [(); 2].map(|()| self.builder.add_variable(I32));
        self.builder.assign(counter, start);
        let zero = self.builder.constant(I32, 0);
        self.builder.assign(second, zero);

        let [test, body, after] = self.blocks();
        self.builder.jump(if plan.tests_first { test } else { body });
        self.builder.switch_to(test);
        let relation = if plan.includes_limit { Condition::LessOrEqual } else { Condition::Less };
        let current = self.builder.read(counter);
        let goes_on = self.builder.compare(if plan.step > 0 { relation } else { relation.swapped() }, current, limit);
        self.builder.branch(goes_on, body, after);

        self.builder.switch_to(body);
        let current = self.builder.read(counter);
        let positions = [self.with(Subtract, current, origin), self.builder.read(second)];
        for element in &plan.elements {
            self.element(element, positions[usize::from(element.by_second_counter)], shortfall);
        }
        self.counters.push((counter, I32));
        self.body(&plan.body);
        self.counters.pop();
        if plan.polls {
            self.poll(None, false);
        }
        self.advance(counter, plan.step);
        self.advance(second, 1);
        self.builder.jump(test);
        self.builder.switch_to(after);
        if plan.origin.below(2) == 0 {
            let last = self.builder.read(counter);
            self.store_result(MARK, last);
        }
    }

    fn element(&mut self, element: &Element, position: Value, shortfall: Option<Value>) {
        let storage = if element.is_wide && element.factor.abs() < 2 { Storage::I16 } else { Storage::U8 };
        let scale = u8::from(storage == Storage::I16);
        let scaled = self.with(Multiply, position, element.factor);
        // With a check, the offset may take the index below zero.
        let least = if element.factor < 0 { FURTHEST } else { 0 } - i64::from(shortfall.is_some());
        let mut index = self.with(Add, scaled, least + i64::from(element.offset));
        if let Some(shortfall) = shortfall {
            let length = self.with(And, shortfall, (REGION_BYTES >> scale) as i64 - 1);
            self.check(Test::InBounds, &[index, length, index]);
        }
        if self.word() == I64 {
            index = self.builder.convert(Conversion::ZeroExtend, I64, index);
        }
        let access = Access::new(storage, 0, Alias::Class(element.array.below(GLOBALS.len()) as u32)).scaled(scale);
        let (address, old) =
            ([self.address(element.array.of(&GLOBALS), 0), index], self.variable(I32, element.variable));
        if element.stores {
            let value = self.builder.binary(Xor, old, position);
            self.builder.store(access, value, &address);
        } else {
            let (loaded, raised) = (self.builder.load(access, &address), self.with(Multiply, old, 3));
            let sum = self.builder.binary(Add, raised, loaded);
            self.assign(element.variable, sum);
        }
    }
}
