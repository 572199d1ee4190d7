//! Writes an object as an ELF file. An executable is an object whose sections have been given places.

use object::Endianness;
use object::elf::{self, SectionFlags};
use object::write::StringId;
use object::write::elf::{FileHeader, ProgramHeader, Rel, SectionHeader, SectionIndex, Sym, Writer};

use crate::machine::{Addends, Machine};
use crate::model::Lifetime;
use crate::{Binding, Definition, Error, Object, Referent, Section, SectionKind, Symbol, SymbolKind, Visibility};

/// An empty section whose presence tells other linkers that the stack need not be executable.
const STACK_NOTE: &[u8] = b".note.GNU-stack";

/// What an executable or a shared object has beyond its sections and symbols.
pub(crate) struct Image<'a> {
    pub(crate) is_shared: bool,
    pub(crate) entry: u64,
    pub(crate) segments: &'a [ProgramHeader],
    /// It follows the program headers.
    pub(crate) loader_record: &'a [u8],
    /// One for each section.
    pub(crate) places: &'a [Place],
    /// The address that the symbols of thread-local variables count from.
    pub(crate) thread_start: u64,
    /// How many files `.gnu.version_r` lists, and how many versions `.gnu.version_d` does.
    pub(crate) version_counts: [u32; 2],
}

/// Where a section is in memory and in the file.
#[derive(Clone, Copy, Default)]
pub(crate) struct Place {
    pub(crate) address: u64,
    pub(crate) offset: u64,
}

impl Object {
    /// The bytes of a relocatable ELF file. If this object was read from one, what was in a COMDAT group or was common
    /// becomes weak.
    pub fn write(&self) -> Result<Vec<u8>, Error> {
        self.check()?;
        write_file(self, None)
    }
}

pub(crate) fn write_file(object: &Object, image: Option<&Image>) -> Result<Vec<u8>, Error> {
    let rel_machine = Machine::find(&object.format, None).ok().filter(|machine| machine.addends == Addends::InFields);
    let is_rela = rel_machine.is_none();
    let prefix = if is_rela { ".rela" } else { ".rel" };
    let relocation_names: Vec<_> = (object.sections.iter())
        .map(|section| (!section.relocations.is_empty()).then(|| format!("{prefix}{}", section.name)))
        .collect();
    let endianness = if object.format.is_big_endian { Endianness::Big } else { Endianness::Little };
    let mut bytes = Vec::new();
    let writer = Writer::new(endianness, object.format.is_64_bit, &mut bytes);
    let mut file = File {
        object,
        rel_machine,
        is_rela,
        image,
        writer,
        sections: Vec::new(),
        symbols: SymbolTable::default(),
        note: None,
    };
    file.reserve(&relocation_names).map_err(|cause| Error::bad_object(&object.name, cause))?;
    file.write().map_err(|cause| Error::bad_object(&object.name, cause))?;
    Ok(bytes)
}

/// `object`'s writer first reserves room for each part, and then must be given the parts in the same order.
struct File<'a> {
    object: &'a Object,
    /// The machine, if its files keep addends in their fields.
    rel_machine: Option<&'a Machine>,
    is_rela: bool,
    image: Option<&'a Image<'a>>,
    writer: Writer<'a>,
    sections: Vec<SectionSlot>,
    symbols: SymbolTable,
    note: Option<StringId>,
}

struct SectionSlot {
    index: SectionIndex,
    name: StringId,
    place: Place,
    relocation_name: Option<StringId>,
    relocation_offset: u64,
}

/// ELF wants local symbols first, and a symbol for each section that a relocation refers to.
#[derive(Default)]
struct SymbolTable {
    rows: Vec<(Option<StringId>, Sym)>,
    local_count: u32,
    index_of_section: Vec<u32>,
    index_of_symbol: Vec<u32>,
}

impl<'a> File<'a> {
    fn reserve(&mut self, relocation_names: &'a [Option<String>]) -> object::write::Result<()> {
        let (object, writer) = (self.object, &mut self.writer);
        writer.reserve_file_header();
        writer.reserve_program_headers(self.image.map_or(0, |image| image.segments.len() as u32));
        writer.reserve(self.image.map_or(0, |image| image.loader_record.len() as u64), 1);
        writer.reserve_null_section_index();
        for (number, (section, relocation_name)) in object.sections.iter().zip(relocation_names).enumerate() {
            let place = self.image.map(|image| image.places[number]);
            if let Some(place) = place.filter(|_| !section.bytes.is_empty()) {
                writer.reserve_until(place.offset);
            }
            let offset = writer.reserve(section.bytes.len() as u64, 1);
            self.sections.push(SectionSlot {
                index: writer.reserve_section_index(),
                name: writer.add_section_name(section.name.as_bytes()),
                place: place.unwrap_or(Place { address: 0, offset }),
                relocation_name: relocation_name.as_ref().map(|name| {
                    writer.reserve_section_index();
                    writer.add_section_name(name.as_bytes())
                }),
                relocation_offset: 0,
            });
        }
        if self.image.is_none() {
            writer.reserve_section_index();
            self.note = Some(writer.add_section_name(STACK_NOTE));
        }
        if self.image.is_none() || !object.symbols.is_empty() {
            self.reserve_symbols()?;
        }
        for (section, slot) in object.sections.iter().zip(&mut self.sections) {
            if slot.relocation_name.is_some() {
                slot.relocation_offset = self.writer.reserve_relocations(section.relocations.len(), self.is_rela);
            }
        }
        self.writer.reserve_shstrtab_section_index();
        self.writer.reserve_shstrtab()?;
        self.writer.reserve_section_headers();
        Ok(())
    }

    fn reserve_symbols(&mut self) -> object::write::Result<()> {
        let object = self.object;
        self.writer.reserve_null_symbol_index();
        self.symbols.index_of_section = vec![0; object.sections.len()];
        for relocation in object.sections.iter().flat_map(|section| &section.relocations) {
            if let Referent::Section(section) = relocation.target
                && self.symbols.index_of_section[section.0] == 0
            {
                let info = elf::SymbolInfo::new(elf::STB_LOCAL, elf::STT_SECTION);
                let index = self.reserve_symbol(None, info, Definition::InSection(section, 0), 0);
                self.symbols.index_of_section[section.0] = index;
            }
        }
        self.symbols.index_of_symbol = vec![0; object.symbols.len()];
        for local in [true, false] {
            self.symbols.local_count = self.writer.symbol_count();
            for (number, symbol) in object.symbols.iter().enumerate() {
                if local == (symbol.binding == Binding::Local) {
                    self.symbols.index_of_symbol[number] = self.reserve_named_symbol(symbol);
                }
            }
        }
        let writer = &mut self.writer;
        writer.reserve_symtab_section_index();
        writer.reserve_symtab();
        if writer.symtab_shndx_needed() {
            writer.reserve_symtab_shndx_section_index();
        }
        writer.reserve_symtab_shndx();
        writer.reserve_strtab_section_index();
        writer.reserve_strtab()
    }

    fn reserve_named_symbol(&mut self, symbol: &'a Symbol) -> u32 {
        let is_in_group =
            matches!(symbol.definition, Definition::InSection(id, _) if self.object.sections[id.0].group.is_some());
        let gives_way = symbol.binding == Binding::Global && (symbol.is_common || is_in_group);
        let info = symbol_info(if gives_way { Binding::Weak } else { symbol.binding }, symbol.kind);
        let index = self.reserve_symbol(Some(&symbol.name), info, symbol.definition, symbol.size);
        let (_, row) = self.symbols.rows.last_mut().expect("one was just added");
        row.st_other = elf::SymbolOther(match symbol.visibility {
            Visibility::Default => elf::STV_DEFAULT.0,
            Visibility::Protected => elf::STV_PROTECTED.0,
            Visibility::Hidden => elf::STV_HIDDEN.0,
        });
        if let Some(image) = self.image.filter(|_| symbol.kind == SymbolKind::ThreadLocal) {
            row.st_value = row.st_value.wrapping_sub(image.thread_start);
        }
        index
    }

    fn reserve_symbol(&mut self, name: Option<&'a str>, st_info: elf::SymbolInfo, at: Definition, size: u64) -> u32 {
        let (section, st_shndx, st_value) = match at {
            Definition::Undefined => (None, elf::SHN_UNDEF, 0),
            Definition::Absolute(address) => (None, elf::SHN_ABS, address),
            Definition::InSection(section, offset) => {
                let slot = &self.sections[section.0];
                (Some(slot.index), elf::SHN_UNDEF, slot.place.address.wrapping_add(offset))
            }
        };
        let name = name.filter(|name| !name.is_empty()).map(|name| self.writer.add_string(name.as_bytes()));
        let (st_name, st_other) = (0, elf::SymbolOther(0));
        let row = Sym {
            section: section.map(|index| index.0),
            st_name,
            st_info,
            st_other,
            st_shndx,
            st_value,
            st_size: size,
        };
        self.symbols.rows.push((name, row));
        self.writer.reserve_symbol_index(section).0
    }

    fn write(mut self) -> Result<(), Box<dyn std::error::Error>> {
        let (object, writer) = (self.object, &mut self.writer);
        writer.write_file_header(&FileHeader {
            os_abi: elf::ELFOSABI_NONE,
            abi_version: 0,
            e_type: self.image.map_or(elf::ET_REL, |image| if image.is_shared { elf::ET_DYN } else { elf::ET_EXEC }),
            e_machine: elf::Machine(object.format.machine),
            e_entry: self.image.map_or(0, |image| image.entry),
            e_flags: elf::FileFlags(object.format.flags),
        })?;
        writer.write_align_program_headers();
        for segment in self.image.iter().flat_map(|image| image.segments) {
            writer.write_program_header(segment);
        }
        writer.write(self.image.map_or(&[], |image| image.loader_record));
        for (section, slot) in object.sections.iter().zip(&self.sections) {
            if !section.bytes.is_empty() {
                writer.pad_until(slot.place.offset);
                match self.rel_machine {
                    Some(machine) => writer.write(&machine.bytes_with_addends(&object.format, section)?),
                    None => writer.write(&section.bytes),
                }
            }
        }
        writer.write_null_symbol();
        for (name, row) in self.symbols.rows.drain(..) {
            writer.write_symbol(&Sym { st_name: writer.string_offset(name), ..row });
        }
        writer.write_symtab_shndx();
        writer.write_strtab();
        for relocation in object.sections.iter().flat_map(|section| &section.relocations) {
            let r_sym = match relocation.target {
                Referent::Symbol(symbol) => self.symbols.index_of_symbol[symbol.0],
                Referent::Section(section) => self.symbols.index_of_section[section.0],
            };
            let r_type = elf::RelocationType(relocation.kind);
            writer.write_align_relocation();
            writer.write_relocation(
                self.is_rela,
                &Rel { r_offset: relocation.offset, r_sym, r_type, r_addend: relocation.addend },
            );
        }
        writer.write_shstrtab();
        self.write_section_headers();
        Ok(())
    }

    fn write_section_headers(&mut self) {
        let writer = &mut self.writer;
        writer.write_null_section_header();
        for (section, slot) in self.object.sections.iter().zip(&self.sections) {
            let mut header = section_header(section, writer.section_name_offset(Some(slot.name)), slot.place);
            let named = |name| self.object.sections.iter().position(|section| section.name == name);
            let mut link = if let Lifetime::With(other) = section.lifetime { Some(other.0) } else { None };
            if let Some((kind, linked, words, bytes)) = special(section, self.image.is_some()) {
                (header.sh_type, header.sh_entsize) = (kind, words * self.object.format.word_bytes() + bytes);
                link = link.or_else(|| linked.and_then(named));
                header.sh_info = match (kind, self.image) {
                    // The number of local symbols.
                    (elf::SHT_DYNSYM, _) => 1,
                    (elf::SHT_GNU_VERNEED, Some(image)) => image.version_counts[0],
                    (elf::SHT_GNU_VERDEF, Some(image)) => image.version_counts[1],
                    _ => 0,
                };
            }
            header.sh_link = link.map_or(0, |other| self.sections[other].index.0);
            writer.write_section_header(&header);
            if let Some(name) = slot.relocation_name {
                let (symbols, count) = (writer.symtab_index(), section.relocations.len());
                writer.write_relocation_section_header(
                    name,
                    slot.index,
                    symbols,
                    slot.relocation_offset,
                    count,
                    self.is_rela,
                );
            }
        }
        if self.note.is_some() {
            let empty = Section::new("", SectionKind::Debug, Vec::new(), 1);
            let mut header = section_header(&empty, writer.section_name_offset(self.note), Place::default());
            if self.object.needs_executable_stack {
                header.sh_flags = elf::SHF_EXECINSTR;
            }
            writer.write_section_header(&header);
        }
        writer.write_symtab_section_header(self.symbols.local_count);
        writer.write_symtab_shndx_section_header();
        writer.write_strtab_section_header();
        writer.write_shstrtab_section_header();
    }
}

pub(crate) fn symbol_info(binding: Binding, kind: SymbolKind) -> elf::SymbolInfo {
    let binding = match binding {
        Binding::Local => elf::STB_LOCAL,
        Binding::Global => elf::STB_GLOBAL,
        Binding::Weak => elf::STB_WEAK,
    };
    let kind = match kind {
        SymbolKind::Function => elf::STT_FUNC,
        SymbolKind::Data => elf::STT_OBJECT,
        SymbolKind::ThreadLocal => elf::STT_TLS,
        SymbolKind::Indirect => elf::STT_GNU_IFUNC,
        SymbolKind::Unknown => elf::STT_NOTYPE,
    };
    elf::SymbolInfo::new(binding, kind)
}

/// For a section whose name tells its type: that type, the section that it links to, and the size of an entry in words
/// and bytes.
fn special(section: &Section, is_linked: bool) -> Option<(elf::SectionType, Option<&'static str>, u64, u64)> {
    let (symbols, strings) = (Some(".dynsym"), Some(".dynstr"));
    Some(match &*section.name {
        _ if section.kind.is_zeroed() => return None,
        ".gnu.attributes" => (elf::SHT_GNU_ATTRIBUTES, None, 0, 0),
        ".preinit_array" => (elf::SHT_PREINIT_ARRAY, None, 1, 0),
        name if name.starts_with(".init_array") => (elf::SHT_INIT_ARRAY, None, 1, 0),
        name if name.starts_with(".fini_array") => (elf::SHT_FINI_ARRAY, None, 1, 0),
        name if name.starts_with(".ARM.exidx") => (elf::SHT_ARM_EXIDX, Some(".text"), 0, 0),
        _ if !is_linked => return None,
        ".MIPS.abiflags" => (crate::read::MIPS_ABI_FLAGS, None, 0, section.size),
        ".dynamic" => (elf::SHT_DYNAMIC, strings, 2, 0),
        ".dynsym" => (elf::SHT_DYNSYM, strings, 2, 8),
        ".dynstr" => (elf::SHT_STRTAB, None, 0, 0),
        ".hash" => (elf::SHT_HASH, symbols, 0, 4),
        ".gnu.version" => (elf::SHT_GNU_VERSYM, symbols, 0, 2),
        ".gnu.version_r" => (elf::SHT_GNU_VERNEED, strings, 0, 0),
        ".gnu.version_d" => (elf::SHT_GNU_VERDEF, strings, 0, 0),
        ".rela.dyn" | ".rela.iplt" => (elf::SHT_RELA, symbols, 3, 0),
        ".rel.dyn" | ".rel.iplt" => (elf::SHT_REL, symbols, 2, 0),
        _ => return None,
    })
}

fn section_header(section: &Section, sh_name: u32, place: Place) -> SectionHeader {
    let access = match section.kind {
        SectionKind::ReadOnly => elf::SHF_ALLOC,
        SectionKind::Code => elf::SHF_ALLOC | elf::SHF_EXECINSTR,
        SectionKind::ThreadData | SectionKind::ThreadZeroed => elf::SHF_ALLOC | elf::SHF_WRITE | elf::SHF_TLS,
        SectionKind::Relocated | SectionKind::Data | SectionKind::Zeroed => elf::SHF_ALLOC | elf::SHF_WRITE,
        SectionKind::Debug | SectionKind::Attributes | SectionKind::Note => SectionFlags(0),
    };
    let lifetime = match section.lifetime {
        Lifetime::WhileUsed => SectionFlags(0),
        Lifetime::Always => elf::SHF_GNU_RETAIN,
        Lifetime::With(_) => elf::SHF_LINK_ORDER,
    };
    SectionHeader {
        sh_name,
        sh_type: match section.kind {
            SectionKind::Zeroed | SectionKind::ThreadZeroed => elf::SHT_NOBITS,
            SectionKind::Attributes => elf::SHT_ARM_ATTRIBUTES,
            SectionKind::Note => elf::SHT_NOTE,
            _ => elf::SHT_PROGBITS,
        },
        sh_flags: access | lifetime,
        sh_addr: place.address,
        sh_offset: place.offset,
        sh_size: section.size,
        sh_link: 0,
        sh_info: 0,
        sh_addralign: section.alignment,
        sh_entsize: 0,
    }
}
