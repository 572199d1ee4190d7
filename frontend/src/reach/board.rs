//! What a board adds to the analysis: its drivers, its traps, and the rules for interrupt handlers.

use std::collections::VecDeque;

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;

use super::{Fact, MethodState, Reachability};
use crate::code::{Action, Exit, Label, Registers};
use crate::error::{Error, Problem, Result, note};
use crate::world::{Helper, MethodId};

const BOARD: &str = "cortado/runtime/Board";
const HANDLER: &str = "cortado/hardware/InterruptHandler";
const TRAPS: &str = "cortado/runtime/Traps";

const ALLOCATES: &str = "allocate";

/// The methods of the runtime that a handler must not reach, and what each does.
const FORBIDDEN: [(&str, &str); 8] = [
    ("cortado.runtime.Heap.allocate", ALLOCATES),
    ("cortado.runtime.Heap.collect", "collect garbage"),
    ("cortado.runtime.NativeMemory.allocate", ALLOCATES),
    ("cortado.runtime.NativeMemory.free", "free memory"),
    ("cortado.runtime.Monitors.enter", "wait for a monitor"),
    ("cortado.runtime.Parker.doze", "wait"),
    ("cortado.runtime.Platform.yieldProcessor", "give way to a thread"),
    ("cortado.runtime.Safepoints.takeToken", "wait"),
];

/// A method, and a line in it.
type Step = (MethodId, u32);

impl Reachability {
    pub(super) fn start_board(&mut self) -> Result<()> {
        // Its initialiser constructs the drivers, and says itself what is wrong with one.
        let board = self.evaluator.world.class(BOARD)?;
        self.evaluator.attempt(board).cloned().map_or(Ok(()), Err)?;
        let traps = self.evaluator.world.class(TRAPS)?;
        self.initialize_now(traps)?;
        self.call(self.world().named_method(traps, "enter")?, &[Fact::Any; 2]).map(drop)
    }

    /// Refuses an interrupt handler that can allocate or wait, except on its way to an exception.
    pub(super) fn check_handlers(&self) -> Result<(), Error> {
        let world = self.world();
        let root = world.find_loaded(TRAPS).and_then(|traps| world.named_method(traps, "run").ok());
        let mut pending: VecDeque<_> = root.filter(|root| self.methods.contains_key(root)).into_iter().collect();
        let mut callers: FxHashMap<MethodId, Step> = FxHashMap::default();
        // A module's handlers are called from its base.
        for (&(class, _), &method) in self.extension().iter().flat_map(|extension| &extension.published) {
            let is_handler = world.find_loaded(HANDLER).is_some_and(|handler| world.is_subtype(class, handler));
            if is_handler && &*world[method].name == "handle" && self.methods.contains_key(&method) {
                callers.insert(method, (world.helper(Helper::ENTRY), 0));
                pending.push_back(method);
            }
        }
        while let Some(method) = pending.pop_front() {
            for (line, callee) in self.steps_of(method) {
                let name = callee.map(|callee| world.method_name(callee));
                let fault =
                    name.map_or(Some(ALLOCATES), |name| FORBIDDEN.iter().find(|it| it.0 == name).map(|it| it.1));
                if let Some(fault) = fault {
                    return Err(self.handler_error(fault, (method, line), &callers));
                }
                if let Some(callee) = callee.filter(|it| self.methods.contains_key(it) && !callers.contains_key(it)) {
                    callers.insert(callee, (method, line));
                    pending.push_back(callee);
                }
            }
        }
        Ok(())
    }

    /// The lines that call a method, or else allocate, on the paths that can return.
    fn steps_of(&self, method: MethodId) -> Vec<(u32, Option<MethodId>)> {
        let state = &self.methods[&method];
        let mut steps = Vec::new();
        for label in returning_blocks(state).iter() {
            let known = state.blocks[label].as_ref().expect("only blocks that are reached return");
            let mut facts = Registers::new(&state.body, &known.entry, Fact::Unreached);
            for (statement, &outcome) in state.body.blocks[label].statements.iter().zip(&known.outcomes) {
                match statement.action {
                    Action::New(_) | Action::NewArray(_) => steps.push((statement.line, None)),
                    Action::Call(callee) => steps.push((statement.line, Some(callee))),
                    Action::CallVirtual(selector) if facts[statement.operands[0]] != Fact::Unreached => {
                        let receivers = self.receivers(selector, facts[statement.operands[0]]);
                        steps.extend(receivers.iter().filter(|it| it.1.is_some()).map(|it| (statement.line, it.1)));
                    }
                    _ => {}
                }
                if let Some(subject) = statement.subject() {
                    facts[subject] = outcome;
                }
            }
        }
        steps
    }

    fn handler_error(&self, fault: &str, last: Step, callers: &FxHashMap<MethodId, Step>) -> Error {
        let steps = std::iter::successors(Some(last), |(method, _)| callers.get(method).copied());
        let steps = steps.take_while(|(method, _)| callers.contains_key(method));
        let labels = ["in"].into_iter().chain(std::iter::repeat("called from"));
        let chain: String =
            steps.zip(labels).map(|((method, line), label)| note(label, self.place(method, line))).collect();
        let problem = Problem::new(format!("an interrupt handler can {fault}"));
        Error(problem.help("leave that work to a thread, and wake it with `LockSupport.unpark`").render(&chain))
    }
}

/// The blocks from which the method can return.
fn returning_blocks(state: &MethodState) -> EntitySet<Label> {
    let mut returning = EntitySet::new();
    loop {
        let before = returning.iter().count();
        for (label, block) in state.body.blocks.iter().rev() {
            let Some(known) = &state.blocks[label] else { continue };
            let goes_on = matches!(block.exit, Exit::Return(_))
                || block.exit.targets(None).iter().any(|&target| returning.contains(target));
            let is_caught = block.handler.is_some_and(|handler| returning.contains(handler));
            if is_caught || goes_on && known.outcomes.last() != Some(&Fact::Unreached) {
                returning.insert(label);
            }
        }
        if returning.iter().count() == before {
            return returning;
        }
    }
}
