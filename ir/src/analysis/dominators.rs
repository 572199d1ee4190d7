//! The dominator tree, by the iterative method of Cooper, Harvey and Kennedy.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

use crate::{Block, ControlFlow};

/// Which blocks lie on every path from the entry to another. Only reachable blocks may be asked about.
pub struct Dominators {
    nodes: SecondaryMap<Block, Node>,
    preorder: Vec<Block>,
}

/// A block dominates the `size` blocks of the preorder that begin with itself, at `start`.
#[derive(Clone, Copy, Default)]
struct Node {
    parent: PackedOption<Block>,
    start: u32,
    size: u32,
}

impl Dominators {
    /// Builds the tree.
    pub fn new(flow: &ControlFlow) -> Self {
        let order = flow.reverse_post_order();
        let parents = parent_ranks(flow);
        let mut sizes = vec![1; order.len()];
        for rank in (1..order.len()).rev() {
            sizes[parents[rank]] += sizes[rank];
        }
        let mut nodes = SecondaryMap::with_capacity(order.len());
        let mut preorder = order.to_vec();
        let mut next_child = vec![1; order.len()];
        nodes[order[0]] = Node { parent: None.into(), start: 0, size: sizes[0] };
        for (rank, &block) in order.iter().enumerate().skip(1) {
            let start = next_child[parents[rank]];
            next_child[parents[rank]] += sizes[rank];
            next_child[rank] = start + 1;
            nodes[block] = Node { parent: order[parents[rank]].into(), start, size: sizes[rank] };
            preorder[start as usize] = block;
        }
        Self { nodes, preorder }
    }

    /// The nearest other block that dominates `block`. The entry has none.
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.nodes[block].parent.expand()
    }

    /// Whether every path to `block` goes through `dominator`. A block dominates itself.
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        let Node { start, size, .. } = self.nodes[dominator];
        (start..start + size).contains(&self.nodes[block].start)
    }

    /// Every block, followed at once by those that it dominates. Siblings are in reverse post-order.
    pub fn preorder(&self) -> &[Block] {
        &self.preorder
    }
}

/// The rank of each block's immediate dominator, by the block's own rank.
fn parent_ranks(flow: &ControlFlow) -> Vec<usize> {
    const UNKNOWN: usize = usize::MAX;
    let order = flow.reverse_post_order();
    let mut parents = vec![UNKNOWN; order.len()];
    parents[0] = 0;
    let mut changed = true;
    // A walk ends where an earlier one for the same block passed, which keeps a handler with many
    // predecessors linear.
    let (mut passed, mut visit) = (vec![0_usize; order.len()], 0);
    while std::mem::take(&mut changed) {
        for (rank, &block) in order.iter().enumerate().skip(1) {
            visit += 1;
            let sources = flow.predecessors(block).iter().map(|&source| flow.rank(source));
            let common = sources.filter(|&source| parents[source] != UNKNOWN).reduce(|mut left, mut right| {
                while left != right && passed[right] != visit {
                    let deeper = if left > right { &mut left } else { &mut right };
                    passed[*deeper] = visit;
                    *deeper = parents[*deeper];
                }
                left
            });
            let common = common.expect("a reachable block has an earlier predecessor");
            changed |= std::mem::replace(&mut parents[rank], common) != common;
        }
    }
    parents
}
