//! The allocator's answer.

use cranelift_entity::{PrimaryMap, entity_impl};

use crate::{PhysReg, RegClass, RegSet, VirtualReg};

/// A stack slot that can hold any register of one class. The client chooses its size and offset.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SpillSlot(u32);
entity_impl!(SpillSlot, "slot");

/// A place that holds a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Location {
    /// A machine register.
    Register(PhysReg),
    /// A spill slot.
    Slot(SpillSlot),
}

impl Location {
    /// The register, unless this is a slot.
    pub fn register(self) -> Option<PhysReg> {
        match self {
            Self::Register(reg) => Some(reg),
            Self::Slot(_) => None,
        }
    }
}

/// An instruction that the client inserts. Both ends have the same class, and the whole register is copied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the variants explain their fields")]
pub enum Edit {
    /// Copies one register to another.
    Move { from: PhysReg, to: PhysReg },
    /// Stores a register in a slot.
    Spill { from: PhysReg, to: SpillSlot },
    /// Loads a register from a slot.
    Reload { from: SpillSlot, to: PhysReg },
    /// Emits the [`Constant`](crate::InstKind::Constant) instruction `inst`, with `to` as its output.
    Rematerialize { inst: usize, to: PhysReg },
}

impl Edit {
    pub(crate) fn destination(self) -> Location {
        match self {
            Self::Spill { to, .. } => Location::Slot(to),
            Self::Move { to, .. } | Self::Reload { to, .. } | Self::Rematerialize { to, .. } => Location::Register(to),
        }
    }
}

/// A reference that is live across a safepoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Root {
    /// The reference.
    pub value: VirtualReg,
    /// One place that holds it. A value may be in both a register and a slot.
    pub location: Location,
}

/// A list of items for each instruction, stored end to end.
#[derive(Clone, Debug)]
pub(crate) struct PerInst<T> {
    pub(crate) items: Vec<T>,
    bounds: Vec<u32>,
}

impl<T> PerInst<T> {
    pub(crate) fn new() -> Self {
        Self { items: Vec::new(), bounds: vec![0] }
    }

    /// Ends the lists of the instructions before `inst`, so that new items belong to it.
    pub(crate) fn close_until(&mut self, inst: usize) {
        self.bounds.resize(inst + 1, self.items.len() as u32);
    }

    fn get(&self, inst: usize) -> &[T] {
        &self.items[self.bounds[inst] as usize..self.bounds[inst + 1] as usize]
    }

    pub(crate) fn get_mut(&mut self, inst: usize) -> &mut [T] {
        &mut self.items[self.bounds[inst] as usize..self.bounds[inst + 1] as usize]
    }
}

/// Where every operand is, and what must be inserted to get it there.
///
/// For each instruction in order, emit [`edits_before`](Self::edits_before) and then, unless it
/// [`is_omitted`](Self::is_omitted), the instruction with its [`operands`](Self::operands).
#[derive(Clone, Debug)]
pub struct Allocation {
    pub(crate) operands: PerInst<Location>,
    pub(crate) edits: PerInst<Edit>,
    pub(crate) roots: PerInst<Root>,
    pub(crate) omitted: Vec<bool>,
    pub(crate) slots: PrimaryMap<SpillSlot, RegClass>,
    pub(crate) used_callee_saved: RegSet,
}

impl Allocation {
    /// The location of each operand, in the client's order. It means nothing if the instruction is omitted.
    pub fn operands(&self, inst: usize) -> &[Location] {
        self.operands.get(inst)
    }

    /// What to emit just before the instruction, in order. A block's label comes before these.
    pub fn edits_before(&self, inst: usize) -> &[Edit] {
        self.edits.get(inst)
    }

    /// Whether edits stand in for the instruction, as they do for every copy and most constants.
    pub fn is_omitted(&self, inst: usize) -> bool {
        self.omitted[inst]
    }

    /// For a safepoint, the places that the collector must update: those of the references that are live
    /// after it on any edge, or are its late inputs. Its own outputs are not among them. No other copy of a
    /// reference is read afterwards.
    pub fn roots(&self, inst: usize) -> &[Root] {
        self.roots.get(inst)
    }

    /// The spill slots, numbered from 0, and the class that each one holds.
    pub fn slots(&self) -> impl ExactSizeIterator<Item = (SpillSlot, RegClass)> {
        self.slots.iter().map(|(slot, &class)| (slot, class))
    }

    /// The callee-saved registers that operands, edits or clobbers may write.
    pub fn used_callee_saved(&self) -> RegSet {
        self.used_callee_saved
    }
}
