//! Sizes a function's branches, padding, and the jump tables that lie among its code.
//!
//! Every branch starts in its shortest form, and grows if its target is out of reach. That moves
//! other targets, so it is repeated. No branch ever shrinks, so it ends.

use std::ops::Range;

use cranelift_entity::PrimaryMap;

use super::{Backend, Label, PhysReg, TableForm};
use crate::{Referent, Relocation};

/// A chain of branches can push each other out of reach one round at a time. After this many
/// rounds, all take their longest form instead.
const PATIENT_ROUNDS: u32 = 16;

/// A place in the code, as the number of fixed bytes and of gaps before it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Mark {
    pub(super) bytes: u32,
    pub(super) gaps: u32,
}

/// Code whose size depends on where things end up.
pub(super) struct Gap<C> {
    pub(super) after_bytes: u32,
    pub(super) kind: GapKind<C>,
}

pub(super) enum GapKind<C> {
    Branch(Option<C>, Label),
    Padding(u32),
    /// A jump with its table, and the registers that the back end gave for it.
    Table([PhysReg; 2], Box<[Label]>),
}

pub(super) fn table_size<B: Backend>(backend: &B, form: &TableForm, entries: usize) -> u32 {
    (form.head + form.entry * entries as u32).next_multiple_of(backend.code_unit())
}

pub(super) struct Relaxed<'a, C> {
    gaps: &'a [Gap<C>],
    labels: &'a PrimaryMap<Label, Option<Mark>>,
    /// The total size of the first `n` gaps, for every `n`.
    totals: Vec<u32>,
    /// The form of each branch and table.
    chosen: Vec<usize>,
}

impl<'a, C: Copy> Relaxed<'a, C> {
    pub(super) fn new<B: Backend<Condition = C>>(
        backend: &B,
        gaps: &'a [Gap<C>],
        labels: &'a PrimaryMap<Label, Option<Mark>>,
    ) -> Result<Self, String> {
        let mut this = Self { gaps, labels, totals: vec![0; gaps.len() + 1], chosen: vec![0; gaps.len()] };
        let (mut round, mut grew) = (0, true);
        while std::mem::take(&mut grew) {
            round += 1;
            for (index, gap) in gaps.iter().enumerate() {
                let start = this.start(index);
                let mut choice = |forms: usize| {
                    if round > PATIENT_ROUNDS {
                        this.chosen[index] = forms - 1;
                    }
                    this.chosen[index]
                };
                let size = match gap.kind {
                    GapKind::Padding(alignment) => start.next_multiple_of(alignment) - start,
                    GapKind::Branch(condition, _) => {
                        let forms = backend.branch_forms(condition);
                        forms[choice(forms.len())].size
                    }
                    GapKind::Table(_, ref targets) => {
                        let forms = backend.table_forms();
                        table_size(backend, &forms[choice(forms.len())], targets.len())
                    }
                };
                this.totals[index + 1] = this.totals[index] + size;
            }
            for index in 0..gaps.len() {
                let steps = this.shortfall(backend, index)?;
                this.chosen[index] += steps;
                grew |= steps > 0;
            }
        }
        Ok(this)
    }

    /// How many forms a gap must grow by to reach its targets.
    fn shortfall<B: Backend<Condition = C>>(&self, backend: &B, gap: usize) -> Result<usize, String> {
        match self.gaps[gap].kind {
            GapKind::Padding(_) => Ok(0),
            GapKind::Branch(condition, label) => {
                let distance = self.distance(gap, label);
                let mut forms = backend.branch_forms(condition)[self.chosen[gap]..].iter();
                let steps = forms.position(|form| form.reach.contains(&distance));
                steps.ok_or_else(|| format!("no branch reaches across {} bytes", distance.abs()))
            }
            GapKind::Table(_, ref targets) => {
                let reaches = |form: &TableForm| targets.iter().all(|&to| form.reach.contains(&self.distance(gap, to)));
                let steps = backend.table_forms()[self.chosen[gap]..].iter().position(reaches);
                steps.ok_or_else(|| "no jump table reaches all of its targets".into())
            }
        }
    }

    pub(super) fn offset(&self, mark: Mark) -> u32 {
        mark.bytes + self.totals[mark.gaps as usize]
    }

    pub(super) fn label(&self, label: Label) -> u32 {
        self.offset(self.labels[label].expect("a label that is used is bound"))
    }

    /// The fixed bytes, with the gaps filled in between them.
    pub(super) fn write<B: Backend<Condition = C>>(&self, backend: &B, fixed: &[u8]) -> Vec<u8> {
        let mut code = Vec::with_capacity(fixed.len() + self.totals[self.gaps.len()] as usize);
        let mut copied = 0;
        for (index, gap) in self.gaps.iter().enumerate() {
            code.extend_from_slice(&fixed[copied..gap.after_bytes as usize]);
            copied = gap.after_bytes as usize;
            let size = self.totals[index + 1] - self.totals[index];
            match gap.kind {
                GapKind::Branch(condition, label) => {
                    backend.write_branch(&mut code, condition, size, self.distance(index, label));
                }
                GapKind::Padding(_) => backend.write_padding(&mut code, size),
                GapKind::Table(registers, ref targets) => {
                    let distances: Vec<i32> = targets.iter().map(|&label| self.distance(index, label)).collect();
                    let end = code.len() + size as usize;
                    backend.write_table(&mut code, &backend.table_forms()[self.chosen[index]], registers, &distances);
                    code.resize(end, 0);
                }
            }
        }
        code.extend_from_slice(&fixed[copied..]);
        code
    }

    /// The fields of the branches whose targets the linker fills in.
    pub(super) fn relocations<B: Backend<Condition = C>>(&self, backend: &B) -> impl Iterator<Item = Relocation> {
        self.gaps.iter().enumerate().filter_map(|(index, gap)| {
            let GapKind::Branch(_, label) = gap.kind else { return None };
            let (ahead, kind) = backend.branch_relocation(self.totals[index + 1] - self.totals[index])?;
            let addend = self.label(label).into();
            Some(Relocation { offset: self.start(index) + ahead, kind, target: Referent::Code, addend })
        })
    }

    /// The entries of the tables that hold numbers.
    pub(super) fn table_data<B: Backend>(&self, backend: &B) -> impl Iterator<Item = Range<u32>> {
        self.gaps.iter().enumerate().filter_map(|(index, gap)| {
            let GapKind::Table(..) = gap.kind else { return None };
            let form = &backend.table_forms()[self.chosen[index]];
            form.is_data.then(|| self.start(index) + form.head..gap.after_bytes + self.totals[index + 1])
        })
    }

    fn start(&self, gap: usize) -> u32 {
        self.gaps[gap].after_bytes + self.totals[gap]
    }

    fn distance(&self, gap: usize, label: Label) -> i32 {
        self.label(label) as i32 - self.start(gap) as i32
    }
}
