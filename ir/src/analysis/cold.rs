//! Spreads the hint that a block rarely runs.

use cranelift_entity::{EntitySet, PrimaryMap};

use crate::{ControlFlow, Declaration, Function, Op, Symbol};

/// Marks as cold each block that calls a cold function, that leads only to cold blocks, or that
/// is reached only through cold blocks and exception edges. The entry is never cold.
///
/// A cold function that returns counts only on a detour, just before paths join. Elsewhere the
/// branch that avoided it may have been folded, and what follows it can be as hot as any code.
pub fn propagate_cold(function: &mut Function, flow: &ControlFlow, symbols: &PrimaryMap<Symbol, Declaration>) {
    let order = flow.reverse_post_order();
    for &block in order.iter().rev() {
        let data = &function.blocks[block];
        let edges = data.terminator.edges();
        let is_join =
            |target| flow.predecessors(target).get(1).is_some_and(|&second| flow.rank(second) < flow.rank(target));
        let is_detour = edges.iter().all(|edge| is_join(edge.target));
        let calls_cold = |&inst| match function.insts[inst].op {
            Op::Call(callee) => symbols[callee].attributes.cold && (is_detour || symbols[callee].attributes.no_return),
            _ => false,
        };
        let leads_to_cold = !edges.is_empty() && edges.iter().all(|edge| function.blocks[edge.target].cold);
        function.blocks[block].cold |= leads_to_cold || data.insts.iter().any(calls_cold);
    }
    let mut warm = EntitySet::with_capacity(function.blocks.len());
    warm.insert(function.entry());
    let mut pending = vec![function.entry()];
    while let Some(block) = pending.pop() {
        let targets = function.blocks[block].terminator.edges().iter().map(|edge| edge.target);
        pending.extend(targets.filter(|&target| !function.blocks[target].cold && warm.insert(target)));
    }
    for &block in order {
        function.blocks[block].cold = !warm.contains(block);
    }
}
