//! Builds text IR through the library, and hands the results to QEMU, GNU ld and gdb.

mod support;

use std::path::Path;
use std::process::{Command, Output, Stdio};

use cortado::toolkit::{self, Emit, Options};
use cortado::{Error, ir, replace_file, targets};
use support::{TARGETS, echo_program};

fn build(text: &str, target: &str, emit: Emit, options: &Options) -> Result<Vec<u8>, Error> {
    let target = targets::find(target, None)?;
    let module = ir::Module::parse(text, target.description().layout).unwrap();
    Ok(toolkit::build(module, &*target, emit, options)?.bytes)
}

fn with_debug_info() -> Options {
    let mut options = Options::default();
    options.debug_info = true;
    options.passes.check = true;
    options
}

fn emulator(target: &str) -> Command {
    let words = targets::find(target, None).unwrap().description().emulator.clone();
    let mut command = Command::new(words[0]);
    command.args(&words[1..]).stdin(Stdio::null());
    command
}

fn run(package: &str, command: &mut Command) -> Output {
    command.output().unwrap_or_else(|_| panic!("install the Debian package {package}"))
}

fn assert_echoes(target: &str, program: &Path) {
    let output = run("qemu-user", emulator(target).arg(program).args(["xyz", "second"]));
    assert_eq!((output.status.code(), &*output.stdout), (Some(3), &b"hi x"[..]), "{target}");
}

#[test]
fn an_executable_runs_and_its_zeroed_data_takes_no_room() {
    let folder = tempfile::tempdir().unwrap();
    for target in TARGETS {
        let bytes = build(&echo_program(target), target, Emit::Executable, &Options::default()).unwrap();
        assert!(bytes.len() < 2000, "{} bytes", bytes.len());
        replace_file(&folder.path().join(target), &bytes, true).unwrap();
        assert_echoes(target, &folder.path().join(target));
    }
}

#[test]
fn gnu_ld_links_an_object_without_complaint() {
    let folder = tempfile::tempdir().unwrap();
    for (target, package) in TARGETS.into_iter().zip(["binutils", "binutils-powerpc-linux-gnu"]) {
        let (object, program) = (folder.path().join("echo.o"), folder.path().join(target));
        replace_file(&object, &build(&echo_program(target), target, Emit::Object, &with_debug_info()).unwrap(), false)
            .unwrap();
        let output = run(package, Command::new(format!("{target}-gnu-ld")).arg(&object).arg("-o").arg(&program));
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
        assert_echoes(target, &program);
    }
}

#[test]
fn gdb_stops_at_a_line_and_finds_the_callers() {
    for target in TARGETS {
        let folder = tempfile::tempdir().unwrap();
        let (program, socket) = (folder.path().join("echo"), folder.path().join("socket"));
        let bytes = build(&echo_program(target), target, Emit::Executable, &with_debug_info()).unwrap();
        replace_file(&program, &bytes, true).unwrap();
        let mut emulator = emulator(target);
        let emulator = emulator.arg("-g").args([&socket, &program]).arg("x").stdout(Stdio::null()).spawn();
        let mut emulator = emulator.expect("install the Debian package qemu-user");
        while !socket.exists() && emulator.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        let script =
            format!("set print address off\ntarget remote {}\nbreak put.src:7\nc\nc\nbt\nc\nc\n", socket.display());
        std::fs::write(folder.path().join("script"), script).unwrap();
        let mut gdb = Command::new("gdb-multiarch");
        let output = run("gdb-multiarch", gdb.args(["-nx", "-batch", "-x", "script", "echo"]).current_dir(&folder));
        emulator.kill().unwrap();
        emulator.wait().unwrap();
        let transcript = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        let expected = "#0  demo::put () at demo/put.src:7\n#1  demo::main () at demo/echo.src:4\n#2  _start ()\n\n";
        assert!(transcript.contains(expected), "{target}: {transcript}");
    }
}

#[test]
fn the_ir_that_is_emitted_builds_the_same_executable() {
    for target in TARGETS {
        let mut options = Options::default();
        options.passes.level = ir::Level::None;
        let text = String::from_utf8(build(&echo_program(target), target, Emit::Ir, &options).unwrap()).unwrap();
        let [first, second] = [echo_program(target), text].map(|text| build(&text, target, Emit::Executable, &options));
        assert_eq!(first.unwrap(), second.unwrap());
    }
}

#[test]
fn an_executable_needs_an_entry_point_and_every_callee() {
    let error = |text| build(text, TARGETS[0], Emit::Executable, &Options::default()).unwrap_err().to_string();
    assert!(error("export func @f() {\n return\n}").starts_with("the program has no entry point\nhelp: export"));
    assert_eq!(
        error("func @gone()\nexport func @cortado_main(stack: word) {\n call @gone()\n return\n}"),
        "symbol `gone` is not defined\n  needed by     cortado_main (the program)"
    );
}
