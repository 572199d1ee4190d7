//! Removes the stack checks that others make unnecessary.
//!
//! Keeps: a check on every cycle of calls that had one, and on every chain of [`LONGEST_CHAIN`]
//! calls that goes deeper than [`SHALLOW`] more. An indirect call may reach any function whose address is taken.

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};

use super::call_graph::{CallGraph, direct_callee};
use crate::{Alias, Block, ControlFlow, Dominators, Function, InstData, Module, Op, Order, Symbol, Terminator, Test};

const LONGEST_CHAIN: u32 = 16;
/// A call that nests no deeper than this may come before a delayed check.
const SHALLOW: u32 = 8;
/// How many blocks may come before a delayed check.
const LONGEST_DELAY: usize = 24;

pub(super) fn is_stack_check(inst: &InstData) -> bool {
    matches!(inst.op, Op::Check { test: Test::StackRoom(_), .. })
}

/// Whether every run of the function checks the stack before it makes a call.
pub(super) fn checks_on_entry(function: &Function) -> bool {
    let insts = function.blocks[function.entry()].insts.iter().map(|&inst| &function.insts[inst]);
    let mut calls =
        insts.filter(|inst| inst.op.may_unwind() && (is_stack_check(inst) || !matches!(inst.op, Op::Check { .. })));
    calls.next().is_some_and(|first| is_stack_check(first) && first.unwind.is_none())
}

pub(super) fn run(module: &mut Module) {
    let kept = needed_checks(module);
    for (_, function) in module.functions.iter_mut().filter(|(symbol, _)| !kept.contains(**symbol)) {
        for &block in &function.order {
            function.blocks[block].insts.retain(|&inst| !is_stack_check(&function.insts[inst]));
        }
    }
}

fn needed_checks(module: &Module) -> EntitySet<Symbol> {
    // One more node stands for the target of any indirect call.
    let indirect = Symbol::new(module.symbols.len());
    let mut graph = call_graph(module, indirect);
    let mut guards = EntitySet::new();
    guards.extend(module.functions.iter().filter(|entry| checks_on_entry(entry.1)).map(|entry| *entry.0));
    let mut kept = EntitySet::new();

    // Throwing makes cycles of much of a library. They are best broken where it costs no time.
    let throws = |symbol| only_throws(module, symbol);
    kept.extend(graph.recursive().iter().filter(|&symbol| throws(symbol) && guards.contains(symbol)));
    for callees in graph.callees.values_mut() {
        callees.retain(|&callee| !throws(callee));
    }

    // Each cycle has a call whose callee comes no earlier in this order. Its caller keeps the check.
    let mut chains: SecondaryMap<Symbol, Option<u32>> = SecondaryMap::new();
    for symbol in graph.post_order([indirect].into_iter().chain(module.functions.keys().copied())) {
        let callees = graph.callees[symbol].iter().filter(|&&callee| !kept.contains(callee));
        let below = callees.map(|&callee| chains[callee].unwrap_or(LONGEST_CHAIN)).max().unwrap_or(0);
        if below + 1 >= LONGEST_CHAIN && guards.contains(symbol) {
            kept.insert(symbol);
        }
        chains[symbol] = Some(below + 1);
    }

    // A function with no check on entry has passed that duty to its callers, which may be off the cycle.
    for symbol in kept.iter() {
        graph.callees[symbol].clear();
    }
    kept.extend(graph.recursive().iter());
    kept
}

fn only_throws(module: &Module, symbol: Symbol) -> bool {
    module.symbols.get(symbol).is_some_and(|it| it.attributes.cold && it.attributes.no_return)
}

/// Moves each check at the start of a function down to where the paths with deep calls have parted from the others.
pub(super) fn delay(module: &mut Module) {
    let indirect = Symbol::new(module.symbols.len());
    let mut warm = call_graph(module, indirect);
    // A thrower counts as shallow unless it is on a cycle and has no check of its own. Its check stays where it is.
    let recursive = warm.recursive();
    let is_guarded = |symbol| !recursive.contains(symbol) || module.functions.get(&symbol).is_none_or(checks_on_entry);
    let mut depths: SecondaryMap<Symbol, u32> = SecondaryMap::with_default(u32::MAX);
    for symbol in module.symbols.keys().filter(|&symbol| only_throws(module, symbol) && is_guarded(symbol)) {
        depths[symbol] = 0;
    }
    warm.callees.values_mut().for_each(|callees| callees.retain(|&callee| depths[callee] != 0));
    let mut movable = EntitySet::new();
    for symbol in warm.post_order(module.functions.keys().copied()) {
        if symbol != indirect && depths[symbol] != 0 {
            let below = warm.callees[symbol].iter().map(|&callee| depths[callee]).max();
            depths[symbol] = below.unwrap_or(0).saturating_add(1);
            movable.insert(symbol);
        }
    }
    let is_deep = |op| op == Op::CallIndirect || direct_callee(op).is_some_and(|callee| depths[callee] > SHALLOW);
    for (_, function) in module.functions.iter_mut().filter(|entry| movable.contains(*entry.0)) {
        let entry = function.entry();
        let check = function.blocks[entry].insts.iter().position(|&inst| is_stack_check(&function.insts[inst]));
        if let Some(check) = check.filter(|_| checks_on_entry(function))
            && let Some(place) = later_place(function, is_deep)
        {
            let check = function.blocks[entry].insts.remove(check);
            function.blocks[place].insts.insert(0, check);
            function.displace(check);
        }
    }
}

/// The last block that all deep calls come after, if some return avoids it and nothing has happened before it.
fn later_place(function: &Function, is_deep: impl Fn(Op) -> bool) -> Option<Block> {
    let flow = ControlFlow::new(function);
    let (dominators, blocks) = (Dominators::new(&flow), flow.reverse_post_order());
    let insts = |block: Block| function.blocks[block].insts.iter().map(|&inst| &function.insts[inst]);
    let deep: Vec<Block> = blocks.iter().copied().filter(|&block| insts(block).any(|inst| is_deep(inst.op))).collect();
    let is_quiet = |inst: &InstData| match inst.op {
        Op::Load(access) => access.order == Order::Plain && access.alias != Alias::Any,
        Op::Check { .. } | Op::Assume(_) => inst.unwind.is_none(),
        op => op.is_pure(),
    };
    let is_reached_quietly = |place: Block| {
        let (mut seen, mut pending) = (Vec::new(), flow.predecessors(place).to_vec());
        while let Some(block) = pending.pop() {
            if block == place || seen.len() == LONGEST_DELAY || !insts(block).all(is_quiet) {
                return false;
            } else if !seen.contains(&block) {
                seen.push(block);
                pending.extend(flow.predecessors(block));
            }
        }
        true
    };
    let place = std::iter::successors(deep.first().copied(), |&block| dominators.parent(block))
        .find(|&place| deep.iter().all(|&block| dominators.dominates(place, block)) && is_reached_quietly(place))?;
    let returns = |&block: &Block| matches!(function.blocks[block].terminator, Terminator::Return(_));
    blocks.iter().copied().filter(returns).any(|block| !dominators.dominates(place, block)).then_some(place)
}

fn call_graph(module: &Module, indirect: Symbol) -> CallGraph {
    let mut graph = CallGraph::new(module, |function| {
        let ops = function.placed_insts().map(|inst| function.insts[inst].op);
        ops.filter_map(|op| if op == Op::CallIndirect { Some(indirect) } else { direct_callee(op) })
    });
    let ops =
        module.functions.values().flat_map(|function| function.placed_insts().map(|inst| function.insts[inst].op));
    let in_code = ops.filter(|op| matches!(op, Op::Address { .. })).filter_map(Op::symbol);
    let in_data = module.data.values().flat_map(|data| &data.pointers).map(|pointer| pointer.target);
    graph.callees[indirect] = in_code.chain(in_data).filter(|symbol| module.functions.contains_key(symbol)).collect();
    graph
}
