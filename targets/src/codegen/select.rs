//! Drives selection through a function, and selects what is the same on every CPU: parameters,
//! calls, returns and edges.

use cortado_ir::{Block, Function, InstData, Op, PairOp, Symbol, Terminator, Type, Value};
use cortado_regalloc::Block as MachineIndex;
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::layout::Graph;
use super::machine::{Action, Call, CallTarget, MachineBlock, MachineFunction, Passed, Step};
use super::matching::has_side_effect;
use super::selector::{own_register, virtual_register};
use super::switch::Tables;
use super::{Argument, Arguments, Backend, Constant, Job, Pins, Reg, Selector, VirtualReg, Work};

/// The size of an entry of a jump table.
pub(super) const TABLE_ENTRY_BYTES: u32 = 4;

/// The registers of one value, the low half first, and the type of each.
type Parts = SmallVec<[(Type, Reg); 2]>;

pub(super) fn select<B: Backend>(
    backend: &B,
    job: &Job,
    function: &Function,
    graph: &Graph,
    tables: &Tables,
) -> Result<MachineFunction<B>, String> {
    let mut indices = SecondaryMap::with_default(MachineIndex::new(0));
    let mut blocks = PrimaryMap::with_capacity(function.order.len());
    for &block in &function.order {
        indices[block] = blocks.push(MachineBlock::default());
    }

    let mut selector = Selector::new(backend, job, function, graph);
    let mut bodies: Vec<Vec<Step<B>>> = function.order.iter().map(|_| Vec::new()).collect();
    let mut table_entries = Vec::new();
    for &block in graph.flow.reverse_post_order().iter().rev() {
        let data = &function.blocks[block];
        let successors: Vec<_> = function.edges(block).map(|edge| indices[edge.target]).collect();
        let table = table_entries.len() as u32 * TABLE_ENTRY_BYTES;
        table_entries.extend(tables.get(&block).into_iter().flatten().map(|&edge| successors[edge]));
        (selector.block, selector.inst, selector.position) = (block, None, data.position);
        selector.previous = None;
        selector.table_length = table_entries.len() as u32 - table / TABLE_ENTRY_BYTES;
        let arguments = selector.terminator(table);
        bodies[indices[block].index()] = selector.body();
        let parameters = data.parameters.iter().filter(|_| block != function.entry()).copied().map(own_register);
        blocks[indices[block]] = MachineBlock {
            steps: 0..0,
            successors,
            parameters: parameters.collect(),
            arguments,
            frequency: selector.frequencies[block],
            cold: data.cold,
            in_inner_loop: graph.in_inner_loop(block),
            faults_in: None,
        };
    }

    let Selector { registers, aliases, halves, slots, outgoing_bytes, rejection, .. } = selector;
    rejection.map_or(Ok(()), Err)?;
    let mut steps = Vec::with_capacity(bodies.iter().map(Vec::len).sum());
    for (block, body) in blocks.values_mut().zip(bodies) {
        block.steps = steps.len()..steps.len() + body.len();
        steps.extend(body);
    }
    let mut machine = MachineFunction {
        blocks,
        steps,
        operands: Vec::new(),
        registers,
        aliases,
        halves,
        slots,
        table_entries,
        outgoing_bytes,
    };
    machine.collect_operands(backend.abi().stack_pointer);
    Ok(machine)
}

impl<B: Backend> Selector<'_, B> {
    /// Selects the end of the present block, and gives the arguments of its jump.
    fn terminator(&mut self, table: u32) -> Vec<VirtualReg> {
        let mut arguments = Vec::new();
        let action = match &self.function.blocks[self.block].terminator {
            Terminator::Jump(_) if self.function.unwind_edge(self.block).is_some() => return arguments,
            Terminator::Jump(edge) => {
                for (&argument, &parameter) in edge.arguments.iter().zip(&self.function.blocks[edge.target].parameters)
                {
                    let mut reg = self.passed_reg(argument);
                    if self.facts.extends_on_edge(argument, parameter) {
                        reg = B::select_zero_extension(self, reg);
                    }
                    arguments.push(virtual_register(reg));
                }
                Action::Jump
            }
            &Terminator::Branch { condition, .. } => Action::Branch(B::select_test(self, condition)),
            &Terminator::Switch { value, .. } => {
                B::select_jump_table(self, value, table);
                return arguments;
            }
            &Terminator::Return(value) if let Work::Fragment(pins) = self.job.work => self.pinned_return(value, pins),
            &Terminator::Return(Some(value)) if self.is_stacked(Some(self.job.symbol), value) => {
                B::select_stacked_result(self, value);
                Action::Return(Vec::new())
            }
            &Terminator::Return(value) => Action::Return(value.map_or_else(Vec::new, |value| {
                let parts = self.passed_parts(value);
                self.in_result_registers(value, parts)
            })),
            _ => Action::Unreachable,
        };
        self.push(action);
        arguments
    }

    /// The end of a fragment, which may also hand back the inputs that its result does not replace.
    fn pinned_return(&mut self, value: Option<Value>, pins: &Pins) -> Action<B> {
        let parts = value.map(|value| self.passed_parts(value)).unwrap_or_default();
        let mut passed: Passed = parts.into_iter().map(|(_, reg)| reg).zip(pins.outputs.iter().copied()).collect();
        let parameters = &self.function.blocks[self.function.entry()].parameters;
        for (&parameter, &register) in parameters.iter().zip(pins.inputs.iter().flatten()) {
            if pins.keeps_inputs && !pins.outputs.contains(&register) {
                passed.push((self.passed_reg(parameter), register));
            }
        }
        Action::Return(passed)
    }

    /// Selects the rest of the present block, and gives all its steps.
    fn body(&mut self) -> Vec<Step<B>> {
        let function = self.function;
        let mut steps: Vec<Step<B>> = self.chosen.drain(..).rev().collect();
        let insts = &function.blocks[self.block].insts;
        for (index, &inst) in insts.iter().enumerate().rev() {
            let data = &function.insts[inst];
            if has_side_effect(data.op) || data.results.iter().any(|&result| self.wanted.contains(result)) {
                (self.inst, self.position) = (Some(inst), data.position);
                self.previous = insts[..index].last().copied();
                self.instruction(data);
                steps.extend(self.chosen.drain(..).rev());
            }
        }
        if self.block == function.entry() {
            self.position = None;
            self.parameters(function.entry());
            steps.extend(self.chosen.drain(..).rev());
        }
        let hoisted = self.hoisted.remove(&self.block).into_iter().flatten();
        steps.splice(1..1, hoisted.map(|action| Step::new(action, None)));
        steps.reverse();
        self.share_constants(&mut steps);
        steps
    }

    /// Makes each constant once in each stretch of a block between calls.
    fn share_constants(&mut self, steps: &mut Vec<Step<B>>) {
        let mut made: FxHashMap<Constant, Reg> = FxHashMap::default();
        steps.retain(|step| match step.action {
            Action::Constant { to, value } => {
                let first = *made.entry(value).or_insert(to);
                if first != to {
                    self.alias(to, first);
                }
                first == to
            }
            Action::Call(_) => {
                made = FxHashMap::default();
                true
            }
            _ => true,
        });
    }

    fn instruction(&mut self, inst: &InstData) {
        match (inst.op, &inst.operands[..]) {
            (Op::Call(symbol), &[low, high, divisor]) if self.job.wide_divide == Some(symbol) => {
                B::select_wide_divide(self, self.result(inst.results[0]), [low, high, divisor]);
            }
            (Op::Call(symbol), arguments) if self.job.far_calls => {
                let address = self.materialize_here(Constant::Address(symbol, 0));
                self.call(inst, CallTarget::Indirect(address), arguments);
            }
            (Op::Call(symbol), arguments) => self.call(inst, CallTarget::Direct(symbol), arguments),
            (Op::CallIndirect, [address, arguments @ ..]) => {
                let address = self.passed_reg(*address);
                self.call(inst, CallTarget::Indirect(address), arguments);
            }
            // One CPU sees its own accesses in order.
            (Op::Fence(_), _) if self.is_bare_metal() => {}
            (Op::RefToWord | Op::WordToRef, &[from]) => {
                let (to, from) = (self.result(inst.results[0]), self.passed_reg(from));
                self.push(Action::Copy { to, from });
            }
            (Op::Pair(PairOp::Split), &[whole]) if self.is_pair(whole) => {
                for (&half, (_, source)) in inst.results.iter().zip(self.passed_parts(whole)) {
                    self.alias(self.result(half), source);
                }
            }
            _ if inst.operands.iter().chain(&inst.results).any(|&value| self.is_pair(value)) => self.reject(inst),
            _ => B::select(self, inst),
        }
    }

    fn parameters(&mut self, entry: Block) {
        let parameters = &self.function.blocks[entry].parameters;
        let mut places = match self.job.work {
            Work::Fragment(Pins { inputs: Some(inputs), .. }) => {
                inputs.iter().copied().map(Argument::Register).collect()
            }
            _ => self.assignment(Some(self.job.symbol), parameters).places,
        }
        .into_iter();
        let (mut in_registers, mut loads, mut uppers) = (Vec::new(), Vec::new(), Vec::new());
        for &parameter in parameters {
            let wanted = self.wanted.contains(parameter);
            for ((ty, to), place) in self.own_parts(parameter).into_iter().zip(&mut places).filter(|_| wanted) {
                match place {
                    Argument::Register(register) => in_registers.push((to, register)),
                    Argument::UpperHalf(register) => {
                        let lower = in_registers.iter().find(|passed| passed.1 == register).map(|passed| passed.0);
                        let both = lower.unwrap_or_else(|| self.temporary(ty));
                        in_registers.extend(lower.is_none().then_some((both, register)));
                        uppers.push((to, both));
                    }
                    // Loading it at once puts a reference where this frame's stack maps can describe it.
                    Argument::Stack(offset) => loads.push(Action::LoadArgument { ty, to, offset }),
                }
            }
        }
        self.push(Action::Entry(in_registers));
        uppers.into_iter().for_each(|(upper, both)| B::select_upper_single(self, upper, both));
        loads.into_iter().for_each(|load| self.push(load));
    }

    fn call(&mut self, inst: &InstData, target: CallTarget, arguments: &[Value]) {
        let assignment = self.assignment(inst.op.symbol(), arguments);
        let stacked = inst.results.first().copied().filter(|&result| self.is_stacked(inst.op.symbol(), result));
        self.outgoing_bytes = self.outgoing_bytes.max(Some(assignment.stack_bytes)).max(stacked.map(|_| 8));
        let mut places = assignment.places.into_iter();
        let mut in_registers = Vec::new();
        for &argument in arguments {
            if let (Some(constant), &[Argument::Stack(offset), ..]) = (self.as_constant(argument), places.as_slice())
                && !self.is_pair(argument)
                && B::select_constant_argument(self, constant, offset)
            {
                places.next();
                continue;
            }
            for ((ty, from), place) in self.passed_parts(argument).into_iter().zip(&mut places) {
                match place {
                    Argument::Register(register) => in_registers.push((from, register)),
                    Argument::UpperHalf(register) => {
                        let lower = in_registers.iter_mut().find(|passed| passed.1 == register);
                        let (lower, both) =
                            (&mut lower.expect("the lower half comes first").0, self.temporary(Type::F64));
                        B::select_join_singles(self, both, [std::mem::replace(lower, both), from]);
                    }
                    Argument::Stack(offset) => self.push(Action::StoreArgument { ty, from, offset }),
                }
            }
        }
        let result = inst.results.first().filter(|&&result| self.wanted.contains(result));
        let results = result.map_or_else(Vec::new, |&result| {
            let parts = self.own_parts(result);
            self.in_result_registers(result, parts)
        });
        let callee = inst.op.symbol().or_else(|| self.job.imports.callee(self.function, inst.operands[0]));
        let attributes = callee.map(|symbol| self.job.module.symbols[symbol].attributes).unwrap_or_default();
        self.push(Action::Call(Box::new(Call {
            target,
            arguments: in_registers,
            results,
            stacked_result: stacked.map(|result| self.type_of(result)),
            clobbers: self.backend.abi().caller_saved(),
            is_safepoint: !attributes.leaf,
            returns: !attributes.no_return,
        })));
    }

    /// Where a function takes these arguments. One that is called through its address has no name.
    fn assignment(&self, function: Option<Symbol>, arguments: &[Value]) -> Arguments {
        let types: Vec<Type> = arguments.iter().map(|&value| self.type_of(value)).collect();
        if self.is_private(function) { self.backend.private_arguments(&types) } else { self.backend.arguments(&types) }
    }

    fn is_private(&self, function: Option<Symbol>) -> bool {
        function.is_some_and(|symbol| self.job.private.contains(symbol))
    }

    /// A register that is a place in the frame cannot carry a result out of it.
    fn is_stacked(&self, function: Option<Symbol>, result: Value) -> bool {
        let has_register = self.is_private(function) && !self.backend.keeps_floats_in_frame();
        self.type_of(result).is_float() && self.backend.stacks_float_results() && !has_register
    }

    fn in_result_registers(&self, value: Value, parts: Parts) -> Passed {
        let registers = self.backend.abi().results(self.layout(), self.type_of(value));
        parts.into_iter().map(|(_, reg)| reg).zip(registers).collect()
    }

    /// Whether `value` needs two registers.
    fn is_pair(&self, value: Value) -> bool {
        self.type_of(value) == Type::I64 && self.layout().word() == Type::I32
    }

    /// The registers that a parameter or a call's result arrives in.
    fn own_parts(&mut self, value: Value) -> Parts {
        if !self.is_pair(value) {
            return smallvec![(self.type_of(value), self.result(value))];
        }
        let halves = self.halves.get(&value).copied().unwrap_or_else(|| [(); 2].map(|()| self.temporary(Type::I32)));
        self.halves.insert(value, halves);
        halves.map(|half| (Type::I32, half)).into()
    }

    /// The registers that hold an argument or a returned value.
    fn passed_parts(&mut self, value: Value) -> Parts {
        if !self.is_pair(value) {
            return smallvec![(self.type_of(value), self.passed_reg(value))];
        }
        let halves = match self.definition(value) {
            Some((Op::Pair(PairOp::Join), &[low, high])) => [low, high].map(|half| self.passed_reg(half)),
            Some((Op::Constant(bits), _)) => {
                [bits, bits >> 32].map(|half| self.materialize_here(Constant::Bits(Type::I32, (half as i32).into())))
            }
            _ => {
                self.wanted.insert(value);
                return self.own_parts(value);
            }
        };
        halves.map(|half| (Type::I32, half)).into()
    }
}
