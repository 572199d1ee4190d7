//! Programs that load more code as they run. `docs/modules.md` is the guide, and gives the formats.
//!
//! [`build_base`] links such a program. [`Base::read`] reads it back, to [build modules](Base::build_module) for it or
//! to [pack](Base::pack) it with some for a board's flash.

mod addressing;
mod base;
mod file;
mod flash;
mod image;
mod module;
mod record;

pub use base::{Base, build_base};
pub use module::{Module, ModuleOptions};

use crate::linker::{self, Linked, Object};
use crate::{Error, toolkit};

const ENTRY: &str = "_start";

/// A base or a module.
#[non_exhaustive]
pub struct Built {
    /// The contents of its file.
    pub bytes: Vec<u8>,
    /// Its link map.
    pub map: String,
    /// What it may fail to link when it runs, as whole messages.
    pub warnings: Vec<String>,
}

fn link(
    object: &Object,
    entry: &str,
    options: &toolkit::Options,
    memory: Option<linker::Memory>,
) -> Result<Linked, Error> {
    let mut settings = linker::Options::default();
    (settings.entry, settings.strip, settings.memory) = (entry.to_owned(), options.strip, memory);
    Ok(linker::link_with_map(std::slice::from_ref(object), &settings)?)
}
