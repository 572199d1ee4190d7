//! Natural loops and their nesting.
//!
//! A loop is a header with the blocks that it dominates and that lead back to it. A cycle with
//! two entries has no such header and is no loop: its blocks belong to the loop around it.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap};

use crate::{Block, ControlFlow, Dominators, Loop};

/// The loops of a function.
pub struct Loops {
    loops: PrimaryMap<Loop, LoopData>,
    innermost: SecondaryMap<Block, PackedOption<Loop>>,
}

struct LoopData {
    header: Block,
    parent: Option<Loop>,
    depth: u32,
    blocks: Vec<Block>,
}

impl Loops {
    /// Finds the loops.
    pub fn new(flow: &ControlFlow, dominators: &Dominators) -> Self {
        let mut this = Self { loops: PrimaryMap::new(), innermost: SecondaryMap::new() };
        for &header in flow.reverse_post_order().iter().rev() {
            let sources = flow.predecessors(header).iter().copied();
            let latches: Vec<Block> = sources.filter(|&source| dominators.dominates(header, source)).collect();
            if !latches.is_empty() {
                this.add_loop(flow, header, latches);
            }
        }
        for id in this.loops.keys().rev() {
            this.loops[id].depth = this.loops[id].parent.map_or(1, |parent| this.loops[parent].depth + 1);
        }
        for &block in flow.reverse_post_order() {
            let mut around = this.innermost(block);
            while let Some(id) = around {
                this.loops[id].blocks.push(block);
                around = this.loops[id].parent;
            }
        }
        this
    }

    /// Walks back from the latches to the header, stepping over the inner loops, which are known.
    fn add_loop(&mut self, flow: &ControlFlow, header: Block, mut pending: Vec<Block>) {
        let id = self.loops.push(LoopData { header, parent: None, depth: 0, blocks: Vec::new() });
        self.innermost[header] = id.into();
        while let Some(block) = pending.pop() {
            match self.around(block).last() {
                None => {
                    self.innermost[block] = id.into();
                    pending.extend(flow.predecessors(block));
                }
                Some(inner) if inner != id => {
                    self.loops[inner].parent = Some(id);
                    pending.extend(flow.predecessors(self.header(inner)));
                }
                Some(_) => {}
            }
        }
    }

    /// Every loop, each before the one around it.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Loop> + use<> {
        self.loops.keys()
    }

    /// The smallest loop that holds `block`.
    pub fn innermost(&self, block: Block) -> Option<Loop> {
        self.innermost[block].expand()
    }

    /// How many loops hold `block`.
    pub fn depth(&self, block: Block) -> u32 {
        self.innermost(block).map_or(0, |id| self.loops[id].depth)
    }

    /// The block through which a loop is entered.
    pub fn header(&self, id: Loop) -> Block {
        self.loops[id].header
    }

    /// The loop directly around a loop.
    pub fn parent(&self, id: Loop) -> Option<Loop> {
        self.loops[id].parent
    }

    /// The blocks of a loop and of those inside it, in reverse post-order.
    pub fn blocks(&self, id: Loop) -> &[Block] {
        &self.loops[id].blocks
    }

    /// Whether `block` is in a loop, or in one inside it.
    pub fn contains(&self, id: Loop, block: Block) -> bool {
        self.around(block).any(|around| around == id)
    }

    fn around(&self, block: Block) -> impl Iterator<Item = Loop> {
        std::iter::successors(self.innermost(block), |&id| self.parent(id))
    }
}
