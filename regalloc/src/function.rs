//! The allocator's view of the client's code.

use std::ops::Range;

use cranelift_entity::entity_impl;

use crate::{PhysReg, RegClass, RegSet};

/// A virtual register. It has exactly one definition, which dominates its uses.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VirtualReg(u32);
entity_impl!(VirtualReg, "v");

/// A basic block, numbered in layout order. Block 0 is the entry.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Block(u32);
entity_impl!(Block, "b");

/// Whether an operand is read or written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The instruction reads the value.
    Use,
    /// The instruction defines the value.
    Def,
}

/// When an operand is accessed. An instruction has an early half and a late half.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    /// An early use may share its register with a late definition or a clobber. An early definition
    /// shares with nothing.
    Early,
    /// A late definition may take the register of an early use. A late use is intact to the end.
    Late,
}

/// Where an operand may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constraint {
    /// Any register of the value's class.
    Register,
    /// One of these registers. The subsets that one instruction gives for one value must overlap.
    Subset(RegSet),
    /// This allocatable register. One instruction may use a value in several fixed registers.
    Fixed(PhysReg),
    /// For a late definition: the register of the operand with this index, which is an early use that is
    /// not fixed. The input is copied first if it is still needed. No other value shares the register.
    Tied(u8),
    /// A register or a spill slot.
    Anywhere,
}

/// One mention of a virtual register by an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand {
    /// The value.
    pub value: VirtualReg,
    /// Whether it is read or written.
    pub role: Role,
    /// When it is accessed.
    pub timing: Timing,
    /// Where it may be.
    pub constraint: Constraint,
}

impl Operand {
    /// An ordinary input: an early use.
    pub const fn input(value: VirtualReg, constraint: Constraint) -> Self {
        Self { value, role: Role::Use, timing: Timing::Early, constraint }
    }

    /// An input that is still read after an output or a clobber has been written.
    pub const fn late_input(value: VirtualReg, constraint: Constraint) -> Self {
        Self { value, role: Role::Use, timing: Timing::Late, constraint }
    }

    /// An ordinary output: a late definition.
    pub const fn output(value: VirtualReg, constraint: Constraint) -> Self {
        Self { value, role: Role::Def, timing: Timing::Late, constraint }
    }

    /// An output that is written before all inputs are read. A temporary is an early output with no use.
    pub const fn early_output(value: VirtualReg, constraint: Constraint) -> Self {
        Self { value, role: Role::Def, timing: Timing::Early, constraint }
    }
}

/// What the allocator must know of an instruction besides its operands and clobbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InstKind {
    /// Nothing more.
    Plain,
    /// Receives values that are in fixed registers when its block is entered: the function's arguments,
    /// or the exception at a landing. It is first in its block and has only fixed outputs. Any
    /// predecessor must clobber those registers in its terminator, and no result in them is used here.
    Entry,
    /// A copy within one class, with one input and one output, whose constraints are ignored. The client
    /// emits nothing for it: if a move is needed, it is among the edits.
    Copy,
    /// Defines a constant or an address. Its only operand is a [`Constraint::Register`] output, and it
    /// clobbers nothing, not even condition flags. It may be dropped, and repeated anywhere into any
    /// register of the class: see [`Edit::Rematerialize`](crate::Edit::Rematerialize).
    Constant,
    /// A call during which the collector may move objects: see [`Allocation::roots`](crate::Allocation::roots).
    /// It has no fixed late use of a reference.
    Safepoint,
}

/// A function in machine instructions over virtual registers.
///
/// # Contract
///
/// - Blocks are in their final order, with cold ones last. Loops may be scattered or irreducible. Every
///   block is reachable, and the entry has neither predecessors nor parameters.
/// - Instructions are numbered from 0 in that order. The last one of each block is its terminator.
/// - An edge into a block with several incoming edges comes from a *jump*: a terminator with one
///   successor, no operands and no clobbers. So the client splits critical edges, and places each new block
///   beside one of its ends. It may skip those that receive no edits.
/// - Any other terminator may have outputs and clobbers. A call with an exception edge is such a
///   terminator; its results are simply not used on the landing's side. Edits for these edges go
///   inside the successors, before their first instructions.
/// - Edits may come between any two instructions, so they must preserve whatever the allocator cannot
///   see, such as condition flags.
pub trait Function {
    /// The number of blocks.
    fn block_count(&self) -> usize;

    /// The numbers of the block's instructions. There is at least one.
    fn instructions(&self, block: Block) -> Range<usize>;

    /// Where the block's terminator may go.
    fn successors(&self, block: Block) -> &[Block];

    /// The values that are defined on entry to the block.
    fn parameters(&self, block: Block) -> &[VirtualReg];

    /// The values passed to the parameters of `successors(block)[successor]`.
    fn arguments(&self, block: Block, successor: usize) -> &[VirtualReg];

    /// How often the block runs, as a positive number in any unit. A cold block should be far below the entry.
    fn frequency(&self, block: Block) -> f32;

    /// The instruction's operands.
    fn operands(&self, inst: usize) -> &[Operand];

    /// The registers that the instruction destroys in its late half. Only early uses and fixed outputs are
    /// placed in them. Registers that are not allocatable are ignored.
    fn clobbers(&self, inst: usize) -> RegSet;

    /// What sort of instruction this is.
    fn kind(&self, inst: usize) -> InstKind;

    /// The number of virtual registers. Some may be unused.
    fn value_count(&self) -> usize;

    /// The class of register that holds the value.
    fn class(&self, value: VirtualReg) -> RegClass;

    /// Whether the collector must find and update the value.
    fn is_reference(&self, value: VirtualReg) -> bool;
}
