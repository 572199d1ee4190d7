//! Verification by type checking (JVMS 4.10.1).
//!
//! The class declares a frame wherever paths join. So one pass in the order of the code is enough: it works out each
//! frame from the one before, and requires that it fit the declared frame wherever control can go.

use super::error::{Fault, Result, require};
use super::frame::Frame;
use super::method::{Handler, MethodVerifier};

impl MethodVerifier<'_> {
    pub(super) fn check_types(&mut self, mut handlers: Vec<Handler>) -> Result<()> {
        let declared = self.read_stack_map()?;
        let mut upcoming = declared.iter().peekable();
        let mut is_reached = true;
        for (offset, instruction) in self.instructions {
            self.offset = *offset;
            let frame = upcoming.next_if(|(start, _)| start == offset);
            if let Some((_, frame)) = frame {
                if is_reached {
                    self.check_edge(&declared, *offset)?;
                }
                self.frame.clone_from(frame);
            } else {
                require!(is_reached, "4.10.1.6", "there is no stack map frame after an instruction that ends a block");
            }
            self.step(instruction, &mut handlers, frame.is_some(), |this, handler| {
                this.check_edge(&declared, handler)
            })?;
            instruction.branch_targets().try_for_each(|target| self.check_edge(&declared, target))?;
            is_reached = instruction.falls_through();
        }
        require!(!is_reached, "4.10.1.6", "control runs past the end of the code");
        Ok(())
    }

    /// Requires that the frame in hand be assignable to the one declared at `target`.
    fn check_edge(&mut self, declared: &[(u32, Frame)], target: u32) -> Result<()> {
        let index = declared.binary_search_by_key(&target, |&(offset, _)| offset);
        let missing =
            |_| Fault::new("4.10.1.4", format_args!("control goes to offset {target}, which has no stack map frame"));
        let (_, frame) = &declared[index.map_err(missing)?];
        self.spend(frame.size())?;
        let (depth, expected) = (self.frame.stack.len(), frame.stack.len());
        require!(
            depth == expected,
            "4.10.1.4",
            "the stack has {depth} slots, but the frame at offset {target} has {expected}"
        );
        for (place, types, is_local) in [("local variable", &frame.locals, true), ("stack slot", &frame.stack, false)] {
            for (slot, &wanted) in types.iter().enumerate() {
                let found = if is_local { self.frame.local(slot) } else { self.frame.stack[slot] };
                require!(
                    self.is_assignable(found, wanted),
                    "4.10.1.4",
                    "{place} {slot} has {}, but the frame at offset {target} needs {}",
                    self.describe(found),
                    self.describe(wanted)
                );
            }
        }
        let forgets_this = self.frame.is_this_uninitialized && !frame.is_this_uninitialized;
        require!(!forgets_this, "4.10.1.4", "the frame at offset {target} forgets that `this` is uninitialised");
        Ok(())
    }
}
