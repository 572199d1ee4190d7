//! Changes to the shape of a function's graph.

use cranelift_entity::SecondaryMap;

use crate::{Block, Edge, Function, Inst, Op, Terminator, Type, Value};

impl Terminator {
    /// Turns a choice into a jump if its operand is a constant, or if all its edges are the same.
    pub(crate) fn fold(&mut self, function: &Function) {
        let (Some(operand), edges @ [first, ..]) = (self.operand(), self.edges()) else { return };
        if let Some(bits) = function.constant(operand) {
            self.settle(self.chosen_edge(bits));
        } else if edges.iter().all(|edge| edge == first) {
            self.settle(0);
        }
    }

    /// Turns a choice into a jump along its edge at `index`.
    pub(crate) fn settle(&mut self, index: usize) {
        *self = Terminator::Jump(self.edges()[index].clone());
    }
}

impl Function {
    /// Adds a constant at the very start, where it dominates everything.
    pub(crate) fn add_constant(&mut self, ty: Type, bits: i64) -> Value {
        let (inst, entry) = (self.create_inst(Op::Constant(bits), &[], &[ty], None), self.entry());
        self.blocks[entry].insts.insert(0, inst);
        self.insts[inst].results[0]
    }

    /// Puts `inst` at the end of `block`, but ahead of an instruction that has an exception edge.
    pub fn insert_before_exit(&mut self, block: Block, inst: Inst) {
        let index = self.blocks[block].insts.len() - usize::from(self.unwind_edge(block).is_some());
        self.blocks[block].insts.insert(index, inst);
    }

    /// Puts a new block on the edge that [`edges`](Self::edges) gives at `index`. The edge's
    /// arguments move to the new block's jump.
    pub fn split_edge(&mut self, source: Block, index: usize) -> Block {
        let middle = self.add_block();
        let unwinds = index == self.blocks[source].terminator.edges().len();
        let onward = std::mem::replace(self.edge_mut(source, index), middle.into());
        self.blocks[middle].cold = unwinds || self.blocks[source].cold || self.blocks[onward.target].cold;
        self.blocks[middle].position = self.blocks[source].position;
        self.blocks[middle].terminator = Terminator::Jump(onward);
        middle
    }

    /// Splits edges, exception edges too, until one that leaves a block with several has no
    /// arguments and is the only way into its target. New blocks go to the end of the order.
    pub fn split_critical_edges(&mut self) {
        let mut entries: SecondaryMap<Block, u32> = SecondaryMap::new();
        for edge in self.order.iter().flat_map(|&block| self.edges(block)) {
            entries[edge.target] += 1;
        }
        for block in self.order.clone() {
            if self.edges(block).nth(1).is_some() {
                let is_critical = |edge: &Edge| entries[edge.target] > 1 || !edge.arguments.is_empty();
                let critical: Vec<bool> = self.edges(block).map(is_critical).collect();
                for index in (0..critical.len()).filter(|&index| critical[index]) {
                    self.split_edge(block, index);
                }
            }
        }
    }

    /// Moves the instructions of `block` from `index` on, and its terminator, to a new block at
    /// the end of the order. `block` then jumps there.
    pub fn split_block(&mut self, block: Block, index: usize) -> Block {
        let rest = self.add_block();
        self.blocks[rest].insts = self.blocks[block].insts.split_off(index);
        let jump = Terminator::Jump(rest.into());
        self.blocks[rest].terminator = std::mem::replace(&mut self.blocks[block].terminator, jump);
        self.blocks[rest].position = self.blocks[block].position;
        self.blocks[rest].cold = self.blocks[block].cold;
        rest
    }
}
