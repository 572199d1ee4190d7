//! Removes the polls of inner loops that count to a limit, and neither call nor wait.
//!
//! An `i32` that moves by one each time round comes to every value. So it ends its loop if each iteration
//! compares it strictly with an invariant, or checks it as an index. A thread that asks for a safepoint then waits
//! for that, or for a poll in the loop around. An urgent poll stays, unless the loop is known to be short.

use super::counted::Counted;
use super::{Homes, Nest, homes};
use crate::Condition::{Above, Below, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
use crate::passes::{Context, size};
use crate::{BinaryOp, Block, Function, Loop, Op, Terminator, Test, Type, Value};

/// How many sums with invariants are looked through.
const DEPTH: u32 = 3;
/// The most instructions that a loop may run in all, if it is to lose an urgent poll.
const LONGEST_WAIT: u64 = 512;

pub(in crate::passes) fn run(function: &mut Function, context: &Context) {
    let is_poll = |op| matches!(op, Op::Poll { .. });
    if !function.placed_insts().any(|inst| is_poll(function.insts[inst].op)) {
        return;
    }
    let Some(nest) = Nest::prepare(function) else { return };
    let homes = homes(function);
    let is_urgent = |op| matches!(op, Op::Poll { handler, .. } if context.module.symbols[handler].attributes.urgent);
    let must_be_short = function.placed_insts().any(|inst| is_urgent(function.insts[inst].op));
    let candidates: Vec<Loop> = if must_be_short {
        let is_short = |counted: &Counted| {
            let size = size::of_blocks(function, nest.loops.blocks(counted.id));
            counted.trips(function).is_some_and(|trips| trips * u64::from(size) <= LONGEST_WAIT)
        };
        Counted::all(function, &nest, &homes).into_iter().filter(is_short).map(|counted| counted.id).collect()
    } else {
        nest.loops.iter().filter(|&id| nest.is_innermost(id)).collect()
    };
    for id in candidates {
        let (blocks, inner) = (nest.loops.blocks(id), Inner { function, nest: &nest, homes: &homes, id });
        if !nest.writes(function, id).anything
            && blocks.iter().any(|&block| nest.always_runs(id, block) && inner.ends_at(block))
        {
            for &block in blocks {
                function.blocks[block].insts.retain(|&inst| !is_poll(function.insts[inst].op));
            }
        }
    }
}

struct Inner<'a> {
    function: &'a Function,
    nest: &'a Nest,
    homes: &'a Homes,
    id: Loop,
}

impl Inner<'_> {
    /// Whether `block` leaves the loop for some value of a counter.
    fn ends_at(&self, block: Block) -> bool {
        let data = &self.function.blocks[block];
        let mut insts = data.insts.iter().map(|&inst| &self.function.insts[inst]);
        let is_checked = insts.any(|inst| {
            matches!(inst.op, Op::Check { test: Test::InBounds, .. }) && self.counts(inst.operands[0], DEPTH)
        });
        let Terminator::Branch { condition, edges } = &data.terminator else { return is_checked };
        let Some((condition, x, y)) = self.function.as_compare(*condition) else { return is_checked };
        let stays_while = match edges.each_ref().map(|edge| self.nest.loops.contains(self.id, edge.target)) {
            [true, false] => condition,
            [false, true] => condition.negated(),
            _ => return is_checked,
        };
        let can_fail = |(condition, counter, limit)| {
            let is_reached = match condition {
                LessOrEqual => self.function.constant(limit).is_some_and(|limit| limit < i32::MAX.into()),
                GreaterOrEqual => self.function.constant(limit).is_some_and(|limit| limit > i32::MIN.into()),
                _ => matches!(condition, Less | Greater | Below | Above | NotEqual),
            };
            is_reached && self.is_invariant(limit) && self.counts(counter, DEPTH)
        };
        is_checked || [(stays_while, x, y), (stays_while.swapped(), y, x)].into_iter().any(can_fail)
    }

    /// Whether `value` is an `i32` that moves by one in the same direction each time round.
    fn counts(&self, value: Value, depth: u32) -> bool {
        let header = self.nest.loops.header(self.id);
        if let Some(position) = self.function.blocks[header].parameters.iter().position(|&it| it == value) {
            let moves_by = |step| {
                let edges = self.nest.latches(self.id).flat_map(|latch| self.function.edges(latch));
                let mut passed = edges.filter(|edge| edge.target == header).map(|edge| edge.arguments[position]);
                passed.all(|next| self.function.with_constant(BinaryOp::Add, next) == Some((value, step)))
            };
            return self.function.type_of(value) == Type::I32 && (moves_by(1) || moves_by(-1));
        }
        let Some((BinaryOp::Add | BinaryOp::Subtract, x, y)) = self.function.as_binary(value) else { return false };
        depth > 0 && [(x, y), (y, x)].into_iter().any(|(x, y)| self.is_invariant(y) && self.counts(x, depth - 1))
    }

    fn is_invariant(&self, value: Value) -> bool {
        self.function.constant(value).is_some() || self.nest.is_invariant(self.id, value, self.homes)
    }
}
