//! Turns plain facts about compiled functions into relocatable DWARF 4 sections.
//!
//! Describe the code as a [`Program`], and [`write()`] gives `.debug_info`, `.debug_line`, `.debug_frame` and their
//! companions. The source's types, variables and positions come from the program's IR module.

mod frames;
mod functions;
mod lines;
mod locations;
mod program;
mod scopes;
mod sections;
mod types;
mod units;

pub use functions::UNWIND_HOOK;
pub use program::{CallFrame, FrameRule, Function, Line, Program};
pub use sections::{Referent, Relocation, Section};

/// Why a program cannot be described.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot write debug information: {0}")]
pub struct Error(String);

impl From<gimli::write::Error> for Error {
    fn from(error: gimli::write::Error) -> Self {
        Self(error.to_string())
    }
}

/// The DWARF sections that describe a program. Empty ones are left out.
pub fn write(program: &Program) -> Result<Vec<Section>, Error> {
    program.check()?;
    let mut writers = sections::writers(program);
    units::describe(program).write(&mut writers)?;
    frames::describe(program).write_debug_frame(&mut writers.debug_frame)?;
    let mut sections = sections::finish(writers);
    sections.extend(program.module.declarations.script.as_ref().map(|(name, text)| sections::script(name, text)));
    Ok(sections)
}
