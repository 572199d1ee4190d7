//! Bounds how far a program can go below its stack limit, so that a stack with no guard page can leave that much room.
//!
//! A stack check only vouches for the stack pointer at that moment. What follows is the rest of the function's frame,
//! and any chain of calls that comes to no further check.

use cortado_ir::{
    Block, ControlFlow, Dominators, Function, InstData, Module, Op, Symbol, Terminator, Test, Type, Value,
};
use cranelift_entity::{EntitySet, SecondaryMap};

use crate::CompiledFunction;
use crate::compile::WITH_REGISTERS;

/// The functions that a module's stack checks call when they fail.
pub struct StackChecks(EntitySet<Symbol>);

/// What one function adds to a chain.
#[derive(Clone, Default)]
struct Node {
    frame: u32,
    /// Those that it may call with no check on the way.
    unchecked: Vec<Symbol>,
    checked: Vec<Symbol>,
    has_check: bool,
}

/// The bytes of the longest chains of unchecked calls from some point.
#[derive(Clone, Copy, Default)]
struct Depth {
    anywhere: u32,
    /// Of those that end at a check, if any does.
    to_check: Option<u32>,
}

impl Depth {
    fn max(self, other: Self) -> Self {
        Self { anywhere: self.anywhere.max(other.anywhere), to_check: self.to_check.max(other.to_check) }
    }

    fn below(self, frames: u32, has_check: bool) -> Self {
        let to_check = self.to_check.or(has_check.then_some(0));
        Self { anywhere: self.anywhere + frames, to_check: to_check.map(|bytes| bytes + frames) }
    }
}

impl StackChecks {
    /// Finds them in a module that has not been optimised yet. Afterwards its checks are plain branches.
    pub fn of(module: &Module) -> Self {
        let mut failures = EntitySet::new();
        failures.extend(module.functions.values().flat_map(ops).filter_map(|op| match op {
            Op::Check { test: Test::StackRoom(_), failure } => Some(failure),
            _ => None,
        }));
        Self(failures)
    }

    /// The most bytes that the compiled module can use below its limit.
    ///
    /// A cycle of calls with no check must bound itself. It is taken to go round at most twice. A second check may fail
    /// while a first is handled, and the handler must then call nothing that can come to a third.
    pub fn reserve(&self, module: &Module, functions: &[CompiledFunction]) -> u32 {
        let taken = address_taken(module);
        let mut nodes: SecondaryMap<Symbol, Node> = SecondaryMap::new();
        for compiled in functions {
            let body = module.functions.get(&compiled.symbol);
            let calls = body.map(|body| self.calls(module, compiled.symbol, body, &taken)).unwrap_or_default();
            nodes[compiled.symbol] = Node { frame: compiled.frame.size, ..calls };
        }
        // A stub that calls its first argument is charged to the caller, beside that function.
        let largest_stub = functions.iter().filter(|it| !module.functions.contains_key(&it.symbol));
        let largest_stub = largest_stub.map(|stub| stub.frame.size).max().unwrap_or(0);
        let mut depths = Depths { nodes: &nodes, known: SecondaryMap::new(), open: Vec::new() };
        let mut deepest = Depth::default();
        for node in nodes.values() {
            let below = depths.of(node.unchecked.iter().chain(&node.checked).copied());
            deepest = deepest.max(below.below(node.frame, node.has_check));
        }
        let first_failure = depths.of(self.0.iter());
        let mut second_failure = 0;
        for handler in self.0.iter().map(|handler| &nodes[handler]) {
            let callees = handler.unchecked.iter().map(|&callee| depths.of([callee]));
            let below = callees.filter(|depth| depth.to_check.is_none()).map(|depth| depth.anywhere).max();
            second_failure = second_failure.max(handler.frame + below.unwrap_or(0));
        }
        let handling = first_failure.anywhere.max(first_failure.to_check.map_or(0, |bytes| bytes + second_failure));
        let failing = deepest.to_check.map_or(0, |bytes| bytes + handling);
        // One such stub can be inside another, as when a thread that waits to collect is switched out.
        deepest.anywhere.max(failing) + 2 * largest_stub
    }

    fn calls(&self, module: &Module, caller: Symbol, function: &Function, taken: &[Symbol]) -> Node {
        let flow = ControlFlow::new(function);
        let dominators = Dominators::new(&flow);
        let blocks = flow.reverse_post_order();
        let passed: Vec<Block> = blocks.iter().filter_map(|&block| self.after_check(function, block)).collect();
        let is_leaf = |symbol: Symbol| module.symbols[symbol].attributes.leaf;
        let mut node = Node::default();
        for &block in blocks {
            let is_checked = passed.iter().any(|&passed| dominators.dominates(passed, block));
            let callees = if is_checked { &mut node.checked } else { &mut node.unchecked };
            for inst in function.blocks[block].insts.iter().map(|&inst| &function.insts[inst]) {
                match inst.op {
                    _ if calls_first_argument(module, inst) => match address_in(function, inst.operands[0]) {
                        Some(callee) => callees.push(callee),
                        None => callees.extend(taken.iter().filter(|&&it| can_take(module, it, false))),
                    },
                    Op::Call(callee) if self.0.contains(callee) => node.has_check = true,
                    Op::Call(callee) => callees.push(callee),
                    Op::CallIndirect => {
                        let has_receiver = inst.operands.get(1).is_some_and(|&it| function.type_of(it) == Type::Ref);
                        let fits = |it| can_take(module, it, has_receiver) && (is_leaf(it) || !is_leaf(caller));
                        callees.extend(taken.iter().filter(|&&it| fits(it)));
                    }
                    _ => {}
                }
            }
        }
        for callees in [&mut node.checked, &mut node.unchecked] {
            callees.sort_unstable();
            callees.dedup();
        }
        node
    }

    /// Where control goes if the block ends in a stack check, and that passes.
    fn after_check(&self, function: &Function, block: Block) -> Option<Block> {
        let Terminator::Branch { edges, .. } = &function.blocks[block].terminator else { return None };
        let fails = |target: Block| {
            let mut ops = function.blocks[target].insts.iter().map(|&inst| function.insts[inst].op);
            ops.any(|op| matches!(op, Op::Call(callee) if self.0.contains(callee)))
        };
        let [first, second] = [edges[0].target, edges[1].target];
        [(first, second), (second, first)].into_iter().find_map(|(one, other)| fails(other).then_some(one))
    }
}

fn ops(function: &Function) -> impl Iterator<Item = Op> {
    function.placed_insts().map(|inst| function.insts[inst].op)
}

fn calls_first_argument(module: &Module, inst: &InstData) -> bool {
    let is_stub = |callee: Symbol| WITH_REGISTERS.contains(&&*module.symbols[callee].name);
    matches!(inst.op, Op::Call(callee) if is_stub(callee)) && !inst.operands.is_empty()
}

fn address_in(function: &Function, value: Value) -> Option<Symbol> {
    let op = function.defining_inst(value)?.op;
    op.symbol().filter(|_| matches!(op, Op::Address { .. }))
}

/// Whether a function suits a call whose first argument is, or is not, a reference. That keeps the functions which only
/// C calls apart from methods; with a table of hundreds of them, all would otherwise seem to be one cycle.
fn can_take(module: &Module, function: Symbol, is_reference: bool) -> bool {
    let first = module.symbols[function].signature().and_then(|signature| signature.parameters.first());
    first.is_none_or(|&ty| (ty == Type::Ref) == is_reference)
}

/// The addresses that a function does more with than have a stub call them.
fn escaping_addresses<'a>(module: &'a Module, function: &'a Function) -> impl Iterator<Item = Symbol> {
    let insts = function.placed_insts().map(|inst| &function.insts[inst]);
    let by_insts = insts.flat_map(|inst| inst.uses().skip(calls_first_argument(module, inst).into()));
    let by_terminators = function.order.iter().flat_map(|&block| function.blocks[block].terminator.uses());
    by_insts.chain(by_terminators).filter_map(|value| address_in(function, value))
}

/// The functions that an indirect call may reach.
fn address_taken(module: &Module) -> Vec<Symbol> {
    let in_code = module.functions.values().flat_map(|function| escaping_addresses(module, function));
    let in_data = module.data.values().flat_map(|data| &data.pointers).map(|pointer| pointer.target);
    let mut taken: Vec<_> = in_code.chain(in_data).filter(|symbol| module.functions.contains_key(symbol)).collect();
    taken.sort_unstable();
    taken.dedup();
    taken
}

/// The longest chains of unchecked calls, with cycles found as by Tarjan.
struct Depths<'a> {
    nodes: &'a SecondaryMap<Symbol, Node>,
    known: SecondaryMap<Symbol, Option<Depth>>,
    /// The functions whose cycles are not complete yet.
    open: Vec<Symbol>,
}

impl Depths<'_> {
    fn of(&mut self, symbols: impl IntoIterator<Item = Symbol>) -> Depth {
        symbols.into_iter().fold(Depth::default(), |deepest, symbol| {
            self.visit(symbol);
            deepest.max(self.known[symbol].expect("the outermost visit completes every cycle"))
        })
    }

    /// Gives the earliest place in `open` that the function can reach.
    fn visit(&mut self, symbol: Symbol) -> usize {
        if self.known[symbol].is_some() {
            return usize::MAX;
        }
        if let Some(place) = self.open.iter().position(|&open| open == symbol) {
            return place;
        }
        let (nodes, place) = (self.nodes, self.open.len());
        self.open.push(symbol);
        let earliest = nodes[symbol].unchecked.iter().map(|&callee| self.visit(callee)).min().unwrap_or(usize::MAX);
        if earliest >= place {
            let members = self.open.split_off(place);
            let frames: u32 = members.iter().map(|&member| nodes[member].frame).sum();
            let callees = members.iter().flat_map(|&member| &nodes[member].unchecked);
            let below = callees.filter_map(|&callee| self.known[callee]).fold(Depth::default(), Depth::max);
            let rounds = if earliest == place { 2 } else { 1 };
            let depth = below.below(rounds * frames, members.iter().any(|&member| nodes[member].has_check));
            members.into_iter().for_each(|member| self.known[member] = Some(depth));
        }
        earliest
    }
}
