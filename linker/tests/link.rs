//! Links objects that are built in memory.

use cortado_linker::*;
use goblin::elf::Elf;

const POWERPC: Format = Format { machine: 20, is_64_bit: false, is_big_endian: true, flags: 0 };
const X86_64: Format = Format { machine: 62, is_64_bit: true, is_big_endian: false, flags: 0 };
const R_PPC_REL24: u32 = 10;
const BRANCH_AND_LINK: u32 = 0x4800_0001;

/// Adds a global function that is one call of `callee`.
fn add_caller(object: &mut Object, name: &str, callee: &str) {
    let target = Referent::Symbol(object.add_symbol(Symbol::undefined(callee)));
    let mut code = Section::new(format!(".text.{name}"), SectionKind::Code, BRANCH_AND_LINK.to_be_bytes().into(), 4);
    code.relocations.push(Relocation { offset: 0, kind: R_PPC_REL24, target, addend: 0 });
    let at = Definition::InSection(object.add_section(code), 0);
    object.add_symbol(Symbol::new(name, SymbolKind::Function, Binding::Global, at, 4));
}

fn caller(file: &str, name: &str, callee: &str) -> Object {
    let mut object = Object::new(file, POWERPC);
    add_caller(&mut object, name, callee);
    object
}

fn error(objects: &[Object]) -> String {
    link(objects, &Options::default()).unwrap_err().to_string()
}

#[test]
fn an_undefined_symbol_is_named_with_its_user() {
    assert_eq!(error(&[caller("a.o", "_start", "gone")]), "symbol `gone` is not defined\n  needed by     _start (a.o)");
}

#[test]
fn a_duplicate_symbol_is_named_with_both_objects() {
    assert_eq!(
        error(&[caller("a.o", "_start", "_start"), caller("b.o", "_start", "_start")]),
        "symbol `_start` is defined twice\n  first in      a.o\n  again in      b.o"
    );
}

#[test]
fn a_missing_entry_point_or_a_foreign_object_is_refused() {
    assert_eq!(error(&[caller("a.o", "f", "f")]), "the entry point `_start` is not defined");
    let mixed = [caller("a.o", "_start", "_start"), Object::new("b.o", X86_64)];
    assert_eq!(
        error(&mixed),
        "cannot use `b.o`: its machine is not that of `a.o`\n  it is for     64-bit little-endian x86\n  \
         and not for   32-bit big-endian PowerPC"
    );
}

#[test]
fn mips_objects_mix_across_releases_but_not_across_abis() {
    let flags = |all: [u32; 2]| {
        let mut objects = all.map(|flags| Object::new("a.o", Format { machine: 8, flags, ..POWERPC }));
        let code = objects[0].add_section(Section::new(".text", SectionKind::Code, vec![0; 4], 4));
        let at = Definition::InSection(code, 0);
        objects[0].add_symbol(Symbol::new("_start", SymbolKind::Function, Binding::Global, at, 4));
        let file = link(&objects, &Options::default()).map_err(|error| error.to_string())?;
        Ok::<_, String>(Elf::parse(&file).unwrap().header.e_flags)
    };
    assert_eq!(flags([0x5000_1005, 0x7000_1000]), Ok(0x7000_1001));
    assert_eq!(flags([0x7000_1007, 0x1000_1005]), Ok(0x7000_1005));
    // The NaN of 2008, and release 6.
    for other in [0x7000_1405, 0x9000_1005] {
        assert!(flags([0x7000_1005, other]).unwrap_err().contains("does not mix"));
    }
}

#[test]
fn a_call_reaches_exactly_as_far_as_its_field() {
    let call = |distance: i64| {
        let mut object = caller("a.o", "_start", "_start");
        object.sections[0].relocations[0].addend = distance;
        let file = link(&[object], &Options::default()).map_err(|error| error.to_string())?;
        let code = Elf::parse(&file).unwrap().section_headers[1].file_range().unwrap();
        Ok::<_, String>(u32::from_be_bytes(file[code].try_into().unwrap()))
    };
    assert_eq!(call((1 << 25) - 4), Ok(0x49ff_fffd));
    assert_eq!(call(-1 << 25), Ok(0x4a00_0001));
    assert!(call(1 << 25).unwrap_err().contains("R_PPC_REL24 holds -33554432 to 33554431, and 33554432 is out"));
    assert!(call((-1 << 25) - 4).is_err());
    assert!(call(2).unwrap_err().contains("needs a multiple of 4"));
}

#[test]
fn more_sections_than_an_elf_header_can_count_survive_a_file_and_keep_their_order() {
    const COUNT: usize = 40_000;
    let mut object = caller("big.o", "_start", &format!("f{}", COUNT - 1));
    (0..COUNT).for_each(|number| add_caller(&mut object, &format!("f{number}"), &format!("f{}", number.max(1) - 1)));
    let object = Object::read("big.o", &object.write().unwrap()).unwrap();
    let file = link(&[object], &Options::default()).unwrap();
    let elf = Elf::parse(&file).unwrap();
    let addresses: Vec<_> = elf.syms.iter().skip(1).map(|symbol| symbol.st_value).collect();
    assert_eq!(addresses, Vec::from_iter((0..=COUNT as u64).map(|number| elf.entry + 4 * number)));
}

#[test]
fn a_program_that_overflows_the_address_space_is_refused() {
    let mut object = caller("a.o", "_start", "huge");
    let at = Definition::InSection(object.add_section(Section::zeroed(".bss", 0xffff_0000, 4)), 0);
    object.add_symbol(Symbol::new("huge", SymbolKind::Data, Binding::Global, at, 0));
    assert_eq!(link(&[object], &Options::default()), Err(Error::TooLarge));
}
