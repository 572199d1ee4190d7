//! Compiles a batch of cases, runs it, and compares what happens with what must.

use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::{Command, ExitStatus, Stdio};
use std::{fs, thread};

use cortado_ir::{Level, Module};
use cortado_targets::{CompiledFunction, Description, Target};

use crate::harness::{self, Transcript};
use crate::reference::Expectation;
use crate::{Case, Coverage, Error, event};

/// What a shell exits with if it finds a program but cannot start it, and if it does not find it.
const CANNOT_START: i32 = 126;
const NOT_FOUND: i32 = 127;
/// What Linux sends a process that has used up its CPU time.
const SIGKILL: i32 = 9;

pub(crate) type Link<'a> = dyn Fn(&Module, &[CompiledFunction], &Description) -> Result<Vec<u8>, String> + Sync + 'a;

/// A target, with all that it takes to run its code.
pub(crate) struct Bench<'a> {
    pub(crate) target: &'a dyn Target,
    pub(crate) link: Box<Link<'a>>,
    pub(crate) harness: Module,
    pub(crate) position_independent: bool,
}

/// How to compile.
#[derive(Clone, Copy)]
pub(crate) struct Settings {
    pub(crate) level: Level,
    /// Whether the IR is checked after every pass, and every register allocation.
    pub(crate) checked: bool,
}

/// What is wrong with a batch.
pub(crate) struct Symptom {
    /// The case that was running, or `None` if the batch could not be built.
    pub(crate) running: Option<usize>,
    pub(crate) message: String,
}

impl Bench<'_> {
    pub(crate) fn empty_coverage(&self) -> Coverage {
        let relative = self.target.position_independent().filter(|_| self.position_independent);
        Coverage::new(relative.as_deref().unwrap_or(self.target))
    }

    pub(crate) fn try_out(
        &self,
        batch: &[(&Case, &Expectation)],
        settings: Settings,
        coverage: Option<&mut Coverage>,
    ) -> Result<Option<Symptom>, Error> {
        let module = harness::batch(&self.harness, &batch.iter().map(|entry| entry.0).collect::<Vec<_>>());
        let built = catch_unwind(AssertUnwindSafe(|| self.build(module, settings, coverage))).unwrap_or_else(|panic| {
            let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Err(format!("the compiler panics: {}", message.unwrap_or_default()))
        });
        let executable = match built {
            Ok(executable) => executable,
            Err(message) => return Ok(Some(Symptom { running: None, message })),
        };
        let longest: usize = batch.iter().flat_map(|entry| entry.1).map(|run| Transcript::length_of(run)).sum();
        let seconds = 1 + batch.len() / 4;
        let (output, status) = execute(self.target.description(), &executable, seconds, 2 * longest + (1 << 16))?;
        let ending = match status.signal() {
            Some(SIGKILL) => "the program hangs".into(),
            _ => format!("the program ends with {status}"),
        };
        let mut transcript = Transcript(&output);
        for (index, (case, expectation)) in batch.iter().enumerate() {
            for (run, expected) in expectation.iter().enumerate() {
                if let Some(difference) = event::difference(expected, &transcript.run(case), &ending) {
                    return Ok(Some(Symptom {
                        running: Some(index),
                        message: format!("in run {}, {difference}", run + 1),
                    }));
                }
            }
        }
        Ok((!status.success() || !transcript.0.is_empty())
            .then(|| Symptom { running: Some(0), message: format!("after the last run, {ending}") }))
    }

    fn build(
        &self,
        mut module: Module,
        settings: Settings,
        coverage: Option<&mut Coverage>,
    ) -> Result<Vec<u8>, String> {
        let mut passes = cortado_ir::Options::new(settings.level);
        passes.check = settings.checked;
        (passes.vectors, passes.read_ahead) = (self.target.capabilities().vectors, true);
        cortado_ir::optimize(&mut module, &passes).map_err(|error| error.to_string())?;
        let mut options = cortado_targets::Options::default();
        options.for_size = settings.level == Level::Size;
        options.keep_lines = settings.level == Level::None;
        options.standard_calls = settings.level == Level::None;
        options.position_independent = self.position_independent;
        options.verify = settings.checked;
        options.instructions = coverage.is_some();
        let functions =
            cortado_targets::compile(self.target, &mut module, options).map_err(|error| error.to_string())?;
        if settings.checked {
            module.check().map_err(|error| format!("legalisation leaves invalid IR {error}"))?;
        }
        if let Some(coverage) = coverage {
            coverage.add_code(&functions);
        }
        (self.link)(&module, &functions, self.target.description())
    }
}

/// Runs a program until it ends, has used `seconds` of CPU time, or has written `most_bytes`.
///
/// Counting CPU time keeps a busy machine from making a slow program look like one that hangs.
fn execute(
    target: &Description,
    executable: &[u8],
    seconds: usize,
    most_bytes: usize,
) -> Result<(Vec<u8>, ExitStatus), Error> {
    let folder = tempfile::Builder::new().prefix("cortado-").tempdir()?;
    let path = folder.path().join("batch");
    fs::write(&path, executable)?;
    fs::set_permissions(&path, fs::Permissions::from_mode(0o700))?;
    let emulator = if target.is_native() { &[][..] } else { &target.emulator };
    let mut command = Command::new("sh");
    command.args(["-c", &format!("ulimit -c 0; ulimit -t {seconds}; exec \"$@\""), "sh"]).args(emulator).arg(&path);
    command.current_dir(folder.path()).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    // Linux runs no file that is open for writing, as this one is in a child that another thread has just forked.
    for _ in 0..100 {
        let (mut child, mut output) = (command.spawn()?, Vec::new());
        child.stdout.take().expect("it is piped").take(most_bytes as u64).read_to_end(&mut output)?;
        let status = child.wait()?;
        match (status.code().filter(|_| output.is_empty()), emulator.first()) {
            (Some(CANNOT_START), _) => thread::sleep(std::time::Duration::from_millis(10)),
            (Some(NOT_FOUND), Some(program)) => return Err(Error::NoEmulator(program)),
            _ => return Ok((output, status)),
        }
    }
    Err(io::Error::other(format!("`{}` is not allowed to run", path.display())).into())
}
