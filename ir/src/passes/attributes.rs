//! Finds the functions that never return, that only throw, or that are leaves.
//!
//! Callees are judged before their callers. A call that closes a cycle is taken at its declaration.

use cranelift_entity::EntitySet;

use super::call_graph::{CallGraph, direct_callee};
use crate::{Attributes, ControlFlow, Function, Module, Op, Terminator};

pub(super) fn run(module: &mut Module) {
    let graph =
        CallGraph::new(module, |body| body.placed_insts().filter_map(|inst| direct_callee(body.insts[inst].op)));
    for symbol in graph.post_order(module.functions.keys().copied()) {
        let Some(function) = module.functions.get(&symbol) else { continue };
        let no_return = !may_return(function, module);
        let throws = || graph.callees[symbol].iter().any(|&callee| module.symbols[callee].attributes.cold);
        let cold = no_return && throws() && !ControlFlow::new(function).has_cycle();
        let leaf = is_leaf(function, module);
        let attributes = &mut module.symbols[symbol].attributes;
        attributes.no_return |= no_return;
        attributes.cold |= cold;
        attributes.leaf |= leaf;
    }
}

fn callee_attributes(module: &Module, op: Op) -> Attributes {
    if let Op::Call(callee) = op { module.symbols[callee].attributes } else { Attributes::default() }
}

fn may_return(function: &Function, module: &Module) -> bool {
    let mut seen = EntitySet::new();
    let mut pending = vec![function.entry()];
    while let Some(block) = pending.pop() {
        let data = &function.blocks[block];
        let ends = !data.insts.iter().any(|&inst| callee_attributes(module, function.insts[inst].op).no_return);
        if ends && matches!(data.terminator, Terminator::Return(_)) {
            return true;
        }
        let edges = data.terminator.edges().iter().filter(|_| ends).chain(function.unwind_edge(block));
        pending.extend(edges.map(|edge| edge.target).filter(|&target| seen.insert(target)));
    }
    false
}

/// Whether nothing in the body collects, unwinds or looks at the stack.
pub(super) fn is_leaf(function: &Function, module: &Module) -> bool {
    function.placed_insts().map(|inst| function.insts[inst].op).all(|op| match op {
        Op::StackPointer | Op::SetContext | Op::Poll { .. } => false,
        _ => !op.may_unwind() || callee_attributes(module, op).leaf,
    })
}
