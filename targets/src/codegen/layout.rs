//! Orders a function's blocks, and estimates how often each one runs.

use cortado_ir::{
    Block, ControlFlow, Declaration, Dominators, Function, Loop, Loops, Symbol, Terminator, propagate_cold,
};
use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};

use super::detours;

/// How many times a loop is taken to repeat.
const ITERATIONS: f32 = 8.0;
/// Deeper nests than this count no more, so that weights stay finite.
const DEEPEST_LOOP: u32 = 10;
/// However many choices lead to a warm block, it is taken to run this often: once in so many passes.
const RAREST_WARM: f32 = 16.0;
/// How often a detour is taken, for each time that it is not.
const DETOUR_ODDS: f32 = 0.4;
/// How much more rarely a cold block runs than its neighbours.
const COLDNESS: f32 = 1000.0;

/// The analyses of a graph whose edges no longer change.
pub(super) struct Graph {
    pub(super) flow: ControlFlow,
    pub(super) dominators: Dominators,
    pub(super) loops: Loops,
    outer_loops: EntitySet<Loop>,
    detours: EntitySet<Block>,
}

impl Graph {
    /// Splits the critical edges of `function`, marks its cold blocks, and sets its order.
    pub(super) fn arrange(function: &mut Function, symbols: &PrimaryMap<Symbol, Declaration>, for_size: bool) -> Self {
        cortado_ir::remove_unreachable_blocks(function);
        function.split_critical_edges();
        for &block in &function.order {
            let data = &mut function.blocks[block];
            data.cold |= data.terminator == Terminator::Unreachable;
        }
        let flow = ControlFlow::new(function);
        propagate_cold(function, &flow, symbols);
        let dominators = Dominators::new(&flow);
        let loops = Loops::new(&flow, &dominators);
        let outer_loops = loops.iter().filter_map(|id| loops.parent(id)).collect::<Vec<_>>();
        let detours = if for_size { EntitySet::new() } else { detours::find(function, &flow, &dominators, &loops) };
        let mut graph = Self { flow, dominators, loops, outer_loops: EntitySet::new(), detours };
        graph.outer_loops.extend(outer_loops);
        function.order = graph.order_by_loops();
        function.order.sort_by_key(|&block| function.blocks[block].cold);
        graph
    }

    /// Reverse post-order, except that nothing comes between the blocks of a loop, and its detours come last.
    ///
    /// The allocator then settles the main path first, and a detour pays for the moves around its own calls.
    fn order_by_loops(&self) -> Vec<Block> {
        // A header is a member of the loop around its own, where it stands for all that follows it.
        let mut outermost = Vec::new();
        let mut members: SecondaryMap<Block, Vec<Block>> = SecondaryMap::new();
        let mut blocks = self.flow.reverse_post_order().to_vec();
        let mut depths: SecondaryMap<Block, u32> = SecondaryMap::new();
        for &block in &blocks {
            let sources = self.flow.predecessors(block).iter();
            let earlier = sources.filter(|&&source| self.flow.rank(source) < self.flow.rank(block));
            depths[block] =
                earlier.map(|&source| depths[source]).min().unwrap_or(0) + u32::from(self.detours.contains(block));
        }
        blocks.sort_by_key(|&block| depths[block]);
        for &block in blocks.iter().rev() {
            let own = self.loops.innermost(block);
            match own.and_then(|id| if self.loops.header(id) == block { self.loops.parent(id) } else { own }) {
                Some(around) => members[self.loops.header(around)].push(block),
                None => outermost.push(block),
            }
        }
        let (mut order, mut pending) = (Vec::new(), outermost);
        while let Some(block) = pending.pop() {
            order.push(block);
            pending.append(&mut members[block]);
        }
        order
    }

    /// How often each block runs for each call.
    pub(super) fn frequencies(&self, function: &Function) -> SecondaryMap<Block, f32> {
        // Until a block is reached, this sums what flows into it.
        let mut frequencies: SecondaryMap<Block, f32> = SecondaryMap::new();
        frequencies[function.entry()] = 1.0;
        for &block in self.flow.reverse_post_order() {
            let depth = self.loops.depth(block);
            let header = self.loops.innermost(block).map_or(function.entry(), |id| self.loops.header(id));
            let most =
                if header == block { ITERATIONS.powi(depth.min(DEEPEST_LOOP) as i32) } else { frequencies[header] };
            let repeats = if header == block && depth > 0 { ITERATIONS } else { 1.0 };
            let warm = (frequencies[block] * repeats).clamp(most / RAREST_WARM, most);
            let is_cold = function.blocks[block].cold && !(function.blocks[header].cold && header != block);
            frequencies[block] = if is_cold { most / COLDNESS } else { warm };

            // A loop's exit takes nothing from the paths that stay, and is left to the limit above.
            let targets = || function.edges(block).map(|edge| edge.target);
            let stays = |target: Block| self.loops.depth(target) >= depth && !function.blocks[target].cold;
            let weight = |target: Block| if self.detours.contains(target) { DETOUR_ODDS } else { 1.0 };
            let total: f32 = targets().filter(|&target| stays(target)).map(weight).sum();
            let unit = frequencies[block] / if total > 0.0 { total } else { 1.0 };
            for target in targets().filter(|&target| self.flow.rank(target) > self.flow.rank(block)) {
                frequencies[target] += unit * weight(target);
            }
        }
        frequencies
    }

    pub(super) fn in_inner_loop(&self, block: Block) -> bool {
        self.loops.innermost(block).is_some_and(|id| !self.outer_loops.contains(id))
    }

    /// The nearest block outside the loop of `block` through which that loop is always entered.
    pub(super) fn before_loop(&self, block: Block) -> Option<Block> {
        let before = self.dominators.parent(self.loops.header(self.loops.innermost(block)?))?;
        (self.loops.depth(before) < self.loops.depth(block)).then_some(before)
    }
}
