//! Divides the loaded sections of an executable among its symbols, with every byte counted once.

use std::error::Error;
use std::iter::Sum;
use std::ops::AddAssign;

use object::{Architecture, Object, ObjectKind, ObjectSection, ObjectSymbol, SectionFlags, SectionKind, elf};

/// No target has a larger address space for its image.
const LARGEST_SECTION: u64 = 1 << 32;

/// As binutils' `size` counts: ROM is text and data, and RAM is data and bss.
#[derive(Clone, Copy, Default)]
pub(super) struct Footprint {
    pub(super) rom: u64,
    pub(super) ram: u64,
}

pub(super) struct Image {
    pub(super) total: Footprint,
    pub(super) pieces: Vec<Piece>,
}

pub(super) struct Piece {
    /// `None` for what lies between a section's symbols.
    pub(super) symbol: Option<String>,
    pub(super) is_code: bool,
    pub(super) footprint: Footprint,
}

impl Image {
    pub(super) fn read(bytes: &[u8]) -> Result<Self, Box<dyn Error>> {
        let file = object::File::parse(bytes)?;
        if !matches!(file.kind(), ObjectKind::Executable | ObjectKind::Dynamic) {
            return Err("it is another kind of ELF file".into());
        }
        let mut pieces = Vec::new();
        for section in file.sections() {
            let (in_rom, in_ram) = match section.flags() {
                SectionFlags::Elf { sh_type, sh_flags } if sh_flags.contains(elf::SHF_ALLOC) => {
                    (sh_type != elf::SHT_NOBITS, sh_flags.contains(elf::SHF_WRITE))
                }
                _ => continue,
            };
            if section.size() > LARGEST_SECTION {
                return Err("a section is larger than memory".into());
            }
            let piece = |symbol: Option<&str>, size: u64| Piece {
                symbol: symbol.map(str::to_owned),
                is_code: section.kind() == SectionKind::Text,
                footprint: Footprint { rom: u64::from(in_rom) * size, ram: u64::from(in_ram) * size },
            };
            // Of several names for one thing, the one that Java would write comes first.
            let symbols = file.symbols().filter(|symbol| symbol.section_index() == Some(section.index()));
            let mut symbols: Vec<_> = symbols
                .filter_map(|symbol| {
                    // The symbol of a function in Thumb code has its lowest bit set.
                    let is_arm_code = file.architecture() == Architecture::Arm && section.kind() == SectionKind::Text;
                    let address = symbol.address() & !u64::from(is_arm_code);
                    let (name, offset) = (symbol.name().ok()?, address.checked_sub(section.address())?);
                    Some((offset, name.starts_with("_Z"), name, symbol.size()))
                })
                .collect();
            symbols.sort_unstable();
            let (mut covered, mut unnamed) = (0, section.size());
            for (offset, _, name, size) in symbols {
                let (start, end) = (offset.max(covered), offset.saturating_add(size).min(section.size()));
                if start < end {
                    pieces.push(piece(Some(name), end - start));
                    (covered, unnamed) = (end, unnamed - (end - start));
                }
            }
            pieces.extend((unnamed > 0).then(|| piece(None, unnamed)));
        }
        Ok(Self { total: pieces.iter().map(|piece| piece.footprint).sum(), pieces })
    }
}

impl AddAssign for Footprint {
    fn add_assign(&mut self, other: Self) {
        self.rom += other.rom;
        self.ram += other.ram;
    }
}

impl Sum for Footprint {
    fn sum<I: Iterator<Item = Self>>(footprints: I) -> Self {
        let mut total = Self::default();
        footprints.for_each(|footprint| total += footprint);
        total
    }
}
