//! Clears away what an edit has made useless, and does nothing cleverer.

use cortado_ir::{Block, Definition, Function, InstData, Op, Order, Terminator, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Case;

/// Needs: a case that passes the checker, and has no unreachable block.
pub(super) fn sweep(case: &mut Case) {
    for function in case.module.functions.values_mut() {
        remove_dead_values(function);
        skip_empty_blocks(function);
        join_blocks(function);
        remove_unused_slots(function);
    }
    case.drop_unused_symbols();
}

pub(super) fn has_effect(inst: &InstData) -> bool {
    let is_volatile = matches!(inst.op, Op::Load(access) if access.order != Order::Plain);
    inst.results.is_empty() || inst.op.may_unwind() || is_volatile || inst.op == Op::CompareAndSwap
}

fn remove_dead_values(function: &mut Function) {
    let mut incoming: FxHashMap<Value, Vec<Value>> = FxHashMap::default();
    for edge in function.order.iter().flat_map(|&block| function.edges(block)) {
        for (&parameter, &argument) in function.blocks[edge.target].parameters.iter().zip(&edge.arguments) {
            incoming.entry(parameter).or_default().push(argument);
        }
    }
    let effects = function.placed_insts().map(|inst| &function.insts[inst]).filter(|inst| has_effect(inst));
    let mut pending: Vec<Value> = effects.flat_map(|inst| inst.operands.clone()).collect();
    pending.extend(function.order.iter().filter_map(|&block| function.blocks[block].terminator.operand()));
    let mut live = FxHashSet::default();
    while let Some(value) = pending.pop() {
        match function.values[value].definition {
            _ if !live.insert(value) => {}
            Definition::Result(inst) => pending.extend(&function.insts[inst].operands),
            Definition::Parameter(_) => pending.extend(incoming.get(&value).into_iter().flatten()),
        }
    }
    let is_needed = |inst: &InstData| has_effect(inst) || inst.results.iter().any(|result| live.contains(result));
    function.blocks.values_mut().for_each(|block| block.insts.retain(|&inst| is_needed(&function.insts[inst])));
    cortado_ir::retain_parameters(function, |parameter| live.contains(&parameter));
}

fn skip_empty_blocks(function: &mut Function) {
    for empty in function.order.clone().into_iter().skip(1) {
        let data = &function.blocks[empty];
        if let (Terminator::Jump(onward), [], []) = (data.terminator.clone(), &data.insts[..], &data.parameters[..]) {
            for source in function.order.clone() {
                function.edges_mut(source).filter(|edge| edge.target == empty).for_each(|edge| *edge = onward.clone());
            }
        }
    }
    cortado_ir::remove_unreachable_blocks(function);
}

fn join_blocks(function: &mut Function) {
    let mut entries: FxHashMap<Block, usize> = FxHashMap::default();
    for edge in function.order.iter().flat_map(|&block| function.edges(block)) {
        *entries.entry(edge.target).or_default() += 1;
    }
    let mut substitution = cortado_ir::Substitution::default();
    for block in function.order.clone() {
        while let Terminator::Jump(edge) = function.blocks[block].terminator.clone()
            && entries[&edge.target] == 1
            && function.unwind_edge(block).is_none()
        {
            let next = std::mem::take(&mut function.blocks[edge.target]);
            next.parameters.into_iter().zip(edge.arguments).for_each(|(old, new)| substitution.insert(old, new));
            function.blocks[block].insts.extend(next.insts);
            function.blocks[block].terminator = next.terminator;
        }
    }
    cortado_ir::remove_unreachable_blocks(function);
    substitution.apply(function);
}

fn remove_unused_slots(function: &mut Function) {
    let (old, mut renamed) = (std::mem::take(&mut function.slots), FxHashMap::default());
    for inst in function.placed_insts().collect::<Vec<_>>() {
        if let Op::SlotAddress(slot) = &mut function.insts[inst].op {
            *slot = *renamed.entry(*slot).or_insert_with(|| function.slots.push(old[*slot]));
        }
    }
}
