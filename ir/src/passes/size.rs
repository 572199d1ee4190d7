//! Estimates the size of code, in machine instructions.

use crate::{Block, Conversion, Function, InstData, Op, Terminator, Test};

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
