//! Runs Cortado's conformance suite on the back end. `CASES` and `SEED` choose a longer or another run.

use std::process::Command;

use cortado::ir::Module;
use cortado::targets::Target;
use cortado::toolkit::{self, Emit, Options};
use riscv::{MACHINE, RiscV};

fn setting<T: std::str::FromStr>(name: &str, default: T) -> T {
    std::env::var(name).map_or(Ok(default), |text| text.parse()).unwrap_or_else(|_| panic!("{name} is not a number"))
}

fn options() -> Options {
    let mut options = Options::default();
    options.machine = Some(&MACHINE);
    options
}

#[test]
fn the_suite_passes_and_covers_every_instruction() {
    let outcome = toolkit::suite(&RiscV::linux(), options()).run(setting("SEED", 1), setting("CASES", 100));
    let instructions = outcome.unwrap_or_else(|error| panic!("{error}")).instructions;
    assert!(instructions.missed().is_empty() && instructions.unlisted().is_empty(), "{instructions}");
}

/// The suite starts no thread, and ends by a system call of its own.
#[test]
fn a_clone_gets_its_argument_and_the_process_its_status() {
    let text = r#"
        func @cortado_syscall(word, word, word, word, word, word, word) -> word leaf
        func @cortado_clone(word, word, word, word, word) -> word
        data @stack size 4096 writable {
        }
        data @greeting {
            bytes "6869"
        }
        func @child(text: word) {
            written = call @cortado_syscall(64, 1, text, 2, 0, 0, 0)
            return
        }
        export func @cortado_main(stack: word) -> i32 {
            top = address.word @stack+4096
            id = call @cortado_clone(17, top, 0, @child, @greeting)
            is_parent = compare greater id, 0
            status = select is_parent, 42, 1
            return status
        }"#;
    let (target, folder) = (RiscV::linux(), tempfile::tempdir().unwrap());
    let module = Module::parse(text, target.description().layout).unwrap();
    let executable = toolkit::build(module, &target, Emit::Executable, &options()).unwrap();
    cortado::replace_file(&folder.path().join("program"), &executable.bytes, true).unwrap();
    let output = Command::new("qemu-riscv32").arg(folder.path().join("program")).output();
    let output = output.expect("install the Debian package qemu-user");
    assert_eq!((output.status.code(), &*output.stdout), (Some(42), &b"hi"[..]));
}
