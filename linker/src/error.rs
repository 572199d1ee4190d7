//! Why objects cannot be read, written or linked.

use std::fmt::Display;

/// How many undefined symbols a message names.
const UNDEFINED_SHOWN: usize = 10;

/// A fault in the objects. It displays as a line, and sometimes indented details.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An object is damaged, or uses a part of ELF that the linker lacks.
    #[error("cannot use `{object}`: {reason}")]
    BadObject {
        /// Its name.
        object: String,
        /// What is wrong.
        reason: String,
    },
    /// An object is for another CPU family, word size or byte order.
    #[error("cannot use `{object}`: its machine is not that of `{first}`\n  it is for     {}\n  and not for   {}", machines[0], machines[1])]
    WrongMachine {
        /// Its name.
        object: String,
        /// The name of the first object.
        first: String,
        /// What each of the two is for.
        machines: [String; 2],
    },
    /// Two objects pass floats in different ways.
    #[error("cannot use `{object}`: it has {}, and `{first}` has {}", abis[0], abis[1])]
    WrongFloatAbi {
        /// The name of the one that differs.
        object: String,
        /// The name of the one that set the convention.
        first: String,
        /// What each of the two uses.
        abis: [&'static str; 2],
    },
    /// An object has instructions that the CPU lacks.
    #[error("cannot use `{object}`: it has {instructions} instructions, which the {cpu} cannot run")]
    WrongCpu {
        /// Its name.
        object: String,
        /// Its instruction set.
        instructions: &'static str,
        /// The CPU's name.
        cpu: String,
    },
    /// The linker knows no relocations for this `e_machine` with this word size.
    #[error("the linker does not support ELF machine {0}")]
    UnsupportedMachine(u16),
    /// No object defines the symbol at which the program starts.
    #[error("the entry point `{0}` is not defined")]
    NoEntry(String),
    /// Sections that are kept refer to symbols that no object defines. Each name comes with its first user.
    #[error("{}", describe_undefined(.0))]
    Undefined(Vec<(String, String)>),
    /// Two objects define one global symbol.
    #[error("symbol `{name}` is defined twice\n  first in      {first}\n  again in      {second}")]
    Duplicate {
        /// The symbol.
        name: String,
        /// The first object.
        first: String,
        /// The second object.
        second: String,
    },
    /// A relocation cannot be applied.
    #[error("cannot link the reference to `{target}`: {reason}\n  needed by     {user}")]
    Relocation {
        /// The symbol or section that it refers to.
        target: String,
        /// The function, datum or section that it is in, and the object.
        user: String,
        /// What is wrong.
        reason: String,
    },
    /// The sections do not fit below 4 GB.
    #[error("the program does not fit in 4 GB of addresses")]
    TooLarge,
    /// A region of a board's memory is too small.
    #[error("{}", describe_overflow(region, *size, *needed, largest))]
    DoesNotFit {
        /// Its name.
        region: String,
        /// The bytes that it has.
        size: u64,
        /// The bytes that the program needs of it.
        needed: u64,
        /// The names and sizes of the largest things in it.
        largest: Vec<(String, u64)>,
    },
}

impl Error {
    pub(crate) fn bad_object(object: &str, reason: impl Display) -> Self {
        Self::BadObject { object: object.to_owned(), reason: reason.to_string() }
    }
}

fn describe_undefined(symbols: &[(String, String)]) -> String {
    let describe = |(name, user): &(String, String)| format!("symbol `{name}` is not defined\n  needed by     {user}");
    let mut parts: Vec<_> = symbols.iter().take(UNDEFINED_SHOWN).map(describe).collect();
    if symbols.len() > UNDEFINED_SHOWN {
        parts.push(format!("and {} more", symbols.len() - UNDEFINED_SHOWN));
    }
    parts.join("\n")
}

fn describe_overflow(region: &str, size: u64, needed: u64, largest: &[(String, u64)]) -> String {
    let over = needed - size;
    let mut text = format!("the program does not fit in `{region}` by {over} bytes: it needs {needed} of {size}");
    for (index, (name, bytes)) in largest.iter().enumerate() {
        text += &format!("\n  {:<8}{bytes:>10}  {name}", if index == 0 { "largest" } else { "" });
    }
    text
}
