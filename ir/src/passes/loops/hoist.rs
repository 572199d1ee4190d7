//! Moves out of each loop the instructions that do the same in every iteration.
//!
//! Pure operations, and loads from inside a known datum, may run where they did not before. Other
//! loads, divisions and checks move only from the very top of the loop: past nothing that might
//! guard them, and a check past nothing that could be observed if it fails.

use super::{Homes, Nest, homes};
use crate::passes::Context;
use crate::passes::alias::{Effect, Location};
use crate::{Function, InstData, Loop, Module, Op};

/// In a loop with more blocks, what only some iterations need is not worth a register.
const MOST_BLOCKS_TO_SPECULATE: usize = 8;

pub(in crate::passes) fn run(function: &mut Function, context: &Context) {
    let Some(nest) = Nest::prepare(function) else { return };
    let mut homes = homes(function);
    for id in nest.loops.iter() {
        hoist_from(function, context.module, &nest, id, &mut homes);
    }
}

fn hoist_from(function: &mut Function, module: &Module, nest: &Nest, id: Loop, homes: &mut Homes) {
    let (preheader, blocks) = (nest.preheader(id), nest.loops.blocks(id));
    let writes = nest.writes(function, id);
    for &block in blocks {
        let is_frequent = blocks.len() <= MOST_BLOCKS_TO_SPECULATE || nest.always_runs(id, block);
        if nest.loops.innermost(block) != Some(id) || function.blocks[block].cold || !is_frequent {
            continue;
        }
        // Whether entering the loop is sure to lead here, and whether it does so with no effect.
        let (mut is_reached, mut is_first) = (block == blocks[0], block == blocks[0]);
        for inst in std::mem::take(&mut function.blocks[block].insts) {
            let data = &function.insts[inst];
            let may_move = match data.op {
                // It costs nothing beside the branch that uses it.
                Op::Compare(_) => false,
                Op::Load(access) => !writes.may_change(access) && (is_reached || reads_a_datum(function, module, data)),
                Op::Binary(op) if op.divides_integers() => is_reached,
                Op::Assume(_) => is_reached,
                Op::Check { .. } => is_first && data.unwind.is_none(),
                op => op.is_pure(),
            };
            let home = if may_move && nest.has_invariant_operands(id, data, homes) { preheader } else { block };
            if home == block {
                is_reached &= !data.op.may_unwind() && !matches!(Effect::of(data), Effect::Anything);
                is_first &= is_reached && matches!(Effect::of(data), Effect::Nothing);
            }
            data.results.iter().for_each(|&result| homes[result] = Some(home));
            function.blocks[home].insts.push(inst);
            if home != block {
                function.displace(inst);
            }
        }
    }
}

/// Whether a load is aligned and inside a datum of the module, so that it cannot fault.
fn reads_a_datum(function: &Function, module: &Module, load: &InstData) -> bool {
    let Some(Location { access, base, index: None }) = Location::of(load) else { return false };
    let Some((symbol, offset)) = function.as_address(base) else { return false };
    let (start, size) = (i64::from(offset) + i64::from(access.offset), access.storage.bytes(module.layout));
    let is_inside =
        |data: &crate::Data| start >= 0 && start + i64::from(size) <= data.size.into() && data.alignment >= size;
    start % i64::from(size) == 0 && module.data.get(&symbol).is_some_and(is_inside)
}
