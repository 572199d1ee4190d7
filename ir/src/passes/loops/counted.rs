//! Recognises loops that test a counter against a limit at their bottom.

use super::{Homes, Nest};
use crate::{BinaryOp, Block, Condition, Function, Loop, Rewriter, Terminator, Type, Value};

/// An innermost loop that goes round again while `counter + step` is short of `limit`.
#[derive(Clone, Copy)]
pub(super) struct Counted {
    pub(super) id: Loop,
    pub(super) preheader: Block,
    pub(super) header: Block,
    pub(super) latch: Block,
    /// Which of the latch's two edges goes back.
    pub(super) back_edge: usize,
    /// Which of the header's parameters is the counter.
    pub(super) counter: usize,
    pub(super) start: Value,
    /// A power of two, or the negation of one.
    pub(super) step: i32,
    pub(super) condition: Condition,
    pub(super) limit: Value,
}

impl Counted {
    fn of(function: &Function, nest: &Nest, id: Loop, homes: &Homes) -> Option<Self> {
        let (header, preheader) = (nest.loops.header(id), nest.preheader(id));
        let mut latches = nest.latches(id);
        let latch = latches.next().filter(|_| latches.next().is_none() && nest.is_innermost(id))?;
        let Terminator::Branch { condition, edges } = &function.blocks[latch].terminator else { return None };
        let back_edge = edges.iter().position(|edge| edge.target == header)?;
        let (condition, x, y) = function.as_compare(*condition).filter(|test| function.type_of(test.1) == Type::I32)?;
        let condition = if back_edge == 0 { condition } else { condition.negated() };
        [(condition, x, y), (condition.swapped(), y, x)].into_iter().find_map(|(condition, next, limit)| {
            let (value, step) = function.with_constant(BinaryOp::Add, next)?;
            let mut passed = function.blocks[header].parameters.iter().zip(&edges[back_edge].arguments);
            let counter = passed.position(|pair| pair == (&value, &next))?;
            let approaches = match condition {
                Condition::Less | Condition::LessOrEqual => step > 0,
                Condition::Greater | Condition::GreaterOrEqual => step < 0,
                _ => false,
            };
            let is_regular = step.unsigned_abs().is_power_of_two() && step.abs() <= 1 << 16;
            let start = function.edge(preheader, 0).arguments[counter];
            let step = step as i32;
            (approaches && is_regular && nest.is_invariant(id, limit, homes)).then_some(Self {
                id,
                preheader,
                header,
                latch,
                back_edge,
                counter,
                start,
                step,
                condition,
                limit,
            })
        })
    }

    /// Each such loop that is not cold.
    pub(super) fn all(function: &Function, nest: &Nest, homes: &Homes) -> Vec<Self> {
        let warm = nest.loops.iter().filter(|&id| !function.blocks[nest.loops.header(id)].cold);
        warm.filter_map(|id| Self::of(function, nest, id, homes)).collect()
    }

    /// How far short of the limit the counter's last value is, at least.
    fn gap(&self) -> i64 {
        matches!(self.condition, Condition::Less | Condition::Greater).into()
    }

    /// The furthest limit at which the counter's last step cannot wrap, unless that is true of all.
    fn furthest_limit(&self) -> Option<i64> {
        let excess = i64::from(self.step.abs()) - self.gap();
        (excess > 0).then(|| if self.step > 0 { i64::from(i32::MAX) - excess } else { i64::from(i32::MIN) + excess })
    }

    /// Whether the loop ends, whatever its start.
    fn always_ends(&self, function: &Function) -> bool {
        let is_within = |furthest: i64, limit: i64| (furthest - limit) * i64::from(self.step.signum()) >= 0;
        self.furthest_limit()
            .is_none_or(|furthest| function.constant(self.limit).is_some_and(|limit| is_within(furthest, limit)))
    }

    /// How often the body runs, if that is a constant and no other exit is taken.
    pub(super) fn trips(&self, function: &Function) -> Option<u64> {
        let (start, limit) = (function.constant(self.start)?, function.constant(self.limit)?);
        let distance = u64::try_from((limit - start) * i64::from(self.step.signum()) - self.gap()).ok()?;
        self.always_ends(function).then(|| distance / u64::from(self.step.unsigned_abs()) + 1)
    }

    /// Computes how often the loop goes back, as an unsigned number, and the conditions under which that is right.
    pub(super) fn repeats(&self, rewriter: &mut Rewriter) -> (Value, Vec<Value>) {
        let mut conditions = vec![rewriter.compare(self.condition, self.start, self.limit)];
        if let Some(furthest) = self.furthest_limit() {
            let furthest = rewriter.constant(Type::I32, furthest);
            let within = if self.step > 0 { Condition::LessOrEqual } else { Condition::GreaterOrEqual };
            conditions.push(rewriter.compare(within, self.limit, furthest));
        }
        let (low, high) = if self.step > 0 { (self.start, self.limit) } else { (self.limit, self.start) };
        let distance = rewriter.binary(BinaryOp::Subtract, high, low);
        let distance = rewriter.binary_with(BinaryOp::Subtract, distance, self.gap());
        (rewriter.binary_with(BinaryOp::ShiftRightUnsigned, distance, self.step.trailing_zeros().into()), conditions)
    }

    /// Whether only the counter's test, or a failure, ends the loop.
    pub(super) fn has_one_exit(&self, function: &Function, nest: &Nest) -> bool {
        let others = nest.loops.blocks(self.id).iter().filter(|&&block| block != self.latch);
        let mut targets = others.flat_map(|&block| function.blocks[block].terminator.edges()).map(|edge| edge.target);
        targets.all(|target| nest.loops.contains(self.id, target) || function.blocks[target].cold)
    }

    /// Makes the way in depend on `conditions`, which the preheader has computed. If one fails, the
    /// loop at `otherwise` runs instead. Gives the blocks that lead into this loop and into that one.
    pub(super) fn guard(&self, function: &mut Function, conditions: &[Value], otherwise: Block) -> [Block; 2] {
        let declined = function.split_block(self.preheader, function.blocks[self.preheader].insts.len());
        let entry = function.blocks[declined].terminator.clone();
        function.edge_mut(declined, 0).target = otherwise;
        let mut block = self.preheader;
        for &condition in conditions {
            let next = function.split_block(block, function.blocks[block].insts.len());
            function.blocks[block].terminator = Terminator::Branch { condition, edges: [next.into(), declined.into()] };
            block = next;
        }
        function.blocks[block].terminator = entry;
        [block, declined]
    }
}
