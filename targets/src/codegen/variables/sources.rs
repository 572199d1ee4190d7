//! Chooses the source position that a debugger shows for each machine instruction.

use cortado_ir::{Function, Module, Position};

use crate::codegen::Backend;
use crate::codegen::machine::{Action, MachineFunction};

#[derive(Clone, Copy)]
pub(super) struct Source {
    pub(super) position: Position,
    /// Whether the variables are as the programmer would expect on coming to the line.
    pub(super) may_stop: bool,
}

/// Gives the source of each step, and leaves the steps themselves with bare positions.
pub(super) fn take<B: Backend>(
    module: &Module,
    function: &Function,
    machine: &mut MachineFunction<B>,
    keep_lines: bool,
) -> Vec<Option<Source>> {
    let mut sources = vec![None; machine.steps.len()];
    for block in machine.blocks.values() {
        // A step that has no position serves those after it.
        let mut next = None;
        for index in block.steps.clone().rev() {
            let step = &mut machine.steps[index];
            if let Some(position) = step.position {
                // The moves before a jump come after their line's assignment, and may be all that is left of it.
                let is_leftover = matches!(step.action, Action::Jump) && !keep_lines;
                let may_stop = function.positions[position].snapshot.is_some() && !is_leftover;
                next = Some(Source { position: without_machinery(module, function, position), may_stop });
                step.position = Some(function.positions.bare(position));
            }
            sources[index] = next;
        }
    }
    // A step over a line that throws ends where the exception lands, and that should be at the handler's line.
    for (block, data) in &machine.blocks {
        if let (Action::Call(_), &[_, pad]) = (machine.terminator(block), &data.successors[..])
            && let (Action::Jump, 1) = (machine.terminator(pad), machine.blocks[pad].steps.len())
        {
            let handler = &machine.blocks[machine.blocks[pad].successors[0]];
            sources[machine.blocks[pad].steps.start] = sources[handler.steps.start];
        }
    }
    sources
}

/// Counts inlined artificial code, such as an allocator, as part of the line that needs it.
fn without_machinery(module: &Module, function: &Function, position: Position) -> Position {
    let positions = &function.positions;
    let mut chain = std::iter::successors(Some(position), |&inner| positions[inner].inlined_at);
    chain.find(|&link| !module.origins[positions[link].origin].artificial).unwrap_or(position)
}
