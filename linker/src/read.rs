//! Reads a relocatable ELF file. Notes, comments and attributes are left out.

use object::read::elf::{FileHeader, Rela, SectionHeader, SectionTable, Sym, SymbolTable};
use object::{Endianness, elf};

use crate::{
    Binding, Definition, Error, Format, Machine, Object, Referent, Relocation, Section, SectionId, SectionKind, Symbol,
    SymbolKind,
};

type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

/// The index of `EI_CLASS` in the file.
const CLASS_OFFSET: usize = 4;
/// The `r_type` that means "do nothing" on every machine.
const NO_RELOCATION: u32 = 0;

impl Object {
    /// Parses a relocatable ELF file. Error messages will call it `name`.
    pub fn read(name: &str, bytes: &[u8]) -> Result<Self, Error> {
        let object = if !bytes.starts_with(&elf::ELFMAG) {
            Err("it is not an ELF file".into())
        } else if bytes.get(CLASS_OFFSET) == Some(&elf::ELFCLASS64.0) {
            read::<elf::FileHeader64<Endianness>>(name, bytes)
        } else {
            read::<elf::FileHeader32<Endianness>>(name, bytes)
        };
        let object = object.map_err(|reason| Error::bad_object(name, reason))?;
        object.check()?;
        Ok(object)
    }
}

fn read<Elf: FileHeader<Endian = Endianness>>(name: &str, bytes: &[u8]) -> Result<Object> {
    let header = Elf::parse(bytes)?;
    let endian = header.endian()?;
    if header.e_type(endian) != elf::ET_REL {
        return Err("it is not a relocatable object".into());
    }
    let format = Format {
        machine: header.e_machine(endian).0,
        is_64_bit: header.is_type_64(),
        is_big_endian: header.is_big_endian(),
        flags: header.e_flags(endian).0,
    };
    let headers = header.sections(endian, bytes)?;
    let symbols = headers.symbols(endian, bytes, elf::SHT_SYMTAB)?;
    let mut reader = Reader { bytes, endian, headers, symbols, object: Object::new(name, format), kept: Vec::new() };
    reader.kept = headers.iter().map(|header| reader.section(header)).collect::<Result<_>>()?;
    let referents: Vec<_> =
        symbols.enumerate().map(|(index, symbol)| reader.symbol(index, symbol)).collect::<Result<_>>()?;
    headers.iter().try_for_each(|header| reader.relocations(header, &referents))?;
    Ok(reader.object)
}

struct Reader<'a, Elf: FileHeader> {
    bytes: &'a [u8],
    endian: Endianness,
    headers: SectionTable<'a, Elf>,
    symbols: SymbolTable<'a, Elf>,
    object: Object,
    /// What became of each of the file's sections.
    kept: Vec<Option<SectionId>>,
}

impl<Elf: FileHeader<Endian = Endianness>> Reader<'_, Elf> {
    fn section(&mut self, header: &Elf::SectionHeader) -> Result<Option<SectionId>> {
        let endian = self.endian;
        let name = String::from_utf8_lossy(self.headers.section_name(endian, header)?);
        let has = |flag: elf::SectionFlags| header.sh_flags(endian).0 & flag.0 != 0;
        let unsupported = |what| Err(format!("section `{name}` {what}, which is not supported").into());
        let alignment = header.sh_addralign(endian).into().max(1);
        let kind = match header.sh_type(endian) {
            _ if has(elf::SHF_TLS) => return unsupported("is thread-local"),
            _ if has(elf::SHF_COMPRESSED) => return unsupported("is compressed"),
            _ if has(elf::SHF_WRITE) && has(elf::SHF_EXECINSTR) => return unsupported("is writable code"),
            elf::SHT_INIT_ARRAY | elf::SHT_PREINIT_ARRAY | elf::SHT_FINI_ARRAY => {
                return unsupported("lists constructors or destructors");
            }
            elf::SHT_NOTE => return Ok(None),
            elf::SHT_PROGBITS if name.starts_with(".debug") => SectionKind::Debug,
            _ if !has(elf::SHF_ALLOC) => return Ok(None),
            elf::SHT_NOBITS => {
                let section = Section::zeroed(name, header.sh_size(endian).into(), alignment);
                return Ok(Some(self.object.add_section(section)));
            }
            _ if has(elf::SHF_EXECINSTR) => SectionKind::Code,
            _ if has(elf::SHF_WRITE) => SectionKind::Data,
            _ => SectionKind::ReadOnly,
        };
        let bytes = header.data(endian, self.bytes)?.to_vec();
        Ok(Some(self.object.add_section(Section::new(name, kind, bytes, alignment))))
    }

    /// Adds a symbol if it is worth keeping, and says what a relocation that names it refers to.
    fn symbol(&mut self, index: object::SymbolIndex, symbol: &Elf::Sym) -> Result<Option<Referent>> {
        let endian = self.endian;
        if index.0 == 0 || symbol.st_type() == elf::STT_FILE {
            return Ok(None);
        }
        let name = String::from_utf8_lossy(self.symbols.symbol_name(endian, symbol)?);
        let value = symbol.st_value(endian).into();
        let definition = match (symbol.st_shndx(endian), self.symbols.symbol_section(endian, symbol, index)?) {
            (_, Some(section)) => match self.kept_section(section.0) {
                Some(section) if symbol.st_type() == elf::STT_SECTION => return Ok(Some(Referent::Section(section))),
                Some(section) => Definition::InSection(section, value),
                None => return Ok(None),
            },
            (elf::SHN_ABS, _) => Definition::Absolute(value),
            (elf::SHN_COMMON, _) => {
                return Err(format!("`{name}` is a common symbol (compile with -fno-common)").into());
            }
            _ => Definition::Undefined,
        };
        let kind = match symbol.st_type() {
            elf::STT_FUNC => SymbolKind::Function,
            elf::STT_OBJECT => SymbolKind::Data,
            elf::STT_NOTYPE => SymbolKind::Unknown,
            other => return Err(format!("symbol `{name}` has type {}, which is not supported", other.0).into()),
        };
        let binding = match symbol.st_bind() {
            elf::STB_LOCAL => Binding::Local,
            elf::STB_GLOBAL => Binding::Global,
            _ => Binding::Weak,
        };
        let symbol = Symbol::new(name, kind, binding, definition, symbol.st_size(endian).into());
        Ok(Some(Referent::Symbol(self.object.add_symbol(symbol))))
    }

    fn relocations(&mut self, header: &Elf::SectionHeader, referents: &[Option<Referent>]) -> Result<()> {
        let endian = self.endian;
        let (rows, has_addends): (Vec<Elf::Rela>, _) = match header.rela(endian, self.bytes)? {
            Some((rows, _)) => (rows.to_vec(), true),
            None => match header.rel(endian, self.bytes)? {
                Some((rows, _)) => (rows.iter().cloned().map(Into::into).collect(), false),
                None => return Ok(()),
            },
        };
        let Some(section) = self.kept_section(header.sh_info(endian) as usize) else { return Ok(()) };
        let (format, section) = (&self.object.format, &mut self.object.sections[section.0]);
        if !section.relocations.is_empty() {
            return Err(format!("section `{}` has two tables of relocations", section.name).into());
        }
        for row in rows {
            let kind = row.r_type(endian, false).0;
            if kind != NO_RELOCATION {
                let target = referents.get(row.r_sym(endian, false) as usize).copied().flatten();
                let target = target.ok_or_else(|| format!("a relocation in `{}` refers to nothing", section.name))?;
                let (offset, addend) = (row.r_offset(endian).into(), row.r_addend(endian).into());
                section.relocations.push(Relocation { offset, kind, target, addend });
            }
        }
        if !has_addends {
            Machine::find(format, None)?.take_addends(format, section)?;
        }
        Ok(())
    }

    fn kept_section(&self, index: usize) -> Option<SectionId> {
        self.kept.get(index).copied().flatten()
    }
}
