//! Finds the *detours*: the arms of warm branches that are sure to make a call which the other arm may avoid.
//!
//! Such an arm tends to be the less likely one, and beside its call a few more moves cost little.

use cortado_ir::{Block, ControlFlow, Dominators, Function, Loops, Op, Terminator};
use cranelift_entity::EntitySet;

/// How many blocks of an arm are searched for a path with no call.
const BUDGET: usize = 24;

/// The first block of each detour. Needs: no critical edges.
pub(super) fn find(
    function: &Function,
    flow: &ControlFlow,
    dominators: &Dominators,
    loops: &Loops,
) -> EntitySet<Block> {
    let mut detours = EntitySet::new();
    for &block in flow.reverse_post_order() {
        let Terminator::Branch { edges, .. } = &function.blocks[block].terminator else { continue };
        let arms = edges.each_ref().map(|edge| edge.target);
        if arms.iter().all(|&arm| !function.blocks[arm].cold && loops.innermost(arm) == loops.innermost(block)) {
            let calls = arms.map(|arm| is_sure_to_call(function, dominators, arm));
            detours.extend((calls[0] != calls[1]).then_some(arms[usize::from(calls[1])]));
        }
    }
    detours
}

/// Whether each warm path from `arm` makes a call before it returns or meets another.
fn is_sure_to_call(function: &Function, dominators: &Dominators, arm: Block) -> bool {
    let (mut seen, mut pending) = (Vec::new(), vec![arm]);
    while let Some(block) = pending.pop() {
        let data = &function.blocks[block];
        if data.cold || seen.contains(&block) {
            continue;
        } else if !dominators.dominates(arm, block) || seen.len() == BUDGET {
            return false;
        }
        seen.push(block);
        if !data.insts.iter().any(|&inst| matches!(function.insts[inst].op, Op::Call(_) | Op::CallIndirect)) {
            if let Terminator::Return(_) = data.terminator {
                return false;
            }
            pending.extend(data.terminator.edges().iter().map(|edge| edge.target));
        }
    }
    true
}
