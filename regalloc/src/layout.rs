//! Lays the function out on a line of points, and prices each place where a lifetime could be cut.
//!
//! Every instruction has an even *early* point and an odd *late* point. Before each even point is a *gap*,
//! which holds one parallel move. Every block starts with a *label*: two points with no instruction, where
//! its parameters are born. A label's gap stands for the block's incoming edges.
//!
//! A value that changes place at a point needs a move on every path that crosses the point. So a point's
//! price is the *flow* through it: the total frequency of the forward edges that pass over it, and of the
//! block that it is in. Flow is high inside a loop and low at its header's label, whatever the loop's shape.

use std::ops::Range;

use cranelift_entity::EntityRef;
use smallvec::SmallVec;

use crate::{Block, Error, Function};

/// A position on the line.
pub(crate) type Point = u32;

/// The early point of the instruction or label that `point` belongs to.
pub(crate) fn gap_of(point: Point) -> Point {
    point & !1
}

/// Moving a cut to an earlier point pays only if it reduces the flow to this fraction.
const WORTH_HOISTING: f32 = 0.6;

/// A block that runs less often than this fraction of a neighbour is a slow path.
const RARE: f32 = 1.0 / 500.0;

/// An edge of the control-flow graph.
#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub(crate) from: Block,
    pub(crate) to: Block,
    /// Its index among the successors of `from`.
    pub(crate) successor: usize,
}

#[derive(Default)]
struct BlockFacts {
    points: Range<Point>,
    incoming: SmallVec<[Edge; 2]>,
    frequency: f32,
    flow_at_label: f32,
    flow_inside: f32,
    /// The nearest earlier block whose label is worth hoisting to from this one's.
    cheaper_label: Option<Block>,
}

/// The blocks on the line.
pub(crate) struct Layout {
    blocks: Vec<BlockFacts>,
    /// The block of each pair of points.
    block_of_pair: Vec<Block>,
}

impl Layout {
    pub(crate) fn new(function: &impl Function) -> Result<Self, Error> {
        let mut layout = Self { blocks: Vec::new(), block_of_pair: Vec::new() };
        if function.block_count() == 0 {
            return Err(Error::InvalidBlock(Block::new(0), "is missing"));
        }
        for block in (0..function.block_count()).map(Block::new) {
            let insts = function.instructions(block);
            let label = layout.block_of_pair.len();
            if insts.is_empty() || insts.start + block.index() != label {
                return Err(Error::InvalidBlock(block, "needs instructions that follow those of the block before"));
            }
            layout.block_of_pair.resize(label + 1 + insts.len(), block);
            layout.blocks.push(BlockFacts {
                points: 2 * label as Point..2 * layout.block_of_pair.len() as Point,
                frequency: function.frequency(block).clamp(f32::MIN_POSITIVE, 1e30),
                ..BlockFacts::default()
            });
        }
        layout.connect(function)?;
        layout.measure_flow();
        Ok(layout)
    }

    fn connect(&mut self, function: &impl Function) -> Result<(), Error> {
        for from in self.blocks() {
            for (successor, &to) in function.successors(from).iter().enumerate() {
                if !(1..self.blocks.len()).contains(&to.index()) {
                    return Err(Error::InvalidBlock(from, "goes to the entry, or to a block that does not exist"));
                }
                self.blocks[to.index()].incoming.push(Edge { from, to, successor });
            }
        }
        if !function.parameters(Block::new(0)).is_empty() {
            return Err(Error::InvalidBlock(Block::new(0), "is the entry, but has parameters"));
        }
        for edge in self.edges().filter(|edge| self.incoming(edge.to).len() > 1) {
            let last = function.instructions(edge.from).end - 1;
            let is_bare = function.operands(last).is_empty() && function.clobbers(last).is_empty();
            if !is_bare || function.successors(edge.from).len() > 1 {
                return Err(Error::InvalidBlock(edge.from, "goes to a join, but does not end in a jump"));
            }
        }
        Ok(())
    }

    fn measure_flow(&mut self) {
        let mut change = vec![0.0; self.blocks.len() + 1];
        let mut returning = vec![0.0; self.blocks.len()];
        change[0] = f64::from(self.entry_frequency());
        change[1] = -change[0];
        for edge in self.edges() {
            let frequency = self.edge_frequency(edge);
            if edge.to > edge.from {
                change[edge.from.index() + 1] += f64::from(frequency);
                change[edge.to.index() + 1] -= f64::from(frequency);
            } else {
                returning[edge.to.index()] += frequency;
            }
        }
        let mut forward = 0.0;
        // The labels that are cheaper than every later one so far.
        let mut lows: Vec<(f32, Block)> = Vec::new();
        for (index, facts) in self.blocks.iter_mut().enumerate() {
            forward += change[index];
            let flow = (forward as f32).max(0.0);
            facts.flow_at_label = flow;
            facts.flow_inside = (flow + returning[index]).max(facts.frequency);
            let cheaper = lows.partition_point(|&(low, _)| low < flow * WORTH_HOISTING);
            facts.cheaper_label = lows[..cheaper].last().map(|&(_, block)| block);
            lows.truncate(lows.partition_point(|&(low, _)| low < flow));
            lows.push((flow, Block::new(index)));
        }
    }

    pub(crate) fn blocks(&self) -> impl ExactSizeIterator<Item = Block> + use<> {
        (0..self.blocks.len()).map(Block::new)
    }

    pub(crate) fn edges(&self) -> impl Iterator<Item = Edge> {
        self.blocks.iter().flat_map(|facts| facts.incoming.iter().copied())
    }

    pub(crate) fn incoming(&self, block: Block) -> &[Edge] {
        &self.blocks[block.index()].incoming
    }

    pub(crate) fn label(&self, block: Block) -> Point {
        self.blocks[block.index()].points.start
    }

    /// The point after the block's last.
    pub(crate) fn end(&self, block: Block) -> Point {
        self.blocks[block.index()].points.end
    }

    pub(crate) fn block_at(&self, point: Point) -> Block {
        self.block_of_pair[point as usize / 2]
    }

    pub(crate) fn is_label(&self, point: Point) -> bool {
        self.label(self.block_at(point)) == point
    }

    /// The blocks whose labels are among `points`.
    pub(crate) fn labels_in(&self, points: Range<Point>) -> impl Iterator<Item = Block> + use<> {
        let first_from = |point: Point| point.checked_sub(1).map_or(0, |before| self.block_at(before).index() + 1);
        (first_from(points.start)..first_from(points.end)).map(Block::new)
    }

    pub(crate) fn early_point(&self, block: Block, inst: usize) -> Point {
        2 * (inst + block.index() + 1) as Point
    }

    /// The instruction that `point` belongs to, or that follows its label.
    pub(crate) fn inst_at(&self, point: Point) -> usize {
        let block = self.block_at(point);
        point.max(self.label(block) + 2) as usize / 2 - block.index() - 1
    }

    pub(crate) fn frequency(&self, block: Block) -> f32 {
        self.blocks[block.index()].frequency
    }

    pub(crate) fn frequency_at(&self, point: Point) -> f32 {
        self.frequency(self.block_at(point))
    }

    pub(crate) fn entry_frequency(&self) -> f32 {
        self.blocks[0].frequency
    }

    pub(crate) fn edge_frequency(&self, edge: Edge) -> f32 {
        self.frequency(if self.incoming(edge.to).len() == 1 { edge.to } else { edge.from })
    }

    /// Whether `block` is a slow path, seen from `neighbour`.
    pub(crate) fn is_rare(&self, block: Block, neighbour: Block) -> bool {
        self.frequency(block) < self.frequency(neighbour) * RARE
    }

    /// The price of a cut at `point`.
    pub(crate) fn flow(&self, point: Point) -> f32 {
        let facts = &self.blocks[self.block_at(point).index()];
        if point == facts.points.start { facts.flow_at_label } else { facts.flow_inside }
    }

    /// The best place for a cut that is due at `latest`: there, or at a much cheaper label from `earliest` on.
    pub(crate) fn cheapest_cut(&self, earliest: Point, latest: Point) -> Point {
        let mut best = latest;
        let mut candidate = Some(self.block_at(latest));
        while let Some(block) = candidate.filter(|&block| self.label(block) >= earliest) {
            let facts = &self.blocks[block.index()];
            if facts.flow_at_label < self.flow(best) * WORTH_HOISTING {
                best = facts.points.start;
            }
            candidate = facts.cheaper_label;
        }
        best
    }
}
