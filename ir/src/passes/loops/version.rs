//! Replaces the bounds checks of a counted loop by tests ahead of it.
//!
//! An index that moves by a constant each time round is in bounds throughout if its first and last
//! values are. If a test fails, a cold copy of the loop runs with all its checks, so an exception
//! comes exactly when it did before.
//!
//! Works best: after `peel-loops` and `hoist`, which take the lengths out of the loop.

use super::counted::Counted;
use super::linear::{Indices, Linear, Terms};
use super::{Nest, homes, tidy};
use crate::passes::copy::Duplicator;
use crate::passes::{Context, size};
use crate::{BinaryOp, Condition, Function, Inst, Op, Rewriter, Test, Type, Value};

const LARGEST_LOOP: u32 = 160;
/// A loop that is known to be shorter would not win back its tests.
const FEWEST_TRIPS: u64 = 4;

/// The checks against one length whose indices differ only by constants.
struct Family {
    length: Value,
    terms: Terms,
    stride: i32,
    lowest: i32,
    highest: i32,
    checks: Vec<Inst>,
}

pub(in crate::passes) fn run(function: &mut Function, context: &Context) {
    let Some(nest) = Nest::prepare(function) else { return };
    let homes = homes(function);
    let mut plans = Vec::new();
    for counted in Counted::all(function, &nest, &homes) {
        if is_worthwhile(function, &nest, &counted) {
            let families = families(&Indices { function, nest: &nest, homes: &homes, counted: &counted });
            plans.extend((!families.is_empty()).then_some((counted, families)));
        }
    }
    if plans.is_empty() {
        return;
    }
    let mut duplicator = Duplicator::default();
    for (counted, families) in plans {
        let blocks = nest.loops.blocks(counted.id);
        let copies = duplicator.duplicate_all(function, blocks);
        copies.blocks.values().for_each(|&copy| function.blocks[copy].cold = true);
        let checked = copies.blocks[&counted.header];
        function.edge_mut(copies.blocks[&counted.latch], counted.back_edge).target = checked;
        let conditions = conditions(function, &counted, &families);
        let [_, declined] = counted.guard(function, &conditions, checked);
        function.blocks[declined].cold = true;
        for &block in blocks {
            function.blocks[block].insts.retain(|inst| !families.iter().any(|family| family.checks.contains(inst)));
        }
    }
    duplicator.finish(function);
    tidy(function, context);
}

/// A search may stop long before its limit, and beside a call a check costs nothing.
fn is_worthwhile(function: &Function, nest: &Nest, counted: &Counted) -> bool {
    let blocks = nest.loops.blocks(counted.id);
    let always = blocks.iter().filter(|&&block| nest.always_runs(counted.id, block));
    let mut ops = always.flat_map(|&block| &function.blocks[block].insts).map(|&inst| function.insts[inst].op);
    size::of_blocks(function, blocks) <= LARGEST_LOOP
        && counted.trips(function).is_none_or(|trips| trips >= FEWEST_TRIPS)
        && counted.has_one_exit(function, nest)
        && !ops.any(|op| matches!(op, Op::Call(_) | Op::CallIndirect))
}

/// A check that only some iterations make is left out, since the others may well be out of bounds.
fn families(indices: &Indices) -> Vec<Family> {
    let &Indices { function, nest, counted, .. } = indices;
    let mut families = Vec::<Family>::new();
    let blocks = nest.loops.blocks(counted.id).iter().filter(|&&block| nest.always_runs(counted.id, block));
    for &inst in blocks.flat_map(|&block| &function.blocks[block].insts) {
        let data = &function.insts[inst];
        let (Op::Check { test: Test::InBounds, .. }, &[index, length, ..]) = (data.op, &data.operands[..]) else {
            continue;
        };
        let Some(Linear { terms, offset, stride }) = indices.linear(index).filter(|_| indices.is_invariant(length))
        else {
            continue;
        };
        match families.iter_mut().find(|family| family.length == length && family.terms == terms) {
            Some(family) => {
                (family.lowest, family.highest) = (family.lowest.min(offset), family.highest.max(offset));
                family.checks.push(inst);
            }
            None => {
                families.push(Family { length, terms, stride, lowest: offset, highest: offset, checks: vec![inst] })
            }
        }
    }
    families
}

/// Computes, in the preheader, the conditions under which no check of the families can fail.
fn conditions(function: &mut Function, counted: &Counted, families: &[Family]) -> Vec<Value> {
    let position = function.blocks[counted.preheader].position;
    let mut rewriter = Rewriter::at_end(function, counted.preheader, position);
    let (repeats, mut conditions) = counted.repeats(&mut rewriter);
    for family in families {
        let sum = family.terms.at_start(&mut rewriter);
        // Both are below 2^31 and close together, so nothing between them has wrapped.
        let [lowest, highest] =
            [family.lowest, family.highest].map(|offset| rewriter.binary_with(BinaryOp::Add, sum, offset.into()));
        conditions.extend([lowest, highest].map(|index| rewriter.compare(Condition::Below, index, family.length)));
        let speed = family.stride.unsigned_abs();
        if speed > 1 {
            let most = rewriter.constant(Type::I32, (u32::MAX / speed).into());
            conditions.push(rewriter.compare(Condition::BelowOrEqual, repeats, most));
        }
        let travel = rewriter.binary_with(BinaryOp::Multiply, repeats, speed.into());
        if family.stride > 0 {
            let room = rewriter.binary(BinaryOp::Subtract, family.length, highest);
            conditions.push(rewriter.compare(Condition::Below, travel, room));
        } else {
            conditions.push(rewriter.compare(Condition::BelowOrEqual, travel, lowest));
        }
    }
    conditions
}
