//! `cortado conform`.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::project::{Outcome, Project};

const CASE: &str = "; run: 3, 0x40000000\nfunc @main(x: i32, y: f32) -> i32 {\n    z = add x, 1\n    return z\n}\n";

/// Runs `cortado` with only `sh` on the PATH, and what the project has in `bin`.
fn with_own_path(project: &Project, arguments: &str) -> Outcome {
    fs::create_dir_all(project.path("bin")).unwrap();
    _ = symlink("/bin/sh", project.path("bin/sh"));
    Outcome::of(project.command(arguments).env("PATH", project.path("bin")))
}

#[test]
fn a_seed_repeats_a_run_and_its_coverage() {
    let project = Project::new(&[]);
    let run = || project.cortado("conform --target mips-linux --soft-float --cases 5 --seed 9 --coverage").success();
    let (first, second) = (run(), run());
    assert!(first.starts_with("mips-linux (24kf), seed 9\n5 cases pass in "), "{first}");
    assert!(first.contains("covered") && first.contains("addiu") && !first.contains("add.d"), "{first}");
    assert_eq!(first.split_once(" s: ").unwrap().1, second.split_once(" s: ").unwrap().1);
}

#[test]
fn a_saved_case_passes_however_it_was_saved() {
    let windows = format!("\u{feff}{}", CASE.replace('\n', "\r\n"));
    let project = Project::new(&[("plain.cir", CASE), ("windows.cir", &windows)]);
    let output = project.cortado("conform --target armv7-linux plain.cir windows.cir").success();
    assert_eq!(output, "plain.cir passes on armv7-linux\nwindows.cir passes on armv7-linux\n");
}

#[test]
fn a_bad_case_is_explained() {
    let project = Project::new(&[("typo.cir", &CASE.replace("add", "sum")), ("idle.cir", &CASE.replace("run", "go"))]);
    project.cortado("conform typo.cir").assert_fails(1, &["typo.cir", "3:9", "z = sum x, 1"]);
    project.cortado("conform idle.cir").assert_fails(1, &["idle.cir", "no `; run:` line"]);
    project.cortado("conform gone.cir").assert_fails(1, &["gone.cir"]);
}

#[test]
fn a_missing_emulator_is_named() {
    let project = Project::new(&[("case.cir", CASE)]);
    with_own_path(&project, "conform --target powerpc-linux case.cir").assert_fails(1, &["qemu-ppc", "qemu-user"]);
}

#[test]
fn a_failure_is_saved_with_the_command_that_repeats_it() {
    let project = Project::new(&[("bin/qemu-ppc", "#!/bin/sh\nexit 3\n")]);
    fs::set_permissions(project.path("bin/qemu-ppc"), fs::Permissions::from_mode(0o755)).unwrap();
    let random = "conform --target powerpc-linux --cases 1 --seed 4";
    let Outcome { status, stderr, .. } = with_own_path(&project, random);
    let repeat = "conform --target powerpc-linux --cpu 750 powerpc-linux-4.cir";
    assert!(status == Some(1) && stderr.contains(&format!("`cortado {repeat}`")), "{stderr}");
    with_own_path(&project, repeat).assert_fails(1, &["fails on powerpc-linux", "exit status: 3"]);
    project.cortado(repeat).success();

    let unsaved = with_own_path(&project, &format!("{random} -o bin/qemu-ppc/case.cir"));
    assert!(unsaved.status == Some(1) && unsaved.stdout.contains("func @main"), "{unsaved:?}");
}
