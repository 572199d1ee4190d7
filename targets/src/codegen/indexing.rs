//! Spells out indexed addresses, for CPUs that cannot scale an index.
//!
//! `a[i - 1]` and `a[i]` differ only in their offsets, so both can use one `a + (i << scale)`. That
//! sum points into an object, so it is shared only within a *region*: code that no call interrupts.

use cortado_ir::{Access, BinaryOp, Block, DataLayout, Function, InstData, Op, Position, Storage, Type, Value};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::Addressing;
use super::layout::Graph;

/// Among more accesses with one address than this, some are taken to be neighbours.
const MOST_COMPARED: usize = 16;

pub(super) fn share_addresses(
    function: &mut Function,
    graph: &Graph,
    layout: DataLayout,
    addressing: impl Fn(Storage) -> Addressing,
) {
    let (uses, mut sharers) = (Uses::new(function), FxHashMap::<_, Vec<Block>>::default());
    for &block in &function.order {
        for at in function.blocks[block].insts.iter().filter_map(|&inst| Indexed::of(&function.insts[inst])) {
            sharers.entry(at.folded(function).key()).or_default().push(block);
        }
    }
    let is_shared = |at: Indexed, block: Block| {
        let is_related = |&&it: &&Block| graph.dominators.dominates(it, block) || graph.dominators.dominates(block, it);
        let blocks = &sharers[&at.key()];
        blocks.len() > MOST_COMPARED || blocks.iter().filter(is_related).count() > 1
    };
    let mut sharing = Sharing { function, graph, known: FxHashMap::default(), region: 0 };
    let mut last_region = 0;
    let mut final_regions: SecondaryMap<Block, Option<u32>> = SecondaryMap::new();
    for &block in graph.flow.reverse_post_order() {
        let mut new_region = || {
            last_region += 1;
            last_region
        };
        let regions = graph.flow.predecessors(block).iter().map(|&source| final_regions[source]);
        let common = regions.reduce(|left, right| left.filter(|_| left == right)).flatten();
        sharing.region = common.unwrap_or_else(&mut new_region);
        for inst in std::mem::take(&mut sharing.function.blocks[block].insts) {
            let data = &sharing.function.insts[inst];
            if let Some(at) = Indexed::of(data) {
                let (position, folded) = (data.position, at.folded(sharing.function));
                // If the sum is made anyway, folding it keeps the old index alive, and pays only with a neighbour.
                let is_ready = uses.is_needed(at.index) || at.index == folded.index;
                let is_direct = is_ready && at.is_direct(sharing.function, addressing(at.access.storage));
                let at = if is_direct || (is_ready && !is_shared(folded, block)) { at } else { folded };
                let fixed = sharing.function.constant(at.index).and_then(|index| at.displaced(index));
                let address: &[Value] = match fixed {
                    Some(_) => &[at.base],
                    None if is_direct => &[at.base, sharing.distance(block, position, at.key(), layout.word())],
                    None => &[sharing.address(block, position, at.key(), layout.word())],
                };
                Indexed::replace(&mut sharing.function.insts[inst], fixed.unwrap_or(at.access).scaled(0), address);
            } else if data.op.may_unwind() {
                sharing.region = new_region();
            }
            sharing.function.blocks[block].insts.push(inst);
        }
        final_regions[block] = Some(sharing.region);
    }
}

/// A base, an index and its scale.
type Key = (Value, Value, u8);

/// A load or store at `base + (index << scale) + offset`.
#[derive(Clone, Copy)]
pub(super) struct Indexed {
    pub(super) access: Access,
    pub(super) base: Value,
    pub(super) index: Value,
}

impl Indexed {
    pub(super) fn of(inst: &InstData) -> Option<Self> {
        match (inst.op, &inst.operands[..]) {
            (Op::Load(access), &[base, index]) | (Op::Store(access), &[_, base, index]) => {
                Some(Self { access, base, index })
            }
            _ => None,
        }
    }

    /// Gives an indexed load or store another address.
    pub(super) fn replace(inst: &mut InstData, access: Access, address: &[Value]) {
        inst.op = if let Op::Load(_) = inst.op { Op::Load(access) } else { Op::Store(access) };
        inst.operands.truncate(inst.operands.len() - 2);
        inst.operands.extend_from_slice(address);
    }

    /// The same address, with what is constant in the index moved to the offset.
    pub(super) fn folded(self, function: &Function) -> Self {
        let fold = |(index, constant)| Some(Self { access: self.displaced(constant)?, index, ..self });
        plus_constant(function, self.index).and_then(fold).unwrap_or(self)
    }

    /// Whether one instruction can make the address. A symbol takes in the offset.
    fn is_direct(self, function: &Function, Addressing { index, shifted_index, .. }: Addressing) -> bool {
        let is_symbol = function.defining_inst(self.base).is_some_and(|base| matches!(base.op, Op::Address { .. }));
        index && (shifted_index || self.access.scale == 0) && (is_symbol || self.access.offset == 0)
    }

    /// What accesses have in common if they can share an address.
    pub(super) fn key(self) -> Key {
        (self.base, self.index, self.access.scale)
    }

    fn displaced(self, elements: i64) -> Option<Access> {
        let mut access = self.access;
        access.offset =
            i16::try_from(elements.checked_mul(1 << access.scale)?.checked_add(access.offset.into())?).ok()?.into();
        Some(access)
    }
}

/// The value and the constant that `sum` adds up.
pub(super) fn plus_constant(function: &Function, sum: Value) -> Option<(Value, i64)> {
    let inst = function.defining_inst(sum).filter(|_| function.type_of(sum).is_integer())?;
    match (inst.op, &inst.operands[..]) {
        (Op::Binary(BinaryOp::Add), &[x, y]) => Some((x, function.constant(y)?)),
        (Op::Binary(BinaryOp::Subtract), &[x, y]) => Some((x, function.constant(y)?.wrapping_neg())),
        _ => None,
    }
}

/// How often each value is used, and how often that is as an index.
pub(super) struct Uses(SecondaryMap<Value, (u32, u32)>);

impl Uses {
    pub(super) fn new(function: &Function) -> Self {
        let mut counts: SecondaryMap<Value, (u32, u32)> = SecondaryMap::new();
        for inst in function.placed_insts().map(|inst| &function.insts[inst]) {
            inst.uses().for_each(|value| counts[value].0 += 1);
            Indexed::of(inst).into_iter().for_each(|at| counts[at.index].1 += 1);
        }
        let in_terminators = function.order.iter().flat_map(|&block| function.blocks[block].terminator.uses());
        in_terminators.for_each(|value| counts[value].0 += 1);
        Self(counts)
    }

    pub(super) fn all(&self, value: Value) -> usize {
        self.0[value].0 as usize
    }

    /// Whether an index is computed even if no access needs it.
    pub(super) fn is_needed(&self, index: Value) -> bool {
        self.0[index].0 > self.0[index].1
    }
}

/// A region, an operation, and its operands if it has any.
type Computation = (u32, Op, Option<[Value; 2]>);

struct Sharing<'a> {
    function: &'a mut Function,
    graph: &'a Graph,
    known: FxHashMap<Computation, (Block, Value)>,
    region: u32,
}

impl Sharing<'_> {
    /// How far the element is from the base.
    fn distance(&mut self, block: Block, position: Option<Position>, (_, index, scale): Key, word: Type) -> Value {
        if scale == 0 {
            return index;
        }
        let count = self.compute(block, position, Op::Constant(scale.into()), None, Type::I32);
        self.compute(block, position, Op::Binary(BinaryOp::ShiftLeft), Some([index, count]), word)
    }

    fn address(&mut self, block: Block, position: Option<Position>, key: Key, word: Type) -> Value {
        let (base, index) = (key.0, self.distance(block, position, key, word));
        let (op, ty) = match self.function.type_of(base) {
            Type::Ref | Type::Interior => (Op::Interior, Type::Interior),
            _ => (Op::Binary(BinaryOp::Add), word),
        };
        self.compute(block, position, op, Some([base, index]), ty)
    }

    fn compute(
        &mut self,
        block: Block,
        position: Option<Position>,
        op: Op,
        operands: Option<[Value; 2]>,
        ty: Type,
    ) -> Value {
        let key = (self.region, op, operands);
        match self.known.get(&key) {
            Some(&(home, value)) if self.graph.dominators.dominates(home, block) => value,
            _ => {
                let inst = self.function.create_inst(op, operands.as_slice().as_flattened(), &[ty], position);
                self.function.blocks[block].insts.push(inst);
                let value = self.function.insts[inst].results[0];
                self.known.insert(key, (block, value));
                value
            }
        }
    }
}
