//! Lowers the statements that have no others inside them.

use cortado_ir::Type::{I32, I64, Ref};
use cortado_ir::{Access, Alias, BinaryOp, Condition, Op, Order, Storage, Symbol, Test, Value};

use super::plan::{Call, Expression, Pick, Route, Statement};
use super::routine::Lowering;
use crate::harness::{self, object};

/// How many calls that may recurse a case makes, in all its runs.
const RECURSIONS: i64 = 3;

impl<'a> Lowering<'a> {
    pub(super) fn body(&mut self, body: &'a [Statement]) {
        body.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &'a Statement) {
        match statement {
            Statement::If(test, arms) => return self.choice(test, arms),
            Statement::Escape(test, escape) => return self.escape(test, escape),
            Statement::Switch(switch) => return self.switch(switch),
            Statement::Loop(counted) => return self.counted_loop(counted),
            Statement::Walk(walk) => return self.walk(walk),
            Statement::Sweep(sweep) => return self.sweep(sweep),
            Statement::Lanes(lanes) => return self.lanes(lanes),
            Statement::Scratch(scratch) => return self.scratch(scratch),
            Statement::Tangle(test, knots) => return self.tangle(test, knots),
            Statement::Try([body, handler]) => return self.attempt(body, handler),
            Statement::Padding(count) => return self.padding(*count),
            Statement::Again(pick) => {
                return pick.among(self.earlier_statements.clone()).into_iter().for_each(|again| self.statement(again));
            }
            Statement::Assign(pick, value) => {
                let (variable, ty) = pick.of(&self.variables);
                let value = self.value(ty, value);
                self.builder.assign(variable, value);
            }
            Statement::Exchange(picks) => self.exchange(picks),
            Statement::Store(ty, place, value) => {
                let value = self.value(*ty, value);
                self.store(place, value);
            }
            Statement::Update(ty, place, pick, value) => {
                use BinaryOp::{Add, And, Or, Subtract, Xor};
                let value = self.value(if *ty == Ref { I32 } else { *ty }, value);
                self.update(place, if ty.is_float() { Add } else { pick.of(&[Add, Subtract, And, Or, Xor]) }, value);
            }
            Statement::Reread(reread) => self.reread(reread),
            Statement::Burst(burst) => self.burst(burst),
            Statement::Fence(fence) => _ = self.builder.append(Op::Fence(*fence), &[], &[]),
            Statement::Swap(swap) => self.swap(swap),
            Statement::Report(ty, value) => {
                let value = self.value(*ty, value);
                self.report(value);
            }
            Statement::Call(call) => self.call(call),
            Statement::Allocate(pick, identity) => self.allocate(*pick, identity),
            Statement::Collect => _ = self.builder.call(self.symbol("collect"), &[], None),
            &Statement::Poll { asks, checks_stack } => self.poll(asks, checks_stack),
            Statement::Check(kind, operands) => self.bare_check(*kind, operands),
            Statement::SetContext(second) => {
                let context = self.address("contexts", i32::from(*second) * harness::CONTEXT_BYTES);
                self.builder.append(Op::SetContext, &[context], &[]);
            }
        }
        self.earlier_statements.push(statement);
    }

    fn exchange(&mut self, picks: &[Pick]) {
        let (_, ty) = picks[0].of(&self.variables);
        let alike: Vec<_> = self.variables.iter().filter(|variable| variable.1 == ty).map(|entry| entry.0).collect();
        let values: Vec<_> = picks.iter().map(|pick| self.builder.read(pick.of(&alike))).collect();
        for (pick, value) in picks.iter().cycle().skip(1).zip(values) {
            self.builder.assign(pick.of(&alike), value);
        }
    }

    fn padding(&mut self, count: u16) {
        let (base, value) = (self.address("first", 0), self.variable(I32, Pick(count)));
        let access = Access::new(Storage::Whole(I32), 0, Alias::Any).ordered(Order::Volatile);
        (0..count).for_each(|_| self.builder.store(access, value, &[base]));
    }

    fn allocate(&mut self, pick: Pick, identity: &Expression) {
        let identity = self.value(I32, identity);
        let object = self.builder.compute(Op::Allocate(self.symbol(pick.of(&["new", "new_inline"]))), &[identity], Ref);
        if pick.below(3) == 2 {
            self.builder.append(Op::AssumeStored(object::identity()), &[identity, object], &[]);
        }
        self.assign(pick, object);
    }

    pub(super) fn poll(&mut self, asks: Option<bool>, checks_stack: bool) {
        let (limit, handler) = (harness::POLL_LIMIT, self.symbol("collect"));
        if let Some(asks) = asks {
            let address = self.builder.constant(self.word(), -i64::from(asks));
            self.builder.append(Op::StoreContext(limit), &[address], &[]);
        }
        if checks_stack {
            self.builder.check(Test::StackRoom(limit), handler, &[]);
        } else {
            self.builder.append(Op::Poll { limit, handler }, &[], &[]);
        }
    }

    fn bare_check(&mut self, kind: Pick, [first, second]: &[Expression; 2]) {
        let (test, ty) =
            kind.of(&[(Test::NotZero, I32), (Test::NotZero, I64), (Test::NotNull, Ref), (Test::InBounds, I32)]);
        let (tested, other) = (self.value(ty, first), self.value(I32, second));
        if test == Test::InBounds {
            let length = self.with(BinaryOp::And, other, i32::MAX.into());
            self.check(test, &[tested, length, tested]);
        } else {
            self.check(test, &[tested, other]);
        }
    }

    fn call(&mut self, call: &Call) {
        if !matches!(call.route, Route::Recursive) {
            return call
                .callee
                .among(&self.routines[..self.index])
                .into_iter()
                .for_each(|&callee| self.invoke(call, callee));
        }
        let (counter, access) = (self.address("recursions", 0), Access::new(Storage::Whole(I32), 0, Alias::Any));
        let (count, limit) = (self.builder.load(access, &[counter]), self.builder.constant(I32, RECURSIONS));
        let may_recurse = self.builder.compare(Condition::Less, count, limit);
        self.only_if(may_recurse, |this| {
            let count = this.with(BinaryOp::Add, count, 1);
            this.builder.store(access, count, &[counter]);
            this.invoke(call, call.callee.of(this.routines));
        });
    }

    fn invoke(&mut self, call: &Call, callee: Symbol) {
        let signature = self.module.symbols[callee].signature().expect("a routine is a function");
        let mut operands: Vec<Value> = Vec::new();
        for (position, (&ty, argument)) in signature.parameters.iter().zip(call.arguments.iter().cycle()).enumerate() {
            operands.push(match *argument {
                // The same few expressions must not give the same few values.
                Expression::Variable(Pick(pick)) => self.variable(ty, Pick(pick.wrapping_add(position as u16))),
                _ => self.value(ty, argument),
            });
        }
        let address = match call.route {
            Route::Direct | Route::Recursive => None,
            Route::Address => Some(self.builder.address(self.word(), callee)),
            Route::Pointer => Some(self.hidden_address(callee)),
        };
        operands.splice(..0, address);
        let op = if address.is_some() { Op::CallIndirect } else { Op::Call(callee) };
        for result in self.builder.append(op, &operands, signature.result.as_slice()) {
            self.assign(call.result, result);
        }
    }
}
