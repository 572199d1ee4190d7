//! Expands the operations that exist for the optimiser's sake into those that back ends know.
//!
//! Keeps: the position and exception edge of each call that a failed check makes.

use rustc_hash::FxHashMap;

use super::{Context, Level, is_safepoint};
use crate::{
    Block, Condition, ControlFlow, Edge, Function, Inst, Op, Position, Rewriter, Symbol, Terminator, Test, Type, Value,
    propagate_cold, ssa,
};

/// Turns each `Allocate` into a call.
pub(super) fn allocations(function: &mut Function, _: &Context) {
    for inst in function.insts.values_mut() {
        if let Op::Allocate(allocator) = inst.op {
            inst.op = Op::Call(allocator);
        }
    }
}

/// Turns each `Check` and `Poll` into a branch to a cold call, and drops each `Assume` and `AssumeStored`.
pub(super) fn checks(function: &mut Function, context: &Context) {
    ssa::remove_unreachable_blocks(function);
    let mut failures = FxHashMap::default();
    let mut order = Vec::with_capacity(function.order.len());
    for mut block in std::mem::take(&mut function.order) {
        order.push(block);
        for inst in std::mem::take(&mut function.blocks[block].insts) {
            let (test, failure) = match function.insts[inst].op {
                Op::Assume(_) | Op::AssumeStored(_) => continue,
                Op::Check { test, failure } => (test, failure),
                Op::Poll { limit, handler } => (Test::StackRoom(limit), handler),
                _ => {
                    function.blocks[block].insts.push(inst);
                    continue;
                }
            };
            let passed = function.split_block(block, function.blocks[block].insts.len());
            order.extend(function.order.pop());
            let resumes = is_safepoint(function.insts[inst].op, context.module).then_some(passed);
            let failed = failure_edge(function, context, &mut failures, inst, (test, failure), resumes);
            branch_on_test(function, context, block, inst, test, [passed.into(), failed]);
            block = passed;
        }
    }
    // What is left in the order are the failure blocks, which go last.
    function.order.splice(..0, order);
    if !failures.is_empty() {
        ssa::remove_trivial_parameters(function);
    }
    propagate_cold(function, &ControlFlow::new(function), &context.module.symbols);
}

fn branch_on_test(function: &mut Function, context: &Context, block: Block, check: Inst, test: Test, edges: [Edge; 2]) {
    let position = function.insts[check].position;
    let operands = function.insts[check].operands.clone();
    let condition =
        condition(&mut Rewriter::at_end(function, block, position), test, &operands, context.module.layout.word());
    function.blocks[block].terminator = Terminator::Branch { condition, edges };
    function.blocks[block].position = position;
}

fn condition(rewriter: &mut Rewriter, test: Test, operands: &[Value], word: Type) -> Value {
    match test {
        Test::NotZero if rewriter.function.as_compare(operands[0]).is_some() => operands[0],
        Test::NotNull | Test::NotZero => {
            let zero = rewriter.constant(rewriter.function.type_of(operands[0]), 0);
            rewriter.compare(Condition::NotEqual, operands[0], zero)
        }
        // A negative index is above every length.
        Test::InBounds => rewriter.compare(Condition::Below, operands[0], operands[1]),
        Test::StackRoom(offset) => {
            let pointer = rewriter.compute(Op::StackPointer, &[], word);
            let limit = rewriter.compute(Op::LoadContext(offset), &[], word);
            rewriter.compare(Condition::Above, pointer, limit)
        }
    }
}

/// The blocks that call failure functions. Checks share one if no stack trace or handler could tell.
type Failures = FxHashMap<(Symbol, Option<Position>, Option<Box<Edge>>, Option<Block>), Block>;

fn failure_edge(
    function: &mut Function,
    context: &Context,
    failures: &mut Failures,
    check: Inst,
    (test, callee): (Test, Symbol),
    resumes: Option<Block>,
) -> Edge {
    let data = &mut function.insts[check];
    let (arguments, position) = (data.operands[test.arity()..].into(), data.position);
    let bare = position.map(|position| function.positions.bare(position));
    let is_hidden =
        |&at: &Position| function.positions.chain(at).all(|it| context.module.origins[it.origin].artificial);
    let shown = bare.filter(|at| context.level != Level::Size || !is_hidden(at));
    let target =
        *failures.entry((callee, shown, data.unwind.take(), resumes)).or_insert_with_key(|(_, _, unwind, _)| {
            let signature = context.module.symbols[callee].signature().expect("a failure function is a function");
            let block = function.add_block();
            let parameters: Vec<Value> =
                signature.parameters.iter().map(|&ty| function.add_parameter(block, ty)).collect();
            let call = function.create_inst(Op::Call(callee), &parameters, signature.result.as_slice(), position);
            function.blocks[block].insts.push(call);
            function.blocks[block].position = bare;
            function.blocks[block].cold = true;
            if let Some(passed) = resumes {
                function.blocks[block].terminator = Terminator::Jump(passed.into());
            }
            if unwind.is_some() {
                function.insts[call].unwind = unwind.clone();
                function.split_block(block, 1);
            }
            block
        });
    let call = function.blocks[target].insts[0];
    let both = function.insts[call].position.zip(position);
    if function.blocks[target].position == bare {
        function.insts[call].position = both.map(|(first, second)| function.common_position(first, second));
    }
    Edge { target, arguments }
}
