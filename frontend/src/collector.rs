//! The garbage collectors that a program can be built with.

/// A garbage collector.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Collector {
    /// Copies young objects often, and compacts the whole heap rarely.
    #[default]
    Generational,
    /// Compacts the whole heap every time. It needs the least memory and code.
    Compact,
    /// Marks and sweeps in short steps between allocations, and moves objects only as a last resort.
    Incremental,
    /// Never frees anything.
    None,
}

impl Collector {
    /// Every collector.
    pub const ALL: &[Self] = &[Self::Generational, Self::Compact, Self::Incremental, Self::None];

    /// Its name on the command line and in the runtime.
    pub fn name(self) -> &'static str {
        match self {
            Self::Generational => "generational",
            Self::Compact => "compact",
            Self::Incremental => "incremental",
            Self::None => "none",
        }
    }
}
