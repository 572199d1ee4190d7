//! Position-independent code, before the conformance suite, and as GNU ld links it for the system's loader.

use std::fs;
use std::path::Path;
use std::process::Command;

use cortado::conformance::Suite;
use cortado::ir::{Level, Module};
use cortado::targets::{self, CompiledFunction, Description, TARGETS, Target};
use cortado::toolkit::{self, Emit, Options};
use goblin::elf::Elf;

use crate::gnu::Toolchain;
use crate::{all_targets, decoders, seed, title};

const LIBRARY: &str = include_str!("position_independence/library.cir");
const HOST: &str = include_str!("position_independence/host.c");
const EXPECTED: &str = "sum 117.75, counter 6, word two, same 1, stretched";

fn options(level: Level) -> Options {
    let mut options = Options::default();
    (options.position_independent, options.debug_info, options.passes.level) = (true, true, level);
    options
}

#[test]
fn every_cpu_passes_the_suite() {
    let link = |module: &Module, functions: &[CompiledFunction], target: &Description| {
        decoders::judge(functions, target)?;
        let mut options = Options::default();
        options.position_independent = true;
        let object = toolkit::pack(module, functions, target, &options);
        object.and_then(|object| toolkit::link(&[object], &options)).map_err(|error| error.to_string())
    };
    for target in all_targets() {
        let outcome = Suite::new(&*target, link).with_position_independence(true).run(seed(&*target), 6);
        let coverage = outcome.unwrap_or_else(|error| panic!("{}: {error}", title(&*target)));
        assert!(coverage.instructions.unlisted().is_empty(), "{}: {}", title(&*target), coverage.instructions);
    }
}

/// `stretch(x)` adds one to a word `stores` times over, unless `x` is zero. That puts a branch and calls out of reach.
fn library(stores: u32) -> String {
    let steps = (0..stores / 4).map(|step| {
        format!("    a{step} = load.i32 place volatile\n    b{step} = add a{step}, 4\n    store.i32 b{step}, place volatile\n")
    });
    let steps: String = steps.collect();
    format!(
        "{LIBRARY}\nexport func @stretch(x: i32, place: word) {{\n    branch x, work, done\nwork:\n{steps}    jump done\ndone:\n    return\n}}\n"
    )
}

fn link_and_run(target: &dyn Target, level: Level, stores: u32) {
    let (description, folder) = (target.description(), tempfile::tempdir().unwrap());
    let (folder, tools) = (folder.path(), Toolchain::of(description));
    let module = Module::parse(
        &library(stores).replace("WORD", &description.layout.word_bytes().to_string()),
        description.layout,
    )
    .unwrap();
    let object = toolkit::build(module, target, Emit::Object, &options(level)).unwrap().bytes;
    fs::write(folder.join("library.o"), object).unwrap();
    fs::write(folder.join("host.c"), HOST).unwrap();
    tools.run("gcc", folder, &["-c", "-fPIE", "host.c"]);
    tools.run("gcc", folder, &["-shared", "-Wl,-z,text", "library.o", "-o", "library.so"]);
    tools.run("gcc", folder, &["-pie", "-Wl,-z,text", "host.o", "library.o", "-o", "whole"]);
    tools.run("gcc", folder, &["-pie", "host.o", "./library.so", "-o", "user"]);
    for file in ["library.so", "whole"] {
        let bytes = fs::read(folder.join(file)).unwrap();
        assert!(!Elf::parse(&bytes).unwrap().dynamic.unwrap().info.textrel, "{}: {file}", title(target));
    }
    for program in ["./whole", "./user"] {
        let expected = format!("{EXPECTED} {stores}\n");
        assert_eq!(run(description, &tools, folder, program), expected, "{}: {program} at {level:?}", title(target));
    }
}

fn run(target: &Description, tools: &Toolchain, folder: &Path, program: &str) -> String {
    let mut command =
        Command::new(if target.architecture == std::env::consts::ARCH { "env" } else { target.emulator[0] });
    if target.architecture != std::env::consts::ARCH {
        command.arg("-L").arg(tools.system_root());
    }
    let output = command.arg(program).current_dir(folder).output().expect("install the Debian package qemu-user");
    assert!(output.status.success(), "{}: {program}: {output:?}", target.name);
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn gnu_ld_makes_shared_objects_and_executables_that_run_anywhere() {
    for entry in TARGETS {
        link_and_run(&*targets::find(entry.name, None).unwrap(), Level::Speed, 4);
    }
    // That is Thumb-2.
    link_and_run(&*targets::find("armv7-linux", None).unwrap(), Level::Size, 4);
}

#[test]
fn mips_code_reaches_beyond_its_branches() {
    link_and_run(&*targets::find("mips-linux", None).unwrap(), Level::None, 48_000);
}
