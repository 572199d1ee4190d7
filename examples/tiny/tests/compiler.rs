//! Uses the compiler with no JDK, and runs and debugs what it makes.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::{env, fs, thread};

use cortado::targets::{self, TARGETS};
use tempfile::TempDir;

const COLLATZ: &str = include_str!("../collatz.tiny");

/// Cargo, on this package alone. In a build of the whole workspace, `cortado` would have its default features.
fn cargo(arguments: &[&str]) -> String {
    let tools = tempfile::tempdir().unwrap();
    for tool in ["rustc", "cc", "ld"] {
        let path = env::var_os("PATH").unwrap();
        let found = env::split_paths(&path).map(|folder| folder.join(tool)).find(|file| file.exists());
        symlink(found.expect("install the Debian package gcc"), tools.path().join(tool)).unwrap();
    }
    let mut cargo = Command::new(env!("CARGO"));
    cargo.arg(arguments[0]).args(["--package", "tiny", "--frozen"]).args(&arguments[1..]);
    cargo.env("PATH", tools.path()).env_remove("JAVA_HOME");
    let output = cargo.env("CARGO_TARGET_DIR", target_folder()).output().unwrap();
    assert!(output.status.success(), "{}", text(&output.stderr));
    text(&output.stdout)
}

fn target_folder() -> &'static Path {
    Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap()
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// Compiles `source` to the file `program` in a new folder, with no PATH at all.
fn compile(source: &str, flags: &[&str], target: &str) -> (TempDir, Output) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("test.tiny"), source).unwrap();
    let mut compiler = Command::new(env!("CARGO_BIN_EXE_tiny"));
    let output = compiler.args(flags).args(["test.tiny", "program", target]).env_clear().current_dir(&folder).output();
    (folder, output.unwrap())
}

/// The program, and a command for QEMU that lacks only its name.
fn prepare(source: &str, flags: &[&str], target: &str) -> (TempDir, Command) {
    let (folder, output) = compile(source, flags, target);
    assert!(output.status.success(), "{target}: {}", text(&output.stderr));
    let words = targets::find(target, None).unwrap().description().emulator.clone();
    let mut emulator = Command::new(words[0]);
    emulator.args(&words[1..]).current_dir(&folder);
    (folder, emulator)
}

fn assert_runs(source: &str, status: i32, stdout: &str, stderr: &str) {
    for target in TARGETS {
        for flags in [&[][..], &["-O"]] {
            let (_folder, mut emulator) = prepare(source, flags, target.name);
            let output = emulator.arg("program").output().expect("install the Debian package qemu-user");
            let actual = (output.status.code(), &*text(&output.stdout), &*text(&output.stderr));
            assert_eq!(actual, (Some(status), stdout, stderr), "{} {flags:?}", target.name);
        }
    }
}

#[test]
fn nothing_of_java_is_built() {
    let tree = cargo(&["tree", "--edges", "normal,build"]);
    assert!(tree.contains("cortado-targets"), "{tree}");
    for unwanted in ["cortado-classfile", "cortado-frontend", "cortado-runtime", "clap"] {
        assert!(!tree.contains(unwanted), "{tree}");
    }
}

#[test]
#[ignore = "it compiles the toolkit a second time"]
fn it_builds_and_runs_with_no_jdk_on_the_path() {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("collatz");
    cargo(&["run", "--", "collatz.tiny", program.to_str().unwrap()]);
    assert_eq!(text(&Command::new(program).output().unwrap().stdout), "871\n178\n");
}

#[test]
fn the_sample_runs_on_every_target() {
    assert_runs(COLLATZ, 0, "871\n178\n", "");
}

#[test]
fn arithmetic_scopes_and_recursion_follow_the_rules() {
    let source = "
        function factorial(n) { if n <= 1 { return 1; print 9; } return n * factorial(n - 1); }
        function nothing() {}
        function main() {
            print factorial(20);
            print 10 - 3 - 2 * -(1 + 1);
            print -7 / 2; print -7 % 2; print (1 < 2) + (2 >= 3);
            print 9223372036854775807 + 1;
            let x = 1;
            if x { let x = 2; x = x + 1; print x; }
            print x + nothing();
        }";
    assert_runs(source, 0, "2432902008176640000\n11\n-3\n-1\n1\n-9223372036854775808\n3\n1\n", "");
}

#[test]
fn division_by_zero_names_its_line() {
    assert_runs("function main() {\n print 1;\n print 1 / 0;\n}", 1, "1\n", "division by zero on line 3\n");
}

#[test]
fn a_mistake_names_its_line() {
    let deep = format!("function main() {{ print {}", "(".repeat(100_000));
    for (source, message) in [
        ("function main() {\n print x;\n}", "2: `x` is not a variable"),
        ("function main() {\n if 1 { let x = 1; }\n x = 2;\n}", "3: `x` is not a variable"),
        ("function main() {\n\n f();\n}", "3: `f` is not a function"),
        ("function main() {\n f(1);\n}\nfunction f() {}", "2: `f` takes another number of arguments"),
        ("function main() {\n print 1\n}", "3: `}` is where `;` should be"),
        ("function main() {\n print 1 ^ 2;", "2: '^' is not part of the language"),
        ("function main() {\n print 1;", "2: the end of the file is where an expression should be"),
        ("function main() { print 99999999999999999999; }", "1: `99999999999999999999` is not a 64-bit integer"),
        ("function main() {}\nfunction main() {}", "2: `main` is defined twice"),
        ("function main(x) {}", "1: `main` must have no parameters"),
        ("function f(x, x) {}", "1: `x` is a parameter twice"),
        ("", "1: there is no function `main`"),
        (&deep, "1: `(` is nested too deeply"),
    ] {
        let (folder, output) = compile(source, &[], TARGETS[0].name);
        assert_eq!((output.status.code(), text(&output.stderr)), (Some(1), format!("error: test.tiny:{message}\n")));
        assert!(!folder.path().join("program").exists());
    }
}

#[test]
fn gdb_stops_on_a_line_and_shows_the_caller() {
    for target in TARGETS {
        let (folder, mut emulator) = prepare(COLLATZ, &[], target.name);
        let emulator = emulator.args(["-g", "./socket", "program"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        let mut emulator = emulator.expect("install the Debian package qemu-user");
        while !folder.path().join("socket").exists() && emulator.try_wait().unwrap().is_none() {
            thread::sleep(std::time::Duration::from_millis(10));
        }
        let script = ["set print address off", "target remote ./socket", "break test.tiny:22", "continue", "backtrace"];
        let mut gdb = Command::new("gdb-multiarch");
        gdb.args(["-nx", "-batch", "program"]).args(script.iter().flat_map(|line| ["-ex", line])).current_dir(&folder);
        let output = gdb.output();
        emulator.kill().unwrap();
        emulator.wait().unwrap();
        let output = output.expect("install the Debian package gdb-multiarch");
        let transcript = text(&[output.stdout, output.stderr].concat());
        let expected = "22\t            n = 3 * n + 1;\n#0  steps () at test.tiny:22\n#1  main () at test.tiny:7\n";
        assert!(transcript.contains(expected), "{}: {transcript}", target.name);
    }
}
