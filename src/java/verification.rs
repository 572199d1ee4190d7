//! Verifies classes apart from a build.

use std::collections::BTreeMap;

use cortado_classfile::{ClassPath, Entry, Verifier, VerifyError};

use super::{Application, Jdk};
use crate::{Error, Fault};

/// What verifying every class among the inputs has found.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Verdict {
    /// How many classes there are.
    pub classes: usize,
    /// A whole message for each class that fails.
    pub failures: Vec<String>,
    /// The classes that could not be loaded, each with a message. What depends on them was taken to hold.
    pub unloadable: BTreeMap<String, String>,
}

/// Verifies all classes of an application's inputs, used or not. Its class path only says what they refer to.
///
/// Unlike a build, it prefers the inputs to the JDK, so that it can judge the classes of another JDK.
pub fn verify(jdk: &Jdk, application: &Application) -> Result<Verdict, Error> {
    let class_path = application.class_path().entries().iter().cloned().chain([Entry::jimage(jdk.module_image())?]);
    let mut verifier = Verifier::new(class_path.collect());
    let mut verdict = Verdict::default();
    for entry in application.inputs() {
        for name in entry.class_names()? {
            verdict.classes += 1;
            match verifier.verify_file(&name, &entry.find(&name)?.unwrap_or_default()) {
                Ok(verified) => {
                    let message = |error: VerifyError| (error.class().replace('/', "."), error.to_string());
                    verdict.unloadable.extend(verified.unloadable.into_iter().map(message));
                }
                Err(error) => verdict.failures.push(format!("{error}\n  found in      {entry}")),
            }
        }
    }
    Ok(verdict)
}

/// Refuses a class file that was given as an input and is malformed or ill-typed, even if the program does not use
/// it. The front end verifies the classes of jars as it comes to them.
pub(super) fn check_class_files(jdk: Entry, application: &Application) -> Result<(), Error> {
    let class_path = ClassPath::from_iter([jdk].into_iter().chain(application.class_path().entries().iter().cloned()));
    let mut verifier = Verifier::new(class_path);
    for name in application.class_files() {
        if let Some(found) = application.class_path().find(name)?
            && let Err(error) = verifier.verify_file(name, &found.bytes)
            && error.class() == name
            && !error.kind().concerns_other_classes()
        {
            return Err(Error::new(Fault::Input, error));
        }
    }
    Ok(())
}
