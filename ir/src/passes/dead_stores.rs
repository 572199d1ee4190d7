//! Removes the stores that nothing could notice: of zero to a new object, or overwritten before any read.
//!
//! It looks at one block at a time.

use cranelift_entity::EntitySet;
use smallvec::SmallVec;

use super::Context;
use super::alias::{Effect, Location};
use crate::{Alias, DataLayout, Function, Inst, Op};

/// How many instructions after an allocation or a store are looked at.
const WINDOW: usize = 24;

pub(super) fn run(function: &mut Function, context: &Context) {
    let (layout, mut dead) = (context.module.layout, EntitySet::new());
    for index in 0..function.order.len() {
        let block = function.order[index];
        let insts = &function.blocks[block].insts;
        for (position, &inst) in insts.iter().enumerate() {
            let later = &insts[position + 1..insts.len().min(position + 1 + WINDOW)];
            if let Op::Allocate(_) = function.insts[inst].op {
                find_zeros(function, layout, inst, later, &mut dead);
            }
        }
        function.blocks[block].insts.retain(|&inst| !dead.contains(inst));
        let insts = &function.blocks[block].insts;
        for (position, &inst) in insts.iter().enumerate() {
            let later = &insts[position + 1..insts.len().min(position + 1 + WINDOW)];
            if let Effect::Writes(location) = Effect::of(&function.insts[inst])
                && is_overwritten(function, layout, location, later)
            {
                dead.insert(inst);
            }
        }
        function.blocks[block].insts.retain(|&inst| !dead.contains(inst));
    }
}

/// Until the object is used in another way, only stores through this very value can change it.
fn find_zeros(function: &Function, layout: DataLayout, allocation: Inst, later: &[Inst], dead: &mut EntitySet<Inst>) {
    let object = function.insts[allocation].results[0];
    let mut written: SmallVec<[Location; 8]> = SmallVec::new();
    for &inst in later.iter().filter(|&&inst| function.insts[inst].operands.contains(&object)) {
        let data = &function.insts[inst];
        match Effect::of(data) {
            _ if matches!(data.op, Op::AssumeStored(_) | Op::Assume(_)) => {}
            Effect::Writes(location) if data.operands[0] != object => {
                let is_untouched = matches!(location.access.alias, Alias::Class(_))
                    && !written.iter().any(|earlier| earlier.may_overlap(location, function, layout));
                if is_untouched && function.constant(data.operands[0]) == Some(0) {
                    dead.insert(inst);
                } else {
                    written.push(location);
                }
            }
            _ => return,
        }
    }
}

fn is_overwritten(function: &Function, layout: DataLayout, location: Location, later: &[Inst]) -> bool {
    for inst in later.iter().map(|&inst| &function.insts[inst]) {
        match (Effect::of(inst), Location::of(inst)) {
            (Effect::Writes(other), _) if other.is_same(location) => return true,
            (Effect::Writes(_), _) => {}
            (Effect::Nothing, Some(read)) if !read.may_overlap(location, function, layout) => {}
            (Effect::Nothing, None) if inst.op.is_pure() => {}
            _ => return false,
        }
    }
    false
}
