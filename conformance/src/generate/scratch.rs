//! Lowers work on objects that seldom leave their routine.

use cortado_ir::Storage::{self, I8, I16, U8, Whole};
use cortado_ir::Type::{F64, I32, I64, Ref};
use cortado_ir::{Access, Alias, Op, Value, Variable};

use super::memory::{Class, MARK};
use super::plan::{Expression, Pick, Scratch, ScratchStep};
use super::routine::Lowering;
use crate::harness::object::{LINKS, PAYLOAD};

/// The last overlaps the first.
const FIELDS: &[(Storage, i32)] = &[
    (Whole(I32), PAYLOAD),
    (Whole(I32), PAYLOAD + 4),
    (Whole(I32), PAYLOAD + 4),
    (I8, PAYLOAD + 8),
    (U8, PAYLOAD + 8),
    (Whole(I64), PAYLOAD + 16),
    (Whole(F64), PAYLOAD + 24),
    (Whole(Ref), LINKS),
    (I16, PAYLOAD + 2),
];

/// The functions of `helpers.cir` that take an object and give it back.
const BORROWERS: &[&str] = &["pass", "pass", "hold", "show", "release"];

fn field(pick: Pick) -> Access {
    let (storage, offset) = pick.of(FIELDS);
    Access::new(storage, offset, Alias::Class(if offset == LINKS { Class::Links } else { Class::Payloads } as u32))
}

impl<'a> Lowering<'a> {
    pub(super) fn scratch(&mut self, plan: &'a Scratch) {
        let objects = [(); 2].map(|()| self.builder.add_variable(Ref));
        objects.into_iter().for_each(|object| self.renew(object));
        let (turns, [top, after]) = (self.builder.add_variable(I32), self.blocks());
        let count = self.builder.constant(I32, 1 + i64::from(plan.repeats));
        self.builder.assign(turns, count);
        self.builder.jump(top);
        self.builder.switch_to(top);
        for (position, (second, test, step)) in plan.steps.iter().enumerate() {
            let objects = if *second { [objects[1], objects[0]] } else { objects };
            match test.as_ref().map(|test| self.test(test)) {
                Some(condition) => self.only_if(condition, |this| this.scratch_step(step, objects, position)),
                None => self.scratch_step(step, objects, position),
            }
        }
        let left = self.advance(turns, -1);
        if plan.repeats {
            self.builder.branch(left, top, after)
        } else {
            self.builder.jump(after)
        }
        self.builder.switch_to(after);
    }

    fn scratch_step(&mut self, step: &ScratchStep, [own, other]: [Variable; 2], position: usize) {
        let object = self.builder.read(own);
        match *step {
            ScratchStep::Load(pick, variable) => {
                let value = self.builder.load(field(pick), &[object]);
                self.store_result(MARK - position, value);
                self.assign(variable, value);
            }
            ScratchStep::Renew(pick, ref value) => {
                self.renew(own);
                let object = self.builder.read(own);
                self.fill(object, pick, value);
            }
            ScratchStep::Store(pick, ref value) => self.fill(object, pick, value),
            ScratchStep::Share => {
                let shared = self.builder.read(other);
                self.builder.assign(own, shared);
            }
            ScratchStep::Collect => _ = self.builder.call(self.symbol("collect"), &[], None),
            ScratchStep::Hold(pick) => {
                self.lock(object, true);
                self.builder.call(self.symbol(pick.of(BORROWERS)), &[object], Some(Ref));
                self.lock(object, false);
            }
            ScratchStep::Lend(pick) => {
                let given = self.builder.call(self.symbol(pick.of(BORROWERS)), &[object], Some(Ref));
                self.builder.assign(own, given.expect("it has a result"));
            }
            ScratchStep::Lock(takes) => self.lock(object, takes),
            ScratchStep::Publish(variable) => self.assign(variable, object),
        }
    }

    fn lock(&mut self, object: Value, takes: bool) {
        self.builder.call(self.symbol(if takes { "lock" } else { "unlock" }), &[object], None);
    }

    fn renew(&mut self, variable: Variable) {
        let identity = self.builder.constant(I32, 77);
        let object = self.builder.compute(Op::Allocate(self.symbol("new")), &[identity], Ref);
        self.builder.assign(variable, object);
    }

    fn fill(&mut self, object: Value, pick: Pick, value: &Expression) {
        let value = self.value(field(pick).storage.value_type(), value);
        let value = self.without_nan(value);
        self.builder.store(field(pick), value, &[object]);
    }
}
