//! Why the suite does not pass.

use crate::Failure;

/// A fault of the target, or something that keeps the suite from judging it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The target gets a case wrong.
    #[error("{0}")]
    Failure(Box<Failure>),
    /// A case is malformed, or the IR does not say what it must do.
    #[error("the case is not valid: {0}")]
    InvalidCase(String),
    /// The program that runs the target's code is missing.
    #[error("`{0}` is not on the PATH; on Debian it is in qemu-user")]
    NoEmulator(&'static str),
    /// An executable cannot be written or started.
    #[error("cannot run a test program: {0}")]
    Io(#[from] std::io::Error),
}
