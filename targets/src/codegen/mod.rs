//! The code generator that all back ends share, and the interface that a back end implements.
//!
//! A function goes through these steps:
//!
//! 1. Switches become branches and jump tables, and critical edges are split.
//! 2. The blocks are ordered: loops stay together, and cold blocks come last.
//! 3. The back end's rules choose instructions over virtual registers, through a [`Selector`].
//! 4. Registers are allocated, and the [frame](FrameLayout) is laid out.
//! 5. The back end encodes each instruction into an [`Assembler`], which sizes the branches.
//!
//! Condition flags and reserved scratch registers never carry a value from one instruction to the
//! next. What needs them, such as a comparison with its branch, is one instruction until it is encoded.
//! Only where copies, spills and constants all leave the flags alone may one rule pass them along.

mod abi;
mod assembler;
mod backend;
mod bare;
mod counters;
mod dead_ends;
mod detours;
mod emit;
mod fragment;
mod frame;
mod imports;
mod indexing;
mod job;
mod kernel;
mod layout;
mod listing;
mod literals;
mod loop_addresses;
mod machine;
mod matching;
mod null_traps;
mod operands;
mod relax;
mod schedule;
mod select;
mod selector;
mod shrink_wrap;
mod switch;
mod traced_slots;
mod variables;

pub use abi::{Abi, Argument, Arguments};
pub use assembler::{Assembler, Behaviour, Effects, Label};
pub use backend::{Backend, BranchForm, BulkStub, Callee, Constant, Decoded, Stub, TableForm};
pub use bare::{BareStub, BareSymbols};
pub use cortado_regalloc::{Machine, PhysReg, RegClass, RegSet, SpillSlot, VirtualReg};
pub(crate) use fragment::{FRAME_SLOT_BYTES, Fragment, Fragments, Piece, Pins};
pub use frame::FrameLayout;
pub(crate) use imports::Imports;
pub use job::Job;
pub(crate) use job::Work;
pub use kernel::Kernel;
pub(crate) use kernel::{DETECTOR, Total, declare_detection, lane_operands};
pub use literals::{Literal, LiteralForm};
pub use loop_addresses::Addressing;
pub use matching::{Address, Base, Comparison};
pub use operands::{Instruction, Operands, Reg};
pub use schedule::Latencies;
pub use selector::Selector;
