//! In code that is built for size, brings the blocks of failed checks near to their branches.
//!
//! Cold blocks come last, which in a long function is beyond the reach of a short branch. One that is short and never
//! comes back is cheaper to branch over.

use cortado_regalloc::{Allocation, Block};
use cranelift_entity::{EntitySet, SecondaryMap};

use super::Backend;
use super::machine::{Action, MachineFunction};

/// About how many instructions the shortest conditional branch reaches across, on x86 and in Thumb code.
const REACH: usize = 36;
/// The most instructions that are worth branching over.
const LONGEST: usize = 12;

/// Changes `order`. `successors` gives where the edges of a block really go.
pub(super) fn bring_near<B: Backend, I: Iterator<Item = Block>>(
    backend: &B,
    (function, allocation): (&MachineFunction<B>, &Allocation),
    order: &mut Vec<Block>,
    successors: impl Fn(Block) -> I,
) {
    // Where all instructions are words, a branch reaches far.
    if backend.code_unit() >= 4 {
        return;
    }
    let length = |block: Block| -> usize {
        let steps = function.blocks[block].steps.clone();
        steps.map(|step| allocation.edits_before(step).len() + usize::from(!allocation.is_omitted(step))).sum()
    };
    let is_dead_end = |block: Block| {
        let stops = match function.terminator(block) {
            Action::Call(call) => !call.returns,
            other => matches!(other, Action::Unreachable),
        };
        stops && function.blocks[block].cold && length(block) <= LONGEST
    };
    // For each block, the branches to it that otherwise fall through, and where they end.
    let mut checks: SecondaryMap<Block, Vec<(Block, usize)>> = SecondaryMap::new();
    let (mut followers, mut moved) = (SecondaryMap::<Block, Option<Block>>::new(), EntitySet::new());
    let (mut position, mut is_fallen_into) = (0, true);
    for (place, &block) in order.iter().enumerate() {
        if let Some(&(check, end)) = checks[block].get(checks[block].len() / 2)
            && position > end + REACH
            && !is_fallen_into
            && is_dead_end(block)
        {
            followers[check] = Some(block);
            moved.insert(block);
        }
        position += length(block);
        let next = order.get(place + 1).copied();
        is_fallen_into = successors(block).any(|successor| Some(successor) == next);
        if is_fallen_into && matches!(function.terminator(block), Action::Branch(_)) {
            successors(block)
                .filter(|&other| Some(other) != next)
                .for_each(|other| checks[other].push((block, position)));
        }
    }
    let staying = order.iter().copied().filter(|&block| !moved.contains(block));
    *order = staying.flat_map(|block| [block].into_iter().chain(followers[block])).collect();
}
