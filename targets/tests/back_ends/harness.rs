//! Runs a program on a target and in the reference interpreter.
//!
//! A program is IR text that defines `@main()`. Its output is the numbers that it gives to `@report(i64)`.

use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Output};

use cortado_ir::{Completion, Interpreter, Level, Module, Symbol, optimize};
use cortado_linker::{self as linker, Binding, Definition, Format, Object, Section, SectionId, SectionKind, SymbolId};
use cortado_targets::{CompiledFunction, Description, Options, Referent, TARGETS, Target};

use crate::hardware::{assert_aligned, assert_cpu_has_every_instruction};

pub(crate) const LEVELS: [Level; 3] = [Level::None, Level::Speed, Level::Size];

/// Every target with each of its CPUs, or with those whose names contain `$CPU`.
pub(crate) fn targets() -> impl Iterator<Item = Box<dyn Target>> {
    let wanted = std::env::var("CPU").unwrap_or_default();
    let all = TARGETS
        .iter()
        .flat_map(|entry| entry.cpus.iter().map(|cpu| cortado_targets::find(entry.name, Some(cpu)).unwrap()));
    all.filter(move |target| target.description().cpu.contains(&wanted))
}

pub(crate) fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect::<Vec<_>>().join("\n")
}

pub(crate) fn list(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(", ")
}

/// A module, compiled.
pub(crate) struct Build {
    pub(crate) module: Module,
    pub(crate) functions: Vec<CompiledFunction>,
}

pub(crate) fn build(target: &dyn Target, text: &str, level: Level) -> Build {
    let mut module = parse(target, text);
    let mut passes = cortado_ir::Options::new(level);
    passes.vectors = target.capabilities().vectors;
    optimize(&mut module, &passes).unwrap();
    let mut options = Options::default();
    (options.for_size, options.listing, options.verify) = (level == Level::Size, true, true);
    (options.standard_calls, options.instructions) = (level == Level::None, true);
    let functions = cortado_targets::compile(target, &mut module, options).unwrap_or_else(|error| panic!("{error}"));
    for listing in functions.iter().filter_map(|function| function.listing.as_ref()) {
        assert!(!listing.contains("(bad)") && !listing.contains("<illegal>"), "the decoder rejects\n{listing}");
    }
    let (known, Description { cpu, .. }) = (target.mnemonics(), target.description());
    for mnemonic in functions.iter().flat_map(|function| &function.instructions).flat_map(|found| &found.mnemonic) {
        assert!(known.contains(mnemonic), "the {cpu} has no `{mnemonic}`");
    }
    functions.iter().for_each(|function| assert_aligned(target.description(), function));
    Build { module, functions }
}

pub(crate) fn mnemonics(function: &CompiledFunction) -> String {
    let rows = function.listing.as_ref().unwrap().lines().filter_map(|row| row.strip_prefix("    "));
    let words = rows.filter(|row| !row.starts_with([';', '.'])).map(|row| row.split(' ').next().unwrap());
    words.collect::<Vec<_>>().join(" ")
}

fn parse(target: &dyn Target, text: &str) -> Module {
    let module = Module::parse(text, target.description().layout).unwrap_or_else(|error| panic!("{error}"));
    module.check().unwrap_or_else(|error| panic!("{error}"));
    module
}

/// The program, with what makes it a Linux executable.
pub(crate) fn executable(target: &dyn Target, program: &str) -> String {
    let write = target.description().system_calls.write;
    format!(
        "{program}
        func @cortado_syscall(word, word, word, word, word, word, word) -> word leaf
        func @report(number: i64) leaf never_inline {{
            slot buffer size 8 align 8
            address = slot_address buffer
            store.i64 number, address
            written = call @cortado_syscall({write}, 1, address, 8, 0, 0, 0)
            return
        }}
        export func @cortado_main(stack: word) -> i32 {{
            call @main()
            return 42
        }}"
    )
}

pub(crate) fn interpret(target: &dyn Target, program: &str) -> Vec<i64> {
    let module = parse(target, &format!("func @report(i64) leaf\n{program}"));
    let mut reports = Vec::new();
    let mut interpreter = Interpreter::new(&module).unwrap();
    interpreter.fuel = 100_000_000;
    let outcome = interpreter.call(module.find("main").unwrap(), &[], |_, arguments, _| {
        reports.push(arguments[0]);
        Ok(Completion::Return(None))
    });
    outcome.unwrap();
    reports
}

/// Checks that every target, at every level, reports what the interpreter does.
pub(crate) fn assert_agrees(program: &str) {
    for target in targets() {
        let expected = interpret(&*target, program);
        assert!(!expected.is_empty());
        for level in LEVELS {
            let found = run(&*target, &build(&*target, &executable(&*target, program), level));
            let first_wrong = (0..found.len().max(expected.len())).find(|&at| found.get(at) != expected.get(at));
            if let Some(at) = first_wrong {
                let Description { name, cpu, .. } = target.description();
                panic!("{name} ({cpu}) at {level:?}: report {at} is {:x?}, not {:x?}", found.get(at), expected.get(at));
            }
        }
    }
}

pub(crate) fn run(target: &dyn Target, build: &Build) -> Vec<i64> {
    assert_cpu_has_every_instruction(target, &build.functions);
    run_together(target, &[build])
}

pub(crate) fn run_together(target: &dyn Target, builds: &[&Build]) -> Vec<i64> {
    let (description, output) = (target.description(), execute(target, builds));
    let reports: Vec<i64> = output.stdout.chunks(8).map(|bytes| description.layout.read(bytes) as i64).collect();
    assert_eq!(output.status.code(), Some(42), "{} ended after {} reports", description.name, reports.len());
    reports
}

pub(crate) fn execute(target: &dyn Target, builds: &[&Build]) -> Output {
    let description = target.description();
    let objects: Vec<_> = builds.iter().map(|build| object(description, build)).collect();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("program");
    std::fs::write(&path, linker::link(&objects, &Default::default()).unwrap()).unwrap();
    std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o700)).unwrap();
    let launcher = if description.is_native() { &[][..] } else { &description.emulator[..] };
    let output = loop {
        match Command::new("env").args(launcher).arg(&path).current_dir(folder.path()).output().unwrap() {
            // Another test's child holds the file open for writing until it has started its own program.
            output if output.status.code() == Some(126) && output.stderr.ends_with(b"busy\n") => {}
            output => break output,
        }
    };
    assert_ne!(output.status.code(), Some(127), "{launcher:?} is missing: install Debian's qemu-user");
    output
}

fn object(description: &Description, Build { module, functions }: &Build) -> Object {
    let format = Format {
        machine: description.elf_machine,
        is_64_bit: description.layout.word_bytes() == 8,
        is_big_endian: description.layout.endian() == cortado_ir::Endian::Big,
        flags: description.elf_flags,
    };
    let mut object = Object::new("test", format);
    for declaration in module.symbols.values() {
        let (name, kind) = (declaration.name.clone(), linker::SymbolKind::Unknown);
        object.add_symbol(linker::Symbol::new(name, kind, Binding::Global, Definition::Undefined, 0));
    }
    let id = |symbol: Symbol| SymbolId(symbol.as_u32() as usize);
    for function in functions {
        let code = object.sections.len();
        let symbol = &mut object.symbols[id(function.symbol).0];
        symbol.definition = Definition::InSection(SectionId(code), function.mode_bits.into());
        symbol.kind = linker::SymbolKind::Function;
        if !module.symbols[function.symbol].exported {
            symbol.binding = Binding::Local;
        }
        for (kind, part) in [(SectionKind::Code, &function.code), (SectionKind::ReadOnly, &function.constants)] {
            let mut section = Section::new("", kind, part.bytes.clone(), part.alignment.into());
            section.relocations.extend(part.relocations.iter().map(|field| linker::Relocation {
                offset: field.offset.into(),
                kind: field.kind,
                target: match field.target {
                    Referent::Symbol(symbol) => linker::Referent::Symbol(id(symbol)),
                    Referent::Code => linker::Referent::Section(SectionId(code)),
                    Referent::Constants => linker::Referent::Section(SectionId(code + 1)),
                },
                addend: field.addend,
            }));
            object.add_section(section);
        }
    }
    for (&symbol, data) in &module.data {
        let mut bytes = data.bytes.clone();
        bytes.resize(data.size as usize, 0);
        let mut section = Section::new("", SectionKind::Data, bytes, data.alignment.into());
        section.relocations.extend(data.pointers.iter().map(|pointer| linker::Relocation {
            offset: pointer.offset.into(),
            kind: description.pointer_relocation,
            target: linker::Referent::Symbol(id(pointer.target)),
            addend: pointer.addend.into(),
        }));
        object.symbols[id(symbol).0].definition = Definition::InSection(object.add_section(section), 0);
    }
    object
}
