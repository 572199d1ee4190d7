//! Fills delay slots, for CPUs that run the instruction after a branch whichever way it goes.
//!
//! Needs: instructions of one 32-bit word, and a no-op after each branch, jump, call and return. A
//! long form of a branch must also run the word that follows it on both paths.
//!
//! A slot takes an instruction from before its branch if it can. Otherwise it starts on one of the
//! paths after the branch, with a harmless instruction whose result the other path never reads.
//!
//! Keeps: each slot in the line of its branch, each return address after its slot, each frame rule
//! true at every instruction, and the order of the relocations that are not those of calls.

use std::ops::Range;

use super::{Assembler, Label};
use crate::codegen::relax::{GapKind, Mark};
use crate::codegen::variables::Disturbance;
use crate::codegen::{Backend, RegSet};

const WORD_BYTES: usize = 4;
/// How many instructions are looked at for each slot, on each side.
const WINDOW: usize = 8;

/// What an instruction does, as far as its order among the others goes. Register numbers that the
/// CPU does not use may stand for flags and for memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effects {
    /// What it reads.
    pub reads: RegSet,
    /// What it writes. If it may leave the old value, it reads that too.
    pub writes: RegSet,
    /// What else it does.
    pub behaviour: Behaviour,
}

/// What an instruction does besides reading and writing registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Behaviour {
    /// Nothing, so it may run where it is not needed.
    #[default]
    Harmless,
    /// It may fault, or change memory.
    Visible,
    /// It must stay where it is, and nothing may pass it.
    Fixed,
    /// It calls a function. Only these registers matter to the callee, or after it.
    Calls(RegSet),
    /// It returns, or jumps through a register, to code that needs these registers.
    Leaves(RegSet),
}

/// Where control goes after an instruction.
#[derive(Clone, Copy, Default)]
enum Flow {
    #[default]
    Next,
    Branch {
        target: usize,
        falls_through: bool,
    },
    Call(RegSet),
    Leave(RegSet),
}

/// A word or a gap. Its index is the sum of the words and gaps before it.
#[derive(Clone, Copy, Default)]
struct Item {
    word: u32,
    effects: Effects,
    relocation: Option<usize>,
    /// Anything but `Next` makes this a slot.
    flow: Flow,
    /// Where control goes if it faults, if that is not the end of the program.
    on_fault: Option<usize>,
    is_gap: bool,
    is_removed: bool,
    /// How many branches, tables and calls can send control straight here.
    entries: u32,
    starts_rule: bool,
    starts_line: bool,
    /// What the instructions that have passed it write.
    disturbance: Disturbance,
}

impl Item {
    fn is_slot(&self) -> bool {
        !matches!(self.flow, Flow::Next)
    }

    fn can_move(&self) -> bool {
        matches!(self.effects.behaviour, Behaviour::Harmless | Behaviour::Visible) && !self.is_slot()
    }
}

/// The instructions that another would have to pass.
#[derive(Default)]
struct Passed {
    reads: RegSet,
    writes: RegSet,
    has_relocation: bool,
}

impl Passed {
    fn let_through(&mut self, item: &Item) -> bool {
        let Effects { reads, writes, .. } = item.effects;
        let conflicts = reads & self.writes | writes & (self.reads | self.writes);
        let is_free = conflicts.is_empty() && !(self.has_relocation && item.relocation.is_some());
        (self.reads, self.writes) = (self.reads | reads, self.writes | writes);
        self.has_relocation |= item.relocation.is_some();
        is_free
    }
}

/// The items of a function, and one more that stands for its end.
struct Code(Vec<Item>);

fn index_of(mark: Mark) -> usize {
    mark.bytes as usize / WORD_BYTES + mark.gaps as usize
}

impl<B: Backend> Assembler<'_, B> {
    /// Fills the delay slots of a complete function, given the effects of a word and the registers
    /// that a condition tests. With `keep_lines`, no instruction leaves its source line.
    pub fn fill_delay_slots(
        &mut self,
        effects: impl Fn(u32) -> Effects,
        tested: impl Fn(B::Condition) -> RegSet,
        keep_lines: bool,
    ) {
        let mut code = self.items(effects, tested);
        for pair in self.lines.windows(2).filter(|pair| keep_lines && pair[0].1 != pair[1].1) {
            code.0[index_of(pair[1].0)].starts_line = true;
        }
        let mut slots: Vec<usize> = (0..code.0.len()).filter(|&index| code.0[index].is_slot()).collect();
        slots.retain(|&slot| !code.fill_from_before(slot));
        if !keep_lines {
            let live = code.liveness();
            slots.iter().for_each(|&slot| code.fill_from_after(slot, &live));
            // On the path that does not need it, such an instruction destroys a dead register.
            let early = slots.iter().fold(RegSet::EMPTY, |all, &slot| all | code.0[slot].effects.writes);
            for (item, live) in code.0.iter_mut().zip(live) {
                item.disturbance.registers = item.disturbance.registers | (early - live);
            }
        }
        self.replace_with(&code);
    }

    fn label_index(&self, label: Label) -> usize {
        index_of(self.labels[label].expect("a label that is used is bound"))
    }

    fn items(&self, effects: impl Fn(u32) -> Effects, tested: impl Fn(B::Condition) -> RegSet) -> Code {
        let layout = self.backend.description().layout;
        let fixed = Item { effects: Effects { behaviour: Behaviour::Fixed, ..Effects::default() }, ..Item::default() };
        let mut items = vec![fixed; index_of(self.mark()) + 1];
        for (gaps, gap) in (0..).zip(&self.gaps) {
            let index = index_of(Mark { bytes: gap.after_bytes, gaps });
            items[index].is_gap = true;
            if let GapKind::Branch(condition, label) = gap.kind {
                let target = self.label_index(label);
                items[index].effects.reads = condition.map_or(RegSet::EMPTY, &tested);
                items[index + 1].flow = Flow::Branch { target, falls_through: condition.is_some() };
                items[target].entries += 1;
            }
        }
        let mut words = self.bytes.chunks(WORD_BYTES).map(|bytes| layout.read(bytes) as u32);
        for index in 0..items.len() - 1 {
            let Some(word) = (!items[index].is_gap).then(|| words.next()).flatten() else { continue };
            items[index].word = word;
            if !items[index].is_slot() {
                items[index].effects = effects(word);
            }
            match items[index].effects.behaviour {
                Behaviour::Calls(needed) => items[index + 1].flow = Flow::Call(needed),
                Behaviour::Leaves(needed) => items[index + 1].flow = Flow::Leave(needed),
                _ => {}
            }
        }
        for &[start, end] in &self.literal_pools {
            items[index_of(start)..index_of(end)].iter_mut().for_each(|item| item.effects = fixed.effects);
        }
        for &(mark, unread) in &self.unread_by_calls {
            if let Flow::Call(needed) = &mut items[index_of(mark) - 1].flow {
                *needed = *needed - unread;
            }
        }
        let landing_pads = self.calls.iter().filter_map(|call| call.1);
        for label in landing_pads.chain(self.table_entries.iter().copied()) {
            items[self.label_index(label)].entries += 1;
        }
        for &labels in &self.null_traps {
            let [access, failure] = labels.map(|label| self.label_index(label));
            (items[access].effects.behaviour, items[access].on_fault) = (Behaviour::Fixed, Some(failure));
            items[failure].entries += 1;
        }
        items[0].entries += 1;
        self.rules.iter().for_each(|&(mark, _)| items[index_of(mark)].starts_rule = true);
        for (index, &(mark, _)) in self.relocations.iter().enumerate() {
            items[index_of(mark)].relocation = Some(index);
        }
        Code(items)
    }

    fn replace_with(&mut self, Code(items): &Code) {
        let layout = self.backend.description().layout;
        let relocations = std::mem::take(&mut self.relocations);
        let mut marks = Vec::with_capacity(items.len());
        let mut gaps = 0;
        self.bytes.clear();
        for (index, item) in items.iter().enumerate() {
            let mark = Mark { bytes: self.bytes.len() as u32, gaps };
            marks.push(mark);
            if item.is_gap {
                self.gaps[gaps as usize].after_bytes = mark.bytes;
                gaps += 1;
            } else if !item.is_removed && index + 1 < items.len() {
                self.relocations.extend(item.relocation.map(|relocation| (mark, relocations[relocation].1)));
                self.bytes.extend([0; WORD_BYTES]);
                layout.write(&mut self.bytes[mark.bytes as usize..], item.word.into());
            }
        }
        for (mark, _) in &mut self.rules {
            // A rule that waits for the slot of a return has lost its own place.
            let index = index_of(*mark);
            *mark = marks[if items[index].starts_rule { index } else { index + 2 }];
        }
        let others = self.lines.iter_mut().map(|line| &mut line.0).chain(self.calls.iter_mut().map(|call| &mut call.0));
        let others = others.chain(self.literal_pools.iter_mut().flatten());
        for mark in others.chain(self.labels.values_mut().flatten()).chain([&mut self.prologue_end]) {
            *mark = marks[index_of(*mark)];
        }
        if let Some(timeline) = &mut self.timeline {
            *timeline = timeline.map(|mark| marks[index_of(mark)]);
            let disturbed = items.iter().zip(&marks).filter(|(item, _)| item.disturbance != Disturbance::default());
            timeline.disturbances.extend(disturbed.map(|(item, &mark)| (mark, item.disturbance)));
        }
        for (slot, item) in items.iter().enumerate() {
            if let Flow::Branch { target, .. } = item.flow
                && let GapKind::Branch(_, label) = &mut self.gaps[marks[slot - 1].gaps as usize].kind
            {
                *label = self.labels.push(Some(marks[target]));
            }
        }
    }
}

impl Code {
    fn fill_from_before(&mut self, slot: usize) -> bool {
        let (items, branch) = (&mut self.0, slot - 1);
        // The last step of an epilogue goes in the slot of the return, and takes its rules along.
        let ends_epilogue = items[branch].starts_rule && matches!(items[slot].flow, Flow::Leave(_));
        let reachable = |&index: &usize| {
            let next = &items[index + 1];
            let is_walled = if ends_epilogue { index + 1 < branch } else { next.starts_rule || next.starts_line };
            items[index].can_move() && next.entries == 0 && !is_walled
        };
        let Effects { reads, writes, .. } = items[branch].effects;
        let mut passed = Passed { reads, writes, has_relocation: false };
        let free =
            (0..branch).rev().take(WINDOW).take_while(reachable).filter(|&index| passed.let_through(&items[index]));
        // A fault in a slot is reported at the branch, so what cannot fault goes first.
        let Some(chosen) = free.min_by_key(|&index| items[index].effects.behaviour == Behaviour::Visible) else {
            return false;
        };
        items[branch].starts_rule &= !ends_epilogue;
        self.disturb(chosen + 1..slot, chosen);
        self.fill(slot, chosen, true);
        true
    }

    /// The registers that are live before each item.
    fn liveness(&self) -> Vec<RegSet> {
        let mut live = vec![RegSet::EMPTY; self.0.len()];
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (index, item) in self.0[..self.0.len() - 1].iter().enumerate().rev() {
                let after = match item.flow {
                    Flow::Next => live[index + 1],
                    Flow::Branch { target, falls_through: true } => live[target] | live[index + 1],
                    Flow::Branch { target, .. } => live[target],
                    Flow::Call(needed) | Flow::Leave(needed) => needed,
                };
                let on_fault = item.on_fault.map_or(RegSet::EMPTY, |failure| live[failure]);
                let before = (after - item.effects.writes) | item.effects.reads | on_fault;
                changed |= std::mem::replace(&mut live[index], before) != before;
            }
        }
        live
    }

    fn fill_from_after(&mut self, slot: usize, live: &[RegSet]) {
        let Flow::Branch { target, falls_through } = self.0[slot].flow else { return };
        let is_safe = |index: usize, other_path: usize| {
            let effects = self.0[index].effects;
            effects.behaviour == Behaviour::Harmless && (effects.writes & live[other_path]).is_empty()
        };
        let mut passed = Passed::default();
        let following = self.run_after(slot).filter(|_| falls_through);
        let mut following = following.filter(|&index| !self.0[index].is_removed && passed.let_through(&self.0[index]));
        let following = following.find(|&index| is_safe(index, target));
        let at_target = (target..).find(|&index| !self.0[index].is_removed).filter(|&index| {
            let item = &self.0[index];
            item.can_move() && item.relocation.is_none() && (!falls_through || is_safe(index, slot + 1))
        });
        // A branch is likely to be taken if it goes back, and not otherwise.
        match (following.filter(|_| target > slot || at_target.is_none()), at_target) {
            (Some(chosen), _) => {
                self.disturb(slot + 1..chosen, chosen);
                self.fill(slot, chosen, true);
            }
            (None, Some(chosen)) => {
                self.0[slot].flow = Flow::Branch { target: chosen + 1, falls_through };
                self.0[target].entries -= 1;
                self.0[chosen + 1].entries += 1;
                let is_abandoned = self.0[target..=chosen].iter().all(|item| item.entries == 0)
                    && matches!(self.0[target - 1].flow, Flow::Leave(_) | Flow::Branch { falls_through: false, .. });
                self.fill(slot, chosen, is_abandoned);
            }
            (None, None) => {}
        }
    }

    /// The instructions that run straight after a slot, and only then.
    fn run_after(&self, slot: usize) -> Range<usize> {
        let run = self.0[slot + 1..].iter().take(WINDOW).take_while(|item| item.can_move() && item.entries == 0);
        slot + 1..slot + 1 + run.count()
    }

    fn disturb(&mut self, passed: Range<usize>, moved: usize) {
        let Effects { writes, behaviour, .. } = self.0[moved].effects;
        for Item { disturbance, .. } in &mut self.0[passed] {
            disturbance.registers = disturbance.registers | writes;
            disturbance.memory |= behaviour == Behaviour::Visible;
        }
    }

    fn fill(&mut self, slot: usize, source: usize, removes_source: bool) {
        let Item { word, effects, relocation, .. } = self.0[source];
        self.0[slot] = Item { word, effects, relocation, ..self.0[slot] };
        if removes_source {
            self.0[source] = Item { effects: Effects::default(), relocation: None, is_removed: true, ..self.0[source] };
        }
    }
}
