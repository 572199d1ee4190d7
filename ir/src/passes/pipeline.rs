//! Runs passes: in parallel over functions, with the dumps, timings and checks that were asked for.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::inline::Survey;
use super::table::{Inliner, Run, pipeline};
use super::{Context, PASSES, Pass};
use crate::text::{OriginNames, Printer, origin_names};
use crate::{CheckError, Function, Module, Symbol};

/// What to optimise for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Level {
    /// `-O0`: only the required passes run.
    None,
    /// `-O2`.
    #[default]
    Speed,
    /// `-Os`.
    Size,
}

/// How to run the passes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// What to optimise for.
    pub level: Level,
    /// The names of optional passes to leave out.
    pub disabled: Vec<String>,
    /// The names of the passes after which functions are printed.
    pub dump_after: Vec<String>,
    /// Only the functions whose names contain this are printed.
    pub dump_filter: String,
    /// Whether the checker runs at the start and after every pass.
    pub check: bool,
    /// Whether the back end makes vector code of kernels, so that loops are worth turning into those.
    pub vectors: bool,
    /// A promise that a loop which stops at some element could have read the later ones too, up to its limit and its
    /// checks, unless its loads have no alias class. That holds in a language that checks every index.
    pub read_ahead: bool,
}

impl Options {
    /// The usual options for a level.
    pub fn new(level: Level) -> Self {
        Self { level, ..Self::default() }
    }
}

/// What the passes have to tell.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// The dumps. Those of one function are in the order that they were made.
    pub dumps: Vec<Dump>,
    /// The time that each pass took, summed over all threads.
    pub timings: BTreeMap<&'static str, Duration>,
}

/// A function as a pass left it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Dump {
    /// The name of the pass.
    pub pass: &'static str,
    /// The name of the function.
    pub function: Arc<str>,
    /// Its text form.
    pub text: String,
}

/// Why the passes did not finish. After `Bug` the module is of no further use.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OptimizeError {
    /// The options name a pass that does not exist.
    #[error("there is no pass `{0}`; the passes are {names}", names = PASSES.iter().map(|pass| pass.name).collect::<Vec<_>>().join(", "))]
    UnknownPass(String),
    /// The options disable a pass that back ends depend on.
    #[error("the pass `{0}` is required, and cannot be disabled")]
    RequiredPass(String),
    /// The checker rejected the module before any pass ran.
    #[error("invalid IR {0}")]
    InvalidInput(CheckError),
    /// A pass panicked, or left a function that the checker rejects.
    #[error("the pass `{pass}` failed on {}: {reason}", function.as_ref().map_or("the module".into(), |name| format!("`{name}`")))]
    Bug {
        /// The name of the pass.
        pass: &'static str,
        /// The name of the function, if the pass works on one at a time.
        function: Option<Arc<str>>,
        /// The message of the panic or the checker.
        reason: String,
    },
}

/// Optimises a module and makes it ready for a back end: no `Check`, `Poll`, `Allocate`, `Assume`,
/// `AssumeStored`, write barrier or watermark remains, nor any definition that no exported symbol reaches.
///
/// The result does not depend on the number of threads.
pub fn optimize(module: &mut Module, options: &Options) -> Result<Report, OptimizeError> {
    run(module, pipeline(options), options)
}

/// Runs the named passes in place of the pipeline.
pub fn run_passes(module: &mut Module, names: &[&str], options: &Options) -> Result<Report, OptimizeError> {
    let passes = names.iter().map(|name| find(name)).collect::<Result<Vec<_>, _>>()?;
    run(module, passes.into_iter(), options)
}

fn find(name: &str) -> Result<&'static Pass, OptimizeError> {
    PASSES.iter().copied().find(|pass| pass.name == name).ok_or_else(|| OptimizeError::UnknownPass(name.into()))
}

fn run(
    module: &mut Module,
    passes: impl Iterator<Item = &'static Pass>,
    options: &Options,
) -> Result<Report, OptimizeError> {
    for name in options.dump_after.iter().chain(&options.disabled) {
        if find(name)?.is_required() && options.disabled.contains(name) {
            return Err(OptimizeError::RequiredPass(name.clone()));
        }
    }
    if options.check {
        module.check().map_err(OptimizeError::InvalidInput)?;
    }
    let passes: Vec<_> = passes.filter(|pass| !options.disabled.iter().any(|name| name == pass.name)).collect();
    let origins = origin_names(module);
    let mut runner = Runner { options, origins: &origins, report: Report::default() };
    let continues =
        |first: &&Pass, second: &&Pass| !matches!(first.run, Run::Module(_)) && matches!(second.run, Run::Function(_));
    for group in passes.chunk_by(continues) {
        match group[0].run {
            Run::Module(run) => runner.whole_module(module, group[0], run)?,
            Run::BottomUp(inliner) => runner.bottom_up(module, inliner, group)?,
            Run::Function(_) => {
                let functions = std::mem::take(&mut module.functions).into_iter().collect();
                runner.in_parallel(module, functions, |runner, module, (symbol, function)| {
                    runner.one_function(module, symbol, function, group).map(Some)
                })?;
            }
        }
    }
    Ok(runner.report)
}

type Outcome<T> = Result<T, OptimizeError>;

struct Runner<'a> {
    options: &'a Options,
    origins: &'a OriginNames,
    report: Report,
}

impl Runner<'_> {
    fn whole_module(&mut self, module: &mut Module, pass: &Pass, run: fn(&mut Module)) -> Outcome<()> {
        self.guarded(pass, None, || run(module))?;
        module.functions.iter().try_for_each(|(&symbol, function)| self.inspect(pass, module, symbol, function))
    }

    fn bottom_up(&mut self, module: &mut Module, inliner: Inliner, passes: &[&Pass]) -> Outcome<()> {
        let level = self.options.level;
        let (mut survey, waves) =
            self.guarded(passes[0], None, || (Survey::new(module, level), Survey::waves(module)))?;
        for wave in waves {
            let changed = self.in_parallel(module, wave, |runner, module, symbol| {
                let (function, context) =
                    (&module.functions[&symbol], Context { module, level: runner.options.level, symbol });
                let changed = runner
                    .guarded(passes[0], Some(&module.symbols[symbol].name), || inliner(function, &context, &survey))?;
                runner.inspect(passes[0], module, symbol, changed.as_ref().unwrap_or(function))?;
                changed.map(|function| runner.one_function(module, symbol, function, &passes[1..])).transpose()
            })?;
            changed.into_iter().for_each(|symbol| survey.measure(module, symbol));
        }
        Ok(())
    }

    /// Does `work` for each item. Only then are the functions that it gives put into the module,
    /// so that no item sees the work of another. Gives their symbols.
    fn in_parallel<T: Send>(
        &mut self,
        module: &mut Module,
        items: Vec<T>,
        work: impl Fn(&mut Runner, &Module, T) -> Outcome<Option<(Symbol, Function)>> + Sync,
    ) -> Outcome<Vec<Symbol>> {
        let outcomes = items.into_par_iter().map(|item| {
            let mut runner = Runner { report: Report::default(), ..*self };
            work(&mut runner, module, item).map(|function| (function, runner.report))
        });
        let mut symbols = Vec::new();
        for outcome in outcomes.collect::<Vec<_>>() {
            let (function, report) = outcome?;
            symbols.extend(function.as_ref().map(|function| function.0));
            module.functions.extend(function);
            self.report.dumps.extend(report.dumps);
            for (name, time) in report.timings {
                *self.report.timings.entry(name).or_default() += time;
            }
        }
        Ok(symbols)
    }

    fn one_function(
        &mut self,
        module: &Module,
        symbol: Symbol,
        mut function: Function,
        passes: &[&Pass],
    ) -> Outcome<(Symbol, Function)> {
        let context = Context { module, level: self.options.level, symbol };
        let mut checked = None;
        for pass in passes {
            if let Run::Function(run) = pass.run {
                self.guarded(pass, Some(&module.symbols[symbol].name), || run(&mut function, &context))?;
            }
            self.dump(pass, module, symbol, &function);
            // Most passes change nothing, and the checker would only say the same again.
            let fingerprint = self.options.check.then(|| function.fingerprint());
            if std::mem::replace(&mut checked, fingerprint) != fingerprint {
                self.check(pass, module, symbol, &function)?;
            }
        }
        Ok((symbol, function))
    }

    /// Times `work`, and turns its panic into an error.
    fn guarded<T>(&mut self, pass: &Pass, function: Option<&Arc<str>>, work: impl FnOnce() -> T) -> Outcome<T> {
        let start = Instant::now();
        let outcome = catch_unwind(AssertUnwindSafe(work));
        *self.report.timings.entry(pass.name).or_default() += start.elapsed();
        outcome.map_err(|panic| {
            let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            OptimizeError::Bug {
                pass: pass.name,
                function: function.cloned(),
                reason: message.unwrap_or("a panic").into(),
            }
        })
    }

    /// Dumps and checks a function after a pass, as far as the options ask.
    fn inspect(&mut self, pass: &Pass, module: &Module, symbol: Symbol, function: &Function) -> Outcome<()> {
        self.dump(pass, module, symbol, function);
        if self.options.check { self.check(pass, module, symbol, function) } else { Ok(()) }
    }

    fn dump(&mut self, pass: &Pass, module: &Module, symbol: Symbol, function: &Function) {
        let (options, name) = (self.options, &module.symbols[symbol].name);
        if options.dump_after.iter().any(|wanted| wanted == pass.name) && name.contains(&options.dump_filter) {
            let text = Printer::new(module, self.origins).function(symbol, function).to_string();
            self.report.dumps.push(Dump { pass: pass.name, function: name.clone(), text });
        }
    }

    fn check(&self, pass: &Pass, module: &Module, symbol: Symbol, function: &Function) -> Outcome<()> {
        module.check_function(symbol, function).map_err(|error| OptimizeError::Bug {
            pass: pass.name,
            function: Some(error.symbol.clone()),
            reason: error.to_string(),
        })
    }
}
