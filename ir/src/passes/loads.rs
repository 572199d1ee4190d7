//! Replaces a load by the value that was last stored to or loaded from its location.
//!
//! The search goes backwards from the load along every path, round loops too, and succeeds if each
//! path finds a value before anything that may write the location. Where paths found different
//! values, block parameters carry them. Each search has a budget, which keeps the pass linear.
//!
//! Needs: `simplify` before it, so that equal addresses are the same values.
//! Keeps: the control-flow graph. No load is added or moved.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Context;
use super::alias::{Effect, Location};
use crate::variables::Variables;
use crate::{
    Alias, BinaryOp, Block, ControlFlow, DataLayout, Definition, Function, Inst, Op, Order, Rewriter, Storage,
    Substitution, Type, UnaryOp, Value, Values,
};

/// How many instructions and blocks one search may look at.
const BUDGET: usize = 600;

pub(super) fn run(function: &mut Function, context: &Context) {
    let mut shapes: FxHashMap<(i32, Storage), u32> = FxHashMap::default();
    let shape = |location: Location| (location.access.offset, location.access.storage.unsigned());
    for location in function.placed_insts().filter_map(|inst| Location::of(&function.insts[inst])) {
        *shapes.entry(shape(location)).or_default() += u32::from(!location.access.is_constant());
    }
    if shapes.values().all(|&count| count < 2) {
        return;
    }
    let flow = ControlFlow::new(function);
    let mut forwarder = Forwarder {
        flow: &flow,
        layout: context.module.layout,
        variables: None,
        substitution: Substitution::default(),
        visited_for: SecondaryMap::new(),
        budget: 0,
        function,
    };
    let mut replaced = Vec::new();
    for &block in flow.reverse_post_order() {
        for index in 0..forwarder.function.blocks[block].insts.len() {
            let load = forwarder.function.blocks[block].insts[index];
            if let Op::Load(access) = forwarder.function.insts[load].op
                && access.order == Order::Plain
                && access.alias != Alias::Constant
                && let Some(location) = forwarder.location(load).filter(|&location| shapes[&shape(location)] > 1)
                && let Some(value) = forwarder.available(load, location, block, index)
            {
                if let Storage::Whole(_) = access.storage {
                    forwarder.substitution.insert(forwarder.function.insts[load].results[0], value);
                }
                replaced.push((block, load, access.storage, value));
            }
        }
    }
    let Forwarder { variables, substitution, .. } = forwarder;
    for &(_, load, storage, value) in &replaced {
        narrow(function, load, storage, value);
    }
    replaced.dedup_by_key(|entry| entry.0);
    for (block, ..) in replaced {
        let is_kept = |inst: &Inst| function.insts[*inst].results.iter().all(|&result| !substitution.replaces(result));
        function.blocks[block].insts.retain(is_kept);
    }
    match variables {
        Some(variables) => variables.finish(function, substitution),
        None => substitution.apply(function),
    }
}

/// What drops the upper bits of a value as memory would have: an operation, and its constant operand if it has one.
fn extension(storage: Storage) -> Option<(Op, Option<i64>)> {
    match storage {
        Storage::Whole(_) => None,
        Storage::I8 => Some((Op::Unary(UnaryOp::SignExtend8), None)),
        Storage::I16 => Some((Op::Unary(UnaryOp::SignExtend16), None)),
        Storage::U8 | Storage::U16 => Some((Op::Binary(BinaryOp::And), Some(storage.extend(-1)))),
    }
}

/// Turns a narrow load into the extension of `value`.
fn narrow(function: &mut Function, load: Inst, storage: Storage, value: Value) {
    let Some((op, mask)) = extension(storage) else { return };
    let mask = mask.map(|mask| function.add_constant(Type::I32, mask));
    function.insts[load].op = op;
    function.insts[load].operands = [value].into_iter().chain(mask).collect();
}

/// What a load gives after `value` was stored.
pub(super) fn as_loaded(rewriter: &mut Rewriter, storage: Storage, value: Value) -> Value {
    let Some((op, mask)) = extension(storage) else { return value };
    let operands: Values = [value].into_iter().chain(mask.map(|mask| rewriter.constant(Type::I32, mask))).collect();
    rewriter.compute(op, &operands, Type::I32)
}

struct Forwarder<'a> {
    function: &'a mut Function,
    flow: &'a ControlFlow,
    layout: DataLayout,
    variables: Option<Variables>,
    substitution: Substitution,
    /// The load whose search last came to the end of each block.
    visited_for: SecondaryMap<Block, PackedOption<Inst>>,
    budget: usize,
}

/// What going backwards through a block finds. `None` stands for failure.
enum Found {
    Value(Value),
    Nothing,
}

impl Forwarder<'_> {
    fn location(&mut self, inst: Inst) -> Option<Location> {
        self.substitution.resolve_all(&mut self.function.insts[inst].operands);
        Location::of(&self.function.insts[inst])
    }

    /// The value in `location` just before `load`, which is at `index` in `home`.
    fn available(&mut self, load: Inst, location: Location, home: Block, index: usize) -> Option<Value> {
        self.budget = BUDGET;
        if let Found::Value(value) = self.scan(location, home, index)? {
            return Some(value);
        }
        let mut found: SmallVec<[(Block, Value); 4]> = SmallVec::new();
        let mut pending: SmallVec<[Block; 8]> = SmallVec::from_slice(&[home]);
        while let Some(block) = pending.pop() {
            for &source in self.flow.predecessors(block) {
                self.budget = self.budget.checked_sub(1)?;
                if self.function.unwind_edge(source).is_some_and(|edge| edge.target == block) {
                    return None;
                }
                if std::mem::replace(&mut self.visited_for[source], load.into()) != load.into() {
                    match self.scan(location, source, self.function.blocks[source].insts.len())? {
                        Found::Value(value) => found.push((source, value)),
                        Found::Nothing => pending.push(source),
                    }
                }
            }
        }
        self.merge(load, home, &found)
    }

    /// The value at the start of `home`, given those at the ends of some blocks before it.
    fn merge(&mut self, load: Inst, home: Block, found: &[(Block, Value)]) -> Option<Value> {
        // Round a loop the search finds the load itself, which says only that nothing changed.
        let result = self.function.insts[load].results[0];
        let mut others = found.iter().map(|entry| entry.1).filter(|&value| value != result);
        let first = others.next()?;
        if others.all(|value| value == first) {
            return Some(first);
        }
        let variables = self.variables.get_or_insert_default();
        let variable = variables.add(self.function.type_of(result));
        let at_start = variables.read(self.function, home, variable);
        for &(block, value) in found {
            variables.assign(block, variable, value);
        }
        Some(at_start)
    }

    /// Looks at the first `count` instructions of `block`, last to first.
    fn scan(&mut self, location: Location, block: Block, count: usize) -> Option<Found> {
        let definitions =
            [Some(location.base), location.index].map(|value| Some(self.function.values[value?].definition));
        for index in (0..count).rev() {
            self.budget = self.budget.checked_sub(1)?;
            let inst = self.function.blocks[block].insts[index];
            let other = self.location(inst);
            let data = &self.function.insts[inst];
            let is_written = match Effect::of(data) {
                Effect::Anything => return None,
                _ if other.is_some_and(|other| other.is_same(location)) => {
                    let value = data.results.first().unwrap_or(&data.operands[0]);
                    return Some(Found::Value(self.substitution.resolve(*value)));
                }
                Effect::Writes(written) => written.may_overlap(location, self.function, self.layout),
                Effect::Collects => location.access.alias == Alias::Any,
                Effect::Nothing => false,
            };
            // Above the definition of the address, the same value names another place.
            if is_written || definitions.contains(&Some(Definition::Result(inst))) {
                return None;
            }
        }
        let is_start = block == self.function.entry() || definitions.contains(&Some(Definition::Parameter(block)));
        (!is_start).then_some(Found::Nothing)
    }
}
