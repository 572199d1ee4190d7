//! Translates one method's blocks, leaving out what reachability has shown cannot run.

use cortado_classfile::Constant;
use cortado_ir::{Block, Builder, Function, Op, Origin, Terminator, Test, Type, Value, Variable};
use cranelift_entity::{EntitySet, SecondaryMap};

use super::homes::Homes;
use super::{Translator, ordering, relays};
use crate::code::{Action, Exit, Label, Register, Registers, Statement};
use crate::error::{Problem, Result};
use crate::reach::{BlockState, Fact, MethodState};
use crate::world::{Helper, MethodId};
use crate::{Variables, build_time};

pub(super) struct MethodTranslator<'a, 'b> {
    pub(super) program: &'b mut Translator<'a>,
    pub(super) builder: Builder,
    /// What is known about each register at the statement in hand.
    pub(super) facts: Registers<Fact>,
    /// Whether the method has the JVM's implicit checks.
    pub(super) checked: bool,
    /// Where exceptions from the block in hand go.
    pub(super) handler: Option<Block>,
    pub(super) method: MethodId,
    pub(super) origin: Origin,
    pub(super) homes: Homes,
    blocks: SecondaryMap<Label, Option<Block>>,
    pub(super) variables: Vec<Variable>,
    temporaries: Registers<Option<Value>>,
}

pub(super) fn translate(program: &mut Translator, method: MethodId, state: &MethodState) -> Result<Function> {
    let body = &*state.body;
    let mut builder = Builder::new(&program.world.signature(method)?);
    let mut blocks = SecondaryMap::new();
    for label in body.blocks.keys().filter(|&label| state.blocks[label].is_some()) {
        blocks[label] = Some(if label == Label::ENTRY { builder.function().entry() } else { builder.add_block() });
    }
    let (world, declared) = (program.world, &program.world[method]);
    let has_homes = program.reach.options().variables != Variables::Optimized
        && !declared.marks.uninterruptible
        && !world[declared.class].is_runtime();
    let mut translator = MethodTranslator {
        homes: if has_homes { Homes::new(&mut builder, body, world.layout) } else { Homes::none(world.layout) },
        checked: program.world[method].marks.is_checked(),
        method,
        origin: program.origin(method),
        program,
        variables: body.variables.iter().map(|&ty| builder.add_variable(ty)).collect(),
        builder,
        facts: Registers::new(body, &[], Fact::Unreached),
        handler: None,
        blocks,
        temporaries: Registers::new(body, &[], None),
    };
    translator.prologue(method, state)?;
    let polls = translator.program.reach.has_threads() && translator.program.world[method].marks.checks_stack();
    let latches = if polls { ordering::latches(state) } else { EntitySet::new() };
    for label in body.blocks.keys() {
        if let Some(known) = &state.blocks[label] {
            translator.facts = Registers::new(body, &known.entry, Fact::Unreached);
            translator.block(state, label, known, latches.contains(label))?;
        }
    }
    Ok(translator.builder.finish())
}

impl Translator<'_> {
    /// Where the slot of this name is in a thread's context.
    pub(super) fn context_offset(&self, name: &str) -> Result<i32> {
        let world = self.world;
        match world[world.named_field(world.loaded("cortado/runtime/ThreadContext"), name)?].constant {
            Some(Constant::Int(slot)) => Ok(slot * world.layout.word_bytes() as i32),
            _ => Err(Problem::new(format!("the runtime's `{name}` is not a constant"))),
        }
    }
}

impl MethodTranslator<'_, '_> {
    /// The value of a register, which is a constant wherever reachability knows one.
    pub(super) fn read(&mut self, register: Register) -> Value {
        match self.facts[register] {
            Fact::Constant(value) => self.constant(value, register.ty),
            _ if register.temporary => self.temporaries[register].expect("a temporary is set before it is read"),
            _ => match self.homes.slot(register.index) {
                Some(slot) => self.homes.load(&mut self.builder, slot, register.ty),
                None => self.builder.read(self.variables[register.index as usize]),
            },
        }
    }

    pub(super) fn read_all(&mut self, registers: &[Register]) -> Vec<Value> {
        registers.iter().map(|&register| self.read(register)).collect()
    }

    pub(super) fn int(&mut self, value: impl Into<i64>) -> Value {
        self.builder.constant(Type::I32, value.into())
    }

    fn constant(&mut self, value: build_time::Value, ty: Type) -> Value {
        match value {
            build_time::Value::Bits(bits) => self.builder.constant(ty, bits),
            build_time::Value::Null => self.builder.constant(ty, 0),
            build_time::Value::Object(object) => self.builder.address(ty, self.program.object(object)),
            build_time::Value::Offset(field) => self.builder.constant(ty, self.program.field_offset(field).into()),
        }
    }

    fn prologue(&mut self, method: MethodId, state: &MethodState) -> Result<()> {
        let entry = &state.body.blocks[Label::ENTRY];
        self.builder.set_line(self.origin, entry.exit_line);
        let arguments = &state.blocks[Label::ENTRY].as_ref().expect("the method was entered").entry;
        for (index, &fact) in arguments.iter().enumerate() {
            let ty = state.body.variables[index];
            let value = match fact {
                Fact::Constant(value) => self.constant(value, ty),
                _ => self.builder.parameter(index),
            };
            if let Some(Some(name)) = state.body.parameter_names.get(index) {
                self.builder.name(self.builder.parameter(index), name);
            }
            self.assume(value, fact);
            self.assign(index as u32, value);
        }
        // A breakpoint on the method stops here, where the arguments are in place and no loop comes back to.
        self.set_position(&state.body, entry.exit_line, 0);
        if self.program.world[method].marks.checks_stack() {
            let (limit, failure) =
                (self.program.context_offset("STACK_LIMIT")?, self.program.helper(Helper::STACK_OVERFLOW)?);
            self.builder.check(Test::StackRoom(limit), failure, &[]);
        }
        Ok(())
    }

    fn block(&mut self, state: &MethodState, label: Label, known: &BlockState, polls: bool) -> Result<()> {
        let (body, block) = (&*state.body, &state.body.blocks[label]);
        self.builder.switch_to(self.target(label));
        let handler = block.handler.filter(|&handler| !relays::only_relays(self.program.reach, state, handler));
        self.handler = handler.and_then(|handler| self.blocks[handler]);
        self.builder.set_handler(self.handler);
        self.set_position(body, block.first_line(), block.first_offset());
        self.homes.clear_abandoned(&mut self.builder, label);
        // No collection may come between a throw and the statement that takes its exception.
        let poll_index = block.statements.iter().position(|it| self.takes_exception(it)).map_or(0, |index| index + 1);
        for (index, (statement, &outcome)) in block.statements.iter().zip(&known.outcomes).enumerate() {
            if statement.operands.iter().any(|&operand| self.facts[operand] == Fact::Unreached) {
                return Ok(());
            }
            self.set_position(body, statement.line, statement.offset);
            if polls && index == poll_index {
                self.poll()?;
            }
            let value = self.statement(statement, outcome)?;
            if outcome == Fact::Unreached {
                return Ok(());
            }
            if let Some(subject) = statement.subject() {
                self.facts[subject] = outcome;
            }
            if let Some(result) = statement.result {
                self.write(result, value);
            }
        }
        self.set_position(body, block.exit_line, block.exit_offset);
        if polls && block.statements.len() <= poll_index {
            self.poll()?;
        }
        if matches!(block.exit, Exit::Return(_)) {
            self.freeze_final_fields(self.method);
        }
        self.exit(&block.exit);
        Ok(())
    }

    fn takes_exception(&self, statement: &Statement) -> bool {
        matches!(statement.action, Action::Call(callee) if self.program.world.is_helper(callee, Helper::CAUGHT))
    }

    /// Sets a register whose fact is up to date. A constant needs no value.
    fn write(&mut self, register: Register, value: Option<Value>) {
        if register.temporary {
            self.temporaries[register] = value;
        } else {
            let value = value.unwrap_or_else(|| self.read(register));
            self.assign(register.index, value);
        }
    }

    fn assign(&mut self, variable: u32, value: Value) {
        match self.homes.slot(variable) {
            Some(slot) => self.homes.store(&mut self.builder, slot, value),
            None => self.builder.assign(self.variables[variable as usize], value),
        }
    }

    /// Tells the optimiser what reachability knows about a reference that comes from elsewhere.
    pub(super) fn assume(&mut self, value: Value, fact: Fact) {
        if matches!(fact, Fact::NotNull | Fact::Instance { nullable: false, .. }) {
            self.builder.append(Op::Assume(Test::NotNull), &[value], &[]);
        }
    }

    fn exit(&mut self, exit: &Exit) {
        let targets = exit.targets(exit.tested().and_then(|tested| self.facts[tested].number()));
        let terminator = match (exit, targets) {
            (_, &[only]) => Terminator::Jump(self.target(only).into()),
            (&Exit::Branch(condition, labels), _) => Terminator::Branch {
                condition: self.read(condition),
                edges: labels.map(|label| self.target(label).into()),
            },
            (Exit::Switch(value, keys, labels), _) => {
                let edges = labels.iter().map(|&label| self.target(label).into()).collect();
                Terminator::Switch { value: self.read(*value), keys: keys.clone(), edges }
            }
            (&Exit::Return(result), _) => Terminator::Return(result.map(|result| self.read(result))),
            _ => Terminator::Unreachable,
        };
        self.builder.terminate(terminator);
    }

    fn target(&self, label: Label) -> Block {
        self.blocks[label].expect("reachability has followed every edge that is kept")
    }
}
