//! Tidies the control-flow graph: cuts the paths that cannot be taken, steps over empty blocks,
//! joins straight lines, and drops the parameters that have only one value.
//!
//! Leaves: only reachable blocks, in reverse post-order, with their cold hints spread.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::Context;
use crate::{Block, BlockData, ControlFlow, Edge, Function, Module, Op, Substitution, Terminator, propagate_cold, ssa};

/// Each round takes one level off nested empty branches. This keeps a deep nest from costing quadratic time.
const MOST_ROUNDS: usize = 4;

pub(super) fn run(function: &mut Function, context: &Context) {
    for index in 0..function.order.len() {
        cut_at_calls(function, context.module, function.order[index]);
    }
    if function.order.len() == 1 {
        return;
    }
    let mut flow = reorder(function);
    for _ in 0..MOST_ROUNDS {
        ssa::remove_trivial_parameters(function);
        let redirected = function.order.len() > 1 && shorten_edges(function);
        if redirected {
            flow = reorder(function);
        }
        if merge_blocks(function, &flow) {
            flow = reorder(function);
        } else if !redirected {
            break;
        }
    }
    propagate_cold(function, &flow, &context.module.symbols);
}

fn reorder(function: &mut Function) -> ControlFlow {
    let flow = ControlFlow::new(function);
    flow.reverse_post_order().clone_into(&mut function.order);
    flow
}

/// Drops what follows a call that does not return, and the exception edge of one that does not unwind.
fn cut_at_calls(function: &mut Function, module: &Module, block: Block) {
    for index in 0..function.blocks[block].insts.len() {
        let inst = &mut function.insts[function.blocks[block].insts[index]];
        let Op::Call(callee) = inst.op else { continue };
        let attributes = module.symbols[callee].attributes;
        if attributes.leaf {
            inst.unwind = None;
        }
        if attributes.no_return {
            function.blocks[block].insts.truncate(index + 1);
            function.blocks[block].terminator = Terminator::Unreachable;
            if function.unwind_edge(block).is_some() {
                function.split_block(block, index + 1);
            }
            return;
        }
    }
}

/// Leads edges past the blocks that only jump, and folds the choices that are left with no choice.
fn shorten_edges(function: &mut Function) -> bool {
    let is_relay = |data: &BlockData| data.insts.is_empty() && matches!(data.terminator, Terminator::Jump(_));
    let relays_values =
        |&block: &Block| is_relay(&function.blocks[block]) && !function.blocks[block].parameters.is_empty();
    let uses = if function.order.iter().any(relays_values) { function.use_counts() } else { SecondaryMap::new() };
    let mut changed = false;
    let mut passable = EntitySet::new();
    for index in (0..function.order.len()).rev() {
        let block = function.order[index];
        let data = &function.blocks[block];
        let own_uses = |parameter| data.terminator.uses().filter(|&value| value == parameter).count();
        let is_empty = is_relay(data) && data.parameters.iter().all(|&value| own_uses(value) == uses[value] as usize);
        for edge_index in 0..function.edges(block).count() {
            let edge = function.edge(block, edge_index);
            let unwinds = edge_index == function.blocks[block].terminator.edges().len();
            if passable.contains(edge.target)
                && let Some(onward) = edge_past(function, edge, unwinds || function.blocks[block].cold)
            {
                let passed = std::mem::replace(function.edge_mut(block, edge_index), onward).target;
                function.blocks[passed].parameters.iter().for_each(|&parameter| function.bindings.forget(parameter));
                changed = true;
            }
        }
        changed |= fold_choice(function, block);
        if is_empty && function.edge(block, 0).target != block {
            passable.insert(block);
        }
    }
    changed
}

/// The edge that does what `edge` and the jump after it do, unless that would lose a cold hint.
fn edge_past(function: &Function, edge: &Edge, is_cold: bool) -> Option<Edge> {
    let empty = &function.blocks[edge.target];
    let mut onward = empty.terminator.edges()[0].clone();
    for argument in &mut onward.arguments {
        if let Some(index) = empty.parameters.iter().position(|parameter| parameter == argument) {
            *argument = edge.arguments[index];
        }
    }
    (is_cold || !empty.cold || function.blocks[onward.target].cold).then_some(onward)
}

fn fold_choice(function: &mut Function, block: Block) -> bool {
    let is_impossible = |edge: &Edge| {
        let target = &function.blocks[edge.target];
        target.insts.is_empty() && target.terminator == Terminator::Unreachable
    };
    let impossible = match &function.blocks[block].terminator {
        Terminator::Branch { edges, .. } => edges.iter().position(is_impossible),
        Terminator::Switch { .. } => None,
        _ => return false,
    };
    let mut terminator = std::mem::take(&mut function.blocks[block].terminator);
    match impossible {
        Some(index) => terminator.settle(1 - index),
        None => terminator.fold(function),
    }
    let folded = matches!(terminator, Terminator::Jump(_));
    function.blocks[block].terminator = terminator;
    folded
}

/// Appends to each block the one that it jumps to, if there is no other way there.
fn merge_blocks(function: &mut Function, flow: &ControlFlow) -> bool {
    let mut substitution = Substitution::default();
    let mut changed = false;
    for &block in flow.reverse_post_order() {
        while let Terminator::Jump(edge) = &function.blocks[block].terminator
            && flow.predecessors(edge.target).len() == 1
        {
            let Edge { target, arguments } = edge.clone();
            // The two run equally often. A hint on the second is left from a branch that has been folded.
            function.blocks[target].cold = function.blocks[block].cold;
            if function.unwind_edge(block).is_some() {
                break;
            }
            let next = std::mem::take(&mut function.blocks[target]);
            for (parameter, argument) in next.parameters.into_iter().zip(arguments) {
                substitution.insert(parameter, argument);
            }
            let data = &mut function.blocks[block];
            data.insts.extend(next.insts);
            (data.terminator, data.position) = (next.terminator, next.position);
            changed = true;
        }
    }
    substitution.apply(function);
    changed
}
