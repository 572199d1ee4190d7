//! A function's body.
//!
//! An instruction that may unwind can have an *exception edge*. It is then the last one of its
//! block, and the block ends in a jump. Its results, and whatever it proves, hold only along that
//! jump. Without such an edge, unwinding goes on in the caller. The edge carries no exception
//! object: a language keeps that where its handlers can load it.

use std::sync::Arc;

use cranelift_entity::PrimaryMap;
use smallvec::SmallVec;

use crate::{Bindings, Block, Inst, Op, Position, Positions, Slot, Symbol, Type, Value};

/// A short list of values.
pub type Values = SmallVec<[Value; 4]>;

/// A control-flow graph in SSA form.
///
/// The arenas only grow. A block is part of the function while it is in `order`, and an
/// instruction while it is in such a block.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Function {
    /// The blocks in use. The first is the entry: it has the function's parameters, and no edge leads to it.
    pub order: Vec<Block>,
    /// Every block.
    pub blocks: PrimaryMap<Block, BlockData>,
    /// Every instruction.
    pub insts: PrimaryMap<Inst, InstData>,
    /// Every value.
    pub values: PrimaryMap<Value, ValueData>,
    /// Every frame slot.
    pub slots: PrimaryMap<Slot, SlotData>,
    /// Every source position.
    pub positions: Positions,
    /// What the source variables hold at those positions.
    pub bindings: Bindings,
}

/// A basic block.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct BlockData {
    /// The values that edges pass in.
    pub parameters: Vec<Value>,
    /// Its instructions, in order.
    pub insts: Vec<Inst>,
    /// Where control goes next.
    pub terminator: Terminator,
    /// The source of the terminator.
    pub position: Option<Position>,
    /// A hint that it rarely runs.
    pub cold: bool,
}

/// An instruction.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct InstData {
    /// What it does.
    pub op: Op,
    /// What it reads.
    pub operands: Values,
    /// What it defines.
    pub results: Values,
    /// Its source, if it has one.
    pub position: Option<Position>,
    /// Its exception edge.
    pub unwind: Option<Box<Edge>>,
}

impl InstData {
    /// Its operands, then the arguments of its exception edge.
    pub fn uses(&self) -> impl Iterator<Item = Value> {
        self.operands.iter().chain(self.unwind.iter().flat_map(|edge| &edge.arguments)).copied()
    }
}

/// An SSA value.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ValueData {
    /// Its type.
    pub ty: Type,
    /// Where it comes from.
    pub definition: Definition,
    /// The source variable that it was first assigned to.
    pub name: Option<Arc<str>>,
}

/// Where a value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Definition {
    /// It is a result of this instruction.
    Result(Inst),
    /// It is a parameter of this block.
    Parameter(Block),
}

/// A piece of the frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlotData {
    /// Its size in bytes.
    pub size: u32,
    /// A power of two, at most 8.
    pub alignment: u32,
    /// Whether it is one word that holds a `ref`, which the collector updates. It must be stored to before it is loaded.
    pub traced: bool,
}

/// A transfer of control, with a value for each parameter of its target.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    /// The block that control goes to.
    pub target: Block,
    /// The values of its parameters.
    pub arguments: Values,
}

impl From<Block> for Edge {
    fn from(target: Block) -> Self {
        Self { target, arguments: Values::new() }
    }
}

/// The end of a block.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Terminator {
    /// Takes the edge.
    Jump(Edge),
    /// Chooses by a truth value.
    Branch {
        /// An `i32`.
        condition: Value,
        /// The edge to take if it is not zero, then the edge to take if it is.
        edges: [Edge; 2],
    },
    /// Chooses by the value of an integer.
    Switch {
        /// An `i32`.
        value: Value,
        /// Distinct keys, in rising signed order.
        keys: Vec<i32>,
        /// An edge for each key, then one for every other value.
        edges: Vec<Edge>,
    },
    /// Returns to the caller.
    Return(Option<Value>),
    /// A promise that control does not get here.
    #[default]
    Unreachable,
}

impl Terminator {
    /// The edges that it may take.
    pub fn edges(&self) -> &[Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_ref(edge),
            Self::Branch { edges, .. } => edges,
            Self::Switch { edges, .. } => edges,
            Self::Return(_) | Self::Unreachable => &[],
        }
    }

    /// The edges that it may take, to be changed.
    pub fn edges_mut(&mut self) -> &mut [Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_mut(edge),
            Self::Branch { edges, .. } => edges,
            Self::Switch { edges, .. } => edges,
            Self::Return(_) | Self::Unreachable => &mut [],
        }
    }

    /// The index of the edge that it takes if its operand has these bits.
    pub(crate) fn chosen_edge(&self, bits: i64) -> usize {
        match self {
            Self::Branch { .. } => usize::from(bits == 0),
            Self::Switch { keys, .. } => keys.binary_search(&(bits as i32)).unwrap_or(keys.len()),
            _ => 0,
        }
    }

    /// Its operand, then the arguments of its edges.
    pub fn uses(&self) -> impl Iterator<Item = Value> {
        self.operand().into_iter().chain(self.edges().iter().flat_map(|edge| &edge.arguments).copied())
    }

    /// The value that it tests or returns.
    pub fn operand(&self) -> Option<Value> {
        match *self {
            Self::Branch { condition: value, .. } | Self::Switch { value, .. } => Some(value),
            Self::Return(value) => value,
            Self::Jump(_) | Self::Unreachable => None,
        }
    }

    /// The value that it tests or returns, to be changed.
    pub fn operand_mut(&mut self) -> Option<&mut Value> {
        match self {
            Self::Branch { condition: value, .. } | Self::Switch { value, .. } => Some(value),
            Self::Return(value) => value.as_mut(),
            Self::Jump(_) | Self::Unreachable => None,
        }
    }
}

impl Function {
    /// The block where the function starts.
    pub fn entry(&self) -> Block {
        self.order[0]
    }

    /// The type of a value.
    pub fn type_of(&self, value: Value) -> Type {
        self.values[value].ty
    }

    /// The instruction that defines `value`, unless it is a parameter.
    pub fn defining_inst(&self, value: Value) -> Option<&InstData> {
        match self.values[value].definition {
            Definition::Result(inst) => Some(&self.insts[inst]),
            Definition::Parameter(_) => None,
        }
    }

    /// The bits of `value`, if it is a constant.
    pub fn constant(&self, value: Value) -> Option<i64> {
        match self.defining_inst(value)?.op {
            Op::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    /// The exception edge that leaves `block`.
    pub fn unwind_edge(&self, block: Block) -> Option<&Edge> {
        self.insts[*self.blocks[block].insts.last()?].unwind.as_deref()
    }

    /// Every edge that leaves `block`: the terminator's, then the exception edge.
    pub fn edges(&self, block: Block) -> impl Iterator<Item = &Edge> {
        self.blocks[block].terminator.edges().iter().chain(self.unwind_edge(block))
    }

    /// The same edges as [`edges`](Self::edges), to be changed.
    pub fn edges_mut(&mut self, block: Block) -> impl Iterator<Item = &mut Edge> {
        let data = &mut self.blocks[block];
        let unwind = data.insts.last().and_then(|&last| self.insts[last].unwind.as_deref_mut());
        data.terminator.edges_mut().iter_mut().chain(unwind)
    }

    /// The edge that [`edges`](Self::edges) gives at `index`.
    pub(crate) fn edge(&self, block: Block, index: usize) -> &Edge {
        self.edges(block).nth(index).expect("the edge exists")
    }

    /// The same edge as [`edge`](Self::edge), to be changed.
    pub(crate) fn edge_mut(&mut self, block: Block, index: usize) -> &mut Edge {
        self.edges_mut(block).nth(index).expect("the edge exists")
    }

    /// The parameters of `block`, then the results of its instructions.
    pub(crate) fn definitions(&self, block: Block) -> impl Iterator<Item = Value> {
        let data = &self.blocks[block];
        data.parameters.iter().chain(data.insts.iter().flat_map(|&inst| &self.insts[inst].results)).copied()
    }

    /// The instructions of every block in the order.
    pub fn placed_insts(&self) -> impl Iterator<Item = Inst> {
        self.order.iter().flat_map(|&block| &self.blocks[block].insts).copied()
    }

    /// Each mention of a symbol.
    pub fn symbols(&self) -> impl Iterator<Item = Symbol> {
        self.placed_insts().filter_map(|inst| self.insts[inst].op.symbol())
    }

    /// Adds an empty block at the end of the order.
    pub fn add_block(&mut self) -> Block {
        let block = self.blocks.push(BlockData::default());
        self.order.push(block);
        block
    }

    /// Adds a last parameter to `block`.
    pub fn add_parameter(&mut self, block: Block, ty: Type) -> Value {
        let value = self.values.push(ValueData { ty, definition: Definition::Parameter(block), name: None });
        self.blocks[block].parameters.push(value);
        value
    }

    /// Makes an instruction, with a new value for each result, that is not yet in a block.
    pub fn create_inst(&mut self, op: Op, operands: &[Value], results: &[Type], position: Option<Position>) -> Inst {
        let definition = Definition::Result(self.insts.next_key());
        let results = results.iter().map(|&ty| self.values.push(ValueData { ty, definition, name: None })).collect();
        self.insts.push(InstData { op, operands: operands.into(), results, position, unwind: None })
    }

    /// Passes every use of a value through `replace`.
    pub fn replace_uses(&mut self, mut replace: impl FnMut(Value) -> Value) {
        for index in 0..self.order.len() {
            self.update_uses(self.order[index], |value| *value = replace(*value));
        }
    }

    /// Offers each use in `block` to `update`, always in the same order.
    pub(crate) fn update_uses(&mut self, block: Block, mut update: impl FnMut(&mut Value)) {
        for &inst in &self.blocks[block].insts {
            self.insts[inst].operands.iter_mut().for_each(&mut update);
        }
        self.blocks[block].terminator.operand_mut().map(&mut update);
        self.edges_mut(block).flat_map(|edge| &mut edge.arguments).for_each(update);
    }
}
