//! Runs many cases in parallel, and makes a small case of the first that fails.

use std::fmt::{self, Display, Formatter};
use std::ops::Range;
use std::sync::Mutex;

use cortado_ir::{Level, Module};
use cortado_targets::{CompiledFunction, Description, Target};
use proptest::strategy::ValueTree;
use rayon::prelude::*;

use crate::audit::audit;
use crate::native::{Bench, Settings, Symptom};
use crate::reference::{self, Expectation};
use crate::{Case, Coverage, Error, Generator, harness, reduce};

const LEVELS: [Level; 3] = [Level::None, Level::Speed, Level::Size];
/// How many cases share a process.
const BATCH: u32 = 40;
/// How many simpler plans to try. Plans shed whole routines and statements quickly, and the rest slowly.
const PLAN_SHRINKS: usize = 60;
/// A case that shrinks to this many instructions is easy enough to read.
const SMALL: usize = 20;
/// Otherwise this many more failures are tried, within so many cases.
const MORE_FAILURES: usize = 4;
const MORE_CASES: u32 = 2000;
const UNPOISONED: &str = "no thread has panicked";

/// The conformance suite, for one target.
pub struct Suite<'a> {
    bench: Bench<'a>,
    progress: Box<dyn Fn(Progress) + Sync + 'a>,
}

/// How far a suite has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// This many cases have passed.
    Passed(u32),
    /// A case has failed, and is down to this many instructions.
    Shrunk(usize),
}

/// A case that the target gets wrong. It displays as a comment, and then the case's text form.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Failure {
    /// The smallest that was found.
    pub case: Case,
    /// The index of the generated case that it came from.
    pub index: Option<u32>,
    /// The first level that it fails at.
    pub level: Level,
    /// What goes wrong.
    pub message: String,
}

impl Failure {
    /// One line that says what goes wrong, and at which level.
    pub fn summary(&self) -> String {
        let level = match self.level {
            Level::None => "-O0",
            Level::Speed => "-O2",
            Level::Size => "-Os",
        };
        format!("at {level}, {}", self.message.replace('\n', " "))
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "; {}\n{}", self.summary(), self.case)
    }
}

/// A case that has failed in its batch.
struct Suspect {
    index: u32,
    level: Level,
    symptom: Symptom,
    fails_alone: bool,
}

impl<'a> Suite<'a> {
    /// `link` makes a static executable of a compiled module, with its frame table. For that,
    /// `cortado::toolkit` has `pack` and `link`.
    pub fn new<E: Display>(
        target: &'a dyn Target,
        link: impl Fn(&Module, &[CompiledFunction], &Description) -> Result<Vec<u8>, E> + Sync + 'a,
    ) -> Self {
        let link = Box::new(move |module: &Module, functions: &[CompiledFunction], target: &Description| {
            link(module, functions, target).map_err(|error| error.to_string())
        });
        let harness = harness::module(target.description());
        Self { bench: Bench { target, link, harness, position_independent: false }, progress: Box::new(drop) }
    }

    /// Says whether to test position-independent code, in place of code with absolute addresses.
    pub fn with_position_independence(mut self, position_independent: bool) -> Self {
        self.bench.position_independent = position_independent;
        self
    }

    /// Has `progress` told how far a run has come, from any thread.
    pub fn with_progress(self, progress: impl Fn(Progress) + Sync + 'a) -> Self {
        Self { progress: Box::new(progress), ..self }
    }

    /// Checks the first `cases` of the seed's [series](Generator). The outcome does not depend on the number of threads.
    pub fn run(&self, seed: u64, cases: u32) -> Result<Coverage, Error> {
        let total = Mutex::new(self.bench.empty_coverage());
        // A case that fails only after others cannot be shrunk, so the search goes on for a better one.
        let entangled = Mutex::new(Vec::new());
        let check_batch = |batch: u32| {
            let (start, mut coverage) = (batch * BATCH, self.bench.empty_coverage());
            let trouble = self.check_batch(seed, start..cases.min(start.saturating_add(BATCH)), &mut coverage);
            match trouble.transpose() {
                Some(Ok(suspect)) if !suspect.fails_alone => entangled.lock().expect(UNPOISONED).push(suspect),
                Some(trouble) => return Some(trouble),
                None => {
                    let mut total = total.lock().expect(UNPOISONED);
                    total.absorb(coverage);
                    (self.progress)(Progress::Passed(total.cases));
                }
            }
            None
        };
        // Going in waves keeps all threads near the start, where the first failure is.
        let (batches, wave) = (cases.div_ceil(BATCH), 16 * rayon::current_num_threads());
        let first = (0..batches).step_by(wave).find_map(|start| {
            (start..batches.min(start + wave as u32)).into_par_iter().with_max_len(1).find_map_first(check_batch)
        });
        let entangled = entangled.into_inner().expect(UNPOISONED).into_iter().min_by_key(|suspect| suspect.index);
        match first.or(entangled.map(Ok)) {
            None => Ok(total.into_inner().expect(UNPOISONED)),
            Some(suspect) => Err(Error::Failure(self.smallest_failure(seed, suspect?, cases)?.into())),
        }
    }

    /// Checks one case at every level.
    pub fn check(&self, case: &Case) -> Result<(), Error> {
        let (expectation, _) = audit(case).map_err(Error::InvalidCase)?;
        for level in LEVELS {
            let settings = Settings { level, checked: true };
            if let Some(Symptom { message, .. }) = self.bench.try_out(&[(case, &expectation)], settings, None)? {
                return Err(Error::Failure(Failure { case: case.clone(), index: None, level, message }.into()));
            }
        }
        Ok(())
    }

    fn generator(&self, seed: u64) -> Generator {
        Generator::new(self.bench.harness.layout, seed)
    }

    fn check_batch(&self, seed: u64, indices: Range<u32>, coverage: &mut Coverage) -> Result<Option<Suspect>, Error> {
        let generator = self.generator(seed);
        let mut cases: Vec<Case> = indices.clone().map(|index| generator.case(index)).collect();
        let expectations: Vec<Expectation> = cases.iter_mut().map(reference::settle).collect();
        cases.iter().for_each(|case| coverage.add_case(case));
        let batch: Vec<_> = cases.iter().zip(&expectations).collect();
        for level in LEVELS {
            let settings = Settings { level, checked: true };
            let Some(symptom) = self.bench.try_out(&batch, settings, Some(coverage))? else { continue };
            let running = symptom.running.unwrap_or(0);
            for position in (running..batch.len()).chain(0..running) {
                if let Some(symptom) = self.bench.try_out(&batch[position..=position], settings, None)? {
                    return Ok(Some(Suspect {
                        index: indices.start + position as u32,
                        level,
                        symptom,
                        fails_alone: true,
                    }));
                }
            }
            return Ok(Some(Suspect { index: indices.start + running as u32, level, symptom, fails_alone: false }));
        }
        Ok(None)
    }

    /// Some cases fail only by a coincidence of registers, which most edits undo. Another may shrink further.
    fn smallest_failure(&self, seed: u64, first: Suspect, cases: u32) -> Result<Failure, Error> {
        let (mut next, end) = (first.index + 1, cases.min(first.index.saturating_add(MORE_CASES)));
        let mut tries = if first.fails_alone { MORE_FAILURES } else { 0 };
        let mut best = self.shrink(seed, first)?;
        while best.case.instructions() > SMALL && tries > 0 && next < end {
            let batch = next..end.min(next.saturating_add(BATCH));
            next = batch.end;
            let suspect = self.check_batch(seed, batch, &mut self.bench.empty_coverage())?;
            if let Some(suspect) = suspect.filter(|suspect| suspect.fails_alone) {
                best = std::cmp::min_by_key(best, self.shrink(seed, suspect)?, |failure| failure.case.instructions());
                tries -= 1;
            }
        }
        Ok(best)
    }

    /// Shrinks the plan, and then edits the IR.
    fn shrink(&self, seed: u64, Suspect { index, level, symptom, fails_alone }: Suspect) -> Result<Failure, Error> {
        let mut tree = self.generator(seed).tree(index);
        let mut failure = Failure { case: tree.current(), index: Some(index), level, message: symptom.message };
        reference::settle(&mut failure.case);
        if !fails_alone {
            failure.message += " (only together with the rest of its batch)";
            return Ok(failure);
        }
        // Wrong code must stay wrong code, and for that the checkers are not needed.
        let settings = Settings { level, checked: symptom.running.is_none() };
        let mut fails = |case: &Case, expectation: &Expectation| {
            let found = self.bench.try_out(&[(case, expectation)], settings, None)?;
            let Some(found) = found.filter(|found| found.running == symptom.running) else { return Ok(false) };
            (failure.case, failure.message) = (case.clone(), found.message);
            (self.progress)(Progress::Shrunk(case.instructions()));
            Ok::<_, Error>(true)
        };
        let (mut smallest, mut has_changed) = (tree.current(), tree.simplify());
        reference::settle(&mut smallest);
        for _ in 0..PLAN_SHRINKS {
            if !has_changed {
                break;
            }
            let mut case = tree.current();
            let expectation = reference::settle(&mut case);
            let is_better = case.instructions() <= smallest.instructions() && fails(&case, &expectation)?;
            has_changed = if is_better { tree.simplify() } else { tree.complicate() };
            if is_better {
                smallest = case;
            }
        }
        reduce::reduce(smallest, &mut fails)?;
        if failure.case.instructions() == 1 && failure.case.parameters().is_empty() {
            failure.message += " (the case is empty, so it is the harness that is compiled wrongly)";
        }
        Ok(failure)
    }
}
