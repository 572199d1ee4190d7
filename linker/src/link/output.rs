//! Fills the executable's sections and symbol table.

use super::layout::{Layout, Output};
use super::resolve::{InputId, Inputs, Location};
use crate::machine::Machine;
use crate::{Definition, Error, Format, Section, SectionKind, Symbol};

pub(super) fn sections(
    inputs: &Inputs,
    layout: &Layout,
    format: &Format,
    machine: &Machine,
) -> Result<Vec<Section>, Error> {
    let copier = Copier { inputs, layout, format, machine };
    layout.outputs.iter().zip(&layout.places).map(|(output, place)| copier.section(output, place.address)).collect()
}

pub(super) fn symbols(inputs: &Inputs, layout: &Layout) -> Vec<Symbol> {
    let place = |(symbol, location): (&Symbol, Location)| {
        let definition = match location {
            Location::InSection(input, offset) => {
                let (output, start) = layout.homes[input]?;
                Definition::InSection(output, start.wrapping_add(offset))
            }
            Location::Absolute(address) => Definition::Absolute(address),
            Location::Boundary(_) | Location::Missing => return None,
        };
        Some(Symbol { definition, ..symbol.clone() })
    };
    // Compilers start the names of their own labels with `.L`.
    inputs.definitions().filter(|(symbol, _)| !symbol.name.starts_with(".L")).filter_map(place).collect()
}

struct Copier<'a> {
    inputs: &'a Inputs<'a>,
    layout: &'a Layout<'a>,
    format: &'a Format,
    machine: &'a Machine,
}

impl Copier<'_> {
    fn section(&self, output: &Output, address: u64) -> Result<Section, Error> {
        if output.kind == SectionKind::Zeroed {
            return Ok(Section::zeroed(output.name, output.size, output.alignment));
        }
        let padding = if output.kind == SectionKind::Code { self.machine.code_padding } else { 0 };
        let mut bytes = Vec::with_capacity(output.size as usize);
        for &(input, offset) in &output.members {
            bytes.resize(offset as usize, padding);
            bytes.extend_from_slice(&self.inputs.sections[input].section.bytes);
            self.relocate(input, &mut bytes[offset as usize..], address + offset)?;
        }
        Ok(Section::new(output.name, output.kind, bytes, output.alignment))
    }

    fn relocate(&self, input: InputId, bytes: &mut [u8], address: u64) -> Result<(), Error> {
        let section = self.inputs.sections[input].section;
        for relocation in &section.relocations {
            let target = match self.layout.address(self.inputs.locate(input, relocation.target)) {
                Some(target) => target.wrapping_add_signed(relocation.addend),
                None => tombstone(section),
            };
            let (field, place) = (&mut bytes[relocation.offset as usize..], address + relocation.offset);
            self.machine.relocate(self.format, relocation.kind, field, place, target).map_err(|reason| {
                let target = self.inputs.target_name(input, relocation.target).to_owned();
                Error::Relocation { target, user: self.inputs.describe(input, relocation.offset), reason }
            })?;
        }
        Ok(())
    }
}

/// What a debug section holds in place of the address of something that was dropped. These are GNU ld's values,
/// which debuggers know. In a list of ranges, a pair of zeros would end the list.
fn tombstone(section: &Section) -> u64 {
    matches!(&*section.name, ".debug_ranges" | ".debug_loc").into()
}
