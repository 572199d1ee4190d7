//! Why a function could not be allocated.

use crate::{Block, VirtualReg};

/// A breach of the contract of [`Function`](crate::Function).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A block or one of its outgoing edges is malformed.
    #[error("block {0} {1}")]
    InvalidBlock(Block, &'static str),
    /// The instruction with this number is malformed.
    #[error("instruction {0} {1}")]
    InvalidInstruction(usize, &'static str),
    /// The value is not in SSA form.
    #[error("{0} needs exactly one definition, which dominates its uses")]
    NotSsa(VirtualReg),
    /// The instruction with this number needs more registers than its constraints and clobbers leave.
    #[error("instruction {0} has no register left for one of its operands")]
    OutOfRegisters(usize),
}
