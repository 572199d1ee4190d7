//! Keeps the prologue off the paths that need no frame.
//!
//! A function whose only calls are those of its failed checks then costs what a leaf does.
//!
//! A block that needs the frame is *framed*, and so is everything after it. Either all the
//! predecessors of a block are framed, or none is; in that case a framed block starts with the
//! prologue. So each path meets at most one prologue.

use cortado_regalloc::{Allocation, Block, Edit, Location};
use cranelift_entity::{EntitySet, SecondaryMap};

use super::machine::{Action, MachineFunction};
use super::{Backend, PhysReg, RegClass, RegSet};

/// Which blocks have the frame.
#[derive(Default)]
pub(super) struct Framing {
    pub(super) framed: EntitySet<Block>,
    pub(super) prologues: EntitySet<Block>,
}

impl Framing {
    pub(super) fn new<B: Backend>(
        backend: &B,
        function: &MachineFunction<B>,
        allocation: &Allocation,
        for_size: bool,
    ) -> Self {
        let mut predecessors: SecondaryMap<Block, Vec<Block>> = SecondaryMap::new();
        for (block, data) in &function.blocks {
            data.successors.iter().for_each(|&successor| predecessors[successor].push(block));
        }
        let needs_frame = |step| needs_frame(backend, function, allocation, step);
        let needy = function.blocks.iter().filter(|(_, data)| data.steps.clone().any(needs_frame));
        let mut pending: Vec<Block> = needy.map(|(block, _)| block).collect();
        let (mut framed, mut entered_framed) = (EntitySet::new(), EntitySet::new());
        while let Some(block) = pending.pop() {
            if framed.insert(block) {
                for &successor in function.blocks[block].successors.iter().filter(|&&next| entered_framed.insert(next))
                {
                    pending.push(successor);
                    pending.extend(&predecessors[successor]);
                }
            }
        }

        let mut starts: Vec<Block> = framed.iter().filter(|&block| !entered_framed.contains(block)).collect();
        let returns_bare = |block| !framed.contains(block) && matches!(function.terminator(block), Action::Return(_));
        let most_prologues = if for_size { 2 } else { 8 };
        if !starts.is_empty() && (starts.len() > most_prologues || !function.blocks.keys().any(returns_bare)) {
            framed.extend(function.blocks.keys());
            starts = vec![function.entry()];
        }
        let mut prologues = EntitySet::new();
        prologues.extend(starts);
        Self { framed, prologues }
    }
}

fn needs_frame<B: Backend>(backend: &B, function: &MachineFunction<B>, allocation: &Allocation, step: usize) -> bool {
    let machine = &backend.abi().machine;
    let in_frame = if backend.keeps_floats_in_frame() { machine.registers(RegClass::Float) } else { RegSet::EMPTY };
    let is_saved = |register: PhysReg| (machine.callee_saved() | in_frame).contains(register);
    let edit_needs = |edit: &Edit| match *edit {
        Edit::Move { to, .. } => is_saved(to),
        Edit::Rematerialize { inst, to } => is_saved(to) || function.steps[inst].needs_frame,
        Edit::Spill { .. } | Edit::Reload { .. } => true,
    };
    let operand_needs = |location: &Location| location.register().is_none_or(is_saved);
    let own_needs = || {
        function.steps[step].needs_frame
            || allocation.operands(step).iter().any(operand_needs)
            || cortado_regalloc::Function::clobbers(function, step).iter().any(is_saved)
    };
    allocation.edits_before(step).iter().any(edit_needs) || (!allocation.is_omitted(step) && own_needs())
}
