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
//! Another crate can describe a further [`Machine`].

mod annotate;
mod error;
mod interworking;
mod link;
mod machine;
mod model;
mod read;
mod write;

pub use error::Error;
pub use link::{Options, link};
pub use machine::{Field, Machine, RelocationKind};
pub use model::{
    Binding, Definition, Format, Object, Referent, Relocation, Section, SectionId, SectionKind, Symbol, SymbolId,
    SymbolKind,
};
