//! Literal pools: constants that lie among a function's instructions, within reach of their loads.
//!
//! A pool goes at the end of the function if it can, and otherwise after a jump. If its first load
//! is about to lose sight of it, it goes between two instructions, with a jump over it.

use cortado_ir::Type;
use rustc_hash::FxHashMap;

use super::Label;
use super::relax::Mark;
use crate::Referent;

/// The most code and literals that one machine instruction may come to. A pool never splits one.
const LONGEST_STEP: u32 = 128;

/// A constant in a literal pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Literal {
    /// A number, as in [`Op::Constant`](cortado_ir::Op::Constant).
    Bits(Type, i64),
    /// An address plus an offset.
    Address(Referent, i32),
}

/// A word or two of a pool. An address with a label is kept as its distance from that label.
pub(super) type Entry = (Literal, Option<Label>);

/// How an instruction refers to a literal after it.
#[derive(Clone, Copy, Debug)]
pub struct LiteralForm {
    /// How far the literal may be from the instruction's first byte.
    pub reach: u32,
    /// Writes that distance into the instruction at the start of `code`.
    pub patch: fn(code: &mut [u8], distance: u32),
}

/// An instruction that waits for the distance to its literal.
pub(super) struct LiteralLoad {
    pub(super) mark: Mark,
    pub(super) literal: Label,
    pub(super) form: LiteralForm,
}

/// The literals that have been loaded since the last pool. Offsets take each branch at its longest.
#[derive(Default)]
pub(super) struct Pending {
    labels: FxHashMap<Entry, Label>,
    /// Each load's literal, and the last offset that it reaches.
    limits: Vec<(u32, Entry)>,
    bytes: u32,
    /// The least limit, and the reach of the load that has it.
    tightest: Option<(u32, u32)>,
}

impl Pending {
    /// Records a load at offset `now`, and gives the label of its literal.
    pub(super) fn add(
        &mut self,
        (literal, bytes): (Entry, u32),
        now: u32,
        reach: u32,
        new_label: impl FnOnce() -> Label,
    ) -> Label {
        let limit = (now + reach, reach);
        self.tightest = Some(self.tightest.map_or(limit, |tightest| tightest.min(limit)));
        self.limits.push((limit.0, literal));
        *self.labels.entry(literal).or_insert_with(|| {
            self.bytes += bytes;
            new_label()
        })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.labels.is_empty()
    }

    pub(super) fn holds(&self, literal: Literal) -> bool {
        self.labels.contains_key(&(literal, None))
    }

    /// Whether one more instruction might put a literal out of reach.
    pub(super) fn is_due(&self, now: u32) -> bool {
        self.tightest.is_some_and(|(limit, _)| now + self.bytes + LONGEST_STEP > limit)
    }

    /// Whether half of some load's reach is used up, so that a place that needs no jump is worth taking.
    pub(super) fn is_ripe(&self, now: u32) -> bool {
        self.tightest.is_some_and(|(limit, reach)| now + self.bytes + reach / 2 > limit)
    }

    /// The literals, the most urgent first.
    pub(super) fn into_pool(mut self) -> Vec<(Label, Entry)> {
        self.limits.sort_by_key(|&(limit, _)| limit);
        self.limits.iter().filter_map(|&(_, literal)| Some((self.labels.remove(&literal)?, literal))).collect()
    }
}
