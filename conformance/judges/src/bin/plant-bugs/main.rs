//! `plant-bugs [SEED [NAME...]]` shows that the conformance suite finds real bugs, and shrinks them.
//!
//! It plants every bug in a copy of the sources, each behind a switch, and builds that once. Then it runs the suite
//! with one switch on at a time. No other build has any of this in it.

mod bugs;
mod copy;

use std::error::Error;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

use cortado::conformance::Case;
use cortado::{targets, toolkit};

use self::bugs::{BUGS, Bug};

/// The environment variable that names the bug to switch on.
const SWITCH: &str = "CORTADO_PLANTED_BUG";
const MOST_CASES: u32 = 2000;
const MOST_INSTRUCTIONS: usize = 20;

type Outcome<T> = Result<T, Box<dyn Error>>;

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::FAILURE
    })
}

fn run() -> Outcome<ExitCode> {
    let mut arguments = env::args().skip(1);
    let seed: u64 =
        arguments.next().map_or(Ok(1), |seed| seed.parse()).or(Err("usage: plant-bugs [SEED [NAME...]]"))?;
    let find = |name: String| BUGS.iter().find(|bug| bug.name == name).ok_or(format!("there is no bug `{name}`"));
    let mut bugs = arguments.map(find).collect::<Result<Vec<_>, _>>()?;
    if bugs.is_empty() {
        bugs.extend(BUGS);
    }

    let executable = env::current_exe()?;
    let target_folder = executable.ancestors().nth(2).ok_or("run this with `cargo run`")?;
    let folder = target_folder.join("planted");
    let hunter = copy::build(&folder, target_folder)?;
    println!("{:<28}{:<15}{:>6}{:>14}", "bug", "target", "case", "instructions");
    let mut caught = 0;
    for bug in &bugs {
        let verdict = hunt(&hunter, bug, seed, &folder);
        caught += usize::from(verdict.as_ref().is_ok_and(|&(_, size)| size <= MOST_INSTRUCTIONS));
        let verdict = verdict.map_or_else(|error| error.to_string(), |(case, size)| format!("{case:>6}{size:>14}"));
        println!("{:<28}{:<15}{verdict}", bug.name, bug.target);
    }
    println!("{caught} of {} bugs are caught and shrunk to {MOST_INSTRUCTIONS} instructions or fewer", bugs.len());
    println!("the cases are in {}", folder.display());
    Ok(if caught == bugs.len() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The number of the case that caught the bug, and how many instructions are left of it.
fn hunt(hunter: &Path, bug: &Bug, seed: u64, folder: &Path) -> Outcome<(u32, usize)> {
    let mut command = Command::new(hunter);
    command.args([bug.target, &seed.to_string(), &MOST_CASES.to_string()]).env(SWITCH, bug.name);
    let output = command.stderr(Stdio::inherit()).output()?;
    if !output.status.success() {
        return Err(format!("the suite ends with {}", output.status).into());
    }
    let output = String::from_utf8(output.stdout)?;
    let (number, text) = output.split_once('\n').ok_or(format!("not caught in {MOST_CASES} cases"))?;
    fs::write(folder.join(bug.name).with_extension("cir"), text)?;

    // This process has the sound compiler, which must pass the case.
    let target = targets::find(bug.target, None)?;
    let case = Case::parse(text, target.description().layout)?;
    toolkit::suite(&*target, Default::default()).check(&case).map_err(|error| format!("without the bug: {error}"))?;
    Ok((number.parse()?, case.instructions()))
}
