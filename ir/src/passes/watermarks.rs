//! Makes each function that has a [`Watermark`] test it before it returns.
//!
//! A collector that scans a stack bit by bit starts at a safepoint, with the frames that are there then. So a return
//! that no safepoint leads to goes back to a frame that was already running, and needs no test.
//!
//! Needs: no inlining after it, since the test is about the function's own frame.

use cranelift_entity::EntitySet;

use super::is_safepoint;
use crate::{Block, Condition, Function, Module, Op, Rewriter, Terminator, Type, Watermark};

pub(super) fn run(module: &mut Module) {
    let mut functions = std::mem::take(&mut module.functions);
    for (&symbol, function) in &mut functions {
        if let Some(watermark) = module.symbols[symbol].attributes.watermark.take() {
            for block in returns_after_safepoints(function, module) {
                test_before_return(function, block, watermark, module.layout.word());
            }
        }
    }
    module.functions = functions;
}

fn returns_after_safepoints(function: &Function, module: &Module) -> Vec<Block> {
    let has_safepoint =
        |&block: &Block| function.blocks[block].insts.iter().any(|&inst| is_safepoint(function.insts[inst].op, module));
    let mut pending: Vec<Block> = function.order.iter().copied().filter(has_safepoint).collect();
    let mut reached = EntitySet::new();
    while let Some(block) = pending.pop() {
        if reached.insert(block) {
            pending.extend(function.edges(block).map(|edge| edge.target));
        }
    }
    let returns = |block: Block| matches!(function.blocks[block].terminator, Terminator::Return(_));
    function.order.iter().copied().filter(|&block| reached.contains(block) && returns(block)).collect()
}

fn test_before_return(function: &mut Function, block: Block, watermark: Watermark, word: Type) {
    let position = function.blocks[block].position;
    let exit = function.split_block(block, function.blocks[block].insts.len());
    function.order.pop();
    let place = function.order.iter().position(|&other| other == block).expect("the block is placed");
    function.order.insert(place + 1, exit);

    let crossing = function.add_block();
    let mut rewriter = Rewriter::at_end(function, crossing, position);
    let pointer = rewriter.compute(Op::StackPointer, &[], word);
    rewriter.insert(Op::Call(watermark.handler), &[pointer], &[]);
    let data = &mut function.blocks[crossing];
    (data.cold, data.position, data.terminator) = (true, position, Terminator::Jump(exit.into()));

    let mut rewriter = Rewriter::at_end(function, block, position);
    let pointer = rewriter.compute(Op::StackPointer, &[], word);
    let mark = rewriter.compute(Op::LoadContext(watermark.offset), &[], word);
    let condition = rewriter.compare(Condition::Below, pointer, mark);
    function.blocks[block].terminator = Terminator::Branch { condition, edges: [exit.into(), crossing.into()] };
}
