//! Lowers one routine: its variables, its beginning and its end.

use cortado_ir::{
    Access, Alias, Block, Builder, Condition, Function, Module, Op, Signature, Slot, Storage, Symbol, Terminator, Type,
    Value, Variable,
};

use super::memory::GLOBALS;
use super::number::Number;
use super::plan::{Ending, Expression, Pick, Routine, Statement};
use crate::harness;

pub(super) struct Lowering<'a> {
    pub(super) module: &'a Module,
    pub(super) builder: Builder,
    /// Every routine. Calling only those before `index` cannot recurse.
    pub(super) routines: &'a [Symbol],
    pub(super) index: usize,
    pub(super) result: Option<Type>,
    pub(super) variables: Vec<(Variable, Type)>,
    /// Of the loops around the current statement. They may be read but not assigned.
    pub(super) counters: Vec<(Variable, Type)>,
    /// Of the loops around the current statement: where `continue` goes, and where `break` does.
    pub(super) loops: Vec<[Block; 2]>,
    pub(super) handler: Option<Block>,
    /// Each slot, with the offset of the bytes that are used.
    pub(super) slots: Vec<(Slot, i32)>,
    pub(super) earlier_statements: Vec<&'a Statement>,
    pub(super) earlier_tests: Vec<&'a Expression>,
    /// Whether expressions may throw where there is no handler. That often skips the rest of a run.
    pub(super) may_check: bool,
}

impl<'a> Lowering<'a> {
    pub(super) fn routine(module: &'a Module, routines: &'a [Symbol], index: usize, plan: &'a Routine) -> Function {
        let mut this = Self {
            module,
            builder: Builder::new(&Signature::new(plan.parameters.clone(), plan.result)),
            routines,
            index,
            result: plan.result,
            variables: Vec::new(),
            counters: Vec::new(),
            loops: Vec::new(),
            handler: None,
            slots: Vec::new(),
            earlier_statements: Vec::new(),
            earlier_tests: Vec::new(),
            may_check: false,
        };
        if plan.checks_stack {
            let code = this.builder.constant(Type::I32, -1);
            this.check(cortado_ir::Test::StackRoom(harness::STACK_LIMIT), &[code]);
            if plan.has_base_case {
                this.base_case();
            }
        }
        plan.slots.iter().for_each(|&unused| this.add_slot(unused));
        for index in 0..plan.parameters.len() {
            this.add_variable(this.builder.parameter(index));
        }
        for (ty, initial) in &plan.locals {
            let value = this.value(*ty, initial);
            this.add_variable(value);
        }
        this.may_check = plan.checks_stack;
        this.body(&plan.body);
        this.end(plan.ending);
        this.give(&plan.value);
        this.builder.finish()
    }

    fn base_case(&mut self) {
        let (first, one) = (self.address(GLOBALS[0], 0), self.builder.constant(Type::I32, 1));
        let byte = self.builder.load(Access::new(Storage::U8, 0, Alias::Class(0)), &[first]);
        let (is_base, [base, rest]) = (self.builder.compare(Condition::Equal, byte, one), self.blocks());
        self.builder.branch(is_base, base, rest);
        self.builder.switch_to(base);
        self.give(&Expression::Constant(Number::ZERO));
        self.builder.switch_to(rest);
    }

    fn add_variable(&mut self, initial: Value) {
        let ty = self.type_of(initial);
        let variable = self.builder.add_variable(ty);
        self.builder.assign(variable, initial);
        self.variables.push((variable, ty));
    }

    fn end(&mut self, ending: Ending) {
        for (position, (variable, _)) in self.variables.clone().into_iter().enumerate() {
            let value = self.builder.read(variable);
            match ending {
                Ending::Forget => {}
                Ending::Store => self.store_result(position, value),
                Ending::Report => self.report(value),
            }
        }
    }

    /// Ends the current block with a return.
    pub(super) fn give(&mut self, value: &Expression) {
        let value = self.result.map(|ty| self.value(ty, value));
        self.builder.terminate(Terminator::Return(value));
    }

    pub(super) fn report(&mut self, value: Value) {
        self.builder.call(self.symbol(&harness::reporter(self.type_of(value))), &[value], None);
    }

    /// `operands` end with the code of the exception.
    pub(super) fn check(&mut self, test: cortado_ir::Test, operands: &[Value]) {
        self.builder.check(test, self.symbol("throw"), operands);
    }

    /// Sets some variable of the value's type, if there is one.
    pub(super) fn assign(&mut self, pick: Pick, value: Value) {
        let ty = self.type_of(value);
        if let Some(&(variable, _)) = pick.among(self.variables.iter().filter(|variable| variable.1 == ty)) {
            self.builder.assign(variable, value);
        }
    }

    pub(super) fn symbol(&self, name: &str) -> Symbol {
        self.module.find(name).expect("the harness or the generator declares it")
    }

    pub(super) fn address(&mut self, name: &str, offset: i32) -> Value {
        self.builder.compute(Op::Address { symbol: self.symbol(name), offset }, &[], self.word())
    }

    pub(super) fn type_of(&self, value: Value) -> Type {
        self.builder.function().type_of(value)
    }

    pub(super) fn word(&self) -> Type {
        self.module.layout.word()
    }
}
