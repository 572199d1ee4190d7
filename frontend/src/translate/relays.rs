//! Finds the handlers that only pass their exception on, such as those that release a lock which nothing can observe.

use crate::Variables;
use crate::code::{Action, Label, Register, Statement};
use crate::reach::{MethodState, Reachability};
use crate::world::Helper;

/// No more blocks are followed from one handler.
const MOST_BLOCKS: usize = 12;

/// Whether an exception that gets to `handler` leaves the method, with nothing done on the way.
pub(super) fn only_relays(reach: &Reachability, state: &MethodState, handler: Label) -> bool {
    reach.options().variables == Variables::Optimized && follow(reach, state, handler).is_some()
}

fn follow(reach: &Reachability, state: &MethodState, mut label: Label) -> Option<()> {
    let calls = |statement: &Statement, helper| matches!(statement.action, Action::Call(callee) if reach.world().is_helper(callee, helper));
    // The registers that hold the exception.
    let mut holders: Vec<Register> = Vec::new();
    'blocks: for _ in 0..MOST_BLOCKS {
        let (block, known) = (&state.body.blocks[label], state.blocks[label].as_ref()?);
        holders.retain(|register| !register.temporary);
        let mut tested = None;
        for (index, statement) in block.statements.iter().enumerate() {
            let outcome = known.outcomes.get(index)?;
            let uses_exception = statement.operands.first().is_some_and(|operand| holders.contains(operand));
            if calls(statement, Helper::RAISE) || calls(statement, Helper::RAISE_AGAIN) {
                uses_exception.then_some(())?;
                let Some(outer) = block.handler else { return Some(()) };
                label = outer;
                continue 'blocks;
            }
            let is_idle = match statement.action {
                Action::Literal(_) | Action::Move(_) | Action::InstanceOf(_) => true,
                Action::Initialize(class) => reach.guards(class).is_empty(),
                // What the library unlocks, it has locked.
                Action::CheckNotNull => {
                    let unlocks =
                        |later: &Statement| calls(later, Helper::UNLOCK) && later.operands == statement.operands;
                    uses_exception || block.statements[index..].iter().any(unlocks)
                }
                _ => calls(statement, Helper::CAUGHT) || calls(statement, Helper::UNLOCK) && !reach.has_locks(),
            };
            is_idle.then_some(())?;
            let Some(result) = statement.result else { continue };
            holders.retain(|&register| register != result);
            if calls(statement, Helper::CAUGHT) || uses_exception && matches!(statement.action, Action::Move(_)) {
                holders.push(result);
            }
            if block.exit.tested() == Some(result) {
                tested = outcome.number();
            }
        }
        let &[next] = block.exit.targets(tested) else { return None };
        label = next;
    }
    None
}
