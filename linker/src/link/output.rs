//! Fills the output's sections and symbol table.

use object::elf;

use super::Target;
use super::layout::{Layout, Output};
use super::pieces::{Fixup, Pieces, Value};
use super::resolve::{InputId, Inputs, Location};
use crate::machine::{Base, Need};
use crate::{Binding, Definition, Error, Section, SectionKind, Symbol, Visibility};

/// No program stores more in one section, and zeros that a damaged object asks for could fill the memory.
const MOST_STORED_BYTES: u64 = 1 << 31;

pub(super) fn sections(
    inputs: &Inputs,
    pieces: &Pieces,
    layout: &Layout,
    target: Target,
) -> Result<Vec<Section>, Error> {
    let copier = Copier { inputs, pieces, layout, target };
    layout.outputs.iter().zip(&layout.places).map(|(output, place)| copier.section(output, place.address)).collect()
}

pub(super) fn symbols(inputs: &Inputs, pieces: &Pieces, layout: &Layout) -> Vec<Symbol> {
    let place = |(symbol, location): (&Symbol, Location)| {
        let definition = match location {
            Location::InSection(input, offset) => {
                let (output, start) = layout.homes[input]?;
                Definition::InSection(output, start.wrapping_add(offset))
            }
            Location::Absolute(address) => Definition::Absolute(address),
            _ => return None,
        };
        let binding = if symbol.visibility == Visibility::Hidden { Binding::Local } else { symbol.binding };
        Some(Symbol { definition, binding, visibility: Visibility::Default, is_common: false, ..symbol.clone() })
    };
    let own = pieces.symbols.iter().filter_map(|symbol| match symbol.definition {
        Definition::InSection(piece, offset) => Some((symbol, Location::InSection(piece.0, offset))),
        _ => None,
    });
    // Compilers start the names of their own labels with `.L`.
    inputs.definitions().filter(|(symbol, _)| !symbol.name.starts_with(".L")).chain(own).filter_map(place).collect()
}

struct Copier<'a> {
    inputs: &'a Inputs<'a>,
    pieces: &'a Pieces<'a>,
    layout: &'a Layout<'a>,
    target: Target,
}

impl Copier<'_> {
    fn section(&self, output: &Output, address: u64) -> Result<Section, Error> {
        if output.kind.is_zeroed() {
            return Ok(Section { kind: output.kind, ..Section::zeroed(output.name, output.size, output.alignment) });
        } else if output.size > MOST_STORED_BYTES {
            return Err(Error::TooLarge);
        }
        let padding = if output.kind == SectionKind::Code { self.target.machine.code_padding } else { 0 };
        let mut bytes = Vec::with_capacity(output.size as usize);
        for &(id, offset) in &output.members {
            let piece = &self.pieces[id];
            bytes.resize(offset as usize, padding);
            bytes.extend_from_slice(&piece.section.bytes);
            for fixup in &piece.fixups {
                let value =
                    self.value(fixup.value, address + offset + fixup.offset).unwrap_or_else(|| tombstone(output));
                let filled =
                    fixup.field.fill(&self.target.format, &mut bytes[(offset + fixup.offset) as usize..], value);
                filled.map_err(|reason| self.fault(id, fixup, reason))?;
            }
            bytes.resize((offset + piece.size()) as usize, 0);
        }
        Ok(Section::new(output.name, output.kind, bytes, output.alignment))
    }

    fn value(&self, Value { base, target, addend }: Value, place: u64) -> Option<u64> {
        Some(match (base, target) {
            (Base::SectionNumber, Location::InSection(piece, _)) => self.layout.homes[piece]?.0.0 as u64 + 1,
            (Base::SectionNumber, Location::Absolute(_)) => elf::SHN_ABS.0.into(),
            // Code checks some other symbol before it uses a weak thread-local variable.
            (Base::ThreadPointer | Base::ThreadBlock | Base::ThreadStart, Location::Null) => 0,
            _ => self.layout.address(target)?.wrapping_add_signed(addend).wrapping_sub(self.layout.origin(base, place)),
        })
    }

    fn fault(&self, id: InputId, fixup: &Fixup, mut reason: String) -> Error {
        if fixup.value.base == Base::Table && matches!(fixup.field.need, Need::Slot(_) | Need::Page) {
            reason += " (the global offset table is too large: compile with -fPIC, and on MIPS with -mxgot)";
        }
        let section = &self.pieces[id].section;
        match section.relocations.iter().find(|relocation| relocation.offset == fixup.offset) {
            Some(relocation) => self.inputs.fault(id, relocation, reason),
            None => {
                let callee = fixup.value.target.section().map_or("an address", |id| self.pieces.names(self.inputs)[id]);
                Error::Relocation {
                    target: callee.to_owned(),
                    user: format!("{} (the linker's)", section.name),
                    reason,
                }
            }
        }
    }
}

/// What a debug section holds in place of the address of something that was dropped. These are GNU ld's values,
/// which debuggers know. In a list of ranges, a pair of zeros would end the list.
fn tombstone(output: &Output) -> u64 {
    matches!(output.name, ".debug_ranges" | ".debug_loc").into()
}
