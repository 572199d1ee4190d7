//! `cortado conform`.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::time::Instant;
use std::{fs, panic};

use cortado::conformance::{self, Case, Progress, Suite};
use cortado::targets::{self, Description};
use cortado::{Error, Fault, toolkit};

use crate::arguments::Conform;
use crate::print;

const CLEAR_LINE: &str = "\r\x1b[K";
/// How many cases there are to a line of progress, when that goes to a log.
const LOGGED_CASES: u32 = 5000;

pub(crate) fn conform(arguments: &Conform) -> Result<(), Error> {
    let name = arguments.target.clone().unwrap_or_else(targets::host_name);
    let target = targets::find(&name, arguments.cpu.as_deref())?;
    let target = if arguments.soft_float { target.with_soft_float()? } else { target };
    let mut options = toolkit::Options::default();
    options.position_independent = arguments.pic;
    let suite = toolkit::suite(&*target, options);
    show_only_the_first_panic();
    match &arguments.files[..] {
        [] => random_cases(suite, target.description(), arguments),
        files => files.iter().try_for_each(|path| saved_case(&suite, target.description(), path)),
    }
}

/// Shrinking a case that makes the compiler panic repeats that hundreds of times.
fn show_only_the_first_panic() {
    let (show, once) = (panic::take_hook(), Once::new());
    panic::set_hook(Box::new(move |panic| once.call_once(|| show(panic))));
}

fn saved_case(suite: &Suite, target: &Description, path: &Path) -> Result<(), Error> {
    let text = fs::read_to_string(path).map_err(|cause| Error::file("read", path, cause))?;
    let name = path.display();
    match Case::parse(&text, target.layout).and_then(|case| suite.check(&case)) {
        Ok(()) => print(format!("{name} passes on {}\n", target.name)),
        Err(conformance::Error::Failure(failure)) => {
            Err(Error::new(Fault::Input, format!("{name} fails on {}: {}", target.name, failure.summary())))
        }
        Err(error) => Err(Error::new(Fault::Input, format!("cannot check {name}: {error}"))),
    }
}

fn random_cases(suite: Suite, target: &Description, arguments: &Conform) -> Result<(), Error> {
    let seed = arguments.seed.unwrap_or_else(|| RandomState::new().hash_one(()) % 1_000_000_000);
    let (cases, start, is_terminal) = (arguments.cases, Instant::now(), io::stderr().is_terminal());
    print(format!("{} ({}), seed {seed}\n", target.name, target.cpu))?;
    let show = move |progress| match progress {
        Progress::Passed(count) if !is_terminal && count.is_multiple_of(LOGGED_CASES) && count < cases => {
            eprintln!("{count} of {cases} cases, {} s", start.elapsed().as_secs());
        }
        _ if !is_terminal => {}
        Progress::Passed(count) => eprint!("{CLEAR_LINE}{count} of {cases} cases, {} s", start.elapsed().as_secs()),
        Progress::Shrunk(size) => eprint!("{CLEAR_LINE}shrinking a failure: {size} instructions"),
        _ => {}
    };
    let outcome = suite.with_progress(show).run(seed, cases);
    if is_terminal {
        eprint!("{CLEAR_LINE}");
    }
    match outcome {
        Ok(coverage) => {
            let tallies = [&coverage.operations, &coverage.instructions];
            let [operations, instructions] =
                tallies.map(|tally| if arguments.coverage { format!("{tally:#}") } else { tally.to_string() });
            let (runs, seconds) = (coverage.runs, start.elapsed().as_secs_f32());
            print(format!(
                "{cases} cases pass in {seconds:.1} s: {runs} runs at each of -O0, -O2 and -Os\n\
                IR operations: {operations}\nmachine instructions: {instructions}\n"
            ))
        }
        Err(conformance::Error::Failure(failure)) => {
            let path = arguments.output.clone().unwrap_or_else(|| PathBuf::from(format!("{}-{seed}.cir", target.name)));
            if let Err(error) = cortado::replace_file(&path, failure.to_string().as_bytes(), false) {
                print(failure.to_string())?;
                return Err(error.note("note", "a case fails, and is on standard output instead"));
            }
            let number = failure.index.unwrap_or_default() + 1;
            let floats = if arguments.soft_float { " --soft-float" } else { "" };
            let addresses = if arguments.pic { " --pic" } else { "" };
            let command = format!("cortado conform --target {} --cpu {}{floats}{addresses}", target.name, target.cpu);
            Err(Error::new(Fault::Input, format!("case {number} fails: {}", failure.summary()))
                .note("shrunk to", format_args!("{} instructions, in {}", failure.case.instructions(), path.display()))
                .note("found by", format_args!("{command} --seed {seed} --cases {cases}"))
                .help(format_args!("repeat it with `{command} {}`", path.display())))
        }
        Err(error) => Err(Error::new(Fault::Input, error)),
    }
}
