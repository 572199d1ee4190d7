//! Runs the Java programs of `conformance/java` on the JVM and on every target, and compares their
//! standard output and exit status. `docs/testing.md` describes the programs' header lines.
//!
//! The JDK is the one that Cortado finds, so `JAVA_HOME` chooses it.

mod program;

use std::path::{Path, PathBuf};
use std::{env, fs};

use cortado::java::{self, Jdk};
use cortado::targets::TARGETS;
use libtest_mimic::{Arguments, Failed, Trial};
use program::Program;

const LEVELS: [&str; 3] = ["-O0", "-O2", "-Os"];
const COLLECTORS: [&str; 3] = ["generational", "compact", "incremental"];

/// The groups that test the compiler more than the library, and so run on every target.
const EVERYWHERE: [&str; 2] = ["language", "generated"];

/// The groups that need no operating system, and the boards that have room for them.
const ON_BOARDS: [&str; 2] = ["language", "threads"];
const LARGE_BOARDS: [&str; 5] = ["mps2-an385", "versatilepb", "malta", "40p", "pc"];

/// A small stack is quick to walk at each collection.
const STRESS: [&str; 4] = ["--gc-verify", "--stack", "128k", "--gc-stress"];

fn main() {
    let trials = sources().into_iter().enumerate().map(|(index, source)| {
        let group = source.parent().and_then(Path::file_name).unwrap().display();
        let name = format!("{group}/{}", source.file_stem().unwrap().display());
        let is_left_out = program::is_slow(&source) && env::var_os("CORTADO_SLOW").is_none();
        let suits_the_jdk = program::releases(&source).contains(&jdk().release());
        Trial::test(name, move || agrees_with_the_jvm(&source, index)).with_ignored_flag(!suits_the_jdk || is_left_out)
    });
    let overlay = Trial::test("every_patch_fits_the_jdk", || Ok(java::check_runtime(&jdk())?));
    libtest_mimic::run(&Arguments::from_args(), trials.chain([overlay]).collect()).exit();
}

fn jdk() -> Jdk {
    Jdk::find(None).expect("install openjdk-17-jdk-headless")
}

fn sources() -> Vec<PathBuf> {
    let children = |folder: &Path| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect::<Vec<_>>();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("conformance/java");
    let mut sources: Vec<PathBuf> = children(&root).iter().flat_map(|group| children(group)).collect();
    sources.sort();
    sources
}

/// Targets, boards, levels and collectors take turns, unless `CORTADO_EVERYTHING` is set.
fn agrees_with_the_jvm(source: &Path, index: usize) -> Result<(), Failed> {
    let program = Program::compile(source)?;
    let expected = program.run_on_jvm()?;
    let everything = env::var_os("CORTADO_EVERYTHING").is_some();
    let is_among = |groups: &[&str]| groups.iter().any(|group| source.parent().unwrap().ends_with(group));
    let levels = |turn: usize| if everything { &LEVELS[..] } else { &LEVELS[(index + turn) % LEVELS.len()..][..1] };
    let mut builds: Vec<Vec<&str>> = Vec::new();
    for turn in 0..if everything || is_among(&EVERYWHERE) { TARGETS.len() } else { 2 } {
        // A stride of 4 visits all seven, and pairs unlike CPUs.
        let target = ["--target", TARGETS[(index + 4 * turn) % TARGETS.len()].name];
        builds.extend(levels(turn).iter().map(|&level| [&target[..], &[level]].concat()));
        if let Some(interval) = program.stress_interval().filter(|_| everything || turn == 0) {
            let collector = COLLECTORS[(index + turn) % COLLECTORS.len()];
            builds.push([&target[..], &["-O2", "--gc", collector], &STRESS, &[interval]].concat());
        }
    }
    if is_among(&ON_BOARDS) {
        for turn in 0..if everything { LARGE_BOARDS.len() } else { 1 } {
            let board = LARGE_BOARDS[(index + turn) % LARGE_BOARDS.len()];
            builds.extend(
                levels(turn).iter().map(|&level| [&["--board", board, level], &program.header("board")[..]].concat()),
            );
        }
    }
    for flags in builds {
        let outcome = program.build_and_run(&flags).and_then(|actual| expected.require(&actual));
        outcome.map_err(|fault| format!("{}: {fault}", flags.join(" ")))?;
    }
    Ok(())
}
