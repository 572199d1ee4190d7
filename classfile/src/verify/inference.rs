//! Verification by type inference, for classes without stack maps (JVMS 4.10.2).
//!
//! Frames are kept where paths join, and merged until none changes. A subroutine is analysed once for all of its
//! callers. So that they do not lose their own locals to one another, a frame remembers which locals have been
//! written since each subroutine was entered, and `ret` takes the others from the frame at each `jsr`.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::error::{Fault, Result, require};
use super::frame::{Frame, Subroutine, Type};
use super::method::{Handler, MethodVerifier};
use crate::Instruction;

/// The state of the fixed point. Everything is by offset.
#[derive(Default)]
struct Flow {
    /// The frame at each start of a block that control has reached.
    frames: FxHashMap<u32, Frame>,
    pending: BTreeSet<u32>,
    /// For each subroutine, the `jsr` instructions that have been seen to call it.
    callers: FxHashMap<u32, BTreeSet<u32>>,
    /// For each subroutine, its one `ret`.
    returns: FxHashMap<u32, u32>,
}

impl MethodVerifier<'_> {
    pub(super) fn infer_types(&mut self, mut handlers: Vec<Handler>) -> Result<()> {
        let mut starts_block = vec![false; self.code.bytes.len()];
        handlers.iter().for_each(|handler| starts_block[handler.target as usize] = true);
        for (offset, instruction) in self.instructions {
            instruction.branch_targets().for_each(|target| starts_block[target as usize] = true);
            starts_block[*offset as usize] |= matches!(instruction, Instruction::Jsr(_) | Instruction::Ret(_));
        }
        let mut flow = Flow::default();
        self.merge_into(&mut flow, 0)?;
        while let Some(start) = flow.pending.pop_first() {
            self.frame.clone_from(&flow.frames[&start]);
            self.spend(self.frame.size())?;
            let first = self.index_of(start).expect("control reaches only instructions");
            for (index, (offset, instruction)) in self.instructions.iter().enumerate().skip(first) {
                self.offset = *offset;
                self.step(instruction, &mut handlers, index == first, |this, handler| {
                    this.merge_into(&mut flow, handler)
                })?;
                match *instruction {
                    Instruction::Jsr(entry) => self.call_subroutine(&mut flow, entry)?,
                    Instruction::Ret(slot) => self.return_from_subroutine(&mut flow, slot)?,
                    _ => instruction.branch_targets().try_for_each(|target| self.merge_into(&mut flow, target))?,
                }
                if !instruction.falls_through() {
                    break;
                }
                let next = self.offset_after(*offset)?;
                if starts_block[next as usize] {
                    self.merge_into(&mut flow, next)?;
                    break;
                }
            }
        }
        Ok(())
    }

    fn offset_after(&self, offset: u32) -> Result<u32> {
        let next = self.index_of(offset).and_then(|index| self.instructions.get(index + 1));
        next.map(|&(offset, _)| offset).ok_or_else(|| Fault::new("4.10.2.2", "control runs past the end of the code"))
    }

    fn call_subroutine(&mut self, flow: &mut Flow, entry: u32) -> Result<()> {
        let is_recursive = self.frame.subroutines.iter().any(|subroutine| subroutine.entry == entry);
        require!(!is_recursive, "4.9.2", "the subroutine at offset {entry} calls itself");
        flow.callers.entry(entry).or_default().insert(self.offset);
        // What this caller gets back depends on its own frame, even if the subroutine's does not change.
        flow.pending.extend(flow.returns.get(&entry));
        self.frame.subroutines.push(Subroutine { entry, written: Vec::new() });
        self.merge_into(flow, entry)
    }

    fn return_from_subroutine(&mut self, flow: &mut Flow, slot: u16) -> Result<()> {
        let exit = std::mem::take(&mut self.frame);
        let address = exit.local(slot.into());
        let Some(subroutine) = exit.subroutines.iter().find(|it| Type::ReturnAddress(it.entry) == address) else {
            let message = format!("local variable {slot} has {}, which `ret` cannot use here", self.describe(address));
            return Err(Fault::new("4.10.2.5", message));
        };
        let is_only_return = *flow.returns.entry(subroutine.entry).or_insert(self.offset) == self.offset;
        require!(is_only_return, "4.9.2", "the subroutine at offset {} has a second `ret`", subroutine.entry);
        for caller in flow.callers[&subroutine.entry].clone() {
            self.frame.clone_from(&flow.frames[&caller]);
            self.spend(self.frame.size() + exit.size() * (1 + self.frame.subroutines.len()))?;
            for slot in (0..subroutine.written.len()).filter(|&slot| subroutine.has_written(slot)) {
                if slot > 0 && !subroutine.has_written(slot - 1) && self.frame.local(slot - 1).is_wide() {
                    self.frame.write(slot - 1, Type::Top);
                }
                self.frame.write(slot, exit.local(slot));
            }
            self.frame.stack.clone_from(&exit.stack);
            self.frame.is_this_uninitialized &= exit.is_this_uninitialized;
            self.merge_into(flow, self.offset_after(caller)?)?;
        }
        Ok(())
    }

    /// Widens the frame at `target` so that it also describes the one in hand.
    fn merge_into(&mut self, flow: &mut Flow, target: u32) -> Result<()> {
        self.spend(self.frame.size())?;
        let Some(known) = flow.frames.get_mut(&target) else {
            self.reserve(self.frame.size())?;
            flow.frames.insert(target, self.frame.clone());
            flow.pending.insert(target);
            return Ok(());
        };
        self.spend(known.size() + known.subroutines.len() * self.frame.subroutines.len())?;
        let (depth, expected) = (self.frame.stack.len(), known.stack.len());
        require!(depth == expected, "4.10.2.2", "paths reach offset {target} with {depth} and {expected} stack slots");
        let mut changed = self.frame.is_this_uninitialized && !known.is_this_uninitialized;
        known.is_this_uninitialized |= changed;
        for (slot, old) in known.stack.iter_mut().enumerate() {
            let new = self.frame.stack[slot];
            let merged = self.merge(*old, new);
            require!(
                merged != Type::Top || *old == new,
                "4.10.2.2",
                "paths reach offset {target} with {} and {} in stack slot {slot}",
                self.describe(*old),
                self.describe(new)
            );
            changed |= std::mem::replace(old, merged) != merged;
        }
        for (slot, old) in known.locals.iter_mut().enumerate() {
            let merged = self.merge(*old, self.frame.local(slot));
            changed |= std::mem::replace(old, merged) != merged;
        }
        if !known.subroutines.is_empty() {
            let (size, merged) = (known.size(), common_subroutines(&known.subroutines, &self.frame.subroutines));
            changed |= merged != known.subroutines;
            known.subroutines = merged;
            self.reserve(known.size().saturating_sub(size))?;
        }
        flow.pending.extend(changed.then_some(target));
        Ok(())
    }

    fn merge(&mut self, old: Type, new: Type) -> Type {
        match (old, new) {
            _ if old == new => old,
            (Type::Reference(old), Type::Reference(new)) => Type::Reference(self.hierarchy.common_supertype(old, new)),
            (Type::Null, reference @ Type::Reference(_)) | (reference @ Type::Reference(_), Type::Null) => reference,
            _ => Type::Top,
        }
    }
}

/// Those that both paths are in, with what either has written.
fn common_subroutines(known: &[Subroutine], others: &[Subroutine]) -> Vec<Subroutine> {
    let join = |subroutine: &Subroutine| {
        let other = others.iter().find(|other| other.entry == subroutine.entry)?;
        let mut joined = subroutine.clone();
        (0..other.written.len()).filter(|&slot| other.has_written(slot)).for_each(|slot| joined.mark(slot));
        Some(joined)
    };
    known.iter().filter_map(join).collect()
}
