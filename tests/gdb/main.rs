//! Debugs Java programs with gdb, on every target. `docs/debugging.md` says how to run more of this.

mod border;
mod command;
mod differential;
mod files;
mod generator;
mod jit;
mod sessions;
mod tools;

use std::path::Path;
use std::sync::LazyLock;

use cortado::targets::{self, TARGETS};
use differential::{Share, Subject};
use libtest_mimic::{Arguments, Trial};
use tempfile::TempDir;
use tools::{Executable, Outcome};

const LEVELS: [&str; 2] = ["-O0", "-O2"];

static METER: LazyLock<Outcome<TempDir>> = LazyLock::new(|| tools::compile("-g", &[sessions::source("Meter")]));
static CREW: LazyLock<Outcome<TempDir>> = LazyLock::new(|| tools::compile("-g", &[sessions::source("Crew")]));

/// How many programs are generated, and how many times each is stepped.
static EFFORT: LazyLock<(u64, usize)> = LazyLock::new(|| match std::env::var("CORTADO_DEBUG_PROGRAMS") {
    Ok(count) => (count.parse().expect("CORTADO_DEBUG_PROGRAMS is a number"), 1000),
    Err(_) => (1, 150),
});
static SUBJECTS: LazyLock<Outcome<Vec<Subject>>> = LazyLock::new(|| (1..=EFFORT.0).map(Subject::generate).collect());

fn main() {
    let mut trials = Vec::new();
    for (index, target) in TARGETS.iter().map(|entry| entry.name).enumerate() {
        for level in LEVELS {
            trials.push(Trial::test(format!("sessions/{target}/{level}"), move || run_sessions(target, level)));
            trials.push(Trial::test(format!("differential/{target}/{level}"), move || step_programs(target, level)));
        }
        // The levels take turns among the targets.
        let level = ["-O2", "-Os", "-O0"][index % 3];
        trials.push(Trial::test(format!("same-code/{target}/{level}"), move || {
            files::has_the_code_of(&meter(target, level)?, &Executable::build(target, &[level], classes(&METER)?)?)
        }));
        // With the C library on every other target.
        let has_libc = index % 2 == 0;
        trials.push(Trial::test(format!("border/{target}/-O0"), move || border::is_crossed(target, "-O0", has_libc)));
        trials.push(Trial::test(format!("threads/{target}/{level}"), move || {
            let executable = Executable::build(target, &["-g", level], classes(&CREW)?)?;
            sessions::replay(&tools::sessions_folder().join("threads.txt"), &executable)
        }));
    }
    for level in LEVELS {
        trials
            .push(Trial::test(format!("sessions/thumb/{level}"), move || run_sessions("armv5-linux:cortex-m3", level)));
    }
    trials.push(Trial::test("differential/thumb/-Os", || step_programs("armv7-linux", "-Os")));
    for (target, level) in [("mips-linux", "-Os"), ("x86_64-linux", "-O2")] {
        trials.push(Trial::test(format!("border/{target}/{level}"), move || border::is_crossed(target, level, false)));
    }
    let host = || targets::host_name();
    trials.push(Trial::test("border/prompt", move || border::is_crossed_from_the_prompt(&host())));
    trials.push(Trial::test("jit", move || jit::frames_have_names(&host())));
    trials.push(Trial::test("core-file", move || files::a_core_file_has_frames_and_objects(&meter(&host(), "-O0")?)));
    trials.push(Trial::test("jar", move || files::a_backtrace_leads_from_a_jar_to_main(&host())));
    trials.push(Trial::test("fewer-tables", move || files::classes_with_fewer_tables_keep_what_they_have(&host())));
    for target in [host(), "armv7-linux".to_owned()] {
        let name = format!("command/{target}");
        trials.push(Trial::test(name, move || command::stops_at_main_finds_sources_and_leaves_nothing(&target)));
    }
    trials.push(Trial::test("command/no-gdb", move || command::a_missing_gdb_names_its_package(&host())));
    let status = libtest_mimic::run(&Arguments::from_args(), trials);
    status.exit();
}

fn classes(compiled: &Outcome<TempDir>) -> Outcome<&Path> {
    compiled.as_ref().map(TempDir::path).map_err(Clone::clone)
}

fn meter(target: &str, level: &str) -> Outcome<Executable> {
    Executable::build(target, &["-g", level], classes(&METER)?)
}

fn run_sessions(target: &str, level: &str) -> Outcome {
    let executable = meter(target, level)?;
    sessions::for_level(level)?.iter().try_for_each(|session| sessions::replay(session, &executable))?;
    files::is_well_formed(&executable)?;
    if level == "-O2" {
        files::binutils_find_lines(&executable)?;
        files::a_separate_file_is_found_by_build_id(&executable)?;
    }
    Ok(())
}

fn step_programs(target: &str, level: &str) -> Outcome {
    let mut share = Share::default();
    for subject in SUBJECTS.as_ref().map_err(Clone::clone)? {
        subject.compare(target, level, EFFORT.1, &mut share)?;
    }
    println!("{target} {level}: {} of {} variables shown", share.shown, share.in_scope);
    // Showing nothing would never be wrong.
    tools::require(3 * share.shown > share.in_scope, || "less than a third of the variables are shown".to_owned())
}
