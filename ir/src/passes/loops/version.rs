//! Replaces the bounds checks of a counted loop by tests ahead of it.
//!
//! An index that moves by a constant each time round is in bounds throughout if its first and last
//! values are. If a test fails, a cold copy of the loop runs with all its checks, so an exception
//! comes exactly when it did before.
//!
//! Works best: after `peel-loops` and `hoist`, which take the lengths out of the loop.

use std::collections::BTreeMap;

use super::counted::Counted;
use super::{Homes, Nest, homes, tidy};
use crate::passes::copy::Duplicator;
use crate::passes::{Context, size};
use crate::{BinaryOp, Condition, Function, Inst, Op, Rewriter, Test, Type, Value};

const LARGEST_LOOP: u32 = 160;
/// A loop that is known to be shorter would not win back its tests.
const FEWEST_TRIPS: u64 = 4;
/// Indices that are further apart, or that move faster, keep their checks.
const FURTHEST: u32 = 1 << 12;
/// How many operations deep an index is followed.
const INDEX_DEPTH: u32 = 4;

/// The factor of each counter and invariant in a sum. Like the sum itself, factors wrap.
type Terms = BTreeMap<Value, i32>;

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
            let families = Indices { function, nest: &nest, homes: &homes, counted: &counted }.families();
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

struct Indices<'a> {
    function: &'a Function,
    nest: &'a Nest,
    homes: &'a Homes,
    counted: &'a Counted,
}

impl Indices<'_> {
    /// A check that only some iterations make is left out, since the others may well be out of bounds.
    fn families(&self) -> Vec<Family> {
        let (id, mut families) = (self.counted.id, Vec::<Family>::new());
        let blocks = self.nest.loops.blocks(id).iter().filter(|&&block| self.nest.always_runs(id, block));
        for &inst in blocks.flat_map(|&block| &self.function.blocks[block].insts) {
            let data = &self.function.insts[inst];
            let (Op::Check { test: Test::InBounds, .. }, &[index, length, ..]) = (data.op, &data.operands[..]) else {
                continue;
            };
            let mut terms = Terms::new();
            let Some((offset, stride)) = self.expand(index, 1, &mut terms, INDEX_DEPTH) else { continue };
            if !self.nest.is_invariant(id, length, self.homes)
                || offset.unsigned_abs().max(stride.unsigned_abs()) > FURTHEST
            {
                continue;
            }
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

    /// Adds the terms of `value * factor`. Gives its constant part, and what it gains each time round.
    fn expand(&self, value: Value, factor: i32, terms: &mut Terms, depth: u32) -> Option<(i32, i32)> {
        if let Some(constant) = self.function.constant(value) {
            return Some((factor.wrapping_mul(constant as i32), 0));
        }
        if let Some(step) = self.step_of(value) {
            let total = terms.entry(value).or_default();
            *total = total.wrapping_add(factor);
            return Some((0, factor.wrapping_mul(step)));
        }
        let ((op, x, y), depth) = (self.function.as_binary(value)?, depth.checked_sub(1)?);
        let constant = self.function.constant(y).map(|bits| bits as i32);
        let second_factor = match op {
            BinaryOp::Multiply => return self.expand(x, factor.wrapping_mul(constant?), terms, depth),
            BinaryOp::ShiftLeft => return self.expand(x, factor.wrapping_shl(constant? as u32), terms, depth),
            BinaryOp::Add => factor,
            BinaryOp::Subtract => factor.wrapping_neg(),
            _ => return None,
        };
        let (first, second) = (self.expand(x, factor, terms, depth)?, self.expand(y, second_factor, terms, depth)?);
        Some((first.0.wrapping_add(second.0), first.1.wrapping_add(second.1)))
    }

    /// What an invariant or a counter gains each time round.
    fn step_of(&self, value: Value) -> Option<i32> {
        let Counted { id, header, latch, back_edge, .. } = *self.counted;
        if self.nest.is_invariant(id, value, self.homes) {
            return Some(0);
        }
        let position = self.function.blocks[header].parameters.iter().position(|&parameter| parameter == value)?;
        let next = self.function.edge(latch, back_edge).arguments[position];
        self.function.with_constant(BinaryOp::Add, next).filter(|sum| sum.0 == value).map(|sum| sum.1 as i32)
    }
}

/// Computes, in the preheader, the conditions under which no check of the families can fail.
fn conditions(function: &mut Function, counted: &Counted, families: &[Family]) -> Vec<Value> {
    let parameters = function.blocks[counted.header].parameters.iter().copied();
    let starts: BTreeMap<Value, Value> =
        parameters.zip(function.edge(counted.preheader, 0).arguments.clone()).collect();
    let position = function.blocks[counted.preheader].position;
    let mut rewriter = Rewriter::at_end(function, counted.preheader, position);
    let (repeats, mut conditions) = counted.repeats(&mut rewriter);
    for family in families {
        let mut sum = rewriter.constant(Type::I32, 0);
        for (term, &factor) in &family.terms {
            let product = rewriter.binary_with(BinaryOp::Multiply, *starts.get(term).unwrap_or(term), factor.into());
            sum = rewriter.binary(BinaryOp::Add, sum, product);
        }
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
