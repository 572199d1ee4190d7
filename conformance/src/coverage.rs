//! What a run has covered.

use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter};

use cortado_ir::Op;
use cortado_targets::{CompiledFunction, Target};

use crate::Case;

/// The cases that have passed, and what was in them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Coverage {
    /// How many there were.
    pub cases: u32,
    /// How often they were run, at each level.
    pub runs: u64,
    /// The IR's operations in them.
    pub operations: Tally,
    /// The machine instructions that were emitted, against those that the target [names](Target::mnemonics).
    pub instructions: Tally,
}

/// Which of a list of names were seen.
#[derive(Clone, Debug)]
pub struct Tally {
    listed: BTreeSet<String>,
    seen: BTreeSet<String>,
}

impl Tally {
    fn new(listed: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { listed: listed.into_iter().map(Into::into).collect(), seen: BTreeSet::new() }
    }

    fn add(&mut self, name: &str) {
        if !self.seen.contains(name) {
            self.seen.insert(name.into());
        }
    }

    /// Those of the list that were seen.
    pub fn covered(&self) -> Vec<&str> {
        self.listed.intersection(&self.seen).map(String::as_str).collect()
    }

    /// Those of the list that were not.
    pub fn missed(&self) -> Vec<&str> {
        self.listed.difference(&self.seen).map(String::as_str).collect()
    }

    /// Those that were seen although the list lacks them.
    pub fn unlisted(&self) -> Vec<&str> {
        self.seen.difference(&self.listed).map(String::as_str).collect()
    }
}

/// A count, and the names that need attention. With `{:#}`, also those that were covered.
impl Display for Tally {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{} of {}", self.covered().len(), self.listed.len())?;
        let covered = if f.alternate() { self.covered() } else { Vec::new() };
        for (label, names) in [("covered", covered), ("missed", self.missed()), ("not listed", self.unlisted())] {
            for (row, names) in names.chunks(8).enumerate() {
                write!(f, "\n  {:<12}{}", if row == 0 { label } else { "" }, names.join(" "))?;
            }
        }
        Ok(())
    }
}

impl Coverage {
    pub(crate) fn new(target: &dyn Target) -> Self {
        // Pairs are for CPUs that have no wider integers.
        let has_pairs = target.description().layout.word_bytes() == 4;
        let is_pair = |name: &str| matches!(name, "split" | "join") || name.starts_with("pair_");
        let operations = Tally::new(Op::names().filter(|name| has_pairs || !is_pair(name)));
        Self { cases: 0, runs: 0, operations, instructions: Tally::new(target.mnemonics()) }
    }

    pub(crate) fn add_case(&mut self, case: &Case) {
        self.cases += 1;
        self.runs += case.runs.len() as u64;
        for function in case.module.functions.values() {
            function.placed_insts().for_each(|inst| self.operations.add(function.insts[inst].op.name()));
        }
    }

    pub(crate) fn add_code(&mut self, functions: &[CompiledFunction]) {
        let instructions = functions.iter().flat_map(|function| &function.instructions);
        instructions
            .filter_map(|instruction| instruction.mnemonic.as_ref())
            .for_each(|name| self.instructions.add(name));
    }

    pub(crate) fn absorb(&mut self, other: Self) {
        self.cases += other.cases;
        self.runs += other.runs;
        self.operations.seen.extend(other.operations.seen);
        self.instructions.seen.extend(other.instructions.seen);
    }
}
