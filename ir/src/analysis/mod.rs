//! Facts about a function's graph. Each is a snapshot: changing an edge makes it stale.

mod cold;
mod control_flow;
mod dominators;
mod loops;

pub use cold::propagate_cold;
pub use control_flow::ControlFlow;
pub use dominators::Dominators;
pub use loops::Loops;
