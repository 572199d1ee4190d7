//! Runs the first iteration of a small inner loop ahead of it.
//!
//! A load or check that cannot be hoisted, because something before it may guard it, is then
//! dominated by its own copy. `simplify`, `loads` and `checks` remove it from the loop.

use super::{Homes, Nest, homes};
use crate::passes::copy::Duplicator;
use crate::passes::{Context, size};
use crate::{Alias, Function, Loop, Op, Order};

const LARGEST_LOOP: u32 = 120;

pub(in crate::passes) fn run(function: &mut Function, _: &Context) {
    let Some(nest) = Nest::prepare(function) else { return };
    let homes = homes(function);
    let is_wanted = |&id: &Loop| {
        let blocks = nest.loops.blocks(id);
        !function.blocks[blocks[0]].cold
            && nest.is_innermost(id)
            && size::of_blocks(function, blocks) <= LARGEST_LOOP
            && repeats_work(function, &nest, id, &homes)
    };
    let wanted: Vec<Loop> = nest.loops.iter().filter(is_wanted).collect();
    let mut duplicator = Duplicator::default();
    let entries: Vec<_> =
        wanted.iter().map(|&id| (nest.preheader(id), duplicator.duplicate(function, nest.loops.blocks(id)))).collect();
    duplicator.enter_copies(function, &entries);
}

/// Whether each iteration has a check or load that the one before it would make redundant.
fn repeats_work(function: &Function, nest: &Nest, id: Loop, homes: &Homes) -> bool {
    let writes = nest.writes(function, id);
    let blocks = nest.loops.blocks(id).iter().filter(|&&block| nest.always_runs(id, block));
    blocks.flat_map(|&block| &function.blocks[block].insts).map(|&inst| &function.insts[inst]).any(|inst| {
        let is_removable = match inst.op {
            Op::Check { .. } => true,
            // What the loop stores there can be carried round in a register.
            Op::Load(access) => access.order == Order::Plain && (access.alias == Alias::Constant || !writes.anything),
            _ => false,
        };
        is_removable && nest.has_invariant_operands(id, inst, homes)
    })
}
