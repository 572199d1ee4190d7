//! Predecessors and reverse post-order.

use cranelift_entity::{EntitySet, SecondaryMap};
use smallvec::SmallVec;

use crate::{Block, Function};

/// The blocks that the entry reaches, and the edges between them. Exception edges count.
pub struct ControlFlow {
    order: Vec<Block>,
    ranks: SecondaryMap<Block, u32>,
    predecessors: SecondaryMap<Block, SmallVec<[Block; 4]>>,
}

const UNREACHED: u32 = u32::MAX;

impl ControlFlow {
    /// Walks the graph of `function`.
    pub fn new(function: &Function) -> Self {
        let mut order = Vec::with_capacity(function.order.len());
        let mut seen = EntitySet::with_capacity(function.blocks.len());
        // The last edge is followed first, which puts a branch's first target right after it.
        let mut pending = vec![(function.entry(), false)];
        while let Some((block, finished)) = pending.pop() {
            if finished {
                order.push(block);
            } else if seen.insert(block) {
                pending.push((block, true));
                pending.extend(function.edges(block).map(|edge| (edge.target, false)));
            }
        }
        order.reverse();

        let mut ranks = SecondaryMap::with_default(UNREACHED);
        let mut predecessors: SecondaryMap<Block, SmallVec<_>> = SecondaryMap::with_capacity(function.blocks.len());
        ranks.resize(function.blocks.len());
        for (rank, &block) in order.iter().enumerate() {
            ranks[block] = rank as u32;
            for edge in function.edges(block) {
                predecessors[edge.target].push(block);
            }
        }
        Self { order, ranks, predecessors }
    }

    /// The reachable blocks, each before its successors unless the edge closes a cycle.
    pub fn reverse_post_order(&self) -> &[Block] {
        &self.order
    }

    /// Where a reachable block is in the reverse post-order.
    pub fn rank(&self, block: Block) -> usize {
        self.ranks[block] as usize
    }

    /// Whether a path leads from the entry to `block`.
    pub fn is_reachable(&self, block: Block) -> bool {
        self.ranks[block] != UNREACHED
    }

    /// Whether some block can be reached from itself.
    pub fn has_cycle(&self) -> bool {
        self.order
            .iter()
            .any(|&block| self.predecessors[block].last().is_some_and(|&last| self.rank(last) >= self.rank(block)))
    }

    /// The source of each edge into `block`, in reverse post-order. A block with two such edges comes twice.
    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.predecessors[block]
    }
}
