//! Checks that a class is well formed, can be derived from its supertypes, and has type-safe code (JVMS 4.8 to 4.10).
//!
//! | Step | File |
//! | --- | --- |
//! | Flags, names and descriptors | `format`, `constants` |
//! | Supertypes, and which types are assignable to which | `hierarchy` |
//! | What each instruction's operands may be | `constraints` |
//! | What each instruction does to the types in a frame | `effects`, `members` |
//! | Version 50 and later: one pass against the stack maps | `stack_map`, `checking` |
//! | Before that: a fixed point, with subroutines | `inference` |

mod checking;
mod constants;
mod constraints;
mod effects;
mod error;
mod format;
mod frame;
mod hierarchy;
mod inference;
mod members;
mod method;
mod stack_map;

use std::sync::Arc;

pub use error::{VerifyError, VerifyErrorKind};
use hierarchy::Hierarchy;
use method::{MethodVerifier, Strategy};

use crate::{ClassFile, ClassPath};

/// The first version with stack maps. If they are wrong there, they are ignored (JVMS 4.10).
const FIRST_WITH_STACK_MAPS: u16 = 50;

/// Verifies classes, and remembers the others that it has had to look at.
pub struct Verifier {
    hierarchy: Hierarchy,
}

/// What the verification of a class had to take on trust.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Verified {
    /// Why some classes that the answer depends on could not be loaded. A JVM would throw the first of these.
    pub unloadable: Vec<VerifyError>,
    /// Interfaces that the code treats an object as, without proof that it implements them. That is legal, and leaves
    /// the check to each call.
    pub unproven_interfaces: Vec<Arc<str>>,
    /// Whether the types were inferred, for want of stack maps. JVMs differ in which classes they load for that.
    pub is_inferred: bool,
}

impl Verifier {
    /// A verifier that finds the classes that others refer to on `class_path`, which must include the JDK's.
    pub fn new(class_path: ClassPath) -> Self {
        Self { hierarchy: Hierarchy::new(class_path) }
    }

    /// Makes the checks that a JVM makes when it loads the class called `name`: all but those of its code.
    pub fn load(&mut self, name: &str) -> Result<(), VerifyError> {
        let name = self.hierarchy.intern(name);
        self.hierarchy.load(name).map(drop)
    }

    /// Parses a class file that is meant to hold the class called `name`, and verifies it.
    pub fn verify_file(&mut self, name: &str, bytes: &[u8]) -> Result<Verified, VerifyError> {
        self.verify(&hierarchy::parse(name, bytes)?)
    }

    /// Makes every check of one class. The code of its supertypes is not looked at.
    pub fn verify(&mut self, class: &ClassFile) -> Result<Verified, VerifyError> {
        let underived = self.hierarchy.focus_on(class)?;
        let mut is_inferred = class.version.major < FIRST_WITH_STACK_MAPS;
        let mut outcome = self.verify_code(class, if is_inferred { Strategy::Inference } else { Strategy::Checking });
        let is_ill_typed = outcome.as_ref().is_err_and(|error| error.kind() == VerifyErrorKind::Code);
        if is_ill_typed && class.version.major == FIRST_WITH_STACK_MAPS {
            is_inferred = true;
            outcome = self.verify_code(class, Strategy::Inference);
        }
        let mut verified = self.hierarchy.lose_focus();
        verified.unloadable.splice(..0, underived);
        outcome.map(|()| Verified { is_inferred, ..verified })
    }

    fn verify_code(&mut self, class: &ClassFile, strategy: Strategy) -> Result<(), VerifyError> {
        class.methods.iter().try_for_each(|method| MethodVerifier::run(&mut self.hierarchy, class, method, strategy))
    }
}
