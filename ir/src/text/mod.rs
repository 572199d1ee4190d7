//! The text form, `.cir`, which `docs/ir.md` describes.
//!
//! The printer numbers values and blocks in the order of their definitions, so printing what was
//! parsed from printed text gives that text again.

mod body;
mod instruction;
mod keywords;
mod lexer;
mod parse;
mod print;

pub use lexer::ParseError;
pub(crate) use print::{OriginNames, Printer, origin_names};
