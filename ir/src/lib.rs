//! Cortado's intermediate form: SSA with block parameters, held in arenas with typed indices.
//!
//! The form knows no source language and no CPU. What a managed language needs is here in neutral
//! terms: a traced [`Type::Ref`], checks and allocation as operations, exception edges, and alias
//! classes. A [`Module`] is built with [`Builder`].

mod analysis;
mod bindings;
mod builder;
mod check;
mod declarations;
mod edit;
mod entities;
mod evaluate;
mod function;
mod interpreter;
mod locations;
mod module;
mod op;
mod passes;
mod rewrite;
mod source;
mod ssa;
mod text;
mod types;
mod variables;

pub use analysis::{ControlFlow, Dominators, Loops, propagate_cold};
pub use bindings::{BindingData, Bindings, Holder};
pub use builder::{Builder, Held};
pub use check::CheckError;
pub use declarations::{ClassDeclaration, Declarations, FieldPlace, FunctionDeclaration, ScalarKind, TypeDeclaration};
pub use entities::{Binding, Block, Inst, Loop, Origin, Position, Slot, Snapshot, SourceType, Symbol, Value, Variable};
pub use evaluate::evaluate;
pub use function::{BlockData, Definition, Edge, Function, InstData, SlotData, Terminator, ValueData, Values};
pub use interpreter::{Completion, Fault, Interpreter, Memory, RunError};
pub use locations::{Local, LocalRanges, Location, Place};
pub use module::{Attributes, Data, Declaration, Inlining, Locking, Module, Pointer, Signature, SymbolKind, Watermark};
pub use op::{Access, Alias, BinaryOp, Condition, Conversion, Fence, Op, Order, PairOp, Storage, Test, UnaryOp};
pub use passes::{Dump, Level, OptimizeError, Options, PASSES, Pass, Report, optimize, run_passes};
pub use rewrite::Rewriter;
pub use source::{OriginData, PositionData, Positions};
pub use ssa::{Substitution, remove_unreachable_blocks, retain_parameters};
pub use text::ParseError;
pub use types::{DataLayout, Endian, Type};
