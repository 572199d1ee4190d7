//! Replaces each block parameter that always equals another value, or another parameter of its block.
//!
//! Forwarded loads leave webs of parameters that pass one value round nested loops, where no
//! parameter looks redundant alone. So this starts by assuming that back edges change nothing,
//! and corrects that until the assumptions agree with each other, as in Simpson's value numbering.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Context;
use crate::{ControlFlow, Function, Substitution, Value, Values, ssa};

/// A function whose assumptions have not settled by then is left alone.
const MOST_ROUNDS: usize = 12;

pub(super) fn run(function: &mut Function, _: &Context) {
    if !function.has_inner_parameters() {
        return;
    }
    let flow = ControlFlow::new(function);
    function.order.retain(|&block| flow.is_reachable(block));
    let arguments = ssa::arguments_by_parameter(function);
    // The value that stands for each parameter. It is `None` until the first round comes to it.
    let mut leaders: FxHashMap<Value, Option<Value>> = arguments.keys().map(|&parameter| (parameter, None)).collect();
    if (0..MOST_ROUNDS).any(|_| !refine(function, &flow, &arguments, &mut leaders)) {
        let mut substitution = Substitution::default();
        for &parameter in function.order[1..].iter().flat_map(|&block| &function.blocks[block].parameters) {
            if let Some(leader) = leaders[&parameter].filter(|&leader| leader != parameter) {
                substitution.insert(parameter, leader);
            }
        }
        ssa::retain_parameters(function, |parameter| !substitution.replaces(parameter));
        substitution.apply(function);
    }
}

/// Chooses each leader again from those of the arguments. Tells whether any changed.
fn refine(
    function: &Function,
    flow: &ControlFlow,
    arguments: &FxHashMap<Value, Values>,
    leaders: &mut FxHashMap<Value, Option<Value>>,
) -> bool {
    let mut changed = false;
    for &block in &flow.reverse_post_order()[1..] {
        let parameters = &function.blocks[block].parameters;
        let mut first_with = FxHashMap::default();
        let choose = |&parameter: &Value| {
            let leader_of = |argument: &Value| leaders.get(argument).copied().unwrap_or(Some(*argument));
            let inputs: SmallVec<[Option<Value>; 4]> = arguments[&parameter].iter().map(leader_of).collect();
            let mut others = inputs.iter().flatten().copied().filter(|&input| input != parameter);
            let only = others.next().filter(|&first| others.all(|other| other == first));
            only.unwrap_or_else(|| *first_with.entry(inputs).or_insert(parameter))
        };
        let chosen: Values = parameters.iter().map(choose).collect();
        for (&parameter, leader) in parameters.iter().zip(chosen) {
            changed |= leaders.insert(parameter, Some(leader)) != Some(Some(leader));
        }
    }
    changed
}
