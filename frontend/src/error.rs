//! What went wrong, and the form in which users read it.

use std::fmt;

use crate::world::Helper;

/// Why a program cannot be built. It displays as a whole message, without a leading "error: ".
#[derive(Clone, Debug)]
pub struct Error(pub(crate) String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self(problem.render(""))
    }
}

/// A fault that is only an error if the program can reach it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Problem {
    message: String,
    searched: Option<String>,
    help: Option<&'static str>,
    /// If a JVM would throw for it: the helper that does the same, and its argument.
    thrown: Option<Box<(Helper, String)>>,
}

pub(crate) type Result<T, E = Problem> = std::result::Result<T, E>;

impl Problem {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), searched: None, help: None, thrown: None }
    }

    /// Something that Java has and Cortado lacks.
    pub(crate) fn unsupported(what: impl fmt::Display) -> Self {
        let message = format!("{what} is not supported yet");
        Self::new(&message).throws(Helper::UNSUPPORTED, message)
    }

    pub(crate) fn searched(self, places: impl fmt::Display) -> Self {
        Self { searched: Some(places.to_string()), ..self }
    }

    pub(crate) fn help(self, help: &'static str) -> Self {
        Self { help: Some(help), ..self }
    }

    pub(crate) fn throws(self, helper: Helper, message: impl Into<String>) -> Self {
        Self { thrown: Some(Box::new((helper, message.into()))), ..self }
    }

    pub(crate) fn thrown(&self) -> Option<(Helper, &str)> {
        self.thrown.as_deref().map(|(helper, message)| (*helper, message.as_str()))
    }

    /// As [`Self::render`], for a problem that is left to run time.
    pub(crate) fn render_warning(&self, chain: &str) -> String {
        self.render(&(chain.to_owned() + &note("effect", "a LinkageError, if that code runs")))
    }

    /// The message, around the lines that say how the program gets there.
    pub(crate) fn render(&self, chain: &str) -> String {
        let searched = self.searched.as_ref().map(|places| note("searched", places)).unwrap_or_default();
        let help = self.help.map(|help| format!("\nhelp: {help}")).unwrap_or_default();
        format!("{}{chain}{searched}{help}", self.message)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

/// A labelled line under a message, with the line break before it.
pub(crate) fn note(label: &str, text: impl fmt::Display) -> String {
    format!("\n  {label:<14}{text}")
}
