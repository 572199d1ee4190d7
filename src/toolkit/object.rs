//! Packs a module's code and data into a relocatable object.
//!
//! Each function and datum gets a section, so that a linker can drop it. All sections of a kind share one name:
//! GNU ld moves those called `.text.exit` or `.text.hot`, and frame tables need the functions to stay in order.

use std::collections::BTreeMap;
use std::sync::Arc;

use cortado_debuginfo as debuginfo;
use cortado_linker::{
    Binding, Definition, Format, Machine, Object, Referent, Relocation, Section, SectionId, SectionKind, Symbol,
    SymbolId, SymbolKind,
};
use cranelift_entity::SecondaryMap;

use crate::ir::{self, Endian, Module};
use crate::targets::{self, CompiledFunction, Description};
use crate::{Error, Fault};

/// The most bytes of data that a file may hold. They are all in memory, several times over, while it is written.
const MOST_STORED_BYTES: u64 = 1 << 30;

/// The bit of `e_flags` that says that MIPS code is position-independent.
const MIPS_PIC: u32 = 2;

pub(super) fn check_data_size(module: &Module) -> Result<(), Error> {
    let stored = || module.data.iter().filter(|(_, data)| !is_zeroed(data));
    let total: u64 = stored().map(|(_, data)| u64::from(data.size)).sum();
    match stored().max_by_key(|(_, data)| data.size) {
        Some((&largest, _)) if total > MOST_STORED_BYTES => {
            let message = format!("the data needs {total} bytes of the file, and the limit is {MOST_STORED_BYTES}");
            let error =
                Error::new(Fault::Input, message).note("largest", format!("`{}`", module.symbols[largest].name));
            Err(error.help("a writable datum that starts as zeros takes no room in the file"))
        }
        _ => Ok(()),
    }
}

pub(crate) fn format(target: &Description) -> Format {
    Format {
        machine: target.elf_machine,
        is_64_bit: target.layout.word_bytes() == 8,
        is_big_endian: target.layout.endian() == Endian::Big,
        flags: target.elf_flags,
    }
}

fn is_zeroed(data: &ir::Data) -> bool {
    data.writable && data.pointers.is_empty() && data.bytes.iter().all(|&byte| byte == 0)
}

pub(super) struct Builder<'a> {
    module: &'a Module,
    target: &'a Description,
    object: Object,
    symbols: SecondaryMap<ir::Symbol, Option<SymbolId>>,
    is_position_independent: bool,
    /// The local names by which position-independent code calls exported functions, which no other object can replace.
    local_names: BTreeMap<ir::Symbol, SymbolId>,
}

impl<'a> Builder<'a> {
    pub(super) fn new(
        module: &'a Module,
        target: &'a Description,
        functions: &[CompiledFunction],
        is_position_independent: bool,
    ) -> Self {
        let mut format = format(target);
        if is_position_independent && target.architecture == "mips" {
            format.flags |= MIPS_PIC;
        }
        let mut object = Object::new("the program", format);
        object.add_build_attributes(&target.build_attributes);
        let (symbols, local_names) = Default::default();
        let mut builder = Self { module, target, object, symbols, is_position_independent, local_names };
        functions.iter().for_each(|function| builder.add_function(function));
        module.data.iter().for_each(|(&symbol, data)| builder.add_data(symbol, data));
        if let Some((symbol, table)) = targets::frame_table(module, functions, target) {
            let section = SectionId(builder.object.sections.len());
            builder.add_compiled(".rodata", SectionKind::ReadOnly, &table, section, section);
            builder.define(symbol, SymbolKind::Data, section);
        }
        builder
    }

    pub(super) fn finish(mut self) -> Object {
        for (function, local) in std::mem::take(&mut self.local_names) {
            let id = self.symbol(function);
            self.object.symbols[local.0].definition = self.object.symbols[id.0].definition;
        }
        self.object
    }

    fn add_function(&mut self, function: &CompiledFunction) {
        let code = SectionId(self.object.sections.len());
        let constants = SectionId(code.0 + 1);
        self.add_compiled(".text", SectionKind::Code, &function.code, code, constants);
        if !function.constants.bytes.is_empty() {
            self.add_compiled(".rodata", SectionKind::ReadOnly, &function.constants, code, constants);
        }
        self.define(function.symbol, SymbolKind::Function, code);
        if function.mode_bits == 0 {
            self.object.mark_instructions(code, &function.literal_pools);
        } else {
            let id = self.symbol(function.symbol);
            self.object.symbols[id.0].definition = Definition::InSection(code, function.mode_bits.into());
            self.object.mark_thumb_instructions(code, &function.literal_pools);
        }
    }

    /// `code` and `constants` are the sections that its relocations mean by those names.
    fn add_compiled(
        &mut self,
        name: &str,
        kind: SectionKind,
        compiled: &targets::Section,
        code: SectionId,
        constants: SectionId,
    ) {
        let mut section = Section::new(name, kind, compiled.bytes.clone(), compiled.alignment.into());
        section.relocations.extend(compiled.relocations.iter().map(|relocation| Relocation {
            offset: relocation.offset.into(),
            kind: relocation.kind,
            target: match relocation.target {
                targets::Referent::Symbol(symbol) => Referent::Symbol(self.symbol_for_code(symbol)),
                targets::Referent::Code => Referent::Section(code),
                targets::Referent::Constants => Referent::Section(constants),
            },
            addend: relocation.addend,
        }));
        self.object.add_section(section);
    }

    fn add_data(&mut self, symbol: ir::Symbol, data: &ir::Data) {
        let mut section = if is_zeroed(data) {
            Section::zeroed(".bss", data.size.into(), data.alignment.into())
        } else {
            let (name, kind) = match data.writable {
                true => (".data", SectionKind::Data),
                // A loader fills in the pointers, and then makes it read-only.
                false if self.is_position_independent && !data.pointers.is_empty() => {
                    (".data.rel.ro", SectionKind::Data)
                }
                false => (".rodata", SectionKind::ReadOnly),
            };
            let mut bytes = data.bytes.clone();
            bytes.resize(data.size as usize, 0);
            Section::new(name, kind, bytes, data.alignment.into())
        };
        section.relocations.extend(data.pointers.iter().map(|pointer| Relocation {
            offset: pointer.offset.into(),
            kind: self.target.pointer_relocation,
            target: Referent::Symbol(self.symbol(pointer.target)),
            addend: pointer.addend.into(),
        }));
        let section = self.object.add_section(section);
        self.define(symbol, SymbolKind::Data, section);
    }

    pub(super) fn add_debug_sections(
        &mut self,
        sections: Vec<debuginfo::Section>,
        machine: Option<&'static Machine>,
    ) -> Result<(), Error> {
        let offset_relocation = Machine::find(&self.object.format, machine)?.absolute_32();
        let ids: Vec<_> = sections.iter().map(|section| section.name).zip(self.object.sections.len()..).collect();
        let find = |name| ids.iter().find(|(known, _)| *known == name).expect("only written sections are named").1;
        for debuginfo::Section { name, bytes, relocations, .. } in sections {
            let mut section = Section::new(name, SectionKind::Debug, bytes, 1);
            section.relocations.extend(relocations.iter().map(|relocation| {
                let (kind, target) = match relocation.target {
                    debuginfo::Referent::Symbol(symbol) => (self.target.pointer_relocation, self.first_byte(symbol)),
                    debuginfo::Referent::Section(name) => (offset_relocation, Referent::Section(SectionId(find(name)))),
                };
                Relocation { offset: relocation.offset, kind, target, addend: relocation.addend }
            }));
            self.object.add_section(section);
        }
        Ok(())
    }

    /// Where something starts. For a function with mode bits, that is not the value of its symbol.
    fn first_byte(&mut self, symbol: ir::Symbol) -> Referent {
        let id = self.symbol(symbol);
        match self.object.symbols[id.0] {
            Symbol { kind: SymbolKind::Function, definition: Definition::InSection(code, 1..), .. } => {
                Referent::Section(code)
            }
            _ => Referent::Symbol(id),
        }
    }

    /// Gives a function another name, which only this object sees.
    pub(super) fn add_alias(&mut self, function: ir::Symbol, name: Arc<str>) {
        let id = self.symbol(function);
        let definition = self.object.symbols[id.0].definition;
        self.object.add_symbol(Symbol::new(name, SymbolKind::Function, Binding::Local, definition, 0));
    }

    fn symbol_for_code(&mut self, symbol: ir::Symbol) -> SymbolId {
        let declaration = &self.module.symbols[symbol];
        if !(self.is_position_independent && declaration.exported) {
            return self.symbol(symbol);
        }
        let local =
            || Symbol::new(declaration.name.clone(), SymbolKind::Function, Binding::Local, Definition::Undefined, 0);
        *self.local_names.entry(symbol).or_insert_with(|| self.object.add_symbol(local()))
    }

    /// The object's symbol for one of the module's. It stays undefined until [`Self::define`] places it.
    fn symbol(&mut self, symbol: ir::Symbol) -> SymbolId {
        let name = &self.module.symbols[symbol].name;
        *self.symbols[symbol].get_or_insert_with(|| self.object.add_symbol(Symbol::undefined(name.clone())))
    }

    fn define(&mut self, symbol: ir::Symbol, kind: SymbolKind, section: SectionId) {
        let id = self.symbol(symbol);
        let entry = &mut self.object.symbols[id.0];
        entry.kind = kind;
        entry.binding = if self.module.symbols[symbol].exported { Binding::Global } else { Binding::Local };
        entry.definition = Definition::InSection(section, 0);
        entry.size = self.object.sections[section.0].size;
    }
}
