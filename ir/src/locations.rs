//! Where the code generator has put source variables. It makes these, and the DWARF writer reads them.

use std::ops::Range;

use crate::{Origin, Position, Symbol};

/// One variable of a function, or of a call that was inlined into it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Local {
    /// The source function that declares it.
    pub origin: Origin,
    /// The bare position of the call, if that function was inlined.
    pub inlined_at: Option<Position>,
    /// An index into the origin's [`locals`](crate::FunctionDeclaration::locals).
    pub index: u32,
}

/// A variable, and where it is over ranges of code offsets. They rise, and do not overlap.
pub type LocalRanges = (Local, Vec<(Range<u32>, Location)>);

/// Where a variable is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    /// In the place that it always has.
    Home(Place),
    /// In one place, for now.
    Whole(Place),
    /// In two places of 4 bytes each, in the order that they would have in memory.
    Halves([Place; 2]),
    /// Nowhere, but it holds the address of this symbol plus an offset.
    Address(Symbol, i32),
}

/// What holds some bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// The register with this DWARF number.
    Register(u16),
    /// Memory that holds a number. A narrower variable is its low end.
    Frame {
        /// Its distance above the caller's stack pointer.
        offset: i32,
        /// Its size.
        bytes: u32,
    },
    /// Nothing, but they are known.
    Bits(i64),
}
