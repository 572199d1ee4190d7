//! Lays out a base and its modules in a board's flash. The runtime's `FlashModule` reads that.

use std::collections::BTreeMap;

use super::file::push;
use super::{Base, ENTRY, Module, image, link};
use crate::linker::{Binding, Definition, Memory, Object, Region, RomImage, Section, SectionKind, Symbol, SymbolKind};
use crate::{Error, Fault, toolkit};

const MAGIC: u32 = 0x4352_4543;
/// The size of a record's header, and the alignment of records.
const GRAIN: usize = 16;

/// A PC's image starts with this. If its `load_end_addr` and `bss_end_addr` are 0, the whole file is loaded (Multiboot
/// Specification 0.6.96, section 3.1.3).
const MULTIBOOT_MAGIC: u64 = 0x1bad_b002;
const MULTIBOOT_ENDS: std::ops::Range<usize> = 20..28;

impl Base {
    /// An executable with no symbols, whose [`RomImage`] is this base and then these modules.
    pub fn pack(&self, modules: &[Module]) -> Result<Vec<u8>, Error> {
        let Some(capacity) = self.file.record.one::<usize>("rom") else {
            return Err(Error::new(
                Fault::Usage,
                format!("`{}` is not for a board, so it has no flash", self.file.name),
            )
            .help("on Linux, put the modules beside the base, or in a folder of CORTADO_MODULE_PATH"));
        };
        let (mut rom, layout) = (RomImage::of(&self.file.bytes)?, self.target.description().layout);
        let first_slot = self.file.record.one::<u32>("free ram").ok_or(self.file.unreadable())?;
        let mut names = BTreeMap::new();
        for (Module { file, .. }, slot) in modules.iter().zip((first_slot..).step_by(4)) {
            if let Some(other) = names.insert(file.record.one::<String>("name"), &file.name) {
                return Err(Error::new(Fault::Input, format!("`{other}` and `{}` are modules of one name", file.name)));
            }
            let image = &file.bytes[file.image..];
            let length = image.get(image::BYTES..image::BYTES + 4).map(|field| layout.read(field) as usize);
            let image = length.and_then(|length| image.get(..length)).ok_or(file.unreadable())?;
            let length = image.len().next_multiple_of(GRAIN) as u32;
            align(&mut rom);
            [MAGIC, length, !length, slot].into_iter().for_each(|number| push(&mut rom.bytes, layout, number));
            rom.bytes.extend(image);
        }
        align(&mut rom);
        // What was in the flash before must not pass for one more record.
        rom.bytes.extend([0; GRAIN]);
        if rom.bytes.len() > capacity {
            let message =
                format!("the base and its modules need {} bytes of ROM, and there are {capacity}", rom.bytes.len());
            return Err(Error::new(Fault::Input, message).help("`cortado size` shows where the bytes of each go"));
        }
        if layout.read(&rom.bytes[..4]) == MULTIBOOT_MAGIC {
            rom.bytes[MULTIBOOT_ENDS].fill(0);
        }
        self.wrap(rom)
    }

    fn wrap(&self, rom: RomImage) -> Result<Vec<u8>, Error> {
        let region = Region { name: "ROM".to_owned(), start: rom.start.into(), size: rom.bytes.len() as u64 };
        let mut object = Object::new("the flash image", toolkit::format(self.target.description()));
        let section = object.add_section(Section::new(".text", SectionKind::Code, rom.bytes, GRAIN as u64));
        for (name, address) in [(image::START, rom.start), (ENTRY, rom.entry)] {
            let place = Definition::InSection(section, (address - rom.start).into());
            object.add_symbol(Symbol::new(name, SymbolKind::Function, Binding::Global, place, 0));
        }
        let options = toolkit::Options { strip: true, ..Default::default() };
        let no_ram = Region { start: region.end(), size: 0, ..region.clone() };
        Ok(link(&object, ENTRY, &options, Some(Memory::new(region, no_ram)))?.bytes)
    }
}

fn align(rom: &mut RomImage) {
    let start = rom.start as usize;
    rom.bytes.resize((start + rom.bytes.len()).next_multiple_of(GRAIN) - start, 0);
}
