//! Leads an edge straight to where a small block would send it, if the edge's arguments decide that.
//!
//! This is what turns an inlined `a && b` back into branches. The block is copied for each outcome.
//! For speed, the path to the edge may also decide a test for null, or show that a null check will fail.
//!
//! Keeps: reducible loops, since no loop header is copied.

use std::collections::BTreeMap;

use cranelift_entity::EntitySet;
use smallvec::SmallVec;

use super::copy::Duplicator;
use super::nullness::is_null_along;
use super::{Context, Level, size};
use crate::{
    Block, Condition, ControlFlow, Definition, Edge, Function, Op, Rewriter, Test, Type, Value, Values, evaluate,
};

pub(super) fn run(function: &mut Function, context: &Context) {
    // A comparison and a branch come to 2, and vanish from the copy.
    let largest = if context.level == Level::Size { 2 } else { 8 };
    let for_speed = context.level == Level::Speed;
    if function.order.len() < 3 || !(for_speed || function.has_inner_parameters()) {
        return;
    }
    let mut flow = ControlFlow::new(function);
    if for_speed && divert_nulls(function, &flow, context) {
        crate::remove_unreachable_blocks(function);
        flow = ControlFlow::new(function);
    }
    let mut threads: BTreeMap<(Block, usize), Vec<(Block, usize)>> = BTreeMap::new();
    let is_candidate = |block: Block| {
        let data = &function.blocks[block];
        data.terminator.edges().len() > 1
            && (!data.parameters.is_empty() || (for_speed && flow.predecessors(block).len() > 1))
            && size::of_block(function, block) <= largest
            && flow.predecessors(block).iter().all(|&source| flow.rank(source) < flow.rank(block))
    };
    let mut candidates = EntitySet::new();
    candidates.extend(flow.reverse_post_order().iter().copied().filter(|&block| is_candidate(block)));
    for &source in flow.reverse_post_order() {
        for (index, edge) in function.edges(source).enumerate().filter(|(_, edge)| candidates.contains(edge.target)) {
            let by_path = || null_test_outcome(function, &flow, (source, index)).filter(|_| for_speed);
            if let Some(outcome) = outcome(function, edge).or_else(by_path) {
                threads.entry((edge.target, outcome)).or_default().push((source, index));
            }
        }
    }
    let mut duplicator = Duplicator::default();
    for ((block, outcome), edges) in threads {
        let copy = duplicator.duplicate(function, &[block]);
        function.blocks[copy].terminator.settle(outcome);
        for (source, index) in edges {
            function.edge_mut(source, index).target = copy;
        }
    }
    duplicator.finish(function);
}

/// Sends each edge that brings null to a null check straight to the failure. That joins the two tests of a checked cast.
fn divert_nulls(function: &mut Function, flow: &ControlFlow, context: &Context) -> bool {
    let mut doomed = Vec::new();
    for &source in flow.reverse_post_order() {
        for (index, edge) in function.blocks[source].terminator.edges().iter().enumerate() {
            if flow.predecessors(edge.target).len() > 1
                && let Some(check) = function.blocks[edge.target].insts.first().map(|&inst| &function.insts[inst])
                && let (Op::Check { test: Test::NotNull, failure }, None) = (check.op, &check.unwind)
                && is_null_along(function, flow, (source, index), passed(function, edge, check.operands[0]))
                    == Some(true)
            {
                let arguments: Values =
                    check.operands[1..].iter().map(|&value| passed(function, edge, value)).collect();
                doomed.push((source, index, failure, arguments, check.position));
            }
        }
    }
    for (source, index, failure, arguments, position) in &doomed {
        let result = context.module.symbols[*failure].signature().and_then(|signature| signature.result);
        let block = function.add_block();
        function.blocks[block].cold = true;
        // The block that is bypassed may have given variables their values.
        let position = position.map(|position| function.positions.bare(position));
        Rewriter::at_end(function, block, position).insert(Op::Call(*failure), arguments, result.as_slice());
        *function.edge_mut(*source, *index) = block.into();
    }
    !doomed.is_empty()
}

/// The same as [`outcome`], for a target that tests for null.
fn null_test_outcome(function: &Function, flow: &ControlFlow, (source, index): (Block, usize)) -> Option<usize> {
    let edge = function.edge(source, index);
    let terminator = &function.blocks[edge.target].terminator;
    let (condition, x, y) = function.as_compare(terminator.operand()?)?;
    if function.type_of(x) != Type::Ref || function.constant(y) != Some(0) {
        return None;
    }
    let is_null = is_null_along(function, flow, (source, index), passed(function, edge, x))?;
    Some(terminator.chosen_edge((is_null == (condition == Condition::Equal)).into()))
}

/// The index of the edge by which control leaves the target of `edge`, if that is known.
fn outcome(function: &Function, edge: &Edge) -> Option<usize> {
    let terminator = &function.blocks[edge.target].terminator;
    Some(terminator.chosen_edge(bits_along(function, edge, terminator.operand()?, 3)?))
}

/// The bits that `value` has when its block is entered by `edge`.
fn bits_along(function: &Function, edge: &Edge, value: Value, depth: u32) -> Option<i64> {
    let inst = match function.values[value].definition {
        Definition::Parameter(_) => return function.constant(passed(function, edge, value)),
        Definition::Result(inst) => &function.insts[inst],
    };
    if let Op::Compare(condition) = inst.op
        && condition.is_equality()
        && function.is_never_null(passed(function, edge, inst.operands[0]))
        && function.constant(inst.operands[1]) == Some(0)
    {
        return evaluate(inst.op, Type::I32, Type::I32, &[1, 0]);
    }
    if !inst.op.is_pure() || inst.results.len() != 1 {
        return None;
    }
    let operands = inst.operands.iter().map(|&operand| bits_along(function, edge, operand, depth.checked_sub(1)?));
    let operand_type = function.type_of(inst.operands.first().copied().unwrap_or(value));
    evaluate(inst.op, operand_type, function.type_of(value), &operands.collect::<Option<SmallVec<[_; 4]>>>()?)
}

/// The argument for `value` if it is a parameter of the edge's target, or else `value` itself.
fn passed(function: &Function, edge: &Edge, value: Value) -> Value {
    let index = function.blocks[edge.target].parameters.iter().position(|&parameter| parameter == value);
    index.map_or(value, |index| edge.arguments[index])
}
