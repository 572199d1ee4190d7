//! Turns a branch that only chooses between two values into a `Select`.
//!
//! A `Select` waits for both values and for the condition, which a well-predicted branch does not.
//! So only the clear cases are taken: one integer or reference that fits a register, with at most
//! one cheap operation to run ahead of time, and no arm that is known to be rare.

use super::{Context, Level};
use crate::{BinaryOp, Block, ControlFlow, Edge, Function, Inst, Op, Rewriter, Terminator, Type, UnaryOp};

pub(super) fn run(function: &mut Function, context: &Context) {
    let flow = ControlFlow::new(function);
    for &block in flow.reverse_post_order().iter().rev() {
        let Terminator::Branch { condition, edges } = &function.blocks[block].terminator else { continue };
        let condition = *condition;
        let [(then, first), (otherwise, second)] = edges.each_ref().map(|edge| arm(function, &flow, edge));
        let early: Vec<Inst> =
            [first, second].iter().flatten().flat_map(|&arm| &function.blocks[arm].insts).copied().collect();
        let mut differing =
            (0..then.arguments.len()).filter(|&index| then.arguments.get(index) != otherwise.arguments.get(index));
        let (Some(index), None) = (differing.next(), differing.next()) else { continue };
        let ty = function.type_of(then.arguments[index]);
        let fits_register = [Type::I32, Type::Ref, context.module.layout.word()].contains(&ty);
        let most_early = usize::from(context.level == Level::Speed);
        if then.target != otherwise.target || !fits_register || early.len() > most_early {
            continue;
        }
        let (mut joined, operands) = (then.clone(), [condition, then.arguments[index], otherwise.arguments[index]]);
        for arm in [first, second].into_iter().flatten() {
            function.blocks[arm].insts.clear();
        }
        early.iter().for_each(|&inst| function.displace(inst));
        function.blocks[block].insts.extend(early);
        let position = function.blocks[block].position;
        joined.arguments[index] = Rewriter::at_end(function, block, position).compute(Op::Select, &operands, ty);
        function.blocks[block].terminator = Terminator::Jump(joined);
    }
    crate::remove_unreachable_blocks(function);
}

/// Where an edge leads after a block that may as well always run, and that block if there is one.
fn arm<'a>(function: &'a Function, flow: &ControlFlow, edge: &'a Edge) -> (&'a Edge, Option<Block>) {
    let data = &function.blocks[edge.target];
    let is_cheap = |&inst: &Inst| match function.insts[inst].op {
        Op::Binary(op) => {
            op.is_shift()
                || matches!(op, BinaryOp::Add | BinaryOp::Subtract | BinaryOp::And | BinaryOp::Or | BinaryOp::Xor)
        }
        op => op == Op::Unary(UnaryOp::Negate),
    };
    let is_private = flow.predecessors(edge.target).len() == 1 && data.parameters.is_empty();
    match &data.terminator {
        Terminator::Jump(onward) if is_private && !data.cold && data.insts.iter().all(is_cheap) => {
            (onward, Some(edge.target))
        }
        _ => (edge, None),
    }
}
