//! The tables of virtual methods.
//!
//! Virtual and interface calls are alike. Each gets the lowest slot that is free, or already holds
//! the right method, in the table of every class that its receiver can have.

use cortado_ir::Symbol;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use crate::world::ClassId;

#[derive(Default)]
pub(super) struct DispatchTables {
    tables: SecondaryMap<ClassId, Vec<Option<Symbol>>>,
    slots: FxHashMap<Vec<(ClassId, Symbol)>, usize>,
}

impl DispatchTables {
    /// The slot in which each of these classes has its function.
    pub(super) fn slot(&mut self, entries: Vec<(ClassId, Symbol)>) -> usize {
        let tables = &mut self.tables;
        *self.slots.entry(entries).or_insert_with_key(|entries| {
            let fits = |slot: usize| {
                entries.iter().all(|&(class, function)| {
                    tables[class].get(slot).copied().flatten().is_none_or(|held| held == function)
                })
            };
            let slot = (0..).find(|&slot| fits(slot)).expect("slots past every table are free");
            for &(class, function) in entries {
                let table = &mut tables[class];
                table.resize(table.len().max(slot + 1), None);
                table[slot] = Some(function);
            }
            slot
        })
    }

    pub(super) fn table(&self, class: ClassId) -> &[Option<Symbol>] {
        &self.tables[class]
    }
}
