//! ELF files, as goblin reads them and GNU ld links them.

use std::collections::HashMap;
use std::fs;

use cortado::conformance::Suite;
use cortado::ir::{Endian, Module};
use cortado::targets::{CompiledFunction, Description};
use cortado::toolkit::{self, Options};
use goblin::elf::header::{ET_EXEC, ET_REL};
use goblin::elf::program_header::PT_LOAD;
use goblin::elf::{Elf, Sym};

use crate::gnu::Toolchain;
use crate::{all_targets, seed, title};

fn parse<'a>(file: &'a [u8], kind: u16, target: &Description) -> (Elf<'a>, HashMap<&'a str, Sym>) {
    let elf = Elf::parse(file).unwrap();
    let (header, layout) = (&elf.header, target.layout);
    assert_eq!((header.e_type, header.e_machine, header.e_flags), (kind, target.elf_machine, target.elf_flags));
    assert_eq!((elf.is_64, elf.little_endian), (layout.word_bytes() == 8, layout.endian() == Endian::Little));
    let symbols = elf.syms.iter().map(|symbol| (elf.strtab.get_at(symbol.st_name).unwrap(), symbol)).collect();
    (elf, symbols)
}

/// Checks that `bytes` are the function's code, but for the fields that a linker fills.
fn assert_has_code(bytes: &[u8], symbol: &Sym, function: &CompiledFunction) {
    assert!(symbol.is_function() && symbol.st_value % u64::from(function.code.alignment) == function.mode_bits.into());
    let (mut found, code) = (bytes[..symbol.st_size as usize].to_vec(), &function.code);
    for field in code.relocations.iter().map(|field| field.offset as usize) {
        let field = field..code.bytes.len().min(field + 4);
        found[field.clone()].copy_from_slice(&code.bytes[field]);
    }
    assert!(found == code.bytes);
}

pub(crate) fn judge_object(file: &[u8], module: &Module, functions: &[CompiledFunction], target: &Description) {
    let (elf, symbols) = parse(file, ET_REL, target);
    let tables = elf.shdr_relocs.iter().map(|(index, table)| (elf.section_headers[*index].sh_info as usize, table));
    let tables: HashMap<_, _> = tables.collect();
    for function in functions {
        let symbol = &symbols[&*module.symbols[function.symbol].name];
        assert_has_code(&file[elf.section_headers[symbol.st_shndx].file_range().unwrap()], symbol, function);
        let found = tables.get(&symbol.st_shndx).into_iter().flat_map(|table| table.iter());
        let mut found: Vec<_> = found.map(|field| (field.r_offset as u32, field.r_type)).collect();
        found.sort_unstable();
        assert!(found.into_iter().eq(function.code.relocations.iter().map(|field| (field.offset, field.kind))));
    }
}

pub(crate) fn judge_executable(file: &[u8], module: &Module, functions: &[CompiledFunction], target: &Description) {
    let (elf, symbols) = parse(file, ET_EXEC, target);
    assert_eq!(elf.entry, symbols["_start"].st_value);
    let segment = |symbol: &Sym| {
        let mut loaded = elf.program_headers.iter().filter(|segment| segment.p_type == PT_LOAD);
        loaded.find(|segment| segment.vm_range().contains(&(symbol.st_value as usize))).unwrap()
    };
    // The linker drops what nothing refers to.
    let kept = |symbol| symbols.get(&*module.symbols[symbol].name);
    for (symbol, function) in functions.iter().filter_map(|function| Some((kept(function.symbol)?, function))) {
        let segment = segment(symbol);
        assert!(segment.is_executable() && !segment.is_write());
        let start = symbol.st_value - u64::from(function.mode_bits) - segment.p_vaddr + segment.p_offset;
        assert_has_code(&file[start as usize..], symbol, function);
    }
    for (symbol, data) in module.data.iter().filter_map(|(&symbol, data)| Some((kept(symbol)?, data))) {
        assert!(symbol.st_value.is_multiple_of(data.alignment.into()) && symbol.st_size == data.size.into());
        assert!(data.size == 0 || segment(symbol).is_write() == data.writable);
    }
}

#[test]
fn the_suite_passes_when_gnu_ld_links_it() {
    for target in all_targets() {
        let link = |module: &Module, functions: &[CompiledFunction], target: &Description| {
            let (folder, mut options) = (tempfile::tempdir().unwrap(), Options::default());
            options.debug_info = true;
            let object = toolkit::pack(module, functions, target, &options)?.write()?;
            fs::write(folder.path().join("cases.o"), object).unwrap();
            Ok::<_, cortado::Error>(Toolchain::of(target).link(folder.path(), &["cases.o"]))
        };
        let outcome = Suite::new(&*target, link).run(seed(&*target) + 1, 20);
        outcome.unwrap_or_else(|error| panic!("{}: {error}", title(&*target)));
    }
}
