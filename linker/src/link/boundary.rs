//! The symbols that the linker defines, if no object does.

use super::rom::BoardBoundary;

pub(super) const THREAD_START: &str = "_TLS_MODULE_BASE_";

pub(super) const PREINIT_ARRAY: &str = ".preinit_array";
pub(super) const INIT_ARRAY: &str = ".init_array";
pub(super) const FINI_ARRAY: &str = ".fini_array";
pub(super) const EXCEPTION_INDEX: &str = ".ARM.exidx";
pub(super) const DYNAMIC: &str = ".dynamic";
/// The relocations that a static executable applies to itself, for its indirect functions.
pub(super) const INDIRECT_RELA: &str = ".rela.iplt";
pub(super) const INDIRECT_REL: &str = ".rel.iplt";

/// An address that is known only after layout.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Boundary<'a> {
    /// Of the output section with this name. One that does not exist is empty, at the start of the image.
    Start(&'a str),
    End(&'a str),
    /// The first byte that is loaded.
    Image,
    CodeEnd,
    DataEnd,
    ZeroedEnd,
    /// The address by which code reaches the global offset table.
    Table,
    /// MIPS's `_gp_disp`: the distance to [`Boundary::Table`] from the instruction that names it.
    TableDistance,
    ThreadStart,
    Board(BoardBoundary),
}

impl<'a> Boundary<'a> {
    pub(super) fn named(name: &'a str) -> Option<Self> {
        Some(match name {
            "__preinit_array_start" => Self::Start(PREINIT_ARRAY),
            "__preinit_array_end" => Self::End(PREINIT_ARRAY),
            "__init_array_start" => Self::Start(INIT_ARRAY),
            "__init_array_end" => Self::End(INIT_ARRAY),
            "__fini_array_start" => Self::Start(FINI_ARRAY),
            "__fini_array_end" => Self::End(FINI_ARRAY),
            "__exidx_start" => Self::Start(EXCEPTION_INDEX),
            "__exidx_end" => Self::End(EXCEPTION_INDEX),
            "__rela_iplt_start" => Self::Start(INDIRECT_RELA),
            "__rela_iplt_end" => Self::End(INDIRECT_RELA),
            "__rel_iplt_start" => Self::Start(INDIRECT_REL),
            "__rel_iplt_end" => Self::End(INDIRECT_REL),
            "_DYNAMIC" => Self::Start(DYNAMIC),
            "__ehdr_start" | "__executable_start" => Self::Image,
            "_etext" | "__etext" | "etext" => Self::CodeEnd,
            "_edata" | "edata" | "__bss_start" => Self::DataEnd,
            "_end" | "end" => Self::ZeroedEnd,
            "_GLOBAL_OFFSET_TABLE_" | "_gp" | "__gnu_local_gp" | "_SDA_BASE_" => Self::Table,
            "_gp_disp" => Self::TableDistance,
            THREAD_START => Self::ThreadStart,
            _ => {
                let section = |prefix| name.strip_prefix(prefix).filter(|section| is_identifier(section));
                let bound = section("__start_").map(Self::Start).or_else(|| section("__stop_").map(Self::End));
                return bound.or_else(|| BoardBoundary::named(name).map(Self::Board));
            }
        })
    }
}

/// Whether the linker can define a symbol of this name, such as `__init_array_start` or `_GLOBAL_OFFSET_TABLE_`.
pub fn is_defined_by_linker(name: &str) -> bool {
    Boundary::named(name).is_some()
}

/// A section with a name that C can spell is kept together, between `__start_NAME` and `__stop_NAME`.
pub(super) fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}
