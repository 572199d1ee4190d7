//! Puts a call of its write barrier beside each store that names one.
//!
//! A store needs none if its object was allocated with no safepoint since. Nor does it need one after it if its value
//! cannot be in the heap.

use cranelift_entity::SecondaryMap;

use super::Context;
use crate::{Access, BinaryOp, Block, ControlFlow, Function, Module, Op, Rewriter, Test, Type, Value};

pub(super) fn run(function: &mut Function, context: &Context) {
    if !function.placed_insts().any(|inst| barrier_access(function.insts[inst].op).is_some()) {
        return;
    }
    let flow = ControlFlow::new(function);
    // The object that is still new at the end of each block. Back edges find none here.
    let mut newest: SecondaryMap<Block, Option<Value>> = SecondaryMap::new();
    for &block in flow.reverse_post_order() {
        let unwinds_here = |source| function.unwind_edge(source).is_some_and(|edge| edge.target == block);
        let mut entering = flow.predecessors(block).iter().map(|&from| newest[from].filter(|_| !unwinds_here(from)));
        let mut new = entering.next().flatten().filter(|&first| entering.all(|other| other == Some(first)));
        for inst in std::mem::take(&mut function.blocks[block].insts) {
            let start = function.blocks[block].insts.len();
            function.blocks[block].insts.push(inst);
            let data = &mut function.insts[inst];
            if let Some(access) = barrier_access(data.op) {
                data.op = Op::Store(access.followed_by(None));
                let (operands, position) = (data.operands.clone(), data.position);
                let never_moves =
                    matches!(function.defining_op(operands[0]), Some(Op::Constant(_) | Op::Address { .. }));
                if (access.barrier_comes_first || !never_moves) && new != Some(operands[1]) {
                    let rewriter = Rewriter::at_end(function, block, position);
                    call_barrier(rewriter, access, &operands[1..], context.module.layout.word());
                    function.blocks[block].insts[start..].rotate_left(access.barrier_comes_first.into());
                }
            } else if is_safepoint(data.op, context.module) {
                new = data.results.first().copied().filter(|_| matches!(data.op, Op::Allocate(_)));
            }
        }
        newest[block] = new;
    }
}

fn barrier_access(op: Op) -> Option<Access> {
    if let Op::Store(access @ Access { barrier: Some(_), .. }) = op { Some(access) } else { None }
}

fn call_barrier(mut rewriter: Rewriter, access: Access, address: &[Value], word: Type) {
    let mut offset = rewriter.constant(word, access.offset.into());
    if let Some(&index) = address.get(1) {
        let scaled = rewriter.binary_with(BinaryOp::ShiftLeft, index, access.scale.into());
        offset = rewriter.binary(BinaryOp::Add, scaled, offset);
    }
    let (call, mut base) = (Op::Call(access.barrier.expect("the store names one")), address[0]);
    if access.barrier_comes_first {
        if rewriter.function.type_of(base) == Type::Ref {
            base = rewriter.compute(Op::RefToWord, &[base], word);
        }
        let slot = rewriter.binary(BinaryOp::Add, base, offset);
        rewriter.insert(call, &[slot], &[]);
    } else {
        rewriter.insert(call, &[base, offset], &[]);
    }
}

/// Whether objects may move before control goes on to the next instruction.
pub(crate) fn is_safepoint(op: Op, module: &Module) -> bool {
    match op {
        Op::Call(callee) => !module.symbols[callee].attributes.leaf,
        Op::Check { test: Test::StackRoom(_), failure } => !module.symbols[failure].attributes.no_return,
        _ => matches!(op, Op::CallIndirect | Op::Allocate(_) | Op::Poll { .. }),
    }
}
