//! Writes, reads and statically links ELF objects.
//!
//! An [`Object`] is plain data. [`Object::write`] and [`Object::read`] convert it to and from a relocatable file, and
//! [`link`] turns a list of them into an executable without touching the file system.
//!
//! The linker adds no stubs for far branches and no global offset table, so code must not be position-independent,
//! and each call must reach its target:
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
mod error;
mod interworking;
mod link;
mod machine;
mod model;
mod read;
mod rom_image;
mod write;

pub use error::Error;
pub use link::{Linked, Memory, Options, Region, link, link_with_map};
pub use machine::{Field, Machine, RelocationKind};
pub use model::{
    Binding, Definition, Format, Object, Referent, Relocation, Section, SectionId, SectionKind, Symbol, SymbolId,
    SymbolKind,
};
pub use rom_image::RomImage;
