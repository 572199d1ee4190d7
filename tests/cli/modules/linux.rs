//! Modules as files.

use std::fs;

use cortado::targets::{TARGETS, host_name};

use super::{
    COLLECTORS, SHOP, add_module, base_command, compile, gather, host_with_reverse, is_thorough, run_base, shop,
    sources_in, with_base,
};
use crate::project::Outcome;

#[test]
fn a_module_overrides_a_method_of_its_base_on_every_target() {
    for (target, level) in TARGETS.iter().zip(["-O2", "-Os", "-Os"].iter().cycle()) {
        let project = host_with_reverse(&format!("--target {} {level}", target.name));
        assert_eq!(run_base(&project, target.name, &["Reverse"]).success(), "olleh\n", "{}", target.name);
    }
}

#[test]
fn classes_in_modules_behave_as_on_the_jvm_and_go_when_nothing_needs_them() {
    let mut builds = vec![(host_name(), "-Os --gc-verify".to_owned())];
    if is_thorough() {
        let choices = ["-O2", "-O2", "-Os", "-O0"].iter().cycle().zip(COLLECTORS.iter().cycle());
        let options = choices.map(|(level, collector)| format!("{level} --gc {collector}"));
        builds.extend(TARGETS.iter().map(|target| target.name.to_owned()).zip(options));
    }
    for (target, options) in builds {
        let outcome = run_base(&shop(&format!("--target {target} {options}")), &target, &[]);
        assert_eq!(outcome.stdout, *SHOP, "{target} {options}: {}", outcome.stderr);
    }
}

#[test]
fn modules_are_found_on_the_path_and_leave_their_base_as_it_was() {
    let (project, host) = (with_base("Host", "--keep Host** -Os"), host_name());
    let before = project.read("base");
    add_module(&project, "reverse", "Reverse", "");
    assert!(project.read("base") == before);
    let sizes = project.cortado("size reverse.mod").success();
    assert!(sizes.starts_with("reverse.mod: ROM ") && sizes.contains("  Reverse.apply\n"), "{sizes}");

    fs::rename(project.path("reverse.mod"), project.path("reverse/any name.mod")).unwrap();
    assert_eq!(run_base(&project, &host, &["Reverse"]).success(), "absent: null\n");
    let path = format!("/nowhere::{}", project.path("reverse").display());
    let outcome = Outcome::of(base_command(&project, &host).arg("Reverse").env("CORTADO_MODULE_PATH", path));
    assert_eq!(outcome.success(), "olleh\n");
}

#[test]
fn gdb_stops_in_a_module() {
    for target in if is_thorough() { TARGETS.iter().map(|it| it.name.to_owned()).collect() } else { vec![host_name()] }
    {
        let options = format!("--target {target} --keep Host** -O0 -g");
        let project = with_base("Host", &options);
        add_module(&project, "reverse", "Reverse", "-g");
        let mut command = project.command(&format!("debug --with modules --main Host {options} host"));
        let session = ["break Reverse.java:5", "continue", "bt", "print builder", "print this", "kill", "quit"];
        command.args(session.iter().flat_map(|line| ["--ex", line])).args(["--", "Reverse"]);
        let said = Outcome::of(command.env("CORTADO_MODULE_PATH", project.path("")));
        for phrase in [
            "#0  Reverse.apply (",
            "text=\"hello\") at Reverse.java:5",
            " in Host.main (",
            "$1 = \"hello\"",
            "$2 = Reverse@",
        ] {
            assert!(said.stdout.contains(phrase), "{target}: no {phrase:?} in {said:?}");
        }
    }
}

/// The targets take turns.
#[test]
#[ignore = "slow"]
fn the_programs_of_the_language_run_as_modules() {
    let folders = ["conformance/java/language", "conformance/java/threads"];
    let sources = folders.into_iter().flat_map(sources_in);
    let mut names: Vec<_> = sources.map(|file| file.file_stem().unwrap().to_str().unwrap().to_owned()).collect();
    names.sort();
    let classes = compile(&folders);
    for (index, target) in TARGETS.iter().enumerate() {
        let project = with_base("Launcher", &format!("--with threads --target {}", target.name));
        for name in names.iter().skip(index).step_by(TARGETS.len()) {
            gather(&classes, &project, name, name);
            project.cortado(&format!("build --emit module --base base --keep {name} {name} -o program.mod")).success();
            let mut jvm = std::process::Command::new(crate::project::jdk().home().join("bin/java"));
            let expected = Outcome::of(jvm.args(["-Dfile.encoding=UTF-8", "-cp"]).arg(project.path(name)).arg(name));
            let outcome = run_base(&project, target.name, &[name]);
            assert_eq!(
                (outcome.status, outcome.stdout),
                (expected.status, expected.stdout),
                "{name}: {}",
                outcome.stderr
            );
        }
    }
}
