//! Why no code can be generated.

/// A fault in what the code generator was asked to do.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No target has the name.
    #[error("unknown target `{name}`; the nearest is `{nearest}`")]
    UnknownTarget {
        /// What was asked for.
        name: String,
        /// The known name that is most like it.
        nearest: &'static str,
    },
    /// The target has no such CPU model.
    #[error("unknown CPU `{name}` for {target}; the nearest is `{nearest}`")]
    UnknownCpu {
        /// What was asked for.
        name: String,
        /// The target's name.
        target: &'static str,
        /// The known name that is most like it.
        nearest: &'static str,
    },
    /// The target's calling convention needs a float unit.
    #[error("{target} has no soft-float calling convention")]
    NoSoftFloat {
        /// The target's name.
        target: &'static str,
    },
    /// The back end forms only absolute addresses.
    #[error("{target} has no position-independent code")]
    NoPositionIndependence {
        /// The target's name.
        target: &'static str,
    },
    /// The module is written for another word size or byte order.
    #[error("the module's word size or byte order is not that of {target}")]
    WrongLayout {
        /// The target's name.
        target: &'static str,
    },
    /// A function cannot be compiled.
    #[error("cannot compile `{function}`: {reason}")]
    Function {
        /// Its name.
        function: String,
        /// What is wrong with it.
        reason: String,
    },
}
