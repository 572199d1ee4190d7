//! Reads what a link needs to know of a shared object: its name, and its dynamic symbols.

use std::ops::Range;
use std::sync::Arc;

use object::read::elf::{FileHeader, SectionHeader, Sym};
use object::{Endianness, elf};
use rustc_hash::FxHashMap;

use crate::read::{Result, format_of, is_64_bit, symbol_kind};
use crate::{Error, Format, SymbolKind};

/// A library that is joined to the program when that starts.
#[derive(Clone)]
#[non_exhaustive]
pub struct SharedObject {
    /// What error messages call it.
    pub name: String,
    /// The machine that it is for.
    pub format: Format,
    /// The name by which the loader finds it: its `DT_SONAME`, or else that of its file.
    pub soname: String,
    /// Whether the output does without it, if it uses none of its symbols.
    pub is_optional: bool,
    /// Where its read-only data is in its file.
    pub constants: Vec<Range<usize>>,
    pub(crate) exports: Vec<Export>,
    /// The export that each plain name binds to.
    defaults: FxHashMap<Arc<str>, usize>,
    /// The names that it leaves undefined, and whether each is weak.
    pub(crate) imports: Vec<(String, bool)>,
}

#[derive(Clone)]
pub(crate) struct Export {
    pub(crate) name: Arc<str>,
    pub(crate) version: Option<Arc<str>>,
    /// An indirect function is just a function from outside.
    pub(crate) kind: SymbolKind,
    pub(crate) address: u64,
    pub(crate) size: u64,
    pub(crate) alignment: u64,
    pub(crate) is_default: bool,
    /// Whether the library would go on using its own, if the executable had a copy.
    pub(crate) is_protected: bool,
}

impl std::fmt::Debug for SharedObject {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("SharedObject").field(&self.name).finish()
    }
}

impl SharedObject {
    /// Whether a file starts as a shared object does.
    pub fn is_one(bytes: &[u8]) -> bool {
        /// `EI_DATA` and then `e_type`, in each byte order.
        const KINDS: [[u8; 3]; 2] = [[1, 3, 0], [2, 0, 3]];
        bytes.starts_with(&elf::ELFMAG) && bytes.len() > 17 && KINDS.contains(&[bytes[5], bytes[16], bytes[17]])
    }

    /// Parses the shared object at the path `name`.
    pub fn read(name: &str, bytes: &[u8]) -> Result<Self, Error> {
        let library = match Self::is_one(bytes) {
            false => Err("it is not a shared object".into()),
            true if is_64_bit(bytes) => read::<elf::FileHeader64<Endianness>>(name, bytes),
            true => read::<elf::FileHeader32<Endianness>>(name, bytes),
        };
        library.map_err(|reason| Error::bad_object(name, reason))
    }

    /// The symbols that it defines, in no order.
    pub fn symbols(&self) -> impl Iterator<Item = &str> {
        self.defaults.keys().map(|name| &**name)
    }

    /// The symbols that something else must define.
    pub fn required(&self) -> impl Iterator<Item = &str> {
        self.imports.iter().filter(|(_, is_weak)| !is_weak).map(|(name, _)| &**name)
    }

    /// Whether it defines a symbol.
    pub fn defines(&self, symbol: &str) -> bool {
        self.find(symbol).is_some()
    }

    /// A plain name means the default version. An object asks for another as `name@version`.
    pub(crate) fn find(&self, symbol: &str) -> Option<usize> {
        self.defaults.get(symbol).copied().or_else(|| {
            let (name, version) = symbol.split_once('@')?;
            self.exports.iter().position(|it| &*it.name == name && it.version.as_deref() == Some(version))
        })
    }
}

fn read<Elf: FileHeader<Endian = Endianness>>(name: &str, bytes: &[u8]) -> Result<SharedObject> {
    let header = Elf::parse(bytes)?;
    let endian = header.endian()?;
    let sections = header.sections(endian, bytes)?;
    let symbols = sections.symbols(endian, bytes, elf::SHT_DYNSYM)?;
    if symbols.is_empty() {
        return Err("it has no section of dynamic symbols".into());
    }
    let versions = sections.versions(endian, bytes)?.unwrap_or_default();
    let dynamic = sections.dynamic_table(endian, bytes)?;
    let text = |bytes| String::from_utf8_lossy(bytes);
    let soname = match dynamic.iter().find(|entry| entry.tag == elf::DT_SONAME) {
        Some(entry) => text(dynamic.string(entry)?).into_owned(),
        None => name.rsplit('/').next().unwrap_or(name).to_owned(),
    };
    let (mut exports, mut defaults, mut imports) = (Vec::new(), FxHashMap::default(), Vec::new());
    for (index, symbol) in symbols.enumerate().filter(|(_, symbol)| !symbol.is_local()) {
        let name = text(symbols.symbol_name(endian, symbol)?);
        if symbol.is_undefined(endian) {
            imports.push((name.into_owned(), symbol.is_weak()));
            continue;
        }
        let number = versions.version_index(endian, index);
        let kind = symbol_kind(symbol.st_type());
        // An absolute symbol only names a version.
        let Some((kind, home)) = kind.zip(symbols.symbol_section(endian, symbol, index)?) else { continue };
        let address: u64 = symbol.st_value(endian).into();
        let section_alignment = sections.section(home).map_or(1, |section| section.sh_addralign(endian).into());
        let export = Export {
            name: name.into(),
            version: versions.version(number.index())?.map(|version| text(version.name()).into()),
            kind: if kind == SymbolKind::Indirect { SymbolKind::Function } else { kind },
            address,
            size: symbol.st_size(endian).into(),
            alignment: 1 << (address | section_alignment.max(1) | 1 << 16).trailing_zeros(),
            is_default: !number.is_hidden(),
            is_protected: symbol.st_visibility() == elf::STV_PROTECTED,
        };
        if export.is_default {
            defaults.entry(export.name.clone()).or_insert(exports.len());
        }
        exports.push(export);
    }
    let is_constant =
        |it: &&Elf::SectionHeader| sections.section_name(endian, it).is_ok_and(|name| name.starts_with(b".rodata"));
    let ranges = sections.iter().filter(is_constant).filter_map(|section| section.file_range(endian));
    let ranges = ranges.map(|(start, size)| start as usize..start.saturating_add(size) as usize);
    let constants = ranges.filter(|range| range.end <= bytes.len()).collect();
    let format = format_of(header, endian);
    Ok(SharedObject {
        name: name.to_owned(),
        format,
        soname,
        is_optional: false,
        constants,
        exports,
        defaults,
        imports,
    })
}
