//! The finished sections, and the writers that collect their relocations.

use std::convert::Infallible;

use cortado_ir::Symbol;
use cranelift_entity::EntityRef;
use gimli::RunTimeEndian;
use gimli::write::{self, Address, EndianVec, RelocateWriter, RelocationTarget, Sections};

use crate::Program;

/// One DWARF section. It needs no alignment.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Section {
    /// Such as `.debug_info`.
    pub name: &'static str,
    /// Its contents. A relocated field holds zero.
    pub bytes: Vec<u8>,
    /// The fields that a linker must fill.
    pub relocations: Vec<Relocation>,
}

/// A field that holds an absolute address, or an offset in another debug section.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Relocation {
    /// Where the field is in its section.
    pub offset: u64,
    /// Its size in bytes: 4, or that of an address.
    pub size: u8,
    /// What it refers to.
    pub target: Referent,
    /// Bytes added to the target's address.
    pub addend: i64,
}

/// What a relocation refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Referent {
    /// A function or datum of the module.
    Symbol(Symbol),
    /// The start of the section with this name, which is among those written.
    Section(&'static str),
}

pub(crate) fn address(symbol: Symbol, offset: impl Into<i64>) -> Address {
    Address::Symbol { symbol: symbol.index(), addend: offset.into() }
}

/// The section from which gdb loads a Python script (Debugging with GDB, "The .debug_gdb_scripts section").
pub(crate) fn script(name: &str, text: &str) -> Section {
    const INLINE_PYTHON: &[u8] = &[4];
    let bytes = [INLINE_PYTHON, name.as_bytes(), b"\n", text.as_bytes(), b"\0"].concat();
    Section { name: ".debug_gdb_scripts", bytes, relocations: Vec::new() }
}

#[derive(Clone)]
pub(crate) struct SectionWriter {
    bytes: EndianVec<RunTimeEndian>,
    relocations: Vec<Relocation>,
}

impl RelocateWriter for SectionWriter {
    type Writer = EndianVec<RunTimeEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, write::Relocation { offset, size, target, addend, .. }: write::Relocation) {
        let target = match target {
            RelocationTarget::Symbol(symbol) => Referent::Symbol(Symbol::new(symbol)),
            RelocationTarget::Section(section) => Referent::Section(section.name()),
        };
        self.relocations.push(Relocation { offset: offset as u64, size, target, addend });
    }
}

pub(crate) fn writers(program: &Program) -> Sections<SectionWriter> {
    let endian = if program.is_big_endian() { RunTimeEndian::Big } else { RunTimeEndian::Little };
    Sections::new(SectionWriter { bytes: EndianVec::new(endian), relocations: Vec::new() })
}

pub(crate) fn finish(mut writers: Sections<SectionWriter>) -> Vec<Section> {
    let mut sections = Vec::new();
    let Ok(()) = writers.for_each_mut(|id, writer| {
        let (bytes, relocations) = (writer.bytes.take(), std::mem::take(&mut writer.relocations));
        if !bytes.is_empty() {
            sections.push(Section { name: id.name(), bytes, relocations });
        }
        Ok::<_, Infallible>(())
    });
    sections
}
