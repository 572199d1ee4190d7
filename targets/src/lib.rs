//! Turns Cortado's IR into machine code.
//!
//! [`find`] a [`Target`], then [`compile`] a module for it. Each [`CompiledFunction`] is plain data:
//! bytes, relocations, lines and frame facts.
//!
//! A new target is written against [`codegen`], in this crate or in any other.

mod arm;
mod catalog;
pub mod codegen;
mod compile;
mod error;
mod frame_table;
mod legalize;
mod mips;
mod null_traps;
mod output;
mod powerpc;
mod stack_use;
mod stencils;
mod target;
mod x86;

pub use catalog::{Entry, TARGETS, find, host_name};
pub use compile::{BareMetal, Options, compile};
pub use error::Error;
pub use frame_table::frame_table;
pub use legalize::Capabilities;
pub use null_traps::Signals;
pub use output::{
    CallFrame, CallSite, CompiledFunction, Frame, FrameRule, Line, MachineInstruction, Referent, Relocation, SavedWord,
    Section,
};
pub use stack_use::StackChecks;
pub use target::{Description, SystemCalls, Target};
