//! Differential property tests for any back end, in this workspace or outside it.
//!
//! A [`Suite`] makes random programs, runs each in the reference interpreter and as machine code at every optimisation
//! level, and shrinks the first that behaves differently to a small [`Case`]. `docs/conformance.md` says how.

mod audit;
mod case;
mod coverage;
mod error;
mod event;
mod generate;
mod harness;
mod native;
mod reduce;
mod reference;
mod suite;

pub use case::Case;
pub use coverage::{Coverage, Tally};
pub use error::Error;
pub use generate::Generator;
pub use suite::{Failure, Progress, Suite};
