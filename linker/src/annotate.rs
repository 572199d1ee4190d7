//! What ARM's tools expect an object to say about its code. Other machines have nothing to say.

use std::ops::Range;

use object::elf;

use crate::{Binding, Definition, Object, Section, SectionId, SectionKind, Symbol, SymbolKind};

impl Object {
    /// Tells disassemblers and debuggers that a section is instructions, except for these rising
    /// ranges of data. On ARM, *mapping symbols* do that.
    pub fn mark_instructions(&mut self, section: SectionId, data: &[Range<u32>]) {
        self.add_mapping_symbols(section, "$a", data);
    }

    /// The same, for ARM's Thumb instructions. The symbol of a function in them is one byte past its start.
    pub fn mark_thumb_instructions(&mut self, section: SectionId, data: &[Range<u32>]) {
        self.add_mapping_symbols(section, "$t", data);
    }

    fn add_mapping_symbols(&mut self, section: SectionId, code: &str, data: &[Range<u32>]) {
        if self.format.machine != elf::EM_ARM.0 {
            return;
        }
        let size = self.sections[section.0].size;
        let changes = data.iter().flat_map(|range| [("$d", range.start.into()), (code, range.end.into())]);
        for (name, offset) in [(code, 0)].into_iter().chain(changes).filter(|&(_, offset)| offset < size) {
            let place = Definition::InSection(section, offset);
            self.add_symbol(Symbol::new(name, SymbolKind::Unknown, Binding::Local, place, 0));
        }
    }

    /// Adds these tags and values, all below 128, as the public build attributes of the whole file
    /// (Addenda to the ABI for the Arm Architecture, section 3.2).
    pub fn add_build_attributes(&mut self, attributes: &[[u8; 2]]) {
        const VERSION: &[u8] = b"A";
        const WHOLE_FILE: &[u8] = &[1];
        if attributes.is_empty() {
            return;
        }
        let length =
            |bytes: usize| if self.format.is_big_endian { u32::to_be_bytes } else { u32::to_le_bytes }(bytes as u32);
        let file = [WHOLE_FILE, &length(5 + 2 * attributes.len()), attributes.as_flattened()].concat();
        let bytes = [VERSION, &length(10 + file.len()), b"aeabi\0", &file].concat();
        self.add_section(Section::new(".ARM.attributes", SectionKind::Attributes, bytes, 1));
    }
}
