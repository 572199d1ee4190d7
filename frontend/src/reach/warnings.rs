//! Tells the user of the linkage errors that the program may throw.

use rustc_hash::FxHashSet;

use super::Reachability;
use super::chains::Node;
use crate::world::Provider;

/// A jar with optional dependencies can have hundreds.
const MOST_WARNINGS: usize = 3;

/// The application is near a failure if it is among so many methods of the chain to it.
const NEAR: usize = 3;

impl Reachability {
    /// Whole messages, nearest to `main` first.
    pub(crate) fn warnings(&self) -> Vec<String> {
        let mut failures = Vec::new();
        for (&method, state) in &self.methods {
            let reached = state.body.link_failures.iter().filter(|(block, _)| state.blocks[*block].is_some());
            failures.extend(reached.map(|(block, problem)| (method, state.body.blocks[*block].exit_line, problem)));
        }
        if failures.is_empty() {
            return Vec::new();
        }
        let chains = self.chains();
        let (world, everything) = (self.world(), self.evaluator.options.warn_unsupported);
        let is_own =
            |node| matches!(node, Node::Method(it) if world[world[it].class].provider == Provider::Application);
        // Deeper in the library, such a path is rarely taken.
        failures.retain(|&(method, ..)| everything || chains.back_from(Node::Method(method)).take(NEAR).any(is_own));
        let most = if everything { usize::MAX } else { MOST_WARNINGS };
        let distances = chains.distances();
        failures.sort_by_key(|&(method, line, _)| (distances.get(&Node::Method(method)), line));
        let mut seen = FxHashSet::default();
        failures.retain(|(.., problem)| seen.insert(problem.to_string()));
        let shown = failures.iter().take(most);
        let mut warnings: Vec<String> = shown
            .map(|&(method, line, problem)| {
                problem.render_warning(&self.describe_chain(&chains, Some((Node::Method(method), line))))
            })
            .collect();
        if failures.len() > most {
            warnings.push(format!("{} more references cannot be linked", failures.len() - MOST_WARNINGS));
        }
        warnings
    }
}
