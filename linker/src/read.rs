//! Reads a relocatable ELF file. Notes and comments are left out.

use std::borrow::Cow;
use std::sync::Arc;

use object::read::elf::{CompressionHeader, FileHeader, Rela, SectionHeader, SectionTable, Sym, SymbolTable};
use object::{Endianness, SymbolIndex, elf};

use crate::model::Lifetime;
use crate::{
    Binding, Definition, Error, Format, Machine, Object, Referent, Relocation, Section, SectionId, SectionKind, Symbol,
    SymbolKind, Visibility,
};

pub(crate) type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

pub(crate) const MIPS_ABI_FLAGS: elf::SectionType = elf::SectionType(0x7000_002a);

/// The index of `EI_CLASS` in the file.
const CLASS_OFFSET: usize = 4;
/// The `r_type` that means "do nothing" on every machine.
const NO_RELOCATION: u32 = 0;
const LLVM_MAGIC: &[u8] = b"BC\xc0\xde";
/// gcc defines it in an object that has its own IR in place of code.
const LTO_MARK: &str = "__gnu_lto_slim";
const LTO_ADVICE: &str =
    "it is an LTO object, with no machine code (compile it without -flto, or add -ffat-lto-objects)";

impl Object {
    /// Parses a relocatable ELF file. Error messages will call it `name`.
    pub fn read(name: &str, bytes: &[u8]) -> Result<Self, Error> {
        let object = if bytes.starts_with(LLVM_MAGIC) {
            Err(LTO_ADVICE.into())
        } else if !bytes.starts_with(&elf::ELFMAG) {
            Err("it is not an ELF file".into())
        } else if is_64_bit(bytes) {
            read::<elf::FileHeader64<Endianness>>(name, bytes)
        } else {
            read::<elf::FileHeader32<Endianness>>(name, bytes)
        };
        let object = object.map_err(|reason| Error::bad_object(name, reason))?;
        object.check()?;
        Ok(object)
    }
}

pub(crate) fn is_64_bit(file: &[u8]) -> bool {
    file.get(CLASS_OFFSET) == Some(&elf::ELFCLASS64.0)
}

pub(crate) fn format_of<Elf: FileHeader<Endian = Endianness>>(header: &Elf, endian: Endianness) -> Format {
    Format {
        machine: header.e_machine(endian).0,
        is_64_bit: header.is_type_64(),
        is_big_endian: header.is_big_endian(),
        flags: header.e_flags(endian).0,
    }
}

pub(crate) fn symbol_kind(kind: elf::SymbolType) -> Option<SymbolKind> {
    Some(match kind {
        elf::STT_FUNC => SymbolKind::Function,
        elf::STT_OBJECT | elf::STT_COMMON => SymbolKind::Data,
        elf::STT_TLS => SymbolKind::ThreadLocal,
        elf::STT_GNU_IFUNC => SymbolKind::Indirect,
        elf::STT_NOTYPE => SymbolKind::Unknown,
        _ => return None,
    })
}

/// `name@@version` defines what the plain name means.
pub(crate) fn without_default_version(name: &str) -> &str {
    name.split_once("@@").map_or(name, |(plain, _)| plain)
}

fn read<Elf: FileHeader<Endian = Endianness>>(name: &str, bytes: &[u8]) -> Result<Object> {
    let header = Elf::parse(bytes)?;
    let endian = header.endian()?;
    if header.e_type(endian) != elf::ET_REL {
        return Err("it is not a relocatable object".into());
    }
    let headers = header.sections(endian, bytes)?;
    let symbols = headers.symbols(endian, bytes, elf::SHT_SYMTAB)?;
    let object = Object::new(name, format_of(header, endian));
    let mut reader = Reader { bytes, endian, headers, symbols, object, kept: Vec::new(), assumed_gp: 0 };
    reader.kept = headers.iter().map(|header| reader.section(header)).collect::<Result<_>>()?;
    let referents: Vec<_> =
        symbols.enumerate().map(|(index, symbol)| reader.symbol(index, symbol)).collect::<Result<_>>()?;
    for (index, header) in headers.iter().enumerate() {
        reader.ties(index, header)?;
        reader.relocations(header, &referents)?;
    }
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
    /// On MIPS, what an earlier partial link has subtracted from addends that count from gp.
    assumed_gp: i64,
}

impl<'a, Elf: FileHeader<Endian = Endianness>> Reader<'a, Elf> {
    fn section(&mut self, header: &Elf::SectionHeader) -> Result<Option<SectionId>> {
        const GP_IN_REGISTER_INFO: usize = 20;
        let (endian, format) = (self.endian, self.object.format);
        let name = String::from_utf8_lossy(self.headers.section_name(endian, header)?);
        let has = |flag: elf::SectionFlags| header.sh_flags(endian).0 & flag.0 != 0;
        let is_mips = format.machine == elf::EM_MIPS.0;
        let kind = match header.sh_type(endian) {
            _ if name == ".note.GNU-stack" => {
                self.object.needs_executable_stack = has(elf::SHF_EXECINSTR);
                return Ok(None);
            }
            _ if has(elf::SHF_WRITE) && has(elf::SHF_EXECINSTR) => {
                return Err(format!("section `{name}` is writable code, which is not supported").into());
            }
            elf::SHT_MIPS_REGINFO if is_mips => {
                let gp = format.get_u32(header.data(endian, self.bytes)?, GP_IN_REGISTER_INFO);
                self.assumed_gp = gp.unwrap_or(0).cast_signed().into();
                return Ok(None);
            }
            MIPS_ABI_FLAGS if is_mips => return Ok(None),
            _ if has(elf::SHF_EXCLUDE) => return Ok(None),
            elf::SHT_NOTE => return Ok(None),
            elf::SHT_GNU_ATTRIBUTES => SectionKind::Attributes,
            elf::SHT_ARM_ATTRIBUTES if format.machine == elf::EM_ARM.0 => SectionKind::Attributes,
            elf::SHT_PROGBITS | elf::SHT_MIPS_DWARF if name.starts_with(".debug") || name.starts_with(".zdebug") => {
                SectionKind::Debug
            }
            _ if !has(elf::SHF_ALLOC) => return Ok(None),
            elf::SHT_NOBITS if has(elf::SHF_TLS) => SectionKind::ThreadZeroed,
            elf::SHT_NOBITS => SectionKind::Zeroed,
            _ if has(elf::SHF_TLS) => SectionKind::ThreadData,
            _ if has(elf::SHF_EXECINSTR) => SectionKind::Code,
            _ if has(elf::SHF_WRITE) => SectionKind::Data,
            _ => SectionKind::ReadOnly,
        };
        let mut section = if kind.is_zeroed() {
            let (size, alignment) = (header.sh_size(endian).into(), header.sh_addralign(endian).into());
            Section { kind, ..Section::zeroed(name, size, alignment.max(1)) }
        } else {
            let (bytes, alignment) =
                self.contents(&name, header).map_err(|fault| format!("section `{name}`: {fault}"))?;
            Section::new(name.replacen(".zdebug", ".debug", 1), kind, bytes.into_owned(), alignment.max(1))
        };
        if has(elf::SHF_GNU_RETAIN) {
            section.lifetime = Lifetime::Always;
        }
        // These came before COMDAT groups.
        if section.name.starts_with(".gnu.linkonce.") {
            section.group = Some(section.name.as_str().into());
        }
        Ok(Some(self.object.add_section(section)))
    }

    /// A section's bytes and alignment, without any compression.
    fn contents(&self, name: &str, header: &Elf::SectionHeader) -> Result<(Cow<'a, [u8]>, u64)> {
        let endian = self.endian;
        let (stored, alignment) = (header.data(endian, self.bytes)?, header.sh_addralign(endian).into());
        let (packed, size, alignment) = match header.compression(endian, self.bytes)? {
            Some((method, ..)) if method.ch_type(endian) != elf::ELFCOMPRESS_ZLIB => {
                return Err("it is compressed, but not with zlib (compile with -gz=zlib or -gz=none)".into());
            }
            Some((method, ..)) => {
                let packed = stored.get(size_of_val(method)..).unwrap_or_default();
                (packed, method.ch_size(endian).into(), method.ch_addralign(endian).into())
            }
            None => match stored.strip_prefix(b"ZLIB").and_then(<[u8]>::split_first_chunk) {
                Some((&size, packed)) if name.starts_with(".zdebug") => (packed, u64::from_be_bytes(size), alignment),
                _ => return Ok((stored.into(), alignment)),
            },
        };
        let bytes = miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(packed, size.min(1 << 30) as usize).ok();
        let bytes = bytes.filter(|bytes| bytes.len() as u64 == size).ok_or("its compressed data is damaged")?;
        Ok((bytes.into(), alignment))
    }

    /// Records the members of a group, or the section that this one describes.
    fn ties(&mut self, index: usize, header: &Elf::SectionHeader) -> Result<()> {
        let endian = self.endian;
        if let Some((flags, members)) = header.group(endian, self.bytes)?
            && flags.0 & elf::GRP_COMDAT.0 != 0
        {
            let index = SymbolIndex(header.sh_info(endian) as usize);
            let symbol = self.symbols.symbol(index)?;
            let signature = match self.symbols.symbol_section(endian, symbol, index)? {
                Some(section) if symbol.st_type() == elf::STT_SECTION => {
                    self.headers.section_name(endian, self.headers.section(section)?)?
                }
                _ => self.symbols.symbol_name(endian, symbol)?,
            };
            let signature: Arc<str> = String::from_utf8_lossy(signature).into();
            for member in members {
                if let Some(member) = self.kept_section(member.get(endian) as usize) {
                    self.object.sections[member.0].group = Some(signature.clone());
                }
            }
        }
        if header.sh_flags(endian).0 & elf::SHF_LINK_ORDER.0 != 0
            && let Some(section) = self.kept_section(index)
            && let Some(described) = self.kept_section(header.sh_link(endian) as usize)
        {
            self.object.sections[section.0].lifetime = Lifetime::With(described);
        }
        Ok(())
    }

    /// Adds a symbol if it is worth keeping, and says what a relocation that names it refers to.
    fn symbol(&mut self, index: SymbolIndex, symbol: &Elf::Sym) -> Result<Option<Referent>> {
        let endian = self.endian;
        if index.0 == 0 || symbol.st_type() == elf::STT_FILE {
            return Ok(None);
        }
        let name = String::from_utf8_lossy(self.symbols.symbol_name(endian, symbol)?);
        if name == LTO_MARK {
            return Err(LTO_ADVICE.into());
        }
        let (value, size) = (symbol.st_value(endian).into(), symbol.st_size(endian).into());
        let place = symbol.st_shndx(endian);
        let is_common =
            place == elf::SHN_COMMON || place == elf::SHN_MIPS_SCOMMON && self.object.format.machine == elf::EM_MIPS.0;
        let definition = match self.symbols.symbol_section(endian, symbol, index)? {
            Some(section) => match self.kept_section(section.0) {
                Some(section) if symbol.st_type() == elf::STT_SECTION => return Ok(Some(Referent::Section(section))),
                Some(section) => Definition::InSection(section, value),
                None => return Ok(None),
            },
            None if is_common => {
                let kind =
                    if symbol.st_type() == elf::STT_TLS { SectionKind::ThreadZeroed } else { SectionKind::Zeroed };
                let section = Section { kind, ..Section::zeroed(".bss", size, u64::max(value, 1)) };
                Definition::InSection(self.object.add_section(section), 0)
            }
            None if place == elf::SHN_ABS => Definition::Absolute(value),
            None => Definition::Undefined,
        };
        let kind = symbol_kind(symbol.st_type())
            .ok_or_else(|| format!("symbol `{name}` has type {}, which is not supported", symbol.st_type().0))?;
        let binding = match symbol.st_bind() {
            elf::STB_LOCAL => Binding::Local,
            elf::STB_GLOBAL => Binding::Global,
            _ => Binding::Weak,
        };
        let visibility = match symbol.st_visibility() {
            elf::STV_DEFAULT => Visibility::Default,
            elf::STV_PROTECTED => Visibility::Protected,
            _ => Visibility::Hidden,
        };
        let name = without_default_version(&name);
        let symbol = Symbol { visibility, is_common, ..Symbol::new(name, kind, binding, definition, size) };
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
        let Object { format, sections, symbols, .. } = &mut self.object;
        let section = &mut sections[section.0];
        if !section.relocations.is_empty() {
            return Err(format!("section `{}` has two tables of relocations", section.name).into());
        }
        for row in rows {
            let kind = row.r_type(endian, false).0;
            // That one names no symbol, and only marks an instruction that ARMv4 lacks.
            if kind != NO_RELOCATION && (format.machine, kind) != (elf::EM_ARM.0, elf::R_ARM_V4BX.0) {
                let target = referents.get(row.r_sym(endian, false) as usize).copied().flatten();
                let target = target.ok_or_else(|| format!("a relocation in `{}` refers to nothing", section.name))?;
                let (offset, addend) = (row.r_offset(endian).into(), row.r_addend(endian).into());
                section.relocations.push(Relocation { offset, kind, target, addend });
            }
        }
        let is_local = |target| !matches!(target, Referent::Symbol(id) if symbols[id.0].binding != Binding::Local);
        if !has_addends {
            Machine::find(format, None)?.take_addends(format, section, is_local)?;
        }
        for relocation in section.relocations.iter_mut().filter(|it| it.kind == elf::R_MIPS_GPREL32.0) {
            relocation.addend = relocation.addend.wrapping_add(self.assumed_gp);
        }
        Ok(())
    }

    fn kept_section(&self, index: usize) -> Option<SectionId> {
        self.kept.get(index).copied().flatten()
    }
}
