//! Walks over graphs of symbols.

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::{Function, Module, Op, Symbol};

/// The callees of each function.
#[derive(Clone, Default)]
pub(super) struct CallGraph {
    pub(super) callees: SecondaryMap<Symbol, Vec<Symbol>>,
}

impl CallGraph {
    /// The graph with the edges that `callees` gives for each defined function.
    pub(super) fn new<'a, I: Iterator<Item = Symbol>>(module: &'a Module, callees: impl Fn(&'a Function) -> I) -> Self {
        let mut graph = Self::default();
        for (&symbol, function) in &module.functions {
            let list = &mut graph.callees[symbol];
            list.extend(callees(function));
            list.sort_unstable();
            list.dedup();
        }
        graph
    }

    /// What `roots` reach, each after its callees unless the call closes a cycle.
    pub(super) fn post_order(&self, roots: impl IntoIterator<Item = Symbol>) -> Vec<Symbol> {
        let (mut order, mut seen) = (Vec::new(), EntitySet::new());
        for root in roots {
            self.extend_post_order(root, &mut seen, &mut order);
        }
        order
    }

    fn extend_post_order(&self, root: Symbol, seen: &mut EntitySet<Symbol>, order: &mut Vec<Symbol>) {
        let mut path = Vec::from_iter(seen.insert(root).then(|| (root, self.callees[root].iter())));
        while let Some((caller, callees)) = path.last_mut() {
            match callees.find(|&&callee| seen.insert(callee)) {
                Some(&callee) => path.push((callee, self.callees[callee].iter())),
                None => {
                    order.push(*caller);
                    path.pop();
                }
            }
        }
    }

    /// The functions that lie on a cycle, by Kosaraju's two walks.
    pub(super) fn recursive(&self) -> EntitySet<Symbol> {
        let mut reversed = Self::default();
        for (caller, callees) in self.callees.iter() {
            callees.iter().for_each(|&callee| reversed.callees[callee].push(caller));
        }
        let (mut recursive, mut seen, mut component) = (EntitySet::new(), EntitySet::new(), Vec::new());
        for root in self.post_order(self.callees.keys()).into_iter().rev() {
            component.clear();
            reversed.extend_post_order(root, &mut seen, &mut component);
            if component.len() > 1 || self.callees[root].contains(&root) {
                recursive.extend(component.iter().copied());
            }
        }
        recursive
    }
}

/// The function that an operation calls by name when all goes well.
pub(super) fn direct_callee(op: Op) -> Option<Symbol> {
    if let Op::Call(callee) | Op::Allocate(callee) = op { Some(callee) } else { None }
}
