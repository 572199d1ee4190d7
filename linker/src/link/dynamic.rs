//! The tables that the loader reads (System V ABI, chapter 5; Linux Standard Base, Core Specification, section 10.7).

use std::collections::BTreeMap;

use object::elf;
use rustc_hash::{FxHashMap, FxHashSet};

use super::boundary::{Boundary, DYNAMIC, FINI_ARRAY, INDIRECT_REL, INDIRECT_RELA, INIT_ARRAY, PREINIT_ARRAY};
use super::pieces::{Piece, Pieces, Value};
use super::resolve::{InputId, Inputs, Location, Resolved};
use super::tables::Loading;
use super::{Kind, Target};
use crate::machine::{Addends, Base};
use crate::write::symbol_info;
use crate::{Binding, Format, SectionKind, SymbolKind, Visibility};

pub(super) const INTERPRETER: &str = ".interp";

/// The number of the version of a symbol that has none.
const UNVERSIONED: u64 = 1;
/// That of [`Dynamic::version`].
const OWN_VERSION: u64 = 2;

/// What a dynamic executable or a shared object tells the loader.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Dynamic {
    /// The path of an executable's loader. Without it, the output is a shared object.
    pub interpreter: Option<String>,
    /// Its `DT_SONAME`. A library that needs a file of this name gets this one, even if it is an executable.
    pub soname: Option<String>,
    /// Symbols that an executable shows to the libraries that it opens later. A shared object shows all that are not
    /// hidden.
    pub exports: Vec<String>,
    /// The version that those symbols have, for libraries that ask for them as `name@version`.
    pub version: Option<String>,
    /// Folders in which the loader looks first for libraries, and for those that they need: `DT_RPATH`.
    pub library_path: Vec<String>,
    /// Whether a shared object stays in memory after `dlclose`, as it must if it may leave threads running.
    pub stays_loaded: bool,
}

/// A row of `.dynsym`.
struct Entry<'a> {
    name: &'a str,
    kind: SymbolKind,
    binding: Binding,
    size: u64,
    definition: Option<Location<'a>>,
    /// The stub that stands for an undefined function.
    stand_in: Option<Location<'a>>,
    version: u64,
}

/// Adds the loader's tables, or those by which a static executable relocates itself. Gives the numbers of files in
/// `.gnu.version_r` and of versions in `.gnu.version_d`.
pub(super) fn add_tables<'a>(
    inputs: &Inputs<'a>,
    pieces: &mut Pieces<'a>,
    loading: &Loading<'a>,
    exports: &[Resolved<'a>],
    dynamic: Option<&'a Dynamic>,
    target: Target,
) -> [u32; 2] {
    let is_rela = target.machine.addends == Addends::InRelocations;
    let Some(dynamic) = dynamic else {
        if !loading.relocations.is_empty() {
            let name = if is_rela { INDIRECT_RELA } else { INDIRECT_REL };
            pieces.add(relocations(name, loading, &FxHashMap::default(), target));
        }
        return [0; 2];
    };
    let Symbols { entries, numbers, needed } = Symbols::gather(inputs, loading, exports, dynamic);
    let mut writer = Writer { pieces, format: target.format, strings: vec![0], tags: Vec::new() };
    if let Some(path) = &dynamic.interpreter {
        let mut piece = Piece::new(INTERPRETER, SectionKind::ReadOnly, 1);
        piece.put_bytes(&[path.as_bytes(), &[0]].concat());
        writer.pieces.add(piece);
        writer.number(elf::DT_DEBUG, 0);
    }
    needed.keys().for_each(|&library| writer.text(elf::DT_NEEDED, &inputs.libraries[library].soname));
    dynamic.soname.iter().for_each(|name| writer.text(elf::DT_SONAME, name));
    if !dynamic.library_path.is_empty() {
        writer.text(elf::DT_RPATH, &dynamic.library_path.join(":"));
    }
    writer.start_up(inputs);
    writer.symbols(inputs, &entries);
    if !loading.relocations.is_empty() {
        let (name, [start, size, step], words) = match is_rela {
            true => (".rela.dyn", [elf::DT_RELA, elf::DT_RELASZ, elf::DT_RELAENT], 3),
            false => (".rel.dyn", [elf::DT_REL, elf::DT_RELSZ, elf::DT_RELENT], 2),
        };
        let table = relocations(name, loading, &numbers, target);
        writer.number(size, table.size());
        writer.number(step, words * target.format.word_bytes());
        writer.table(start, table);
    }
    let thread_offset = target.machine.linkage.map(|linkage| linkage.thread_offset);
    let has_fixed_threads =
        target.kind == Kind::Shared && loading.relocations.iter().any(|load| Some(load.kind) == thread_offset);
    const BIND_NOW: u64 = 0x8;
    const STATIC_TLS: u64 = 0x10;
    const NO_DELETE: u64 = 0x8;
    writer.number(elf::DT_FLAGS, BIND_NOW | if has_fixed_threads { STATIC_TLS } else { 0 });
    if dynamic.stays_loaded {
        writer.number(elf::DT_FLAGS_1, NO_DELETE);
    }
    let counts = writer.versions(inputs, &entries, &needed, dynamic);
    writer.for_machine(entries.len() as u64, target);
    writer.finish();
    counts
}

struct Symbols<'a> {
    /// Without the null symbol that comes first.
    entries: Vec<Entry<'a>>,
    numbers: FxHashMap<&'a str, u64>,
    /// The libraries to load, with the versions that are asked of each and the numbers that those have here.
    needed: BTreeMap<usize, Vec<(&'a str, u64)>>,
}

impl<'a> Symbols<'a> {
    fn gather(inputs: &Inputs<'a>, loading: &Loading<'a>, exports: &[Resolved<'a>], dynamic: &Dynamic) -> Self {
        let required = inputs.libraries.iter().enumerate().filter(|(_, library)| !library.is_optional);
        let needed = required.map(|(library, _)| (library, Vec::new())).collect();
        let mut symbols = Self { entries: Vec::new(), numbers: FxHashMap::default(), needed };
        let versioned: FxHashSet<&str> = dynamic.exports.iter().map(String::as_str).collect();
        for (symbol, location) in exports.iter().filter_map(|export| Some((export.symbol?, export.location))) {
            let (name, kind, binding, size) = (&*symbol.name, symbol.kind, symbol.binding, symbol.size);
            let version = if dynamic.version.is_some() && versioned.contains(name) { OWN_VERSION } else { UNVERSIONED };
            symbols.add(name, Entry { name, kind, binding, size, definition: Some(location), stand_in: None, version });
        }
        let used: FxHashSet<&str> = loading.relocations.iter().filter_map(|load| load.symbol).collect();
        for (number, import) in inputs.imports.iter().enumerate().filter(|(_, import)| used.contains(import.name)) {
            let copy = import.source.and_then(|(library, export)| loading.copies.get(&(library, export.address)));
            let entry = Entry {
                name: import.source.map_or(import.name, |(_, export)| &export.name),
                kind: import.kind,
                binding: if import.is_weak { Binding::Weak } else { Binding::Global },
                size: import.source.filter(|_| copy.is_some()).map_or(0, |(_, export)| export.size),
                definition: copy.map(|&copy| Location::InSection(copy, 0)),
                stand_in: loading.stand_ins.get(&number).copied(),
                version: import
                    .source
                    .map_or(UNVERSIONED, |(library, it)| symbols.need(library, it.version.as_deref())),
            };
            symbols.add(import.name, entry);
        }
        // A library must use the copy of a variable by whatever name it knows it.
        for (&(library, address), &copy) in &loading.copies {
            for alias in inputs.libraries[library].exports.iter().filter(|it| it.address == address && it.is_default) {
                let (name, kind, size) = (&*alias.name, alias.kind, alias.size);
                if kind == SymbolKind::Data && !symbols.numbers.contains_key(name) {
                    let (definition, version) =
                        (Some(Location::InSection(copy, 0)), symbols.need(library, alias.version.as_deref()));
                    symbols.add(
                        name,
                        Entry { name, kind, binding: Binding::Global, size, definition, stand_in: None, version },
                    );
                }
            }
        }
        symbols
    }

    fn add(&mut self, key: &'a str, entry: Entry<'a>) {
        self.entries.push(entry);
        self.numbers.insert(key, self.entries.len() as u64);
    }

    /// Asks for a library and a version of it, and gives that version's number.
    fn need(&mut self, library: usize, version: Option<&'a str>) -> u64 {
        let next = OWN_VERSION + 1 + self.needed.values().map(Vec::len).sum::<usize>() as u64;
        let versions = self.needed.entry(library).or_default();
        let Some(version) = version else { return UNVERSIONED };
        versions.iter().find(|(known, _)| *known == version).map(|&(_, number)| number).unwrap_or_else(|| {
            versions.push((version, next));
            next
        })
    }
}

/// Those that call an indirect function's code come last, when all that it may use has been relocated.
fn relocations<'a>(name: &'a str, loading: &Loading<'a>, numbers: &FxHashMap<&str, u64>, target: Target) -> Piece<'a> {
    let (format, word) = (&target.format, target.format.word_bytes());
    let indirect = target.machine.linkage.and_then(|linkage| linkage.indirect);
    let mut loads: Vec<_> = loading.relocations.iter().collect();
    loads.sort_by_key(|load| Some(load.kind) == indirect);
    let mut table = Piece::new(name, SectionKind::ReadOnly, word);
    for load in loads {
        let symbol = load.symbol.map_or(0, |name| numbers[name]);
        table.put_value(format, word, Value::address(Location::InSection(load.place.0, load.place.1)));
        table.put(format, word, symbol << if format.is_64_bit { 32 } else { 8 } | u64::from(load.kind));
        if target.machine.addends == Addends::InRelocations {
            table.put_value(format, word, load.addend);
        }
    }
    table
}

struct Writer<'a, 'b> {
    pieces: &'b mut Pieces<'a>,
    format: Format,
    strings: Vec<u8>,
    tags: Vec<(elf::DynamicTag, Value<'a>)>,
}

impl<'a> Writer<'a, '_> {
    fn string(&mut self, text: &str) -> u64 {
        let offset = self.strings.len() as u64;
        self.strings.extend(text.bytes().chain([0]));
        offset
    }

    fn number(&mut self, tag: elf::DynamicTag, number: u64) {
        self.tags.push((tag, Value::number(number)));
    }

    fn text(&mut self, tag: elf::DynamicTag, text: &str) {
        let offset = self.string(text);
        self.number(tag, offset);
    }

    fn table(&mut self, tag: elf::DynamicTag, piece: Piece<'a>) -> InputId {
        let id = self.pieces.add(piece);
        self.tags.push((tag, Value::start_of(id)));
        id
    }

    fn start_up(&mut self, inputs: &Inputs<'a>) {
        for (tag, name) in [(elf::DT_INIT, "_init"), (elf::DT_FINI, "_fini")] {
            let is_kept = |function: &Location| function.section().is_some_and(|id| self.pieces.get(id).is_some());
            self.tags.extend(inputs.global(name).filter(is_kept).map(|function| (tag, Value::address(function))));
        }
        for (name, start, size) in [
            (PREINIT_ARRAY, elf::DT_PREINIT_ARRAY, elf::DT_PREINIT_ARRAYSZ),
            (INIT_ARRAY, elf::DT_INIT_ARRAY, elf::DT_INIT_ARRAYSZ),
            (FINI_ARRAY, elf::DT_FINI_ARRAY, elf::DT_FINI_ARRAYSZ),
        ] {
            let bytes = self.pieces.iter().filter(|(_, piece)| piece.output == name).map(|(_, it)| it.size()).sum();
            if bytes > 0 {
                self.tags.push((start, Value::address(Location::Boundary(Boundary::Start(name)))));
                self.number(size, bytes);
            }
        }
    }

    fn symbols(&mut self, inputs: &Inputs, entries: &[Entry<'a>]) {
        /// On MIPS, the loader takes a stub for its function only if the symbol says so.
        const MIPS_STAND_IN: u8 = 8;
        let (format, word) = (self.format, self.format.word_bytes());
        let row_bytes = 8 + 2 * word;
        let mut table = Piece::new(".dynsym", SectionKind::ReadOnly, word);
        table.put_bytes(&vec![0; row_bytes as usize]);
        for entry in entries {
            let address = Value::address(entry.definition.or(entry.stand_in).unwrap_or(Location::Null));
            let is_offset = entry.kind == SymbolKind::ThreadLocal && entry.definition.is_some();
            let put_address_and_size = |table: &mut Piece<'a>| {
                table.put_value(&format, word, if is_offset { address.from(Base::ThreadStart) } else { address });
                table.put(&format, word, entry.size);
            };
            table.put(&format, 4, self.string(entry.name));
            if !format.is_64_bit {
                put_address_and_size(&mut table);
            }
            let other = match entry.kind {
                _ if entry.stand_in.is_some() && format.machine == elf::EM_MIPS.0 => MIPS_STAND_IN,
                // Linkers and loaders then object to a copy of it.
                SymbolKind::Data if inputs.visibility(entry.name) == Visibility::Protected => elf::STV_PROTECTED.0,
                _ => 0,
            };
            table.put_bytes(&[symbol_info(entry.binding, entry.kind).0, other]);
            table.put_value(
                &format,
                2,
                Value::address(entry.definition.unwrap_or(Location::Null)).from(Base::SectionNumber),
            );
            if format.is_64_bit {
                put_address_and_size(&mut table);
            }
        }
        self.table(elf::DT_SYMTAB, table);
        self.number(elf::DT_SYMENT, row_bytes);

        // GNU's hash table is quicker, but MIPS cannot have it.
        let (mut buckets, mut chains) = (vec![0; entries.len() | 1], vec![0]);
        for entry in entries {
            let bucket = elf::hash(entry.name.as_bytes()) as usize % buckets.len();
            chains.push(std::mem::replace(&mut buckets[bucket], chains.len()));
        }
        let mut hash = Piece::new(".hash", SectionKind::ReadOnly, word);
        for number in [buckets.len(), chains.len()].into_iter().chain(buckets).chain(chains) {
            hash.put(&format, 4, number as u64);
        }
        self.table(elf::DT_HASH, hash);
    }

    fn versions(
        &mut self,
        inputs: &Inputs,
        entries: &[Entry],
        needed: &BTreeMap<usize, Vec<(&str, u64)>>,
        dynamic: &Dynamic,
    ) -> [u32; 2] {
        const REVISION: u64 = 1;
        const IS_THE_FILE: u64 = 1;
        let format = self.format;
        let put = |piece: &mut Piece, fields: &[(u64, u64)]| {
            fields.iter().for_each(|&(size, it)| piece.put(&format, size, it))
        };
        let hash = |name: &str| u64::from(elf::hash(name.as_bytes()));
        let step = |index: usize, count: usize, bytes: usize| if index + 1 == count { 0 } else { bytes as u64 };

        let files: Vec<_> = needed.iter().filter(|(_, versions)| !versions.is_empty()).collect();
        let mut needs = Piece::new(".gnu.version_r", SectionKind::ReadOnly, 4);
        for (index, &(&library, versions)) in files.iter().enumerate() {
            let (name, count) = (self.string(&inputs.libraries[library].soname), versions.len());
            let next = step(index, files.len(), 16 + 16 * count);
            put(&mut needs, &[(2, REVISION), (2, count as u64), (4, name), (4, 16), (4, next)]);
            for (index, &(version, number)) in versions.iter().enumerate() {
                put(
                    &mut needs,
                    &[(4, hash(version)), (2, 0), (2, number), (4, self.string(version)), (4, step(index, count, 16))],
                );
            }
        }
        let file = dynamic.soname.as_deref().unwrap_or_default();
        let own: Vec<_> =
            dynamic.version.iter().flat_map(|it| [(file, IS_THE_FILE, UNVERSIONED), (it, 0, OWN_VERSION)]).collect();
        let mut definitions = Piece::new(".gnu.version_d", SectionKind::ReadOnly, 4);
        for (index, &(name, flags, number)) in own.iter().enumerate() {
            let next = step(index, own.len(), 28);
            put(
                &mut definitions,
                &[(2, REVISION), (2, flags), (2, number), (2, 1), (4, hash(name)), (4, 20), (4, next)],
            );
            put(&mut definitions, &[(4, self.string(name)), (4, 0)]);
        }
        for (table, count, [start, counter]) in [
            (needs, files.len(), [elf::DT_VERNEED, elf::DT_VERNEEDNUM]),
            (definitions, own.len(), [elf::DT_VERDEF, elf::DT_VERDEFNUM]),
        ] {
            if count > 0 {
                self.table(start, table);
                self.number(counter, count as u64);
            }
        }
        if files.len() + own.len() > 0 {
            let mut table = Piece::new(".gnu.version", SectionKind::ReadOnly, 2);
            [0].into_iter().chain(entries.iter().map(|entry| entry.version)).for_each(|it| table.put(&format, 2, it));
            self.table(elf::DT_VERSYM, table);
        }
        [files.len() as u32, own.len() as u32]
    }

    fn for_machine(&mut self, symbols: u64, target: Target) {
        match elf::Machine(self.format.machine) {
            // Without it, the loader takes an entry for a call to be code, and writes instructions there.
            elf::EM_PPC => self.tags.push((elf::DT_PPC_GOT, Value::address(Location::Boundary(Boundary::Table)))),
            elf::EM_MIPS => {
                // The loader looks up every symbol into a table of its own, and relocations then read that. Code does not.
                const RESERVED: u64 = 2;
                let mut table = Piece::new(".got.loader", SectionKind::Relocated, 4);
                table.put_bytes(&vec![0; 4 * (RESERVED + symbols) as usize]);
                self.table(elf::DT_PLTGOT, table);
                let base = if target.kind == Kind::Shared { 0 } else { target.machine.image_base };
                self.number(elf::DT_MIPS_RLD_VERSION, 1);
                self.number(elf::DT_MIPS_BASE_ADDRESS, base);
                self.number(elf::DT_MIPS_LOCAL_GOTNO, RESERVED);
                self.number(elf::DT_MIPS_GOTSYM, 1);
                self.number(elf::DT_MIPS_SYMTABNO, symbols + 1);
                if target.kind == Kind::Dynamic {
                    // Where the loader leaves its list of libraries for a debugger, in place of `DT_DEBUG`.
                    let mut word = Piece::new(".data", SectionKind::Data, 4);
                    word.put_bytes(&[0; 4]);
                    self.table(elf::DT_MIPS_RLD_MAP, word);
                }
            }
            _ => {}
        }
    }

    fn finish(mut self) {
        let (format, word) = (self.format, self.format.word_bytes());
        let mut strings = Piece::new(".dynstr", SectionKind::ReadOnly, 1);
        strings.put_bytes(&self.strings);
        self.number(elf::DT_STRSZ, strings.size());
        self.table(elf::DT_STRTAB, strings);
        self.number(elf::DT_NULL, 0);
        let mut table = Piece::new(DYNAMIC, SectionKind::Relocated, word);
        for (tag, value) in self.tags {
            table.put(&format, word, tag.0.cast_unsigned());
            table.put_value(&format, word, value);
        }
        self.pieces.add(table);
    }
}
