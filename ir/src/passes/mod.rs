//! The passes, and the order in which they run. `docs/ir.md` describes them for users.
//!
//! Every pass needs and keeps a module that the checker accepts. It keeps what the interpreter
//! would observe of a run without faults: calls, volatile accesses, and which exception is thrown
//! first, with the memory at that time.
//!
//! A load does not name the check or branch that makes it safe. So no pass moves a load, or a
//! division, to where it would run in cases that it did not run in before.

mod alias;
mod attributes;
mod barriers;
mod call_graph;
mod checks;
mod copy;
mod dead_code;
mod dead_stores;
mod division;
mod expand;
mod inline;
mod loads;
mod locks;
mod loops;
mod merge;
mod nullness;
mod outline;
mod parameters;
mod patterns;
mod pipeline;
mod scalars;
mod selects;
mod signed_loads;
mod simplify;
mod simplify_cfg;
mod sink;
mod size;
mod stack_checks;
mod table;
mod thread_jumps;
mod unused;
mod watermarks;

pub(crate) use barriers::is_safepoint;
pub use pipeline::{Dump, Level, OptimizeError, Options, Report, optimize, run_passes};
pub use table::{PASSES, Pass};

use crate::{Module, Symbol};

/// What a pass over one function may read.
struct Context<'a> {
    /// Its functions are there only for the inliner.
    module: &'a Module,
    level: Level,
    /// The function that is being changed.
    symbol: Symbol,
}
