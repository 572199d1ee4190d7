//! Builds a function, one instruction after another.
//!
//! Clients may use mutable [`Variable`]s and leave SSA construction to the builder. Blocks
//! need no sealing.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::variables::Variables;
use crate::{
    Access, BinaryOp, Binding, Block, Condition, Conversion, DataLayout, Edge, Function, Holder, Op, Origin, Position,
    PositionData, Signature, Slot, SlotData, Substitution, Symbol, Terminator, Test, Type, UnaryOp, Value, Values,
    Variable,
};

/// What has the contents of a source variable, in a function that is being built.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Held {
    /// A variable of the builder's.
    InVariable(Variable),
    /// Anything else.
    By(Holder),
}

/// Appends instructions to the current block of a new function.
pub struct Builder {
    function: Function,
    current: Block,
    position: Option<Position>,
    handler: Option<Block>,
    variables: Variables,
    /// The bindings that have been made in the current block.
    bindings: FxHashMap<(u32, Held), Binding>,
}

impl Builder {
    /// Starts a function in its entry block.
    pub fn new(signature: &Signature) -> Self {
        let mut function = Function::default();
        let entry = function.add_block();
        for &ty in &signature.parameters {
            function.add_parameter(entry, ty);
        }
        Self {
            function,
            current: entry,
            position: None,
            handler: None,
            variables: Variables::default(),
            bindings: FxHashMap::default(),
        }
    }

    /// The function as far as it is built.
    pub fn function(&self) -> &Function {
        &self.function
    }

    /// The function's parameter at `index`.
    pub fn parameter(&self, index: usize) -> Value {
        self.function.blocks[self.function.entry()].parameters[index]
    }

    /// Adds a block. Until it is given a terminator, it ends in `unreachable`.
    pub fn add_block(&mut self) -> Block {
        self.function.add_block()
    }

    /// Adds a block that rarely runs.
    pub fn add_cold_block(&mut self) -> Block {
        let block = self.add_block();
        self.function.blocks[block].cold = true;
        block
    }

    /// Adds a last parameter to `block`.
    pub fn add_parameter(&mut self, block: Block, ty: Type) -> Value {
        self.function.add_parameter(block, ty)
    }

    /// Adds a piece of the frame.
    pub fn add_slot(&mut self, size: u32, alignment: u32) -> Slot {
        self.function.slots.push(SlotData { size, alignment, traced: false })
    }

    /// Adds a piece of the frame for one value of type `ty`. If that is `ref`, the slot is traced.
    pub fn add_slot_for(&mut self, ty: Type, layout: DataLayout) -> Slot {
        let size = layout.bytes(ty);
        self.function.slots.push(SlotData { size, alignment: size, traced: ty == Type::Ref })
    }

    /// Makes `block` the one that instructions are appended to.
    pub fn switch_to(&mut self, block: Block) {
        self.current = block;
        self.bindings.clear();
    }

    /// Gives the following instructions a source line.
    pub fn set_line(&mut self, origin: Origin, line: u32) {
        self.position = Some(self.function.positions.intern(origin, line, None));
    }

    /// Like [`set_line`](Self::set_line), and tells debuggers which variables are in scope and what they hold now.
    ///
    /// Each is an index into the origin's [`locals`](crate::FunctionDeclaration::locals), the outermost first. Call
    /// this again after assigning one. In a function that uses it, a debugger passes over lines set without it.
    pub fn set_line_with_locals(&mut self, origin: Origin, line: u32, locals: &[(u32, Held)]) {
        let bindings: Vec<Binding> = locals.iter().map(|&(local, held)| self.bind(local, held)).collect();
        let snapshot = Some(self.function.bindings.snapshot(&bindings));
        self.position =
            Some(self.function.positions.add(PositionData { origin, line, inlined_at: None, snapshot, copy: 0 }));
    }

    fn bind(&mut self, local: u32, mut held: Held) -> Binding {
        if let Held::InVariable(variable) = held
            && let Some(value) = self.variables.peek(self.current, variable)
        {
            held = Held::By(Holder::Value(value));
        }
        *self.bindings.entry((local, held)).or_insert_with(|| match held {
            Held::InVariable(variable) => self.variables.bind(&mut self.function, local, self.current, variable),
            Held::By(holder) => self.function.bindings.add(local, holder),
        })
    }

    /// Gives each following instruction that may unwind an exception edge to `handler`, a block
    /// without parameters. Building then goes on in a new block.
    pub fn set_handler(&mut self, handler: Option<Block>) {
        self.handler = handler;
    }

    /// Records the source variable that `value` is assigned to, unless it has one.
    pub fn name(&mut self, value: Value, name: &Arc<str>) {
        self.function.values[value].name.get_or_insert_with(|| name.clone());
    }

    /// Adds a variable, which holds zero until it is assigned.
    pub fn add_variable(&mut self, ty: Type) -> Variable {
        self.variables.add(ty)
    }

    /// Sets a variable.
    pub fn assign(&mut self, variable: Variable, value: Value) {
        self.variables.assign(self.current, variable, value);
    }

    /// What a variable holds.
    pub fn read(&mut self, variable: Variable) -> Value {
        self.variables.read(&mut self.function, self.current, variable)
    }

    /// Appends any instruction, and gives its results.
    pub fn append(&mut self, op: Op, operands: &[Value], results: &[Type]) -> Values {
        let inst = self.function.create_inst(op, operands, results, self.position);
        self.function.blocks[self.current].insts.push(inst);
        if let Some(handler) = self.handler.filter(|_| op.may_unwind()) {
            self.function.insts[inst].unwind = Some(Box::new(handler.into()));
            let next = self.add_block();
            self.function.blocks[next].cold = self.function.blocks[self.current].cold;
            self.jump(next);
            self.switch_to(next);
        }
        self.function.insts[inst].results.clone()
    }

    /// Appends an instruction that has one result.
    pub fn compute(&mut self, op: Op, operands: &[Value], ty: Type) -> Value {
        self.append(op, operands, &[ty])[0]
    }

    /// A constant of type `ty`, from the low end of `bits`.
    pub fn constant(&mut self, ty: Type, bits: i64) -> Value {
        self.compute(Op::Constant(ty.wrap(bits)), &[], ty)
    }

    /// The address of `symbol`, as a word or a `ref`.
    pub fn address(&mut self, ty: Type, symbol: Symbol) -> Value {
        self.compute(Op::Address { symbol, offset: 0 }, &[], ty)
    }

    /// See [`Op::Unary`].
    pub fn unary(&mut self, op: UnaryOp, x: Value) -> Value {
        self.compute(Op::Unary(op), &[x], self.function.type_of(x))
    }

    /// See [`Op::Binary`].
    pub fn binary(&mut self, op: BinaryOp, x: Value, y: Value) -> Value {
        self.compute(Op::Binary(op), &[x, y], self.function.type_of(x))
    }

    /// See [`Op::Compare`].
    pub fn compare(&mut self, condition: Condition, x: Value, y: Value) -> Value {
        self.compute(Op::Compare(condition), &[x, y], Type::I32)
    }

    /// See [`Op::Select`].
    pub fn select(&mut self, condition: Value, x: Value, y: Value) -> Value {
        self.compute(Op::Select, &[condition, x, y], self.function.type_of(x))
    }

    /// See [`Op::Convert`].
    pub fn convert(&mut self, conversion: Conversion, ty: Type, x: Value) -> Value {
        self.compute(Op::Convert(conversion), &[x], ty)
    }

    /// Loads from `address`: a base, and perhaps an index.
    pub fn load(&mut self, access: Access, address: &[Value]) -> Value {
        self.compute(Op::Load(access), address, access.storage.value_type())
    }

    /// Stores to `address`: a base, and perhaps an index.
    pub fn store(&mut self, access: Access, value: Value, address: &[Value]) {
        let operands: Values = [value].iter().chain(address).copied().collect();
        self.append(Op::Store(access), &operands, &[]);
    }

    /// See [`Op::Check`].
    pub fn check(&mut self, test: Test, failure: Symbol, operands: &[Value]) {
        self.append(Op::Check { test, failure }, operands, &[]);
    }

    /// See [`Op::Call`].
    pub fn call(&mut self, callee: Symbol, arguments: &[Value], result: Option<Type>) -> Option<Value> {
        self.append(Op::Call(callee), arguments, result.as_slice()).first().copied()
    }

    /// Ends the current block.
    pub fn terminate(&mut self, terminator: Terminator) {
        let block = &mut self.function.blocks[self.current];
        block.terminator = terminator;
        block.position = self.position;
    }

    /// Ends the current block with a jump.
    pub fn jump(&mut self, edge: impl Into<Edge>) {
        self.terminate(Terminator::Jump(edge.into()));
    }

    /// Ends the current block with a choice: `then` unless `condition` is zero.
    pub fn branch(&mut self, condition: Value, then: impl Into<Edge>, otherwise: impl Into<Edge>) {
        self.terminate(Terminator::Branch { condition, edges: [then.into(), otherwise.into()] });
    }

    /// Turns the variables into SSA values, and drops the blocks that cannot be reached.
    pub fn finish(mut self) -> Function {
        self.variables.finish(&mut self.function, Substitution::default());
        self.function
    }
}
