//! Repeats the body of a counted loop that is one small block.
//!
//! A loop with a few known iterations becomes straight code. Another gets a main loop that does
//! [`COPIES`] iterations for each test, and then runs as it was for those that are left.

use super::counted::Counted;
use super::{Nest, homes, tidy};
use crate::passes::copy::Duplicator;
use crate::passes::{Context, size};
use crate::{BinaryOp, Block, Condition, Edge, Function, Op, Rewriter, Terminator, Type};

const COPIES: u32 = 4;
/// The most that a loop may come to once it is straight.
const LARGEST_STRAIGHT: u64 = 64;
/// In a larger body the test is a small part.
const LARGEST_BODY: u32 = 14;
/// A loop that shifts values from one parameter to the next also saves those moves.
const LARGEST_SHIFTING_BODY: u32 = 48;

enum Plan {
    Straighten(u64),
    Repeat,
}

pub(in crate::passes) fn run(function: &mut Function, context: &Context) {
    if context.module.symbols[context.symbol].attributes.lanes != 0 {
        return;
    }
    let Some(nest) = Nest::prepare(function) else { return };
    let loops = Counted::all(function, &nest, &homes(function));
    let plans: Vec<_> = loops.iter().filter_map(|counted| Some((counted, plan(function, counted)?))).collect();
    if plans.is_empty() {
        return;
    }
    let mut duplicator = Duplicator::default();
    for (counted, plan) in plans {
        match plan {
            Plan::Straighten(trips) => {
                let (first, last) = chain(function, &mut duplicator, counted, trips);
                function.blocks[last].terminator.settle(1 - counted.back_edge);
                function.edge_mut(counted.preheader, 0).target = first;
            }
            Plan::Repeat => repeat(function, &mut duplicator, counted),
        }
    }
    duplicator.finish(function);
    tidy(function, context);
}

fn plan(function: &Function, counted: &Counted) -> Option<Plan> {
    let (body, size) = (&function.blocks[counted.header], size::of_block(function, counted.header));
    let ops = || body.insts.iter().map(|&inst| function.insts[inst].op);
    if counted.latch != counted.header || ops().any(|op| matches!(op, Op::Call(_) | Op::CallIndirect | Op::Allocate(_)))
    {
        return None;
    }
    let passed = &function.edge(counted.latch, counted.back_edge).arguments;
    let shifts = passed.iter().zip(&body.parameters).any(|(new, old)| new != old && body.parameters.contains(new));
    let is_slow = |op| matches!(op, Op::Check { .. } | Op::Poll { .. } | Op::Fence(_) | Op::CompareAndSwap);
    match counted.trips(function) {
        Some(trips) if trips * u64::from(size) <= LARGEST_STRAIGHT => Some(Plan::Straighten(trips)),
        trips => {
            let is_small = size <= if shifts { LARGEST_SHIFTING_BODY } else { LARGEST_BODY };
            let is_long = trips.is_none_or(|trips| trips >= (2 * COPIES).into());
            (is_small && is_long && !ops().any(is_slow)).then_some(Plan::Repeat)
        }
    }
}

/// Makes copies of the body that run one after another, and gives the first and the last, which still has the test.
fn chain(function: &mut Function, duplicator: &mut Duplicator, counted: &Counted, count: u64) -> (Block, Block) {
    let copies: Vec<Block> = (0..count).map(|_| duplicator.duplicate(function, &[counted.header])).collect();
    for pair in copies.windows(2) {
        function.blocks[pair[0]].terminator.settle(counted.back_edge);
        function.edge_mut(pair[0], 0).target = pair[1];
    }
    (copies[0], copies[copies.len() - 1])
}

fn repeat(function: &mut Function, duplicator: &mut Duplicator, counted: &Counted) {
    let (first, last) = chain(function, duplicator, counted, COPIES.into());
    let position = function.blocks[counted.preheader].position;
    let mut rewriter = Rewriter::at_end(function, counted.preheader, position);
    let (repeats, mut conditions) = counted.repeats(&mut rewriter);
    let trips = rewriter.binary_with(BinaryOp::Add, repeats, 1);
    let main_trips = rewriter.binary_with(BinaryOp::And, trips, -i64::from(COPIES));
    let zero = rewriter.constant(Type::I32, 0);
    conditions.push(rewriter.compare(Condition::NotEqual, main_trips, zero));
    let [entry, _] = counted.guard(function, &conditions, counted.header);
    function.edge_mut(entry, 0).target = first;
    let mut rewriter = Rewriter::at_end(function, entry, position);
    let distance = rewriter.binary_with(BinaryOp::Multiply, main_trips, counted.step.into());
    let end = rewriter.binary(BinaryOp::Add, counted.start, distance);

    // The rest starts from `end`, so that the main loop's counter can give way to a pointer.
    let again = Edge { target: first, ..function.edge(last, counted.back_edge).clone() };
    let rest = function.split_block(last, function.blocks[last].insts.len());
    let position = function.blocks[last].position;
    let has_rest = if counted.back_edge == 0 { counted.condition } else { counted.condition.negated() };
    let has_rest = Rewriter::at_end(function, rest, position).compare(has_rest, end, counted.limit);
    *function.blocks[rest].terminator.operand_mut().expect("the latch branches") = has_rest;
    function.edge_mut(rest, counted.back_edge).arguments[counted.counter] = end;
    let next = again.arguments[counted.counter];
    let condition = Rewriter::at_end(function, last, position).compare(Condition::NotEqual, next, end);
    function.blocks[last].terminator = Terminator::Branch { condition, edges: [again, rest.into()] };
}
