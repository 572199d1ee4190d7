//! Steps generated programs, and compares each variable that gdb shows with what the program reports.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use tempfile::TempDir;

use crate::generator;
use crate::tools::{self, Executable, Outcome, require};

/// A line of a method at some time, with its variables. Those that are optimised out are `?`.
struct Visit<'a> {
    method: &'a str,
    line: u32,
    clock: i64,
    variables: BTreeMap<&'a str, &'a str>,
}

impl<'a> Visit<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let mut words = text.split_whitespace();
        let (method, line, clock) = (words.next()?, words.next()?.parse().ok()?, words.next()?.parse().ok()?);
        Some(Self { method, line, clock, variables: words.filter_map(|word| word.split_once('=')).collect() })
    }

    fn shown(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.variables.iter().map(|(&name, &value)| (name, value)).filter(|&(_, value)| value != "?")
    }
}

/// A generated program, and what it has reported on the JVM.
pub(crate) struct Subject {
    seed: u64,
    classes: TempDir,
    reports: String,
}

/// How many variables were in scope over all stops and frames, and how many of them gdb showed.
#[derive(Clone, Copy, Default)]
pub(crate) struct Share {
    pub(crate) shown: usize,
    pub(crate) in_scope: usize,
}

impl Subject {
    pub(crate) fn generate(seed: u64) -> Outcome<Self> {
        let folder = TempDir::new()?;
        let sources = ["Loud", "Quiet"].map(|class| folder.path().join(format!("{class}.java")));
        for (source, class) in sources.iter().zip(["Loud", "Quiet"]) {
            fs::write(source, generator::program(seed, class))?;
        }
        let classes = tools::compile("-g", &sources)?;
        let reports = tools::jdk_tool("java", [Path::new("-cp"), classes.path(), Path::new("Loud")])?;
        Ok(Self { seed, classes, reports })
    }

    /// Steps by lines and then by instructions, this many times each. Gives the share for the lines.
    pub(crate) fn compare(&self, target: &str, level: &str, most_stops: usize, share: &mut Share) -> Outcome {
        // Only with threads is each store to the volatile clock made, and made in its place.
        let flags = ["-g", level, "--main", "Quiet", "--with", "threads", "--gc-stress", "2", "--stack", "128k"];
        let executable = Executable::build(target, &flags, self.classes.path())?;
        let reports: Vec<Visit> = self.reports.lines().filter_map(Visit::parse).collect();
        let source = generator::program(self.seed, "Quiet");
        let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/gdb/observe.py");
        for command in ["step", "stepi"] {
            let commands =
                [format!("source {}", script.display()), format!("python observe('{command}', {most_stops})")];
            let transcript = executable.debug(false, &commands)?;
            let seen: Vec<&str> = transcript.lines().filter_map(|line| line.strip_prefix("seen ")).collect();
            require(transcript.lines().any(|line| line == "finished") && seen.len() > 20, || transcript.clone())?;
            for text in seen {
                let seen = Visit::parse(text).ok_or(text)?;
                let fault =
                    |what| format!("seed {}, after `{command}`, {what}: {text}\n{}", self.seed, self.near(&seen));
                if command == "stepi" {
                    // A prologue has not yet put the arguments in their homes.
                    let is_first_line =
                        reports.iter().find(|it| it.method == seen.method).is_some_and(|it| it.line == seen.line);
                    // A line that advances the clock may already have done so.
                    let ticks = i64::from(source.lines().nth(seen.line as usize - 1) == Some("clock++;"));
                    let is_right = (seen.clock - ticks..=seen.clock).any(|clock| within_line(&reports, &seen, clock));
                    require((level == "-O0" && is_first_line) || is_right, || fault("a variable is wrong"))?;
                    continue;
                }
                let agrees =
                    |report: &&Visit| seen.shown().all(|(name, value)| report.variables.get(name) == Some(&value));
                let fitting = candidates(&reports, seen.line, seen.clock).map(|index| &reports[index]).filter(agrees);
                // Code that runs ahead of its turn can be of a line that is not reached, and then shows nothing.
                let ahead = (level != "-O0" && seen.shown().next().is_none()).then_some(seen.variables.len());
                let in_scope = fitting.map(|report| report.variables.len()).min().or(ahead);
                let in_scope = in_scope.ok_or_else(|| fault("a variable is wrong"))?;
                require(level != "-O0" || seen.shown().count() == in_scope, || fault("a variable is missing"))?;
                *share = Share { shown: share.shown + seen.shown().count(), in_scope: share.in_scope + in_scope };
            }
        }
        Ok(())
    }

    fn near(&self, seen: &Visit) -> String {
        let (source, place) = (generator::program(self.seed, "Quiet"), format!("{} {} ", seen.method, seen.line));
        let lines = source.lines().skip(seen.line.saturating_sub(4) as usize).take(4);
        lines
            .chain(self.reports.lines().filter(|report| report.starts_with(&place)).take(12))
            .collect::<Vec<_>>()
            .join("\n")
    }
}

/// The reports that can be of the visit that gdb has stopped in. No method is recursive, so it is the line's latest.
fn candidates(reports: &[Visit], line: u32, now: i64) -> impl Iterator<Item = usize> {
    let of_line = move || (0..reports.len()).filter(move |&index| reports[index].line == line);
    let latest = of_line().map(|index| reports[index].clock).filter(|&clock| clock <= now).max().unwrap_or(0);
    of_line().filter(move |&index| reports[index].clock == latest)
}

/// Whether each variable is as it was before the line or as it is after it.
fn within_line(reports: &[Visit], seen: &Visit, now: i64) -> bool {
    seen.shown().next().is_none()
        || candidates(reports, seen.line, now).any(|index| {
            let around = || reports[index..].iter().filter(|report| report.method == seen.method).take(2);
            seen.shown().all(|(name, value)| around().any(|report| report.variables.get(name) == Some(&value)))
        })
}
