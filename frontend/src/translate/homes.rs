//! Gives each source variable a slot of its own, where a debugger can always read it and set it.

use std::collections::BTreeSet;

use cortado_ir::{Access, Alias, Builder, DataLayout, Op, Slot, Storage, Type, Value};
use cranelift_entity::SecondaryMap;

use crate::code::{Block, Body, Exit, Label, Register};

/// Indices of variables.
type Set = BTreeSet<u32>;

/// The slots of one method's variables. In an optimised build there are none.
pub(super) struct Homes {
    layout: DataLayout,
    slots: Vec<Option<Slot>>,
    /// The references that can no longer be seen or read at the start of each block.
    abandoned: SecondaryMap<Label, Set>,
}

impl Homes {
    pub(super) fn none(layout: DataLayout) -> Self {
        Self { layout, slots: Vec::new(), abandoned: SecondaryMap::new() }
    }

    pub(super) fn new(builder: &mut Builder, body: &Body, layout: DataLayout) -> Self {
        let parameters = 0..body.parameter_names.len() as u32;
        let named: Set = parameters.clone().chain(body.locals.iter().map(|local| local.register.index)).collect();
        let slots = (0..).zip(&body.variables);
        let slots =
            slots.map(|(index, &ty)| named.contains(&index).then(|| builder.add_slot_for(ty, layout))).collect();
        let is_clearable = |&index: &u32| body.variables[index as usize] == Type::Ref && !parameters.contains(&index);
        Self { layout, slots, abandoned: abandoned(body, &named.into_iter().filter(is_clearable).collect()) }
    }

    pub(super) fn slot(&self, variable: u32) -> Option<Slot> {
        self.slots.get(variable as usize).copied().flatten()
    }

    pub(super) fn load(&self, builder: &mut Builder, slot: Slot, ty: Type) -> Value {
        let address = builder.compute(Op::SlotAddress(slot), &[], self.layout.word());
        builder.load(Access::new(Storage::Whole(ty), 0, Alias::Any), &[address])
    }

    pub(super) fn store(&self, builder: &mut Builder, slot: Slot, value: Value) {
        let address = builder.compute(Op::SlotAddress(slot), &[], self.layout.word());
        builder.store(Access::new(Storage::Whole(builder.function().type_of(value)), 0, Alias::Any), value, &[address]);
    }

    /// Lets the collector have the objects of variables whose scopes have ended.
    pub(super) fn clear_abandoned(&self, builder: &mut Builder, label: Label) {
        for slot in self.abandoned[label].iter().filter_map(|&variable| self.slot(variable)) {
            let null = builder.constant(Type::Ref, 0);
            self.store(builder, slot, null);
        }
    }
}

/// For each block, those of `candidates` that a block before it may leave set, and that it has no use for.
fn abandoned(body: &Body, candidates: &Set) -> SecondaryMap<Label, Set> {
    let live = live_on_entry(body, candidates);
    let in_scope = |offset: u32| {
        body.locals.iter().filter(move |local| local.scope.contains(&offset)).map(|local| local.register.index)
    };
    let needed =
        |label: Label| -> Set { in_scope(body.blocks[label].first_offset()).chain(live[label].clone()).collect() };
    let mut abandoned: SecondaryMap<Label, Set> = SecondaryMap::new();
    for (label, block) in &body.blocks {
        let mut set = needed(label);
        set.extend(block.statements.iter().filter_map(|statement| variable(statement.result?)));
        set.retain(|variable| candidates.contains(variable));
        for next in successors(block).filter(|_| !set.is_empty()) {
            abandoned[next].extend(&set - &needed(next));
        }
    }
    abandoned
}

/// Scopes come from tables that nothing checks, so they cannot be trusted to tell what is still read.
fn live_on_entry(body: &Body, candidates: &Set) -> SecondaryMap<Label, Set> {
    let mut live: SecondaryMap<Label, Set> = SecondaryMap::new();
    let mut changed = !candidates.is_empty();
    while std::mem::take(&mut changed) {
        for (label, block) in body.blocks.iter().rev() {
            let mut set: Set = successors(block).flat_map(|next| &live[next]).copied().collect();
            let returned = if let Exit::Return(result) = block.exit { result } else { None };
            set.extend(block.exit.tested().or(returned).and_then(variable));
            for statement in block.statements.iter().rev() {
                statement.result.and_then(variable).map(|assigned| set.remove(&assigned));
                set.extend(statement.operands.iter().copied().filter_map(variable));
            }
            set.extend(block.handler.iter().flat_map(|&handler| &live[handler]));
            set.retain(|variable| candidates.contains(variable));
            changed |= live[label] != set;
            live[label] = set;
        }
    }
    live
}

fn successors(block: &Block) -> impl Iterator<Item = Label> {
    block.exit.targets(None).iter().copied().chain(block.handler)
}

fn variable(register: Register) -> Option<u32> {
    (!register.temporary).then_some(register.index)
}
