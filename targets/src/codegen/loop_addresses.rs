//! Takes address arithmetic out of loops, for CPUs that cannot add a base, a scaled index and an offset.
//!
//! An access to an array that the loop does not change gets one of two things:
//!
//! - A *pointer* that steps with the counter. The step comes just before the access, so that the encoder
//!   can join them. If the loop can end on the pointer instead, the counter may be left unused.
//! - The address of the first element, made before the loop, for an instruction that adds an index itself.
//!
//! Both point into an object that a collector could move, so only loops that make no call get them.

use cortado_ir::{
    BinaryOp, Block, Condition, Function, Inst, Loop, Op, Rewriter, Storage, Terminator, Type, Value, retain_parameters,
};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::Backend;
use super::indexing::{Indexed, Uses, plus_constant};
use super::layout::Graph;

/// Each new address takes a register, so a loop gets no more than this many.
const MOST_ADDRESSES: usize = 6;
/// How many dominators are searched for the test that guards a loop.
const GUARD_DEPTH: usize = 6;

/// What a load or store can do besides adding an offset to a register.
#[derive(Clone, Copy, Debug, Default)]
pub struct Addressing {
    /// It can add a second register instead.
    pub index: bool,
    /// It can shift that register too.
    pub shifted_index: bool,
    /// It can write the address back to its base register.
    pub update: bool,
}

/// The accesses of one loop whose addresses differ only by constants, in reverse post-order.
type Group = Vec<(Block, Inst, Indexed)>;

/// `x condition y`.
type Relation = (Condition, Value, Value);

/// A parameter of a loop's header that changes by a constant each time round.
#[derive(Clone, Copy)]
struct Counter {
    value: Value,
    start: Value,
    next: Value,
    step: i32,
    latch: Block,
}

/// The test that ends a loop exactly when a counter's next value reaches `limit`.
#[derive(Clone, Copy)]
struct Exit {
    block: Block,
    limit: Value,
}

pub(super) fn reduce<B: Backend>(backend: &B, function: &mut Function, graph: &Graph) {
    let preheaders: FxHashMap<Loop, Block> =
        graph.loops.iter().filter_map(|id| Some((id, quiet_preheader(function, graph, id)?))).collect();
    if preheaders.is_empty() {
        return;
    }
    let mut homes = SecondaryMap::with_default(function.entry());
    for &block in &function.order {
        let data = &function.blocks[block];
        let results = data.insts.iter().flat_map(|&inst| &function.insts[inst].results);
        data.parameters.iter().chain(results).for_each(|&value| homes[value] = block);
    }
    let (uses, word) = (Uses::new(function), backend.description().layout.word());
    let (hoisted, unused) = (FxHashMap::default(), Vec::new());
    let mut reducer = Reducer { function, graph, preheaders, homes, uses, word, hoisted, unused };
    for id in graph.loops.iter() {
        if reducer.preheaders.contains_key(&id) {
            reducer.reduce_loop(id, |storage| backend.addressing(storage));
        }
    }
    let unused = reducer.unused;
    retain_parameters(function, |parameter| !unused.contains(&parameter));
}

/// The only block that enters the loop, if the loop is warm and makes no call.
fn quiet_preheader(function: &Function, graph: &Graph, id: Loop) -> Option<Block> {
    let header = graph.loops.header(id);
    let mut insts = graph.loops.blocks(id).iter().flat_map(|&block| &function.blocks[block].insts);
    let mut entries = graph.flow.predecessors(header).iter().filter(|&&block| !graph.loops.contains(id, block));
    let preheader = entries.next().copied().filter(|_| entries.next().is_none())?;
    (!function.blocks[header].cold && !insts.any(|&inst| function.insts[inst].op.may_unwind())).then_some(preheader)
}

struct Reducer<'a> {
    function: &'a mut Function,
    graph: &'a Graph,
    preheaders: FxHashMap<Loop, Block>,
    homes: SecondaryMap<Value, Block>,
    uses: Uses,
    word: Type,
    /// For a preheader, a base and an offset, their sum.
    hoisted: FxHashMap<(Block, Value, i32), Value>,
    /// The counters that pointers have replaced.
    unused: Vec<Value>,
}

impl Reducer<'_> {
    fn reduce_loop(&mut self, id: Loop, addressing: impl Fn(Storage) -> Addressing) {
        let mut groups = self.groups(id);
        groups.truncate(MOST_ADDRESSES);
        for counter in self.counters(id) {
            let (exit, graph) = (self.exit(id, counter), self.graph);
            let last_block = exit.map_or(counter.latch, |exit| exit.block);
            let leader =
                |group: &Group| group.iter().position(|&(block, ..)| graph.dominators.dominates(block, last_block));
            let follows = |group: &Group| group[0].2.index == counter.value && leader(group).is_some();
            let accesses = groups.iter().filter(|group| follows(group)).flatten();
            let indices = accesses.filter_map(|&(_, inst, _)| Indexed::of(&self.function.insts[inst]));
            let mut counts: FxHashMap<Value, usize> = FxHashMap::default();
            indices.for_each(|at| *counts.entry(at.index).or_default() += 1);
            // A sum of the counter and a constant is one use of it, which goes if only these accesses need the sum.
            let uses_of_counter = |(&index, &count): (&Value, &usize)| {
                if [counter.value, counter.next].contains(&index) {
                    count
                } else {
                    (self.uses.all(index) == count).into()
                }
            };
            let indexed: usize = counts.iter().map(uses_of_counter).sum();
            // It has three other uses: its step, the exit's test, and the edge back.
            let uses = self.uses.all(counter.value) + self.uses.all(counter.next);
            // A scaled limit may wrap, unless the loop is sure to get there.
            let is_scaled = groups.iter().any(|group| follows(group) && group[0].2.access.scale > 0);
            let may_end = exit.is_some_and(|exit| !is_scaled || self.is_only_exit(id, exit.block));
            let is_spare = may_end && indexed > 0 && uses == indexed + 3;
            let gains = |group: &Group| {
                let access = group[0].2.access;
                let Addressing { shifted_index, update, .. } = addressing(access.storage);
                if shifted_index {
                    update && group.len() > 1 && self.has_costly_index(group)
                } else {
                    update || access.scale > 0
                }
            };
            let (stepped, others) = groups.into_iter().partition(|group| follows(group) && (is_spare || gains(group)));
            groups = others;
            let mut last = None;
            for group in &stepped {
                let updates = addressing(group[0].2.access.storage).update;
                last = leader(group).map(|leader| self.step_pointer(id, counter, group, leader, updates));
            }
            match (exit, last.filter(|_| is_spare)) {
                (Some(exit), Some((pointer, first))) => {
                    let end = self.element(self.preheaders[&id], first, exit.limit);
                    self.end_at(exit.block, counter.latch, [pointer, end]);
                    self.unused.push(counter.value);
                }
                (Some(exit), None) => self.end_at(exit.block, counter.latch, [counter.next, exit.limit]),
                (None, _) => {}
            }
        }
        for group in &groups {
            let Addressing { index, shifted_index, .. } = addressing(group[0].2.access.storage);
            let needs_no_shift = shifted_index || group[0].2.access.scale == 0;
            if index && (group.len() == 1 || (needs_no_shift && !self.has_costly_index(group))) {
                group.iter().for_each(|&(_, inst, _)| self.hoist_first_element(id, inst));
            }
        }
    }

    fn is_only_exit(&self, id: Loop, exit: Block) -> bool {
        let others = self.graph.loops.blocks(id).iter().filter(|&&block| block != exit);
        others.flat_map(|&block| self.function.edges(block)).all(|edge| self.graph.loops.contains(id, edge.target))
    }

    /// Whether some index is a sum that only its access needs.
    fn has_costly_index(&self, group: &Group) -> bool {
        group.iter().any(|&(_, inst, folded)| {
            Indexed::of(&self.function.insts[inst])
                .is_some_and(|at| at.index != folded.index && !self.uses.is_needed(at.index))
        })
    }

    fn is_invariant(&self, id: Loop, value: Value) -> bool {
        !self.graph.loops.contains(id, self.homes[value])
    }

    fn groups(&self, id: Loop) -> Vec<Group> {
        let mut blocks = self.graph.loops.blocks(id).to_vec();
        blocks.retain(|&block| self.graph.loops.innermost(block) == Some(id) && !self.function.blocks[block].cold);
        blocks.sort_by_key(|&block| self.graph.flow.rank(block));
        let (mut groups, mut places) = (Vec::<Group>::new(), FxHashMap::default());
        for block in blocks {
            for &inst in &self.function.blocks[block].insts {
                let indexed = Indexed::of(&self.function.insts[inst]).map(|indexed| indexed.folded(self.function));
                if let Some(at) =
                    indexed.filter(|at| self.is_invariant(id, at.base) && self.function.constant(at.index).is_none())
                {
                    let place = *places.entry(at.key()).or_insert(groups.len());
                    groups.resize_with(groups.len().max(place + 1), Vec::new);
                    groups[place].push((block, inst, at));
                }
            }
        }
        groups
    }

    fn counters(&self, id: Loop) -> Vec<Counter> {
        let (header, preheader) = (self.graph.loops.header(id), self.preheaders[&id]);
        let &[first, second] = self.graph.flow.predecessors(header) else { return Vec::new() };
        let latch = if first == preheader { second } else { first };
        let [starts, nexts] =
            [preheader, latch].map(|block| &self.function.blocks[block].terminator.edges()[0].arguments);
        let parameters = self.function.blocks[header].parameters.iter().zip(starts).zip(nexts);
        let counters = parameters.filter_map(|((&value, &start), &next)| {
            let (_, step) = plus_constant(self.function, next).filter(|sum| sum.0 == value)?;
            Some(Counter { value, start, next, step: i8::try_from(step).ok()?.into(), latch })
        });
        counters.collect()
    }

    /// A counter that starts short of its limit and goes one at a time cannot step over it.
    fn exit(&self, id: Loop, Counter { start, next, step, latch, .. }: Counter) -> Option<Exit> {
        let (block, (wanted, _, limit)) =
            self.entry_condition(latch).into_iter().flatten().find(|&(_, (condition, x, y))| {
                matches!((condition, step), (Condition::Less, 1) | (Condition::Greater, -1) | (Condition::NotEqual, _))
                    && x == next
                    && (self.is_invariant(id, y) || self.function.constant(y).is_some())
            })?;
        let constant = |value| self.function.constant(value);
        let is_same = |x, y| x == y || constant(x).is_some_and(|bits| constant(y) == Some(bits));
        let dominators =
            std::iter::successors(Some(self.preheaders[&id]), |&block| self.graph.dominators.parent(block));
        let mut guards = dominators.take(GUARD_DEPTH).filter_map(|block| self.entry_condition(block)).flatten();
        let starts_short = match (constant(start), constant(limit)) {
            _ if wanted == Condition::NotEqual => true,
            (Some(start), Some(limit)) => limit.cmp(&start) == step.cmp(&0),
            _ => guards.any(|(_, (condition, x, y))| condition == wanted && is_same(x, start) && is_same(y, limit)),
        };
        let is_only_use = self.function.blocks[block].terminator.operand().is_some_and(|test| self.uses.all(test) == 1);
        (starts_short && is_only_use).then_some(Exit { block, limit })
    }

    /// The only block that leads to `block`, and both spellings of the relation of integers that holds if it does.
    fn entry_condition(&self, block: Block) -> Option<[(Block, Relation); 2]> {
        let &[source] = self.graph.flow.predecessors(block) else { return None };
        let Terminator::Branch { condition, edges } = &self.function.blocks[source].terminator else { return None };
        let test = self.function.defining_inst(*condition)?;
        let (Op::Compare(condition), &[x, y]) = (test.op, &test.operands[..]) else { return None };
        let condition = if edges[0].target == block { condition } else { condition.negated() };
        self.function
            .type_of(x)
            .is_integer()
            .then_some([(source, (condition, x, y)), (source, (condition.swapped(), y, x))])
    }

    /// Makes `block` go on to `latch` while the two values differ.
    fn end_at(&mut self, block: Block, latch: Block, [x, y]: [Value; 2]) {
        let goes_on_if_true = self.function.blocks[block].terminator.edges()[0].target == latch;
        let condition = if goes_on_if_true { Condition::NotEqual } else { Condition::Equal };
        let position = self.function.blocks[block].position;
        let test = Rewriter::at_end(self.function, block, position).compare(condition, x, y);
        *self.function.blocks[block].terminator.operand_mut().expect("it is a branch") = test;
    }

    /// Steps a new pointer just before the group's `leader`, which runs every time round.
    /// Gives the pointer after its step, and the access whose address that is for the counter's next value.
    fn step_pointer(
        &mut self,
        id: Loop,
        counter: Counter,
        group: &Group,
        leader: usize,
        updates: bool,
    ) -> (Value, Indexed) {
        let (home, leading_inst, mut first) = group[leader];
        let (preheader, stride) = (self.preheaders[&id], counter.step << first.access.scale);
        first.access.offset = if updates { first.access.offset.wrapping_sub(stride) } else { 0 };
        let start = self.element(preheader, first, counter.start);
        let old = self.function.add_parameter(self.graph.loops.header(id), self.word);

        let insts = &mut self.function.blocks[home].insts;
        let rest = insts.split_off(insts.iter().position(|&inst| inst == leading_inst).expect("it is in its block"));
        let position = self.function.insts[leading_inst].position;
        let new = Rewriter::at_end(self.function, home, position).binary_with(BinaryOp::Add, old, stride.into());
        self.function.blocks[home].insts.extend(rest);
        for (block, argument) in [(preheader, start), (counter.latch, new)] {
            self.function.blocks[block].terminator.edges_mut()[0].arguments.push(argument);
        }
        for (place, &(_, inst, at)) in group.iter().enumerate() {
            let (pointer, behind) = if place < leader { (old, 0) } else { (new, stride) };
            let mut access = at.access.scaled(0);
            access.offset = access.offset.wrapping_sub(first.access.offset).wrapping_sub(behind);
            Indexed::replace(&mut self.function.insts[inst], access, &[pointer]);
        }
        (new, first)
    }

    /// The address that `at` has with another index, made at the end of `block`. As a word, it is not folded back.
    fn element(&mut self, block: Block, at: Indexed, index: Value) -> Value {
        let (word, scale, mut offset) = (self.word, at.access.scale, i64::from(at.access.offset));
        let (constant, position) = (self.function.constant(index), self.function.blocks[block].position);
        let mut rewriter = Rewriter::at_end(self.function, block, position);
        let mut address = at.base;
        if let Some(index) = constant {
            offset = offset.wrapping_add(index << scale);
        } else {
            let bytes = if scale == 0 { index } else { rewriter.binary_with(BinaryOp::ShiftLeft, index, scale.into()) };
            address = rewriter.compute(Op::Interior, &[address, bytes], word);
        }
        if offset != 0 || constant.is_some() {
            let offset = rewriter.constant(word, offset);
            address = rewriter.compute(Op::Interior, &[address, offset], word);
        }
        self.homes[address] = block;
        address
    }

    fn hoist_first_element(&mut self, id: Loop, inst: Inst) {
        let mut at = Indexed::of(&self.function.insts[inst]).expect("it is in a group");
        if !self.uses.is_needed(at.index) {
            at = at.folded(self.function);
        }
        // The offset from a symbol or a slot is free already.
        let is_fixed = |op| matches!(op, Op::Address { .. } | Op::SlotAddress(_));
        if at.access.offset == 0 || self.function.defining_inst(at.base).is_some_and(|base| is_fixed(base.op)) {
            return;
        }
        let nest = std::iter::successors(Some(id), |&id| self.graph.loops.parent(id));
        let nest = nest.take_while(|&id| self.is_invariant(id, at.base)).map_while(|id| self.preheaders.get(&id));
        let (&block, offset) = (nest.last().expect("its own loop will do"), std::mem::take(&mut at.access.offset));
        let first = *self.hoisted.entry((block, at.base, offset)).or_insert_with(|| {
            let position = self.function.blocks[block].position;
            let mut rewriter = Rewriter::at_end(self.function, block, position);
            let offset = rewriter.constant(self.word, offset.into());
            rewriter.compute(Op::Interior, &[at.base, offset], self.word)
        });
        Indexed::replace(&mut self.function.insts[inst], at.access, &[first, at.index]);
    }
}
