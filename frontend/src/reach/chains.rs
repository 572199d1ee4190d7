//! Why things are kept: the shortest chains of calls, for `cortado why` and for error messages.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Reachability;
use crate::code::Selector;
use crate::error::{Error, note};
use crate::world::{ClassId, Helper, MethodId};

/// Later errors are mostly consequences of the first few.
const MOST_ERRORS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Method(MethodId),
    /// Stands between the callers and the targets of a virtual call.
    Selector(Selector),
    /// The instances of a class.
    Class(ClassId),
}

/// The node and line that keep another node. A root has none.
type Keeper = Option<(Node, u32)>;
type Pending = VecDeque<(Node, Keeper)>;

/// What keeps what, each with the first line that was seen to do so.
#[derive(Default)]
pub(super) struct Graph {
    edges: FxHashMap<Node, Vec<(Node, u32)>>,
    known: FxHashSet<(Node, Node)>,
    /// A virtual call keeps a method only together with a class. Under each of the two: the other, the method
    /// and the call's line.
    dispatches: FxHashMap<Node, Vec<(Node, MethodId, u32)>>,
    known_dispatches: FxHashSet<(Node, ClassId, MethodId)>,
}

/// The nodes by rising distance, each with its keeper on a shortest chain.
#[derive(Default)]
pub(super) struct Chains {
    order: Vec<Node>,
    keepers: FxHashMap<Node, Keeper>,
}

impl Chains {
    /// A node, the one that keeps it, and so on.
    pub(super) fn back_from(&self, node: Node) -> impl Iterator<Item = Node> {
        std::iter::successors(Some(node), |node| Some((*self.keepers.get(node)?)?.0))
    }

    pub(super) fn distances(&self) -> FxHashMap<Node, usize> {
        self.order.iter().copied().zip(0..).collect()
    }
}

impl Graph {
    pub(super) fn link(&mut self, from: Node, to: Node, line: u32) {
        if self.known.insert((from, to)) {
            self.edges.entry(from).or_default().push((to, line));
        }
    }

    pub(super) fn link_dispatch(&mut self, call: Node, class: ClassId, target: MethodId, line: u32) {
        if self.known_dispatches.insert((call, class, target)) {
            self.dispatches.entry(call).or_default().push((Node::Class(class), target, line));
            self.dispatches.entry(Node::Class(class)).or_default().push((call, target, 0));
        }
    }

    /// The start-up code only claims what `main` does not reach, but the instances that it makes are there first.
    fn chains(&self, main: MethodId, entry: MethodId) -> Chains {
        let given = self.made_by_startup(main, entry);
        let mut chains = Chains::default();
        for root in [main, entry] {
            let mut pending = VecDeque::from([(Node::Method(root), None)]);
            while let Some((node, keeper)) = pending.pop_front() {
                self.visit(&mut chains, node, keeper, &given, &mut pending);
            }
        }
        chains
    }

    fn made_by_startup(&self, main: MethodId, entry: MethodId) -> FxHashSet<Node> {
        let (mut seen, mut pending) = (FxHashSet::from_iter([Node::Method(main)]), vec![Node::Method(entry)]);
        while let Some(node) = pending.pop() {
            let kept = self.edges.get(&node).into_iter().flatten().map(|&(kept, _)| kept);
            pending.extend(kept.filter(|&kept| seen.insert(kept)));
        }
        seen.retain(|node| matches!(node, Node::Class(_)));
        seen
    }

    fn visit(&self, chains: &mut Chains, node: Node, keeper: Keeper, given: &FxHashSet<Node>, pending: &mut Pending) {
        if chains.keepers.contains_key(&node) {
            return;
        }
        // Before `node` counts as reached, so that its own calls on the instances that it makes are put down to it.
        let edges = self.edges.get(&node).into_iter().flatten();
        for &(kept, line) in edges.clone().filter(|(kept, _)| matches!(kept, Node::Class(_))) {
            self.visit(chains, kept, Some((node, line)), given, pending);
        }
        chains.keepers.insert(node, keeper);
        chains.order.push(node);
        for &(kept, line) in edges {
            match kept {
                Node::Method(_) => pending.push_back((kept, Some((node, line)))),
                _ => self.visit(chains, kept, Some((node, line)), given, pending),
            }
        }
        for &(other, target, line) in self.dispatches.get(&node).into_iter().flatten() {
            if given.contains(&other) || chains.keepers.contains_key(&other) {
                // A selector is not a step of its own.
                let keeper = if matches!(node, Node::Selector(_)) { keeper } else { Some((node, line)) };
                pending.push_back((Node::Method(target), keeper));
            }
        }
    }
}

impl Reachability {
    pub(crate) fn why(&self, name: &str) -> Option<String> {
        if name == "*" {
            return Some(self.census());
        }
        let world = self.world();
        let chains = self.chains();
        let (node, class) = chains.order.iter().find_map(|&node| {
            let (class, is_member) = match node {
                Node::Method(method) => (world[method].class, world.method_name(method) == name),
                Node::Class(class) => (class, false),
                Node::Selector(_) => return None,
            };
            (is_member || world[class].java_name() == name).then_some((node, class))
        })?;
        let mut text = match node {
            Node::Method(method) => world.method_name(method),
            _ => format!("an instance of {name}"),
        };
        text += &self.describe_chain(&chains, chains.keepers[&node]);
        if let Some(reason) = self.evaluator.deferral(class) {
            text += &format!("\nnote: `{}` is initialised at run time, because it {reason}", world[class].java_name());
        }
        Some(text)
    }

    /// A line for each method that is kept: the bytes of its bytecode that can run, all of its bytes, and its name.
    fn census(&self) -> String {
        let lines = self.methods.iter().map(|(&method, state)| {
            let extents = || state.body.extents.iter();
            let live: u32 = extents().filter(|&&(label, _)| state.blocks[label].is_some()).map(|extent| extent.1).sum();
            let all: u32 = extents().map(|extent| extent.1).sum();
            format!("{live:7} {all:7}  {}{}", self.world().method_name(method), self.world()[method].descriptor)
        });
        ["   live     all  method".to_owned()].into_iter().chain(lines).collect::<Vec<_>>().join("\n")
    }

    /// The problems that the program can reach, nearest to `main` first.
    pub(super) fn report(&self) -> Option<Error> {
        self.problems.first()?;
        let chains = self.chains();
        let distances = chains.distances();
        let mut problems: Vec<_> = self.problems.iter().collect();
        problems.sort_by_key(|(_, method, line)| (distances.get(&Node::Method(*method)), *line));
        let mut seen = FxHashSet::default();
        problems.retain(|(problem, ..)| seen.insert(problem.to_string()));
        let shown = problems.iter().take(MOST_ERRORS);
        let messages: Vec<String> = shown
            .map(|(problem, method, line)| {
                problem.render(&self.describe_chain(&chains, Some((Node::Method(*method), *line))))
            })
            .collect();
        let mut text = messages.join("\n\nerror: ");
        if problems.len() > MOST_ERRORS {
            text += &format!("\n\nnote: {} more errors are not shown", problems.len() - MOST_ERRORS);
        }
        Some(Error(text))
    }

    pub(super) fn chains(&self) -> Chains {
        let entry = self.world().helper(Helper::ENTRY);
        self.graph.chains(self.world().main.map_or(entry, |(_, main)| main), entry)
    }

    pub(super) fn describe_chain(&self, chains: &Chains, first: Keeper) -> String {
        let world = self.world();
        let (mut text, mut label) = (String::new(), "needed by");
        for (node, line) in std::iter::successors(first, |(node, _)| *chains.keepers.get(node)?) {
            if let Node::Class(class) = node {
                text += &note("called on", format!("an instance of {}", world[class].java_name()));
                label = "made by";
            }
            let Node::Method(method) = node else { continue };
            text += &note(std::mem::replace(&mut label, "reached from"), self.place(method, line));
        }
        text
    }

    pub(super) fn place(&self, method: MethodId, line: u32) -> String {
        let name = self.world().method_name(method);
        match (self.world().source_file(method), line) {
            (None, _) => name,
            (Some(file), 0) => format!("{name} ({file})"),
            (Some(file), line) => format!("{name} ({file}:{line})"),
        }
    }
}
