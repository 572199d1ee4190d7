//! Gives copied code positions of its own, whose bindings name the copies of values.

use rustc_hash::FxHashMap;

use super::BindingData;
use crate::{Binding, Block, Function, Position, PositionData};

/// Brings positions of `source` into another function, or into a later state of the same one.
pub(crate) struct Importer<'a, F> {
    source: &'a Function,
    /// The call that the source's body replaces, if it is being inlined.
    call: Option<Position>,
    /// A number for the copy, if the code is being duplicated.
    copy: u32,
    rebind: F,
    positions: FxHashMap<Position, Position>,
    bindings: FxHashMap<Binding, Binding>,
}

impl<'a, F: FnMut(&mut Function, Binding, BindingData) -> Binding> Importer<'a, F> {
    /// `rebind` gives the target's binding for one of the source's.
    pub(crate) fn new(source: &'a Function, call: Option<Position>, rebind: F) -> Self {
        Self { source, call, copy: 0, rebind, positions: FxHashMap::default(), bindings: FxHashMap::default() }
    }

    /// Marks the positions as those of a duplicate, unless `copy` is zero.
    pub(crate) fn in_copy(self, copy: u32) -> Self {
        Self { copy, ..self }
    }

    /// Replaces the positions in a block of `target`, which are still those of the source.
    pub(crate) fn block(&mut self, target: &mut Function, block: Block) {
        for index in 0..target.blocks[block].insts.len() {
            let inst = target.blocks[block].insts[index];
            target.insts[inst].position = self.position(target, target.insts[inst].position);
        }
        target.blocks[block].position = self.position(target, target.blocks[block].position);
    }

    fn position(&mut self, target: &mut Function, position: Option<Position>) -> Option<Position> {
        let Some(position) = position else { return self.call };
        if let Some(&known) = self.positions.get(&position) {
            return Some(known);
        }
        let (data, source) = (self.source.positions[position], &self.source.bindings);
        let inlined_at = self.position(target, data.inlined_at);
        let snapshot = data.snapshot.map(|snapshot| {
            let import = |&old: &Binding| {
                *self.bindings.entry(old).or_insert_with(|| (self.rebind)(target, old, source.data[old]))
            };
            let bindings: Vec<Binding> = source.snapshots[snapshot].iter().map(import).collect();
            target.bindings.snapshot(&bindings)
        });
        let is_marked = self.copy != 0 && data.inlined_at.is_none() && snapshot.is_some();
        let copy = if is_marked { data.copy.rotate_left(11) ^ self.copy } else { data.copy };
        let imported = target.positions.add(PositionData { inlined_at, snapshot, copy, ..data });
        self.positions.insert(position, imported);
        Some(imported)
    }
}
