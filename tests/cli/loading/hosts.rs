//! Programs that are written to load classes.

use std::fs::{self, File};
use std::path::Path;

use cortado::targets::{TARGETS, host_name};

use super::{ROOT, build, compile, is_thorough, sources_in};
use crate::project::{Outcome, Project, main_class};

const MODES: [&str; 2] = ["interpreter", "jit"];

/// A project for a folder whose first source is the host.
fn project_of(folder: &str) -> Project {
    let (project, sources) = (Project::new(&[]), sources_in(folder));
    compile(&project, &sources[..1], &sources[1..]);
    project
}

#[test]
fn a_class_from_a_folder_or_a_jar_overrides_a_compiled_method_and_goes_with_its_loader() {
    let project = project_of("conformance/loading/plugin");
    project.jdk_tool("jar", "cf loaded.jar -C loaded .");
    let native = host_name();
    let mut builds = vec![(&*native, MODES[0], "java.lang.String,java.lang.StringBuilder")];
    if is_thorough() {
        builds = TARGETS.iter().flat_map(|target| MODES.map(|mode| (target.name, mode, "java.lang.*"))).collect();
    }
    for (target, mode, library) in builds {
        let host = build(&project, target, &format!("-Os --with {mode} --keep Host** --keep {library}"));
        for path in ["loaded", "loaded.jar"] {
            let printed = Outcome::of(host().args([path, "Reverse"])).success();
            assert_eq!(printed, "hello\nolleh!\nunloaded\n", "{target} {mode} {path}");
        }
        let refusal = Outcome::of(host().args(["loaded", "Needy"])).stderr;
        assert!(refusal.contains("--keep 'java.io.File'"), "{target} {mode}: {refusal}");
    }
}

#[test]
fn compiled_and_loaded_classes_work_together_as_on_the_jvm() {
    let (project, folder) = (Project::new(&[]), "conformance/loading/semantics");
    compile(&project, &sources_in(&format!("{folder}/host")), &sources_in(&format!("{folder}/loaded")));
    let source = fs::read_to_string(Path::new(ROOT).join(folder).join("host/Host.java")).unwrap();
    let flags = source.lines().next().unwrap().strip_prefix("// flags: ").unwrap();
    let expected = project.jdk_tool("java", "-cp host Host loaded");
    let host = build(&project, &host_name(), &format!("-Os --with jit --main Host {flags}"));
    assert_eq!(Outcome::of(host().arg("loaded")).success(), expected);
    assert_eq!(Outcome::of(host().arg("loaded").env("CORTADO_JIT_EXCLUDE", "**")).success(), expected);
}

#[test]
fn a_board_runs_a_class_that_comes_over_its_serial_port() {
    let project = project_of("examples/plugin");
    let class = project.read("loaded/Median.class");
    project.write("input", [format!("{}\n", class.len()).into_bytes(), class].concat());
    let boards = &["mps2-an385", "versatilepb", "malta", "40p", "pc"][..if is_thorough() { 5 } else { 1 }];
    for (board, mode) in boards.iter().flat_map(|board| MODES.map(|mode| (board, mode))) {
        let mut run = project.command(&format!("run host --board {board} -Os --with {mode} --keep Device$Filter"));
        let printed = Outcome::of(run.stdin(File::open(project.path("input")).unwrap())).success();
        assert_eq!(printed, " 20 22 21 95 23 24 22 25\n 0 20 21 22 23 24 23 24\n", "{board} {mode}");
    }
}

#[test]
fn options_that_do_not_go_together_are_refused() {
    let project = Project::new(&[("Main.java", &main_class("Main", ""))]);
    project.cortado("build Main.java --with interpreter --code-cache 4k").assert_fails(2, &["add --with jit"]);
    project.cortado("build Main.java --with jit,modules").assert_fails(1, &["both modules and the interpreter"]);
}
