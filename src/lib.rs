//! An ahead-of-time Java compiler, and the retargetable code generator under it.
//!
//! [`toolkit`] turns an [`ir::Module`] into an ELF file, and knows nothing of Java. The module `java` makes such a
//! module from sources, classes and jars. Without the default features, only the toolkit is built.

mod cache;
mod error;
mod files;
#[cfg(feature = "java")]
pub mod java;
pub mod toolkit;

pub use cache::{CacheEntry, Parts};
#[cfg(feature = "conformance")]
pub use cortado_conformance as conformance;
pub use cortado_ir as ir;
pub use cortado_linker as linker;
pub use cortado_targets as targets;
pub use error::{Error, Fault};
pub use files::{decode_text, read_text, replace_file};

/// Compiles and runs the examples of the guide.
#[cfg(doctest)]
#[doc = include_str!("../docs/toolkit.md")]
struct Guide;
