//! The loop passes, and the form of a loop that they share.

mod counted;
pub(super) mod hoist;
mod linear;
pub(super) mod peel;
pub(super) mod polls;
pub(super) mod rotate;
pub(super) mod unroll;
pub(super) mod vectorize;
pub(super) mod version;

use cranelift_entity::SecondaryMap;

use super::alias::Writes;
use super::{Context, checks, dead_code, loads, simplify, simplify_cfg};
use crate::{Block, ControlFlow, Dominators, Edge, Function, InstData, Loop, Loops, Terminator, Value};

/// The loops of a function in which each has a *preheader*: a block that only leads into the loop,
/// and is the only way in.
struct Nest {
    flow: ControlFlow,
    dominators: Dominators,
    loops: Loops,
}

impl Nest {
    /// Adds the preheaders that are missing. Gives nothing if there is no loop.
    fn prepare(function: &mut Function) -> Option<Self> {
        let nest = Self::new(function)?;
        let block_count = function.blocks.len();
        for id in nest.loops.iter() {
            let entries: Vec<Block> = nest.entries(id).collect();
            if !matches!(entries[..], [only] if function.edges(only).count() == 1) {
                add_preheader(function, nest.loops.header(id), &entries);
            }
        }
        if function.blocks.len() == block_count { Some(nest) } else { Self::new(function) }
    }

    fn new(function: &Function) -> Option<Self> {
        let flow = ControlFlow::new(function);
        flow.has_cycle().then(|| {
            let dominators = Dominators::new(&flow);
            Self { loops: Loops::new(&flow, &dominators), flow, dominators }
        })
    }

    fn entries(&self, id: Loop) -> impl Iterator<Item = Block> {
        self.flow
            .predecessors(self.loops.header(id))
            .iter()
            .copied()
            .filter(move |&source| !self.loops.contains(id, source))
    }

    fn preheader(&self, id: Loop) -> Block {
        self.entries(id).next().expect("a loop is reachable")
    }

    /// The sources of the back edges.
    fn latches(&self, id: Loop) -> impl Iterator<Item = Block> {
        self.flow
            .predecessors(self.loops.header(id))
            .iter()
            .copied()
            .filter(move |&source| self.loops.contains(id, source))
    }

    /// Whether every iteration that leads to another goes through `block`.
    fn always_runs(&self, id: Loop, block: Block) -> bool {
        self.latches(id).all(|latch| self.dominators.dominates(block, latch))
    }

    fn writes(&self, function: &Function, id: Loop) -> Writes {
        Writes::of(function, self.loops.blocks(id), |block| self.loops.contains(id, block))
    }

    /// Whether an instruction's operands all come from outside a loop.
    fn has_invariant_operands(&self, id: Loop, inst: &InstData, homes: &Homes) -> bool {
        inst.operands.iter().all(|&operand| self.is_invariant(id, operand, homes))
    }

    fn is_invariant(&self, id: Loop, value: Value, homes: &Homes) -> bool {
        homes[value].is_some_and(|home| !self.loops.contains(id, home))
    }

    fn is_innermost(&self, id: Loop) -> bool {
        self.loops.blocks(id).iter().all(|&block| self.loops.innermost(block) == Some(id))
    }
}

/// Cleans up after a pass that changes too few functions for the pipeline to do that for all.
fn tidy(function: &mut Function, context: &Context) {
    for pass in
        [simplify_cfg::run, simplify::run, loads::run, checks::run, simplify::run, dead_code::run, simplify_cfg::run]
    {
        pass(function, context);
    }
}

/// The block that defines each value.
type Homes = SecondaryMap<Value, Option<Block>>;

fn homes(function: &Function) -> Homes {
    let mut homes = Homes::with_capacity(function.values.len());
    for &block in &function.order {
        function.definitions(block).for_each(|value| homes[value] = Some(block));
    }
    homes
}

fn add_preheader(function: &mut Function, header: Block, entries: &[Block]) -> Block {
    let preheader = function.add_block();
    let parameters = function.blocks[header].parameters.clone();
    let arguments =
        parameters.iter().map(|&value| function.add_parameter(preheader, function.type_of(value))).collect();
    function.blocks[preheader].terminator = Terminator::Jump(Edge { target: header, arguments });
    function.blocks[preheader].cold = function.blocks[header].cold;
    function.blocks[preheader].position = function.blocks[entries[0]].position.map(|at| function.positions.bare(at));
    for &source in entries {
        function.edges_mut(source).filter(|edge| edge.target == header).for_each(|edge| edge.target = preheader);
    }
    preheader
}
