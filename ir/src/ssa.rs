//! Keeps SSA form small: drops blocks that cannot run, and parameters that have only one value.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;

use crate::{Block, Function, Value, Values};

/// Values that stand for other values, to be replaced in one sweep.
#[derive(Default)]
pub struct Substitution {
    replacements: SecondaryMap<Value, PackedOption<Value>>,
    replaced: Vec<Value>,
}

impl Substitution {
    /// Records that `old` is to become `new`, which must not resolve to `old`.
    pub fn insert(&mut self, old: Value, new: Value) {
        self.replacements[old] = new.into();
        self.replaced.push(old);
    }

    /// What `value` becomes in the end.
    pub fn resolve(&mut self, value: Value) -> Value {
        let mut last = value;
        while let Some(next) = self.replacements[last].expand() {
            last = next;
        }
        // Shortening the chain keeps long ones from being walked again.
        let mut current = value;
        while let Some(next) = self.replacements[current].expand() {
            self.replacements[current] = last.into();
            current = next;
        }
        last
    }

    /// Whether `value` is to become another.
    pub(crate) fn replaces(&self, value: Value) -> bool {
        self.replacements[value].is_some()
    }

    /// Resolves each of `values` in place.
    pub fn resolve_all(&mut self, values: &mut [Value]) {
        for value in values {
            *value = self.resolve(*value);
        }
    }

    /// Rewrites every use in `function`. A replacement with no name takes the old value's.
    pub fn apply(mut self, function: &mut Function) {
        if self.replaced.is_empty() {
            return;
        }
        for old in std::mem::take(&mut self.replaced) {
            let new = self.resolve(old);
            if function.values[new].name.is_none() {
                function.values[new].name = function.values[old].name.take();
            }
        }
        function.replace_uses(|value| self.resolve(value));
        function.bindings.replace_values(|value| self.resolve(value));
    }
}

/// Takes the blocks that no path from the entry reaches out of the order.
pub fn remove_unreachable_blocks(function: &mut Function) {
    let mut reached = EntitySet::new();
    reached.insert(function.entry());
    let mut pending = vec![function.entry()];
    while let Some(block) = pending.pop() {
        pending.extend(function.edges(block).map(|edge| edge.target).filter(|&target| reached.insert(target)));
    }
    function.order.retain(|&block| reached.contains(block));
}

/// What the edges pass to each parameter. The parameters of a block have them in the same order.
pub(crate) fn arguments_by_parameter(function: &Function) -> FxHashMap<Value, Values> {
    let mut incoming: FxHashMap<Value, Values> = FxHashMap::default();
    for &block in &function.order {
        for edge in function.edges(block) {
            for (&parameter, &argument) in function.blocks[edge.target].parameters.iter().zip(&edge.arguments) {
                incoming.entry(parameter).or_default().push(argument);
            }
        }
    }
    incoming
}

/// Replaces each parameter that is only ever passed one other value by that value.
///
/// Needs: no unreachable blocks.
pub(crate) fn remove_trivial_parameters(function: &mut Function) {
    let mut undecided: Vec<Value> =
        function.order[1..].iter().flat_map(|&block| &function.blocks[block].parameters).copied().collect();
    if undecided.is_empty() {
        return;
    }
    let incoming = arguments_by_parameter(function);
    let mut substitution = Substitution::default();
    loop {
        let before = undecided.len();
        undecided.retain(|&parameter| {
            let mut others = incoming[&parameter].iter().map(|&v| substitution.resolve(v)).filter(|&v| v != parameter);
            let only = others.next().filter(|&first| others.all(|other| other == first));
            only.map(|only| substitution.insert(parameter, only)).is_none()
        });
        if undecided.len() == before {
            break;
        }
    }
    if !substitution.replaced.is_empty() {
        retain_parameters(function, |parameter| !substitution.replaces(parameter));
        substitution.apply(function);
    }
}

/// Removes the parameters that `keep` refuses, with their arguments. The entry keeps all of its own.
pub fn retain_parameters(function: &mut Function, keep: impl Fn(Value) -> bool) {
    let mut kept: SecondaryMap<Block, Vec<bool>> = SecondaryMap::new();
    for &block in &function.order[1..] {
        let parameters = &mut function.blocks[block].parameters;
        if !parameters.iter().all(|&parameter| keep(parameter)) {
            kept[block] = parameters.iter().map(|&parameter| keep(parameter)).collect();
            parameters.retain(|&parameter| keep(parameter));
        }
    }
    if kept.is_empty() {
        return;
    }
    for index in 0..function.order.len() {
        for edge in function.edges_mut(function.order[index]) {
            let mut flags = kept[edge.target].iter();
            edge.arguments.retain(|_| flags.next() != Some(&false));
        }
    }
}
