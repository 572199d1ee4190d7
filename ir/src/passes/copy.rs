//! Copies blocks, into another function or beside their originals.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use rustc_hash::FxHashMap;

use crate::bindings::Importer;
use crate::variables::Variables;
use crate::{Binding, BindingData, Block, Edge, Function, Holder, Substitution, Value, Values, Variable};

/// The copy of each block and value.
pub(super) struct Copies {
    pub(super) blocks: FxHashMap<Block, Block>,
    values: FxHashMap<Value, Value>,
}

/// Appends copies of `region`, whose blocks are in reverse post-order, to `target`.
///
/// Edges to the first block or out of the region, values from outside it, positions and slots are left as they are.
pub(super) fn copy_blocks(target: &mut Function, source: &Function, region: &[Block]) -> Copies {
    let blocks = region.iter().map(|&block| (block, target.add_block())).collect();
    let mut copies = Copies { blocks, values: FxHashMap::default() };
    for &block in region {
        let (data, copy) = (&source.blocks[block], copies.blocks[&block]);
        for &parameter in &data.parameters {
            let new = target.add_parameter(copy, source.type_of(parameter));
            copies.define(target, source, parameter, new);
        }
        for inst in data.insts.iter().map(|&inst| &source.insts[inst]) {
            let operands: Values = inst.operands.iter().map(|&value| copies.value(value)).collect();
            let types: smallvec::SmallVec<[_; 2]> = inst.results.iter().map(|&value| source.type_of(value)).collect();
            let new = target.create_inst(inst.op, &operands, &types, inst.position);
            target.insts[new].unwind = inst.unwind.clone();
            target.blocks[copy].insts.push(new);
            for (&old, new) in inst.results.iter().zip(target.insts[new].results.clone()) {
                copies.define(target, source, old, new);
            }
        }
        let new = &mut target.blocks[copy];
        (new.terminator, new.position, new.cold) = (data.terminator.clone(), data.position, data.cold);
        if let Some(operand) = new.terminator.operand_mut() {
            *operand = copies.value(*operand);
        }
        target.edges_mut(copy).for_each(|edge| copies.update(edge, region[0]));
    }
    copies
}

impl Copies {
    fn define(&mut self, target: &mut Function, source: &Function, old: Value, new: Value) {
        target.values[new].name = source.values[old].name.clone();
        self.values.insert(old, new);
    }

    /// The copy of `value`, if the region defines it.
    pub(super) fn copy_of(&self, value: Value) -> Option<Value> {
        self.values.get(&value).copied()
    }

    fn value(&self, value: Value) -> Value {
        self.copy_of(value).unwrap_or(value)
    }

    fn update(&self, edge: &mut Edge, first: Block) {
        edge.arguments.iter_mut().for_each(|argument| *argument = self.value(*argument));
        if let Some(&copy) = self.blocks.get(&edge.target).filter(|_| edge.target != first) {
            edge.target = copy;
        }
    }
}

/// Duplicates regions within a function. A value then has several definitions, until
/// [`finish`](Self::finish) gives each use the one that reaches it.
#[derive(Default)]
pub(super) struct Duplicator {
    /// The function as it was before the first copy.
    original: Option<Function>,
    variables: Variables,
    variable_of: SecondaryMap<Value, PackedOption<Variable>>,
    /// For each new block, a number that those of the same copy share.
    copy_numbers: SecondaryMap<Block, u32>,
}

impl Duplicator {
    /// Copies a region that is entered only at its first block, and gives that block's copy. The
    /// caller leads edges there.
    pub(super) fn duplicate(&mut self, function: &mut Function, region: &[Block]) -> Block {
        self.duplicate_all(function, region).blocks[&region[0]]
    }

    /// The same, giving the copy of each block.
    pub(super) fn duplicate_all(&mut self, function: &mut Function, region: &[Block]) -> Copies {
        let original = self.original.get_or_insert_with(|| function.clone());
        let copies = copy_blocks(function, original, region);
        for &block in region {
            self.copy_numbers[copies.blocks[&block]] = copies.blocks[&region[0]].as_u32();
            for value in original.definitions(block) {
                let variable =
                    self.variable_of[value].expand().unwrap_or_else(|| self.variables.add(original.type_of(value)));
                self.variable_of[value] = variable.into();
                self.variables.assign(block, variable, value);
                self.variables.assign(copies.blocks[&block], variable, copies.value(value));
            }
        }
        copies
    }

    /// Leads each of these blocks, which end in jumps, to the copy that is paired with it. Then finishes.
    pub(super) fn enter_copies(self, function: &mut Function, entries: &[(Block, Block)]) {
        for &(source, copy) in entries {
            function.edge_mut(source, 0).target = copy;
        }
        self.finish(function);
    }

    /// Restores SSA form.
    pub(super) fn finish(mut self, function: &mut Function) {
        let Some(original) = self.original.take() else { return };
        if !original.bindings.is_empty() {
            function.order.clone().into_iter().for_each(|block| self.rebind(function, &original, block));
        }
        for block in function.order.clone() {
            let mut uses = Vec::new();
            function.update_uses(block, |value| uses.push(*value));
            for value in &mut uses {
                if let Some(variable) = self.variable_of[*value].expand() {
                    let name = function.values[*value].name.clone();
                    *value = self.variables.read(function, block, variable);
                    function.values[*value].name = name;
                }
            }
            let mut uses = uses.into_iter();
            function.update_uses(block, |value| *value = uses.next().unwrap_or(*value));
        }
        self.variables.finish(function, Substitution::default());
    }

    /// Gives each binding in `block` the definition that reaches it.
    fn rebind(&mut self, function: &mut Function, original: &Function, block: Block) {
        let copy = self.copy_numbers[block];
        let rebind = |function: &mut Function, binding: Binding, data: BindingData| {
            let Holder::Value(value) = original.simplest_holder(data.holder) else { return binding };
            let variable = self.variable_of[value].expand();
            variable.map_or(binding, |variable| self.variables.bind(function, data.local, block, variable))
        };
        Importer::new(original, None, rebind).in_copy(copy).block(function, block);
    }
}
