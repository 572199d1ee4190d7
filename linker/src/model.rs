//! A relocatable object, as plain data.

use std::sync::Arc;

use crate::Error;

/// No real section needs more, and the padding for more could fill the memory.
const MAXIMUM_ALIGNMENT: u64 = 1 << 24;

/// Sections and symbols that have no addresses yet.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Object {
    /// What error messages call it.
    pub name: String,
    /// The machine that it is for.
    pub format: Format,
    /// Indexed by [`SectionId`].
    pub sections: Vec<Section>,
    /// Indexed by [`SymbolId`].
    pub symbols: Vec<Symbol>,
    /// Whether its code runs instructions on the stack, as GNU C's nested functions do.
    pub(crate) needs_executable_stack: bool,
}

/// What an ELF header says about the machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    /// `e_machine`.
    pub machine: u16,
    /// Whether addresses have 64 bits, and not 32.
    pub is_64_bit: bool,
    /// Whether the most significant byte comes first.
    pub is_big_endian: bool,
    /// `e_flags`.
    pub flags: u32,
}

/// An index into [`Object::sections`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SectionId(pub usize);

/// An index into [`Object::symbols`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SymbolId(pub usize);

/// Bytes that the linker keeps or drops, and places, as a whole.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Section {
    /// Such as `.text.main`. It need not be unique. Most sections are placed by their kind alone.
    pub name: String,
    /// What it holds.
    pub kind: SectionKind,
    /// Its contents: none for [`SectionKind::Zeroed`].
    pub bytes: Vec<u8>,
    /// Its size in memory: the length of `bytes`, except for [`SectionKind::Zeroed`].
    pub size: u64,
    /// A power of two.
    pub alignment: u64,
    /// The fields that depend on addresses.
    pub relocations: Vec<Relocation>,
    /// The signature of its COMDAT group. Only the first object that has such a group keeps its sections.
    pub(crate) group: Option<Arc<str>>,
    pub(crate) lifetime: Lifetime,
}

/// What keeps a section in the output, besides references to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lifetime {
    WhileUsed,
    Always,
    /// It describes that section, and is kept with it.
    With(SectionId),
}

/// What a section holds. An executable has the kinds in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum SectionKind {
    /// Data that never changes.
    ReadOnly,
    /// Instructions.
    Code,
    /// What each thread's copy of its variables starts as.
    ThreadData,
    /// The same, for variables that start as zeros. It takes no room in the file.
    ThreadZeroed,
    /// Data that only the loader and start-up code write, and then protect.
    Relocated,
    /// Writable data.
    Data,
    /// Writable data that starts as zeros and takes no room in the file.
    Zeroed,
    /// Information for debuggers, which is not loaded and keeps no other section alive.
    Debug,
    /// Build attributes, which are not loaded. An executable has those of the first object that has any.
    Attributes,
    /// The build id that the linker gives to an executable with debug information. It is not loaded.
    Note,
}

impl SectionKind {
    pub(crate) fn is_loaded(self) -> bool {
        self < Self::Debug
    }

    pub(crate) fn is_zeroed(self) -> bool {
        matches!(self, Self::Zeroed | Self::ThreadZeroed)
    }

    pub(crate) fn is_thread_local(self) -> bool {
        matches!(self, Self::ThreadData | Self::ThreadZeroed)
    }
}

impl Format {
    pub(crate) fn word_bytes(&self) -> u64 {
        if self.is_64_bit { 8 } else { 4 }
    }

    /// Appends the low `size` bytes of a number.
    pub(crate) fn put(&self, bytes: &mut Vec<u8>, size: u64, value: u64) {
        match self.is_big_endian {
            true => bytes.extend(&value.to_be_bytes()[8 - size as usize..]),
            false => bytes.extend(&value.to_le_bytes()[..size as usize]),
        }
    }

    pub(crate) fn get_u32(&self, bytes: &[u8], offset: usize) -> Option<u32> {
        let decode = if self.is_big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
        bytes.get(offset..)?.first_chunk().copied().map(decode)
    }

    /// Whether the two are for one CPU family, word size and byte order.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        Self { flags: other.flags, ..*self } == *other
    }
}

/// A field of a section that depends on an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    /// Where the field is in its section.
    pub offset: u64,
    /// The `r_type` that the machine's ELF supplement gives to the computation.
    pub kind: u32,
    /// Whose address it needs.
    pub target: Referent,
    /// Bytes added to that address. It is here even for a machine whose files keep it in the field.
    pub addend: i64,
}

/// What a relocation refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Referent {
    /// A symbol of the same object, which another object may define.
    Symbol(SymbolId),
    /// The start of a section of the same object.
    Section(SectionId),
}

/// A name for an address.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Symbol {
    /// The name.
    pub name: Arc<str>,
    /// What is at the address.
    pub kind: SymbolKind,
    /// Who sees the name.
    pub binding: Binding,
    /// Where the address is.
    pub definition: Definition,
    /// The size of what is there, or zero.
    pub size: u64,
    /// Whether it is seen from outside the executable or shared object.
    pub visibility: Visibility,
    /// A tentative definition of C. It gives way to any global definition, and to a larger one of its own kind.
    pub(crate) is_common: bool,
}

/// Who sees a global symbol at run time. The strictest that any object asks for holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Visibility {
    /// A shared object exports it. If it is a variable, the executable may hold the copy that everyone uses.
    Default,
    /// A shared object exports it, and always uses its own.
    Protected,
    /// It is neither exported nor imported.
    Hidden,
}

/// What a symbol names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SymbolKind {
    /// Code.
    Function,
    /// Data.
    Data,
    /// A variable of which each thread has its own copy.
    ThreadLocal,
    /// Code that runs at start-up, and gives the address of the function that the name stands for.
    Indirect,
    /// The object does not say.
    Unknown,
}

/// Who sees a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// Only its own object.
    Local,
    /// Every object. Only one may define it.
    Global,
    /// Every object. A global definition replaces it, and with no definition at all its address is zero.
    Weak,
}

/// Where a symbol is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Definition {
    /// In another object.
    Undefined,
    /// At a fixed address.
    Absolute(u64),
    /// At an offset in a section.
    InSection(SectionId, u64),
}

impl Object {
    /// An empty object.
    pub fn new(name: impl Into<String>, format: Format) -> Self {
        Self { name: name.into(), format, sections: Vec::new(), symbols: Vec::new(), needs_executable_stack: false }
    }

    /// Appends a section.
    pub fn add_section(&mut self, section: Section) -> SectionId {
        self.sections.push(section);
        SectionId(self.sections.len() - 1)
    }

    /// Appends a symbol.
    pub fn add_symbol(&mut self, symbol: Symbol) -> SymbolId {
        self.symbols.push(symbol);
        SymbolId(self.symbols.len() - 1)
    }

    /// Checks every index and size, so that the rest of the crate can trust them.
    pub(crate) fn check(&self) -> Result<(), Error> {
        let sections = self.sections.iter().filter_map(|section| {
            self.section_fault(section).map(|fault| format!("section `{}` {fault}", section.name))
        });
        let symbols = self
            .symbols
            .iter()
            .filter_map(|symbol| self.symbol_fault(symbol).map(|fault| format!("symbol `{}` {fault}", symbol.name)));
        sections.chain(symbols).next().map_or(Ok(()), |reason| Err(Error::bad_object(&self.name, reason)))
    }

    fn section_fault(&self, section: &Section) -> Option<&'static str> {
        let stored = if section.kind.is_zeroed() { 0 } else { section.size };
        let is_sound = |relocation: &Relocation| {
            relocation.offset < stored
                && match relocation.target {
                    Referent::Symbol(symbol) => symbol.0 < self.symbols.len(),
                    Referent::Section(section) => section.0 < self.sections.len(),
                }
        };
        if section.name.contains('\0') {
            Some("has a zero byte in its name")
        } else if section.bytes.len() as u64 != stored {
            Some("has contents that do not match its size")
        } else if !section.alignment.is_power_of_two() || section.alignment > MAXIMUM_ALIGNMENT {
            Some("has an alignment that is not a power of two up to 16 MB")
        } else if !section.relocations.iter().all(is_sound) {
            Some("has a relocation that lies outside it or refers to nothing")
        } else if matches!(section.lifetime, Lifetime::With(other) if other.0 >= self.sections.len()) {
            Some("describes no section")
        } else {
            None
        }
    }

    fn symbol_fault(&self, symbol: &Symbol) -> Option<&'static str> {
        match symbol.definition {
            _ if symbol.name.contains('\0') => Some("has a zero byte in its name"),
            Definition::Undefined if symbol.binding == Binding::Local => Some("is local but has no definition"),
            Definition::InSection(section, _) if section.0 >= self.sections.len() => Some("is in no section"),
            _ => None,
        }
    }
}

impl Section {
    /// A section with these contents, and no relocations yet.
    pub fn new(name: impl Into<String>, kind: SectionKind, bytes: Vec<u8>, alignment: u64) -> Self {
        Self {
            name: name.into(),
            kind,
            size: bytes.len() as u64,
            bytes,
            alignment,
            relocations: Vec::new(),
            group: None,
            lifetime: Lifetime::WhileUsed,
        }
    }

    /// A section of kind [`SectionKind::Zeroed`].
    pub fn zeroed(name: impl Into<String>, size: u64, alignment: u64) -> Self {
        Self { size, ..Self::new(name, SectionKind::Zeroed, Vec::new(), alignment) }
    }
}

impl Symbol {
    /// A symbol from its parts.
    pub fn new(name: impl Into<Arc<str>>, kind: SymbolKind, binding: Binding, at: Definition, size: u64) -> Self {
        Self {
            name: name.into(),
            kind,
            binding,
            definition: at,
            size,
            visibility: Visibility::Default,
            is_common: false,
        }
    }

    /// A global symbol that another object must define.
    pub fn undefined(name: impl Into<Arc<str>>) -> Self {
        Self::new(name, SymbolKind::Unknown, Binding::Global, Definition::Undefined, 0)
    }

    /// Whether it defines a name for other objects.
    pub fn is_offered(&self) -> bool {
        self.binding != Binding::Local && self.definition != Definition::Undefined
    }

    /// Whether another object must define it.
    pub fn is_required(&self) -> bool {
        self.binding == Binding::Global && self.definition == Definition::Undefined
    }
}
