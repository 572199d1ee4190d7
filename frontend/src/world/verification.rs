//! Verifies each of the application's classes when a JVM would: its form as it loads, and its code before any runs.

use std::sync::Arc;

use cortado_classfile::{ClassPath, Verifier, VerifyError, VerifyErrorKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{ClassId, Helper, Provider, World};
use crate::Sources;
use crate::error::{Problem, Result};

pub(super) struct Verification {
    verifier: Verifier,
    linked: FxHashMap<ClassId, Result<()>>,
    /// The interfaces whose calls must check that the receiver implements them.
    unproven_interfaces: FxHashSet<Arc<str>>,
    /// The classes that passed only because one that may be loaded later was taken to fit.
    trusting: FxHashSet<ClassId>,
}

impl Verification {
    /// The application is judged against the JDK as it is, without the runtime's patches.
    pub(super) fn new(sources: &Sources) -> Self {
        let paths = [&sources.jdk, &sources.runtime, &sources.application];
        let class_path: ClassPath = paths.iter().flat_map(|path| path.entries()).cloned().collect();
        Self {
            verifier: Verifier::new(class_path),
            linked: Default::default(),
            unproven_interfaces: Default::default(),
            trusting: Default::default(),
        }
    }

    /// Takes in a longer class path.
    pub(super) fn renew(&mut self, sources: &Sources) {
        self.verifier = Self::new(sources).verifier;
    }
}

impl World {
    /// Checks the application's class `name`, which is being loaded, and how it fits its supertypes.
    pub(super) fn check_loading(&mut self, name: &str) -> Result<()> {
        self.verification.verifier.load(name).map_err(|error| self.problem_of(&error))
    }

    /// Verifies the code of a class and its supertypes (JVMS 5.4.1). Ill-typed code fails the build.
    pub(crate) fn link(&mut self, class: ClassId) -> Result<()> {
        let Some(file) = self[class].file.clone().filter(|_| self[class].provider == Provider::Application) else {
            return Ok(());
        };
        if let Some(outcome) = self.verification.linked.get(&class) {
            return outcome.clone();
        }
        let parents: Vec<_> = self[class].superclass.iter().chain(&self[class].interfaces).copied().collect();
        let outcome = parents.into_iter().try_for_each(|parent| self.link(parent)).and_then(|()| {
            let verified = self.verification.verifier.verify(&file).map_err(|error| self.problem_of(&error))?;
            self.verification.unproven_interfaces.extend(verified.unproven_interfaces);
            self.verification.trusting.extend((self.loads_classes && !verified.unloadable.is_empty()).then_some(class));
            let mut needed = verified.unloadable.iter().filter(|_| !verified.is_inferred).map(|it| self.problem_of(it));
            needed.find(|problem| !self.may_come_later(problem)).map_or(Ok(()), Err)
        });
        self.verification.linked.insert(class, outcome.clone());
        outcome
    }

    /// Whether code that has been verified may give a call of this interface a receiver that lacks it.
    pub(crate) fn is_unproven_interface(&self, name: &str) -> bool {
        self.verification.unproven_interfaces.contains(name)
    }

    /// Whether the references in a class's code may lack the types that the verifier gave them.
    pub(crate) fn is_trusting(&self, class: ClassId) -> bool {
        self.verification.trusting.contains(&class)
    }

    fn problem_of(&self, error: &VerifyError) -> Problem {
        let problem = Problem::new(error.to_string());
        match error.kind() {
            VerifyErrorKind::Missing => self.missing_class(error.class()),
            VerifyErrorKind::Circular => problem.throws(Helper::CIRCULAR_CLASS, error.class()),
            VerifyErrorKind::Incompatible => problem.throws(Helper::INCOMPATIBLE_CHANGE, error.summary()),
            VerifyErrorKind::Inaccessible => problem.throws(Helper::ILLEGAL_ACCESS, error.summary()),
            _ => problem,
        }
    }
}
