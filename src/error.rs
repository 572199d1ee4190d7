//! One error type for every phase, in the form that users read.

use std::fmt::{self, Display};
use std::path::Path;

use crate::{ir, targets};

/// Why a build failed. It displays as a whole message, without a leading "error: ".
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    fault: Fault,
    message: String,
}

/// What has to change for a build to succeed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The program, or the files and tools around it.
    Input,
    /// The options.
    Usage,
    /// Cortado itself.
    Compiler,
}

impl Error {
    /// An error whose first line is `message`.
    pub fn new(fault: Fault, message: impl Display) -> Self {
        Self { fault, message: message.to_string() }
    }

    /// A failure to `act` on a file, such as to "read" it.
    pub fn file(act: &str, path: &Path, cause: std::io::Error) -> Self {
        let cause = cause.to_string();
        let words = cause.split(" (os error").next().unwrap_or_default();
        Self::new(Fault::Input, format!("cannot {act} `{}`: {words}", path.display()))
    }

    /// Adds a labelled line of detail.
    pub fn note(self, label: &str, text: impl Display) -> Self {
        Self { message: format!("{}\n  {label:<14}{text}", self.message), ..self }
    }

    /// Adds a last line that says what to do.
    pub fn help(self, text: impl Display) -> Self {
        Self { message: format!("{}\nhelp: {text}", self.message), ..self }
    }

    /// What is at fault.
    pub fn fault(&self) -> Fault {
        self.fault
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<ir::ParseError> for Error {
    fn from(error: ir::ParseError) -> Self {
        Self::new(Fault::Input, error)
    }
}

impl From<ir::CheckError> for Error {
    fn from(error: ir::CheckError) -> Self {
        ir::OptimizeError::InvalidInput(error).into()
    }
}

impl From<ir::OptimizeError> for Error {
    fn from(error: ir::OptimizeError) -> Self {
        let fault = match error {
            ir::OptimizeError::UnknownPass(_) | ir::OptimizeError::RequiredPass(_) => Fault::Usage,
            ir::OptimizeError::InvalidInput(_) => Fault::Input,
            _ => Fault::Compiler,
        };
        Self::new(fault, error)
    }
}

impl From<targets::Error> for Error {
    fn from(error: targets::Error) -> Self {
        match error {
            targets::Error::UnknownTarget { .. } | targets::Error::UnknownCpu { .. } => {
                Self::new(Fault::Usage, error).help("`cortado targets` lists the targets and their CPUs")
            }
            _ => Self::new(Fault::Input, error),
        }
    }
}

impl From<cortado_linker::Error> for Error {
    fn from(error: cortado_linker::Error) -> Self {
        Self::new(Fault::Input, error)
    }
}

impl From<cortado_debuginfo::Error> for Error {
    fn from(error: cortado_debuginfo::Error) -> Self {
        Self::new(Fault::Input, error)
    }
}

#[cfg(feature = "java")]
impl From<cortado_classfile::ClassPathError> for Error {
    fn from(error: cortado_classfile::ClassPathError) -> Self {
        Self::new(Fault::Input, error)
    }
}

#[cfg(feature = "java")]
impl From<cortado_frontend::Error> for Error {
    fn from(error: cortado_frontend::Error) -> Self {
        Self::new(Fault::Input, error)
    }
}
