//! Writes, reads and links ELF objects. `docs/linking.md` says what the linker does with each part of one.
//!
//! An [`Object`] is plain data. [`Object::write`] and [`Object::read`] convert it to and from a relocatable file, and
//! [`link`] turns a list of them into an executable without touching the file system. [`link_inputs`] also takes
//! each [`Archive`] and [`SharedObject`], and with [`Options::dynamic`] makes a dynamic executable or a shared object.
//!
//! Thumb code gets a stub for a far call into the first object. Any other call must reach its target:
//!
//! | Machine | A call reaches | Other limits |
//! | --- | --- | --- |
//! | x86-64 | ±2 GB | 32-bit absolute addresses need their target below 2 GB. |
//! | x86 | anywhere | |
//! | ARM | ±32 MB | A call in Thumb code reaches ±16 MB. |
//! | PowerPC | ±32 MB | A conditional branch reaches ±32 KB. |
//!
//! With a board's [`Memory`], the executable runs from ROM, and [`RomImage`] gives the bytes to flash.
//!
//! Another crate can describe a further [`Machine`].

mod annotate;
mod archive;
mod error;
mod link;
mod machine;
mod model;
mod read;
mod rom_image;
mod shared;
mod write;

pub use archive::Archive;
pub use error::Error;
pub use link::{
    Dynamic, Input, Linked, Memory, Options, Region, is_defined_by_linker, link, link_inputs, link_with_map,
};
pub use machine::{Cpu, Field, Machine, RelocationKind, check_format};
pub use model::{
    Binding, Definition, Format, Object, Referent, Relocation, Section, SectionId, SectionKind, Symbol, SymbolId,
    SymbolKind, Visibility,
};
pub use rom_image::RomImage;
pub use shared::SharedObject;
