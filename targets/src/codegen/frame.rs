//! Lays out a function's frame, which has one size throughout its body.
//!
//! ```text
//! caller's stack pointer ─▶ ┌───────────────────────────┐
//!                           │ return address, unless    │
//!                           │   the caller holds it     │
//!                           │ saved registers           │
//!                           │ padding                   │
//!                           │ slots, the smallest first │
//!                           │ spilled registers         │
//!                           │ float registers, if the   │
//!                           │   CPU has no real ones    │
//!                           │ outgoing arguments        │
//!                           │ linkage bytes             │
//!          stack pointer ─▶ └───────────────────────────┘
//! ```

use cortado_ir::Slot;
use cortado_regalloc::Allocation;
use cranelift_entity::SecondaryMap;

use super::machine::{Contents, MachineFunction};
use super::{Backend, PhysReg, RegClass, RegSet, SpillSlot};
use crate::{Frame, SavedWord};

/// Offsets in a frame, with an access's own offset added, must fit 32 signed bits.
const LARGEST_FRAME: u64 = 1 << 30;

/// Where everything is in a frame. Offsets count from the stack pointer in the body.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FrameLayout {
    /// The distance to the caller's stack pointer, with whatever the call pushed.
    pub size: u32,
    /// Where the return address is kept, if the function makes calls or allocates its register.
    pub return_address: Option<u32>,
    /// The registers to save, with their offsets. These rise with no gap, in the order of
    /// [`Abi::callee_saved`](super::Abi::callee_saved).
    pub saved: Vec<(PhysReg, u32)>,
    /// A copy of the caller's value of the context's register, which only debuggers read.
    pub(super) borrowed: Option<(PhysReg, u32)>,
    homes: Vec<(PhysReg, u32)>,
    spills: SecondaryMap<SpillSlot, u32>,
    slots: SecondaryMap<Slot, u32>,
}

impl FrameLayout {
    pub(super) fn new<B: Backend>(
        backend: &B,
        function: &MachineFunction<B>,
        allocation: &Allocation,
        borrowed: Option<PhysReg>,
    ) -> Result<Self, String> {
        let (mut frame, end) = Self::of_contents(backend, function, allocation, borrowed)?;
        let saved = backend.registers_to_save(allocation.used_callee_saved());
        let makes_calls = function.outgoing_bytes.is_some();
        if makes_calls || !saved.is_empty() || end > backend.abi().linkage_bytes {
            frame.complete(backend, end, saved, makes_calls);
        } else {
            frame.size = backend.description().call_frame.pushed_by_call;
        }
        Ok(frame)
    }

    /// The frame of a fragment, whose large slots are views of it, and how much of the bottom the fragment needs.
    pub(super) fn of_fragment<B: Backend>(
        backend: &B,
        function: &mut MachineFunction<B>,
        allocation: &Allocation,
        size: u32,
    ) -> Result<(Self, u32), String> {
        let views = function.slots.iter_mut().filter(|(_, slot)| slot.size > super::FRAME_SLOT_BYTES / 2);
        let views =
            Vec::from_iter(views.map(|(id, slot)| (id, super::FRAME_SLOT_BYTES - std::mem::take(&mut slot.size))));
        let (mut frame, end) = Self::of_contents(backend, function, allocation, None)?;
        views.into_iter().for_each(|(id, offset)| frame.slots[id] = offset);
        frame.size = size;
        Ok((frame, end))
    }

    /// A frame of a given size that makes calls, and saves nothing else.
    pub(super) fn of_size<B: Backend>(backend: &B, size: u32) -> Self {
        let mut frame = Self::default();
        frame.complete(backend, size - (-backend.abi().return_address).max(0).cast_unsigned(), RegSet::EMPTY, true);
        frame
    }

    /// Places all that lies below the saved registers, and gives its end.
    fn of_contents<B: Backend>(
        backend: &B,
        function: &MachineFunction<B>,
        allocation: &Allocation,
        borrowed: Option<PhysReg>,
    ) -> Result<(Self, u32), String> {
        let word = backend.description().layout.word_bytes();
        let bottom = function.outgoing_bytes.unwrap_or(backend.abi().linkage_bytes);
        let mut end = u64::from(bottom);
        let mut place = |size: u32, alignment: u32| {
            let start = end.next_multiple_of(alignment.into());
            end = start + u64::from(size);
            start as u32
        };
        let (mut frame, makes_calls) = (Self::default(), function.outgoing_bytes.is_some());
        if backend.keeps_floats_in_frame() && function.registers.values().any(|&contents| contents == Contents::Float) {
            let floats = backend.abi().machine.registers(RegClass::Float);
            frame.homes = floats.iter().map(|register| (register, place(8, 8))).collect();
        }
        for (slot, class) in allocation.slots() {
            let size = if class == RegClass::Float { 8 } else { word };
            frame.spills[slot] = place(size, size);
        }
        frame.borrowed = borrowed.filter(|_| makes_calls).map(|register| (register, place(word, word)));
        let mut slots: Vec<_> = function.slots.iter().collect();
        slots.sort_by_key(|(_, data)| data.size);
        for (slot, data) in slots {
            frame.slots[slot] = place(data.size, data.alignment);
        }
        if end > LARGEST_FRAME {
            return Err(format!("its frame needs {end} bytes, and the limit is {LARGEST_FRAME}"));
        }
        Ok((frame, end as u32))
    }

    /// The frame of a function that never moves the stack pointer.
    pub(super) fn empty<B: Backend>(backend: &B) -> Self {
        Self { size: backend.description().call_frame.pushed_by_call, ..Self::default() }
    }

    /// A frame that makes a call and saves every register, and the offset of the register block
    /// that the saved registers are the end of.
    pub(super) fn with_register_block<B: Backend>(backend: &B) -> (Self, u32) {
        let layout = backend.description().layout;
        let head = 2 * layout.word_bytes();
        let outgoing = backend.arguments(&[layout.word(); 2]).stack_bytes;
        let mut frame = Self::default();
        frame.complete(backend, outgoing + head, backend.abi().machine.callee_saved(), true);
        let block = frame.saved[0].1 - head;
        (frame, block)
    }

    /// Puts the saved registers and the return address above the first `used` bytes.
    fn complete<B: Backend>(&mut self, backend: &B, used: u32, saved: RegSet, makes_calls: bool) {
        let (abi, description) = (backend.abi(), backend.description());
        let bytes = |register| description.layout.bytes(abi.register_type(description.layout, register));
        let keeps_link = makes_calls || abi.allocated_link.is_some_and(|link| saved.contains(link));
        let saved = abi.allocated_link.map_or(saved, |link| saved.without(link));
        let top = if keeps_link { (-abi.return_address).max(0) as u32 } else { description.call_frame.pushed_by_call };
        let saved_bytes: u32 = saved.iter().map(bytes).sum();
        // Where the ABI links frames, it also expects every one of them to be aligned.
        let alignment = if makes_calls || abi.linkage_bytes > 0 { abi.stack_alignment } else { 8 };
        self.size = (used + saved_bytes + top).next_multiple_of(alignment);
        self.return_address = keeps_link.then(|| self.size.wrapping_add_signed(abi.return_address));
        let mut offset = self.size - top - saved_bytes;
        for &register in abi.callee_saved.iter().filter(|&&register| saved.contains(register)) {
            self.saved.push((register, offset));
            offset += bytes(register);
        }
    }

    /// Where a spilled register is.
    pub fn spill(&self, slot: SpillSlot) -> u32 {
        self.spills[slot]
    }

    /// Where a float register is, if the back end [keeps those in the frame](Backend::keeps_floats_in_frame).
    pub fn home(&self, register: PhysReg) -> Option<u32> {
        self.homes.iter().find(|home| home.0 == register).map(|home| home.1)
    }

    /// Where a slot is.
    pub fn slot(&self, slot: Slot) -> u32 {
        self.slots[slot]
    }

    /// What a managed runtime needs to know of the frame.
    pub(super) fn facts<B: Backend>(&self, backend: &B) -> Frame {
        let (abi, layout) = (backend.abi(), backend.description().layout);
        let mut block = abi.register_block(layout);
        let mut saved = Vec::new();
        for &(register, offset) in &self.saved {
            let (_, first) = block.find(|entry| entry.0 == register).expect("both lists are in the ABI's order");
            let offsets = (offset..offset + layout.bytes(abi.register_type(layout, register)))
                .step_by(layout.word_bytes() as usize);
            saved.extend(offsets.zip(first..).map(|(offset, index)| SavedWord { index, offset }));
        }
        Frame { size: self.size, return_address: self.return_address.unwrap_or(0), saved }
    }
}
