//! The data that lie among a function's instructions: literal pools, and some CPUs' jump tables.

use super::{Assembler, Label};
use crate::Referent;
use crate::codegen::literals::{Entry, LiteralLoad};
use crate::codegen::relax::GapKind;
use crate::codegen::select::TABLE_ENTRY_BYTES;
use crate::codegen::{Backend, Literal, LiteralForm, PhysReg};

impl<B: Backend> Assembler<'_, B> {
    /// Appends a jump through the table that [selection](Backend::select_jump_table) named, and that table, in the
    /// shortest [form](Backend::table_forms) that will reach. `registers` are for [`Backend::write_table`].
    pub fn jump_by_table(&mut self, table: u32, length: u32, registers: [PhysReg; 2]) {
        let mut targets: Box<[Label]> =
            self.table_entries[(table / TABLE_ENTRY_BYTES) as usize..][..length as usize].into();
        // The short forms reach only forwards, so the way back is by a jump after the table.
        let mut turns: Vec<[Label; 2]> = Vec::new();
        for target in &mut targets {
            if self.is_bound(*target) {
                let known = turns.iter().position(|turn| turn[1] == *target).unwrap_or_else(|| {
                    turns.push([self.labels.push(None), *target]);
                    turns.len() - 1
                });
                *target = turns[known][0];
            }
        }
        let gap = GapKind::Table(registers, targets);
        let longest_turns: u32 = turns.iter().map(|turn| self.longest(&GapKind::Branch(None, turn[1]))).sum();
        self.keep_literals_in_reach_beyond(self.longest(&gap) + longest_turns);
        self.add_gap(gap);
        for [turn, target] in turns {
            self.bind(turn);
            self.jump(target);
        }
    }

    /// Puts a literal in the next pool, for the instruction that is about to be appended. A pool is
    /// aligned to four bytes.
    pub fn refer_to_literal(&mut self, literal: Literal, form: LiteralForm) {
        self.refer_to_entry((literal, None), form);
    }

    /// The same, for the distance from the label `from` to an address.
    pub fn refer_to_distance(&mut self, from: Label, target: Referent, offset: i32, form: LiteralForm) {
        self.refer_to_entry((Literal::Address(target, offset), Some(from)), form);
    }

    fn refer_to_entry(&mut self, entry: Entry, form: LiteralForm) {
        let (bytes, now) = (self.literal_bytes(entry.0), self.furthest_offset());
        let literal = self.pending.add((entry, bytes), now, form.reach, || self.labels.push(None));
        self.literal_loads.push(LiteralLoad { mark: self.mark(), literal, form });
    }

    /// Whether the next pool has this literal already, so that another load of it adds nothing there.
    pub fn has_literal(&self, literal: Literal) -> bool {
        self.pending.holds(literal)
    }

    /// Places the pool here, with a jump over it, if it cannot wait for another machine instruction.
    pub(in crate::codegen) fn keep_literals_in_reach(&mut self) {
        self.keep_literals_in_reach_beyond(0);
    }

    fn keep_literals_in_reach_beyond(&mut self, bytes: u32) {
        if self.pending.is_due(self.furthest_offset() + bytes) {
            self.jump_over_literals();
        }
    }

    pub(in crate::codegen) fn jump_over_literals(&mut self) {
        if !self.pending.is_empty() {
            let after = self.new_label();
            self.add_gap(GapKind::Branch(None, after));
            self.place_literals();
            self.bind(after);
        }
    }

    /// Says that control never comes here, so that a pool needs no jump.
    pub(in crate::codegen) fn offer_place_for_literals(&mut self) {
        if self.pending.is_ripe(self.furthest_offset()) {
            self.place_literals();
        }
    }

    pub(super) fn place_literals(&mut self) {
        let pool = std::mem::take(&mut self.pending).into_pool();
        if !pool.is_empty() {
            self.put_pool(pool.into_iter().map(|(label, literal)| (Some(label), literal)));
        }
    }

    /// Appends constants right here, as a pool of their own.
    pub fn put_literals(&mut self, literals: impl IntoIterator<Item = Literal>) {
        self.put_pool(literals.into_iter().map(|literal| (None, (literal, None))));
    }

    /// Appends a word that holds the distance from itself to an address.
    pub fn put_distance(&mut self, target: Referent, offset: i32) {
        let start = self.mark();
        self.relocate(0, self.backend.description().relative_relocation, target, offset.into());
        self.put(&[0; 4]);
        self.literal_pools.push([start, self.mark()]);
    }

    fn put_pool(&mut self, pool: impl Iterator<Item = (Option<Label>, Entry)>) {
        self.align(4);
        let (description, start) = (self.backend.description(), self.mark());
        for (label, (literal, from)) in pool {
            label.into_iter().for_each(|label| self.bind(label));
            let mut bytes = [0; 8];
            let bytes = &mut bytes[..self.literal_bytes(literal) as usize];
            match literal {
                Literal::Bits(_, bits) => description.layout.write(bytes, bits as u64),
                Literal::Address(target, addend) if let Some(from) = from => {
                    self.distances.push((self.relocations.len(), from));
                    self.relocate(0, description.relative_relocation, target, addend.into());
                }
                Literal::Address(target, addend) => {
                    self.relocate(0, description.pointer_relocation, target, addend.into());
                }
            }
            self.put(bytes);
        }
        self.literal_pools.push([start, self.mark()]);
    }

    fn literal_bytes(&self, literal: Literal) -> u32 {
        let layout = self.backend.description().layout;
        if let Literal::Bits(ty, _) = literal { layout.bytes(ty) } else { layout.word_bytes() }
    }

    fn furthest_offset(&self) -> u32 {
        self.bytes.len() as u32 + self.gap_bytes
    }
}
