//! The buffer that encoders write into.
//!
//! Branches and padding have no size until the function is complete, so they are kept beside the
//! bytes, as *gaps*. Everything that refers to the code does so by a [`Mark`], which becomes an
//! offset once the gaps are sized.

mod delay;
mod embedded;

use cortado_ir::{Endian, Position, Symbol, Type};
use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;

pub use self::delay::{Behaviour, Effects};
use super::literals::{LiteralLoad, Pending};
use super::relax::{Gap, GapKind, Mark, Relaxed, table_size};
use super::select::TABLE_ENTRY_BYTES;
use super::variables::{Moment, Timeline};
use super::{Backend, FrameLayout, RegSet};
use crate::{CallSite, CompiledFunction, FrameRule, Line, Referent, Relocation, Section};

/// A place in the code that branches can go to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Label(u32);
entity_impl!(Label, "label");

/// Receives the code of one function.
pub struct Assembler<'a, B: Backend> {
    backend: &'a B,
    frame: &'a FrameLayout,
    bytes: Vec<u8>,
    /// How many of them came last, in one piece.
    last_length: u32,
    alignment: u32,
    gaps: Vec<Gap<B::Condition>>,
    labels: PrimaryMap<Label, Option<Mark>>,
    relocations: Vec<(Mark, Relocation)>,
    /// The relocations, by index, that count from a label and not from their own field.
    distances: Vec<(usize, Label)>,
    lines: Vec<(Mark, Position)>,
    rules: Vec<(Mark, FrameRule)>,
    calls: Vec<(Mark, Option<Label>, CallSite)>,
    /// After each call that has a delay slot, registers whose values do not matter to it or after it.
    unread_by_calls: Vec<(Mark, RegSet)>,
    /// Each access that stands for a test for null, and where its fault leads.
    null_traps: Vec<[Label; 2]>,
    prologue_end: Mark,
    /// It is kept only if there are variables to describe.
    pub(super) timeline: Option<Timeline<Mark>>,
    constants: Section,
    pooled: FxHashMap<(u32, u128), u32>,
    table_entries: Vec<Label>,
    pending: Pending,
    literal_loads: Vec<LiteralLoad>,
    literal_pools: Vec<[Mark; 2]>,
    /// The most that the gaps so far can come to.
    gap_bytes: u32,
    note: Option<(Mark, B::Note)>,
    /// What the rules so far say: the distance to the CFA, and whether the registers are saved.
    depth: u32,
    described: bool,
}

impl<'a, B: Backend> Assembler<'a, B> {
    pub(super) fn new(backend: &'a B, frame: &'a FrameLayout) -> Self {
        let call_frame = backend.description().call_frame;
        Self {
            backend,
            frame,
            bytes: Vec::new(),
            last_length: 0,
            alignment: backend.code_unit(),
            gaps: Vec::new(),
            labels: PrimaryMap::new(),
            relocations: Vec::new(),
            distances: Vec::new(),
            lines: Vec::new(),
            rules: Vec::new(),
            calls: Vec::new(),
            unread_by_calls: Vec::new(),
            null_traps: Vec::new(),
            prologue_end: Mark::default(),
            timeline: None,
            constants: Section { alignment: 1, ..Section::default() },
            pooled: FxHashMap::default(),
            table_entries: Vec::new(),
            pending: Pending::default(),
            literal_loads: Vec::new(),
            literal_pools: Vec::new(),
            gap_bytes: 0,
            note: None,
            depth: call_frame.pushed_by_call,
            described: false,
        }
    }

    /// The back end whose encoder this is.
    pub fn backend(&self) -> &'a B {
        self.backend
    }

    /// The function's frame.
    pub fn frame(&self) -> &'a FrameLayout {
        self.frame
    }

    /// Appends bytes.
    pub fn put(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
        self.last_length = bytes.len() as u32;
    }

    /// Has the linker fill a field that starts `ahead` bytes after the code so far.
    pub fn relocate(&mut self, ahead: u32, kind: u32, target: Referent, addend: i64) {
        self.relocations.push((self.mark(), Relocation { offset: ahead, kind, target, addend }));
    }

    /// The offset of a number among the function's [constants](Referent::Constants).
    pub fn pool(&mut self, ty: Type, bits: i64) -> u32 {
        self.pool_sized(self.backend.description().layout.bytes(ty), bits as u128)
    }

    /// The same, for a number whose size is a power of two up to 16 bytes.
    pub fn pool_sized(&mut self, size: u32, bits: u128) -> u32 {
        *self.pooled.entry((size, bits)).or_insert_with(|| {
            let Section { bytes, alignment, .. } = &mut self.constants;
            let start = bytes.len().next_multiple_of(size as usize);
            bytes.resize(start, 0);
            bytes.extend(&bits.to_le_bytes()[..size as usize]);
            if self.backend.description().layout.endian() == Endian::Big {
                bytes[start..].reverse();
            }
            *alignment = size.max(*alignment);
            start as u32
        })
    }

    /// A label, to be bound once.
    pub fn new_label(&mut self) -> Label {
        self.labels.push(None)
    }

    /// Makes `label` stand for the next instruction.
    pub fn bind(&mut self, label: Label) {
        self.labels[label] = Some(self.mark());
        self.note = None;
    }

    /// Makes `label` stand for a place that is not in this code, at an offset from its start.
    pub(super) fn bind_outside(&mut self, label: Label, offset: i32) {
        self.labels[label] = Some(Mark { bytes: offset.cast_unsigned(), gaps: 0 });
    }

    /// Appends a conditional branch, in the shortest form that will reach.
    pub fn branch(&mut self, condition: B::Condition, label: Label) {
        self.add_gap(GapKind::Branch(Some(condition), label));
        self.put(B::DELAY_SLOT);
    }

    /// Appends a jump, in the shortest form that will reach.
    pub fn jump(&mut self, label: Label) {
        self.add_gap(GapKind::Branch(None, label));
        self.put(B::DELAY_SLOT);
    }

    /// Runs what `encode` appends unless `condition` holds.
    pub fn unless(&mut self, condition: B::Condition, encode: impl FnOnce(&mut Self)) {
        let after = self.new_label();
        self.branch(condition, after);
        encode(self);
        self.bind(after);
    }

    /// Remembers something of the instruction just appended, such as what it left in the flags.
    pub fn note(&mut self, note: B::Note) {
        self.note = Some((self.mark(), note));
    }

    /// The note on the last instruction, if control can come here only from that instruction.
    pub fn last_note(&self) -> Option<B::Note> {
        self.note.filter(|&(mark, _)| mark == self.mark()).map(|(_, note)| note)
    }

    /// Removes the last `count` bytes and any note, to put as many others in their place.
    pub fn retract(&mut self, count: usize) {
        self.bytes.truncate(self.bytes.len() - count);
        self.note = None;
    }

    /// How many bytes were [put](Self::put) last.
    pub fn last_length(&self) -> u32 {
        self.last_length
    }

    /// Replaces those bytes with any number of others, and drops their note. The note must still be
    /// [there](Self::last_note), which shows that no label, branch or other bytes have come since.
    pub fn rewrite(&mut self, bytes: &[u8]) {
        let old = self.mark();
        self.retract(self.last_length as usize);
        self.put(bytes);
        let new = self.mark();
        let lines = self.lines.iter_mut().rev().map(|line| &mut line.0);
        lines.take_while(|mark| **mark == old).for_each(|mark| *mark = new);
        let rules = self.rules.iter_mut().rev().map(|rule| &mut rule.0);
        rules.take_while(|mark| **mark == old).for_each(|mark| *mark = new);
        let moments = self.timeline.iter_mut().flat_map(|timeline| timeline.moments.iter_mut().rev());
        moments.take_while(|moment| moment.0 == old).for_each(|moment| moment.0 = new);
        if self.prologue_end == old {
            self.prologue_end = new;
        }
    }

    /// Says that the stack pointer is now `depth` bytes below the caller's.
    pub fn set_depth(&mut self, depth: u32) {
        if std::mem::replace(&mut self.depth, depth) != depth {
            self.rule(FrameRule::CfaOffset(depth));
        }
    }

    /// How far the stack pointer is below the caller's.
    pub fn depth(&self) -> u32 {
        self.depth
    }

    /// Whether the frame holds the return address here, so that the link register may be overwritten.
    pub fn has_saved_link(&self) -> bool {
        self.described && self.frame.return_address.is_some()
    }

    /// How many bytes there are so far, without those of branches and padding.
    pub(crate) fn fixed_bytes(&self) -> u32 {
        self.bytes.len() as u32
    }

    /// Tells debuggers of a change in the frame. Only a stub that saves registers by itself needs to.
    pub fn rule(&mut self, rule: FrameRule) {
        self.rules.push((self.mark(), rule));
    }

    /// Tells debuggers that the code from here on has no caller.
    pub fn forget_caller(&mut self) {
        self.rule(FrameRule::Undefined(self.backend.description().call_frame.return_address));
    }

    /// Says whether the code from here on has the whole frame, or none of it.
    pub(super) fn describe_frame(&mut self, present: bool) {
        let (backend, frame) = (self.backend, self.frame);
        let call_frame = backend.description().call_frame;
        self.set_depth(if present { frame.size } else { call_frame.pushed_by_call });
        if std::mem::replace(&mut self.described, present) == present {
            return;
        }
        let link = frame.return_address.filter(|_| call_frame.pushed_by_call == 0);
        let saved = frame.saved.iter().flat_map(|&(register, offset)| {
            let second = backend.dwarf_number_of_second_word(register).map(|number| (number, offset + 4));
            [(backend.dwarf_number(register), offset)].into_iter().chain(second)
        });
        let saved = saved.chain(frame.borrowed.map(|(register, offset)| (backend.dwarf_number(register), offset)));
        for (register, offset) in saved.chain(link.map(|offset| (call_frame.return_address, offset))) {
            let offset = offset as i32 - frame.size as i32;
            self.rule(if present { FrameRule::Saved { register, offset } } else { FrameRule::Restored(register) });
        }
    }

    pub(super) fn enter_frame(&mut self) {
        let is_first = self.is_empty();
        B::encode_prologue(self);
        if let Some((register, offset)) = self.frame.borrowed {
            B::encode_stack_store(self, self.backend.description().layout.word(), register, offset);
        }
        self.describe_frame(true);
        if is_first {
            self.prologue_end = self.mark();
        }
    }

    pub(super) fn leave_frame(&mut self) {
        B::encode_epilogue(self);
        self.describe_frame(false);
    }

    pub(super) fn is_bound(&self, label: Label) -> bool {
        self.labels[label].is_some()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.mark() == Mark::default()
    }

    /// Pads the code to a multiple of `alignment`, and aligns the function as much.
    pub(crate) fn align(&mut self, alignment: u32) {
        self.alignment = self.alignment.max(alignment);
        if !self.is_empty() && alignment > self.backend.code_unit() {
            self.add_gap(GapKind::Padding(alignment));
        }
    }

    pub(super) fn set_position(&mut self, position: Position) {
        self.lines.push((self.mark(), position));
    }

    pub(super) fn begin(&mut self, moment: Moment) {
        let mark = self.mark();
        self.timeline.iter_mut().for_each(|timeline| timeline.moments.push((mark, moment)));
    }

    /// Records the call that was just appended. Its offsets are filled in later.
    pub(super) fn record_call(&mut self, site: CallSite, landing_pad: Option<Label>) {
        self.calls.push((self.mark(), landing_pad, site));
    }

    /// Has a fault in the next instruction lead to `failure`.
    pub(super) fn trap_null(&mut self, failure: Label) {
        let access = self.new_label();
        self.bind(access);
        self.null_traps.push([access, failure]);
    }

    pub(super) fn drop_note(&mut self) {
        self.note = None;
    }

    pub(super) fn excuse_from_call(&mut self, unread: RegSet) {
        if !B::DELAY_SLOT.is_empty() {
            self.unread_by_calls.push((self.mark(), unread));
        }
    }

    /// Starts the constants with the jump tables, unless those lie among the code.
    pub(super) fn set_tables(&mut self, entries: Vec<Label>) {
        if !entries.is_empty() && self.backend.table_forms().is_empty() {
            self.constants.bytes = vec![0; entries.len() * TABLE_ENTRY_BYTES as usize];
            self.constants.alignment = TABLE_ENTRY_BYTES;
        }
        self.table_entries = entries;
    }

    pub(super) fn finish(mut self, symbol: Symbol) -> Result<(CompiledFunction, Option<Timeline<u32>>), String> {
        self.place_literals();
        let relaxed = Relaxed::new(self.backend, &self.gaps, &self.labels)?;
        let mut bytes = relaxed.write(self.backend, &self.bytes);
        for LiteralLoad { mark, literal, form } in self.literal_loads {
            let offset = relaxed.offset(mark);
            let distance = relaxed.label(literal) - offset;
            assert!(distance <= form.reach, "a literal pool is placed before it is out of reach");
            (form.patch)(&mut bytes[offset as usize..], distance);
        }
        let pools = self.literal_pools.iter().map(|&[start, end]| relaxed.offset(start)..relaxed.offset(end));
        let mut literal_pools: Vec<_> = pools.chain(relaxed.table_data(self.backend)).collect();
        literal_pools.sort_by_key(|pool| pool.start);
        for (index, from) in self.distances {
            let (mark, field) = &mut self.relocations[index];
            field.addend += i64::from(relaxed.offset(*mark)) - i64::from(relaxed.label(from));
        }
        let relocations = self.relocations.into_iter();
        let relocations =
            relocations.map(|(mark, field)| Relocation { offset: relaxed.offset(mark) + field.offset, ..field });
        let mut relocations: Vec<Relocation> = relocations.chain(relaxed.relocations(self.backend)).collect();
        relocations.sort_by_key(|field| field.offset);
        let kind = self.backend.abi().table_relocation;
        let apart = self.table_entries.iter().filter(|_| self.backend.table_forms().is_empty());
        for (&label, offset) in apart.zip((0..).step_by(TABLE_ENTRY_BYTES as usize)) {
            let addend = relaxed.label(label).into();
            self.constants.relocations.push(Relocation { offset, kind, target: Referent::Code, addend });
        }

        let mut lines: Vec<Line> = Vec::new();
        for (mark, position) in self.lines {
            let offset = relaxed.offset(mark);
            lines.pop_if(|last| last.offset == offset);
            if offset < bytes.len() as u32 && lines.last().is_none_or(|last| last.position != position) {
                lines.push(Line { offset, position, is_stop: true });
            }
        }
        let rules = self.rules.into_iter().map(|(mark, rule)| (relaxed.offset(mark), rule));
        let calls = self.calls.into_iter().map(|(mark, landing_pad, site)| CallSite {
            return_offset: relaxed.offset(mark),
            landing_pad: landing_pad.map(|label| relaxed.label(label)),
            ..site
        });
        let compiled = CompiledFunction {
            symbol,
            lines,
            prologue_end: relaxed.offset(self.prologue_end),
            frame_rules: rules.filter(|&(offset, _)| offset < bytes.len() as u32).collect(),
            frame: self.frame.facts(self.backend),
            calls: calls.collect(),
            code: Section { bytes, alignment: self.alignment, relocations },
            mode_bits: self.backend.mode_bits(),
            literal_pools,
            constants: self.constants,
            listing: None,
            instructions: Vec::new(),
            null_traps: self.null_traps.iter().map(|labels| labels.map(|label| relaxed.label(label))).collect(),
            locals: Vec::new(),
            resumed_block: None,
        };
        Ok((compiled, self.timeline.map(|timeline| timeline.map(|mark| relaxed.offset(mark)))))
    }

    fn mark(&self) -> Mark {
        Mark { bytes: self.bytes.len() as u32, gaps: self.gaps.len() as u32 }
    }

    fn add_gap(&mut self, kind: GapKind<B::Condition>) {
        self.gap_bytes += self.longest(&kind);
        self.gaps.push(Gap { after_bytes: self.bytes.len() as u32, kind });
    }

    fn longest(&self, kind: &GapKind<B::Condition>) -> u32 {
        match *kind {
            GapKind::Branch(condition, _) => self.backend.branch_forms(condition).last().map_or(0, |form| form.size),
            GapKind::Padding(alignment) => alignment,
            GapKind::Table(_, ref targets) => {
                self.backend.table_forms().last().map_or(0, |form| table_size(self.backend, form, targets.len()))
            }
        }
    }
}
