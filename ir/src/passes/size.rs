//! Estimates the size of code, in machine instructions when speed is the aim, and in bytes when size is.

use crate::{Block, Conversion, Function, InstData, Op, Terminator, Test};

/// What a function that makes calls costs besides its body: a prologue, an epilogue and a record in the frame table.
pub(super) const FUNCTION_BYTES: u32 = 24;
/// What the frame table needs to say that a call is in an inlined body.
pub(super) const INLINED_BYTES: u32 = 3;
/// What it needs in all for such a body, with the calls that go back to it later.
const INLINED_BODY_BYTES: u32 = 8;

pub(super) fn of_inst(inst: &InstData) -> u32 {
    match inst.op {
        Op::Constant(_) | Op::Address { .. } | Op::SlotAddress(_) | Op::Assume(_) | Op::AssumeStored(_) => 0,
        Op::RefToWord | Op::WordToRef | Op::Convert(Conversion::ZeroExtend | Conversion::Truncate) => 0,
        // Few of these survive.
        Op::Check { test: Test::StackRoom(_), .. } => 0,
        Op::Check { .. } | Op::Select | Op::Poll { .. } => 2,
        Op::Store(access) if access.barrier.is_some() => 3,
        Op::Call(_) | Op::CallIndirect | Op::Allocate(_) => 2 + inst.operands.len() as u32,
        _ => 1,
    }
}

pub(super) fn of_block(function: &Function, block: Block) -> u32 {
    let data = &function.blocks[block];
    let exit = match &data.terminator {
        Terminator::Branch { .. } => 1,
        Terminator::Switch { edges, .. } => 3 + edges.len() as u32,
        _ => 0,
    };
    exit + data.insts.iter().map(|&inst| of_inst(&function.insts[inst])).sum::<u32>()
}

pub(super) fn of_blocks(function: &Function, blocks: &[Block]) -> u32 {
    blocks.iter().map(|&block| of_block(function, block)).sum()
}

/// The bytes of an operation on a CPU with dense code, with its share of the frame table.
pub(super) fn bytes(op: Op, operands: usize, constants: usize) -> u32 {
    let (operands, constants) = (operands as u32, constants as u32);
    match op {
        Op::Constant(_) | Op::Address { .. } | Op::SlotAddress(_) | Op::Assume(_) | Op::AssumeStored(_) => 0,
        Op::RefToWord | Op::WordToRef | Op::Convert(Conversion::ZeroExtend | Conversion::Truncate) => 0,
        Op::Check { test: Test::StackRoom(_), .. } => 0,
        Op::Check { test, .. } => 12 + 2 * (operands - test.arity() as u32) + constants,
        Op::Poll { .. } => 16,
        Op::Store(access) if access.barrier.is_some() => 14,
        Op::Call(_) | Op::CallIndirect | Op::Allocate(_) => 8 + 2 * operands + 3 * constants,
        Op::Select => 6,
        _ => 3 + constants,
    }
}

pub(super) fn bytes_of_inst(function: &Function, inst: &InstData) -> u32 {
    let is_constant = |&&value: &&_| matches!(function.defining_op(value), Some(Op::Constant(_) | Op::Address { .. }));
    bytes(inst.op, inst.operands.len(), inst.operands.iter().filter(is_constant).count())
}

/// The bytes that a copy of a function's body adds to a caller.
pub(super) fn bytes_of_body(function: &Function) -> u32 {
    let exits = function.order.iter().map(|&block| match &function.blocks[block].terminator {
        Terminator::Branch { .. } => 4,
        Terminator::Switch { edges, .. } => 12 + 4 * edges.len() as u32,
        _ => 0,
    });
    let insts = || function.placed_insts().map(|inst| &function.insts[inst]);
    let is_traced = insts().any(|inst| inst.op.may_unwind() && bytes_of_inst(function, inst) > 0);
    exits.chain(insts().map(|inst| bytes_of_inst(function, inst))).sum::<u32>()
        + if is_traced { INLINED_BODY_BYTES } else { 0 }
}
