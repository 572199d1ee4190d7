//! Orders the instructions of each block for a CPU that waits when a result is used too soon.
//!
//! It works on the IR, where alias classes are known and no register has been reused yet. The order changes as little
//! as it can, since each instruction that runs ahead of its turn holds a register for longer.
//!
//! Keeps: every store in its turn, so that a debugger sees memory as the source says.

use std::collections::VecDeque;

use cortado_ir::{
    Access, Alias, BinaryOp, Block, DataLayout, Function, Inst, InstData, Op, Order, PairOp, Storage, Value,
};
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::indexing::plus_constant;
use super::{Backend, RegClass};

/// How many waiting instructions are looked at for each cycle.
const WINDOW: usize = 20;
/// One register in so many may hold a result that was computed early.
const REGISTERS_FOR_EACH_LEAD: usize = 6;

/// The cycles from the start of an instruction until another can use its result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Latencies {
    /// Of a load from the nearest cache.
    pub load: u32,
    /// The same for less than a word.
    pub narrow_load: u32,
    /// Of a product of integers.
    pub multiply: u32,
    /// Of arithmetic on floats.
    pub float: u32,
    /// Whether a shift by a constant becomes part of the instruction that uses it.
    pub folds_shifts: bool,
}

pub(super) fn hide_latencies<B: Backend>(backend: &B, function: &mut Function) {
    let Some(latencies) = backend.latencies() else { return };
    let most_ahead = backend.abi().machine.registers(RegClass::Integer).len().div_ceil(REGISTERS_FOR_EACH_LEAD);
    let (layout, mut makers) = (backend.description().layout, SecondaryMap::new());
    for block in function.order.clone() {
        let nodes = nodes(function, block, latencies, &mut makers);
        if !function.blocks[block].cold && nodes.iter().any(|node| node.latency > 1) {
            let order = Scheduler { function, layout, most_ahead, nodes, waiting: VecDeque::new(), now: 0 }.run();
            order.iter().filter(|(_, is_early)| *is_early).for_each(|&(inst, _)| function.displace(inst));
            function.blocks[block].insts = order.into_iter().map(|(inst, _)| inst).collect();
        }
    }
}

/// An instruction. Others name it by its index in the block.
struct Node {
    inst: Inst,
    /// Zero for a *rider*, which is likely to become part of its user, and so is placed with that.
    latency: u32,
    /// Those whose results it reads.
    inputs: SmallVec<[usize; 4]>,
    /// The first that reads its result, if need be through riders.
    first_user: usize,
    /// A value whose register its result should take over, and whose readers it therefore follows.
    replaces: Option<Value>,
    /// Nothing passes it, and it passes nothing.
    is_fixed: bool,
    /// Once it is placed, the cycle from which its result can be used.
    ready: Option<u32>,
}

fn nodes(
    function: &Function,
    block: Block,
    latencies: Latencies,
    makers: &mut SecondaryMap<Value, Option<(Block, usize)>>,
) -> Vec<Node> {
    let insts = &function.blocks[block].insts;
    let mut nodes: Vec<Node> = Vec::with_capacity(insts.len());
    for (index, &inst) in insts.iter().enumerate() {
        let (data, next) = (&function.insts[inst], insts.get(index + 1).map(|&next| &function.insts[next]));
        let own = data.operands.iter().filter_map(|&operand| makers[operand]).filter(|maker| maker.0 == block);
        let inputs: SmallVec<[usize; 4]> = own.map(|maker| maker.1).collect();
        data.results.iter().for_each(|&result| makers[result] = Some((block, index)));
        let stepped = data.results.first().and_then(|&result| plus_constant(function, result));
        // An access can step its own base.
        let is_update = stepped.is_some()
            && next.and_then(place).is_some_and(|(access, address)| access.offset == 0 && address == &data.results[..]);
        let is_fixed = !is_movable(data.op) || next.is_some_and(|next| is_wide_product(data, next));
        let mut latency = if is_update { 0 } else { latency(function, data, latencies) };
        // A mask that undoes a load's sign extension takes the load's place.
        if let (Op::Binary(BinaryOp::And), Some(&load)) = (data.op, inputs.first())
            && matches!(function.constant(data.operands[1]), Some(0xff | 0xffff))
            && let Op::Load(Access { storage: Storage::I8 | Storage::I16, .. }) = function.insts[insts[load]].op
        {
            latency = std::mem::take(&mut nodes[load].latency).max(1);
        }
        let replaces = stepped.map(|(old, _)| old);
        nodes.push(Node { inst, latency, inputs, first_user: insts.len(), replaces, is_fixed, ready: None });
    }
    for index in (0..nodes.len()).rev() {
        let user = if nodes[index].latency == 0 { nodes[index].first_user } else { index };
        for input in nodes[index].inputs.clone() {
            nodes[input].first_user = nodes[input].first_user.min(user);
        }
        if index > 0 && is_wide_product(&function.insts[insts[index - 1]], &function.insts[insts[index]]) {
            nodes[index].is_fixed = true;
        }
    }
    for edge in function.edges(block) {
        for (&argument, &parameter) in edge.arguments.iter().zip(&function.blocks[edge.target].parameters) {
            if let Some((_, index)) = makers[argument].filter(|maker| maker.0 == block) {
                nodes[index].replaces.get_or_insert(parameter);
            }
        }
    }
    nodes
}

fn is_movable(op: Op) -> bool {
    match op {
        Op::Load(access) | Op::Store(access) => access.order == Order::Plain,
        Op::LoadContext(_) | Op::StoreContext(_) => true,
        Op::Binary(_) | Op::Interior | Op::RefToWord | Op::WordToRef | Op::StackPointer => true,
        _ => op.is_pure(),
    }
}

/// Whether they are the halves of one product, which is one instruction as long as they are neighbours.
fn is_wide_product(low: &InstData, high: &InstData) -> bool {
    low.op == Op::Binary(BinaryOp::Multiply)
        && matches!(high.op, Op::Binary(BinaryOp::MultiplyHigh | BinaryOp::MultiplyHighUnsigned))
}

fn latency(function: &Function, inst: &InstData, latencies: Latencies) -> u32 {
    let gives_float = inst.results.iter().any(|&result| function.type_of(result).is_float());
    match inst.op {
        Op::Constant(_) | Op::Address { .. } | Op::SlotAddress(_) | Op::StackPointer => 0,
        Op::Compare(_) | Op::Pair(PairOp::Split | PairOp::Join | PairOp::Compare(_)) => 0,
        Op::Interior | Op::RefToWord | Op::WordToRef => 0,
        Op::Binary(op) if op.is_shift() && latencies.folds_shifts && function.constant(inst.operands[1]).is_some() => 0,
        Op::Load(Access { storage: Storage::Whole(_), .. }) | Op::LoadContext(_) => latencies.load.max(1),
        Op::Load(_) => latencies.narrow_load.max(1),
        Op::Binary(_) | Op::Unary(_) | Op::Convert(_) if gives_float => latencies.float.max(1),
        Op::Binary(BinaryOp::Multiply | BinaryOp::MultiplyHigh | BinaryOp::MultiplyHighUnsigned) => {
            latencies.multiply.max(1)
        }
        _ => 1,
    }
}

/// What a load or store touches, and the operands of its address.
fn place(inst: &InstData) -> Option<(Access, &[Value])> {
    match inst.op {
        Op::Load(access) => Some((access, &inst.operands)),
        Op::Store(access) => Some((access, &inst.operands[1..])),
        _ => None,
    }
}

fn writes(op: Op) -> bool {
    matches!(op, Op::Store(_) | Op::StoreContext(_))
}

/// An instruction, after the riders that it still needs.
type Group = SmallVec<[usize; 4]>;

struct Scheduler<'a> {
    function: &'a Function,
    layout: DataLayout,
    most_ahead: usize,
    nodes: Vec<Node>,
    /// Those that are not placed yet, in their old order.
    waiting: VecDeque<usize>,
    now: u32,
}

impl Scheduler<'_> {
    /// Gives the new order, and whether each instruction runs ahead of its turn.
    fn run(mut self) -> Vec<(Inst, bool)> {
        self.waiting.extend(0..self.nodes.len());
        let (mut order, mut ahead) = (Vec::with_capacity(self.nodes.len()), Vec::new());
        while let Some(&oldest) = self.waiting.front() {
            let is_held = |&index: &usize| index > oldest && self.is_awaited(index);
            ahead.retain(is_held);
            let in_turn = self.in_turn();
            let early = (ahead.len() < self.most_ahead).then(|| self.better_than(&in_turn)).flatten();
            ahead.extend(early.as_ref().and_then(|group| group.last().copied()));
            let is_early = early.is_some();
            for index in early.unwrap_or(in_turn) {
                self.place(index);
                order.push((self.nodes[index].inst, is_early));
            }
        }
        order
    }

    fn is_awaited(&self, index: usize) -> bool {
        self.nodes.get(self.nodes[index].first_user).is_none_or(|user| user.ready.is_none())
    }

    /// The oldest instruction that takes a cycle, with the riders before it.
    fn in_turn(&self) -> Group {
        let riders = self.waiting.iter().take_while(|&&index| self.nodes[index].latency == 0).count();
        self.waiting.iter().copied().take(riders + 1).collect()
    }

    /// A later instruction that would wait less, or whose own user would wait unless it started now.
    fn better_than(&self, in_turn: &Group) -> Option<Group> {
        let window = self.waiting.iter().copied().take(WINDOW).take_while(|&index| !self.nodes[index].is_fixed);
        let rank = |index: usize| (self.start(index), !self.is_urgent(index));
        let later = window.skip(in_turn.len()).filter(|&index| self.nodes[index].latency > 0);
        let best = later.filter_map(|index| Some((self.group_ahead(index)?, index))).min_by_key(|it| rank(it.1))?;
        (rank(best.1) < rank(*in_turn.last()?)).then_some(best.0)
    }

    /// The first cycle in which it could run. All that it needs is placed, except for riders.
    fn start(&self, index: usize) -> u32 {
        let ready = |&input: &usize| self.nodes[input].ready.unwrap_or_else(|| self.start(input));
        self.nodes[index].inputs.iter().map(ready).fold(self.now, u32::max)
    }

    fn is_urgent(&self, index: usize) -> bool {
        let Node { latency, first_user, .. } = self.nodes[index];
        let before_user = self.waiting.iter().take_while(|&&other| other < first_user);
        let mut fillers = before_user.filter(|&&other| other != index && self.nodes[other].latency > 0);
        latency > 1 && fillers.nth(latency as usize - 1).is_none()
    }

    /// What must be placed for a waiting instruction to run now, if it may pass all the others before it.
    fn group_ahead(&self, index: usize) -> Option<Group> {
        let mut group = Group::from_slice(&[index]);
        let earlier = self.waiting.range(..self.waiting.partition_point(|&other| other < index));
        for &other in earlier.rev() {
            if group.iter().any(|&member| self.nodes[member].inputs.contains(&other)) {
                (self.nodes[other].latency == 0).then(|| group.insert(0, other))?;
            } else if !group.iter().all(|&member| self.may_pass(member, other)) {
                return None;
            }
        }
        (!writes(self.data(index).op)).then_some(group)
    }

    fn may_pass(&self, later: usize, earlier: usize) -> bool {
        let (moved, passed) = (self.data(later), self.data(earlier));
        let reads = matches!(moved.op, Op::Load(_) | Op::LoadContext(_));
        self.nodes[later].replaces.is_none_or(|old| !passed.operands.contains(&old))
            && (!reads || !writes(passed.op) || self.are_apart(moved, passed))
    }

    fn are_apart(&self, load: &InstData, store: &InstData) -> bool {
        let Some(((read, from), (written, to))) = place(load).zip(place(store)) else { return false };
        let ends_before = |first: Access, second: Access| {
            i64::from(first.offset) + i64::from(first.storage.bytes(self.layout)) <= second.offset.into()
        };
        // An inlined allocator fills in constants with stores that have no class.
        match (read.alias, written.alias) {
            (Alias::Constant, Alias::Class(_)) => true,
            (Alias::Class(first), Alias::Class(second)) if first != second => true,
            _ => {
                (from, read.scale) == (to, written.scale) && (ends_before(read, written) || ends_before(written, read))
            }
        }
    }

    fn place(&mut self, index: usize) {
        let (start, latency) = (self.start(index), self.nodes[index].latency);
        self.nodes[index].ready = Some(start + latency);
        self.now = if latency == 0 { self.now } else { start + 1 };
        self.waiting.remove(self.waiting.partition_point(|&other| other < index));
    }

    fn data(&self, index: usize) -> &InstData {
        &self.function.insts[self.nodes[index].inst]
    }
}
