//! The commands and the options that do not depend on Java.

use std::fs::{self, File};
use std::process::Command;

use crate::project::{Outcome, Project};
use crate::support::{TARGETS, echo_program};

fn gcd() -> Project {
    Project::new(&[("gcd.cir", include_str!("../../examples/gcd.cir"))])
}

#[test]
fn run_passes_on_arguments_streams_and_status_and_leaves_no_file() {
    for target in TARGETS {
        let project = Project::new(&[("echo.cir", &echo_program(target)), ("input", "typed")]);
        fs::create_dir(project.path("temporary")).unwrap();
        let mut command = project.command(&format!("run --target {target} echo.cir -- -cp two three"));
        command.env("TMPDIR", project.path("temporary")).stdin(File::open(project.path("input")).unwrap());
        let outcome = Outcome::of(&mut command);
        assert_eq!((outcome.status, &*outcome.stdout, &*outcome.stderr), (Some(4), "hi -typed", ""));
        assert_eq!(fs::read_dir(project.path("temporary")).unwrap().count(), 0);
    }
}

#[test]
fn every_target_and_level_gives_the_same_answer() {
    for target in TARGETS {
        for level in ["-O0", "-O2", "-Os"] {
            let outcome = gcd().cortado(&format!("run --target {target}-gnu {level} --verify-ir gcd.cir"));
            assert_eq!(outcome.status, Some(21), "{outcome:?}");
        }
    }
}

#[test]
fn build_writes_an_executable_through_a_symbolic_link() {
    let project = gcd();
    project.write("real", "old");
    std::os::unix::fs::symlink("real", project.path("link")).unwrap();
    assert_eq!(project.cortado("build gcd.cir -o link").success(), "");
    assert!(project.path("link").is_symlink());
    assert_eq!(Outcome::of(&mut Command::new(project.path("real"))).status, Some(21));
}

#[test]
fn debug_information_is_added_by_g_and_stripped_by_s() {
    let project = Project::new(&[("echo.cir", &echo_program(TARGETS[0]))]);
    let contents = |flags: &str| {
        project.cortado(&format!("build --target {} {flags} echo.cir", TARGETS[0])).success();
        let file = String::from_utf8_lossy(&project.read("a.out")).into_owned();
        (file.contains("cortado_main"), file.contains(".debug_line"))
    };
    assert_eq!(["-O2", "-g", "-g -s"].map(contents), [(true, false), (true, true), (false, false)]);
}

#[test]
fn text_is_emitted_to_standard_output_and_objects_to_a_file() {
    let project = gcd();
    assert!(project.cortado("build -O0 --emit ir gcd.cir").success().contains("remainder_unsigned"));
    assert!(project.cortado("build -O0 --emit asm --target powerpc-linux gcd.cir").success().contains("divwu"));
    project.cortado("build --emit obj --target powerpc-linux gcd.cir").success();
    assert_eq!(project.read("a.o")[16..20], [0, 1, 0, 20], "a big-endian ET_REL for EM_PPC");
}

#[test]
fn passes_can_be_dumped_and_timed() {
    let report = gcd().cortado("build -O0 gcd.cir --dump-after expand-checks --dump-filter gcd --time-passes").stderr;
    assert!(report.contains("; after expand-checks\nfunc @gcd") && !report.contains("func @cortado_main"), "{report}");
    assert!(report.contains(" ms  code generation\n") && report.contains(" ms  expand-checks\n"), "{report}");
}

#[test]
fn targets_lists_names_and_cpus() {
    let list = gcd().cortado("targets").success();
    assert!(TARGETS.iter().all(|target| list.contains(target)) && list.contains("CPUs          750"), "{list}");
}
