//! Moves a loop's test from its top to its bottom, by giving the way in a copy of the header.
//!
//! An iteration then takes one branch, and the top of the body is sure to run, so `hoist` can work on it.

use super::Nest;
use crate::passes::copy::Duplicator;
use crate::passes::{Context, size};
use crate::{Block, Function, Terminator};

const LARGEST_HEADER: u32 = 16;

pub(in crate::passes) fn run(function: &mut Function, _: &Context) {
    let Some(nest) = Nest::prepare(function) else { return };
    let mut duplicator = Duplicator::default();
    let mut entries = Vec::new();
    for id in nest.loops.iter() {
        let header = nest.loops.header(id);
        let is_test = |block: Block| match &function.blocks[block].terminator {
            Terminator::Branch { edges, .. } => {
                edges.iter().any(|edge| !nest.loops.contains(id, edge.target) && !function.blocks[edge.target].cold)
            }
            _ => false,
        };
        if is_test(header) && !nest.latches(id).all(is_test) && size::of_block(function, header) <= LARGEST_HEADER {
            entries.push((nest.preheader(id), duplicator.duplicate(function, &[header])));
        }
    }
    duplicator.enter_copies(function, &entries);
}
