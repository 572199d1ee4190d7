//! Which values the registers and spill slots hold, at each point of an allocated function.
//!
//! The allocator knows only of values that are still needed. This follows each one until it is overwritten, and
//! believes at a join only what every path agrees on. So no place is ever said to hold a value from an earlier
//! turn of a loop, or a reference that a collection has left behind.

use std::collections::BTreeSet;

use cortado_regalloc::{Allocation, Block, Edit, Function as _, InstKind, Location, Role};
use cranelift_entity::SecondaryMap;

use crate::codegen::machine::{Contents as Kind, MachineFunction};
use crate::codegen::{Backend, PhysReg, SpillSlot, VirtualReg};

/// A place for a value. The later ones last longer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cell {
    Register(PhysReg),
    Spill(SpillSlot),
    /// This far above the caller's stack pointer.
    Argument(u32),
}

impl From<Location> for Cell {
    fn from(location: Location) -> Self {
        match location {
            Location::Register(register) => Cell::Register(register),
            Location::Slot(slot) => Cell::Spill(slot),
        }
    }
}

/// Sorted, without duplicates.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Contents(Vec<(VirtualReg, Cell)>);

impl Contents {
    /// The cells that hold `value`, in their order.
    pub(super) fn cells(&self, value: VirtualReg) -> impl DoubleEndedIterator<Item = Cell> {
        let rest = &self.0[self.0.partition_point(|fact| fact.0 < value)..];
        rest[..rest.partition_point(|fact| fact.0 == value)].iter().map(|fact| fact.1)
    }

    pub(super) fn add(&mut self, value: VirtualReg, cell: Cell) {
        if let Err(index) = self.0.binary_search(&(value, cell)) {
            self.0.insert(index, (value, cell));
        }
    }

    fn destroy(&mut self, cell: Cell) {
        self.0.retain(|fact| fact.1 != cell);
    }

    /// Makes each of `names` stand for the corresponding source, all at once.
    fn rename(&mut self, names: &[VirtualReg], sources: &[VirtualReg]) {
        let pairs = names.iter().zip(sources);
        let added: Vec<_> =
            pairs.flat_map(|(&name, &source)| self.cells(source).map(move |cell| (name, cell))).collect();
        self.0.retain(|fact| !names.contains(&fact.0));
        added.into_iter().for_each(|(name, cell)| self.add(name, cell));
    }
}

/// Runs a function on [`Contents`]. Everything first destroys, and then defines: what is left between the two
/// holds while it runs, and so also in a frame that waits for a call.
pub(super) struct Simulator<'a, B: Backend> {
    pub(super) machine: &'a MachineFunction<B>,
    pub(super) allocation: &'a Allocation,
}

impl<B: Backend> Simulator<'_, B> {
    /// What holds at the start of each block, given that for the first.
    pub(super) fn solve(&self, on_call: Contents) -> SecondaryMap<Block, Option<Contents>> {
        let mut on_entry: SecondaryMap<Block, Option<Contents>> = SecondaryMap::new();
        on_entry[self.machine.entry()] = Some(on_call);
        let mut pending = BTreeSet::from([self.machine.entry()]);
        while let Some(block) = pending.pop_first() {
            let (data, mut contents) = (&self.machine.blocks[block], on_entry[block].clone().unwrap_or_default());
            for step in data.steps.clone() {
                for &edit in self.allocation.edits_before(step) {
                    self.start_edit(&mut contents, edit);
                    self.finish_edit(&mut contents, edit);
                }
                self.start_step(&mut contents, step);
                self.finish_step(&mut contents, step);
            }
            for &successor in &data.successors {
                let mut passed = contents.clone();
                passed.rename(&self.machine.blocks[successor].parameters, &data.arguments);
                if let Some(known) = &on_entry[successor] {
                    passed.0.retain(|fact| known.0.binary_search(fact).is_ok());
                }
                if on_entry[successor].as_ref() != Some(&passed) {
                    on_entry[successor] = Some(passed);
                    pending.insert(successor);
                }
            }
        }
        on_entry
    }

    pub(super) fn start_edit(&self, contents: &mut Contents, edit: Edit) {
        contents.destroy(destination(edit));
    }

    pub(super) fn finish_edit(&self, contents: &mut Contents, edit: Edit) {
        let source = match edit {
            Edit::Move { from, .. } | Edit::Spill { from, .. } => Cell::Register(from),
            Edit::Reload { from, .. } => Cell::Spill(from),
            Edit::Rematerialize { inst, .. } => {
                return contents.add(self.machine.operands(inst)[0].value, destination(edit));
            }
        };
        let copied: Vec<VirtualReg> = contents.0.iter().filter(|fact| fact.1 == source).map(|fact| fact.0).collect();
        copied.into_iter().for_each(|value| contents.add(value, destination(edit)));
    }

    pub(super) fn start_step(&self, contents: &mut Contents, step: usize) {
        self.outputs(step).for_each(|(_, cell)| contents.destroy(cell));
        let clobbers = self.machine.clobbers(step);
        if !clobbers.is_empty() {
            contents.0.retain(|fact| !matches!(fact.1, Cell::Register(register) if clobbers.contains(register)));
        }
        if self.machine.kind(step) == InstKind::Safepoint {
            let is_root = |cell| self.allocation.roots(step).iter().any(|root| Cell::from(root.location) == cell);
            contents.0.retain(|&(value, cell)| (self.machine.registers[value] == Kind::Reference) == is_root(cell));
        }
    }

    pub(super) fn finish_step(&self, contents: &mut Contents, step: usize) {
        if let (InstKind::Copy, [input, output]) = (self.machine.kind(step), self.machine.operands(step)) {
            contents.rename(&[output.value], &[input.value]);
        }
        self.outputs(step).for_each(|(value, cell)| contents.add(value, cell));
    }

    /// The parameters are in their places before their step, so it has none.
    fn outputs(&self, step: usize) -> impl Iterator<Item = (VirtualReg, Cell)> {
        let writes = !self.allocation.is_omitted(step) && self.machine.kind(step) != InstKind::Entry;
        let placed = self.machine.operands(step).iter().zip(self.allocation.operands(step));
        placed
            .filter(move |(operand, _)| writes && operand.role == Role::Def)
            .map(|(operand, &location)| (operand.value, location.into()))
    }
}

fn destination(edit: Edit) -> Cell {
    match edit {
        Edit::Spill { to, .. } => Cell::Spill(to),
        Edit::Move { to, .. } | Edit::Reload { to, .. } | Edit::Rematerialize { to, .. } => Cell::Register(to),
    }
}
