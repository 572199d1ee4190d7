//! Binds source variables to the values that reach a block, while SSA form is being built or repaired.
//!
//! A real read adds a parameter wherever different values meet. A binding must add nothing, so it takes a parameter
//! only if a real read has made one, and is lost at any other such meeting.

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::Holder;
use crate::{Binding, Block, ControlFlow, Function, Value, Variable};

/// The bindings that wait for the whole graph to be known.
#[derive(Default)]
pub(crate) struct Reaching {
    /// For each variable, the bindings to what it holds on entry to a block.
    waiting: BTreeMap<Variable, Vec<(Block, Binding)>>,
    /// The values of those variables, as bindings so that substitutions keep them up to date.
    on_entry: FxHashMap<(Block, Variable), Binding>,
    on_exit: FxHashMap<(Block, Variable), Binding>,
}

impl Reaching {
    /// A binding of `local` to what `variable` holds on entry to `block`.
    pub(crate) fn bind(&mut self, function: &mut Function, local: u32, block: Block, variable: Variable) -> Binding {
        let binding = function.bindings.add(local, Holder::Lost);
        self.waiting.entry(variable).or_default().push((block, binding));
        binding
    }

    /// Notes what a real read has found on entry to a block.
    pub(crate) fn note_entry(&mut self, function: &mut Function, place: (Block, Variable), value: Value) {
        if self.waiting.contains_key(&place.1) {
            self.on_entry.insert(place, function.bindings.add(0, Holder::Value(value)));
        }
    }

    /// Notes what a variable holds at the end of a block.
    pub(crate) fn note_exit(&mut self, function: &mut Function, place: (Block, Variable), value: Value) {
        if self.waiting.contains_key(&place.1) {
            self.on_exit.insert(place, function.bindings.add(0, Holder::Value(value)));
        }
    }

    /// Settles the waiting bindings.
    pub(crate) fn finish(self, function: &mut Function, flow: &ControlFlow) {
        for (&variable, waiting) in &self.waiting {
            let holders = self.entry_holders(function, flow, variable);
            for &(block, binding) in waiting {
                function.bindings.data[binding].holder = holders[block].unwrap_or(Holder::Lost);
            }
        }
    }

    /// An optimistic fixed point, in which `None` is a block that nothing has reached yet.
    fn entry_holders(
        &self,
        function: &Function,
        flow: &ControlFlow,
        variable: Variable,
    ) -> SecondaryMap<Block, Option<Holder>> {
        let noted = |notes: &FxHashMap<_, Binding>, block: Block| {
            notes.get(&(block, variable)).map(|&note| function.simplest_holder(function.bindings.data[note].holder))
        };
        let mut holders: SecondaryMap<Block, Option<Holder>> = SecondaryMap::new();
        holders[function.entry()] = Some(Holder::Lost);
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in &flow.reverse_post_order()[1..] {
                let holder = noted(&self.on_entry, block).or_else(|| {
                    let sources = flow.predecessors(block).iter();
                    let arriving = sources.filter_map(|&source| noted(&self.on_exit, source).or(holders[source]));
                    arriving.reduce(|first, second| if first == second { first } else { Holder::Lost })
                });
                changed |= std::mem::replace(&mut holders[block], holder) != holder;
            }
        }
        holders
    }
}
