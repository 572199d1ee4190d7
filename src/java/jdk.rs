//! Finds the JDK whose compiler and class library a build uses.

use std::path::{Path, PathBuf};
use std::{env, fs};

use cortado_runtime::RELEASES;

use crate::{Error, Fault};

/// Where Linux distributions install JDKs.
const SYSTEM_FOLDER: &str = "/usr/lib/jvm";
const ADVICE: &str =
    "install a supported JDK (on Debian, openjdk-17-jdk-headless), or name one with --jdk DIR or JAVA_HOME";

/// An installed JDK of a supported release.
#[derive(Clone, Debug)]
pub struct Jdk {
    home: PathBuf,
    /// The text of its `release` file, which names its version and vendor.
    description: String,
}

impl Jdk {
    /// The JDK in `home`, if that is given.
    ///
    /// Otherwise it is the first supported one among `JAVA_HOME`, that of `javac` on the `PATH`, and those in
    /// `/usr/lib/jvm`.
    pub fn find(home: Option<&Path>) -> Result<Self, Error> {
        if let Some(home) = home {
            return Self::open(home)?.usable();
        }
        let from_variable = env::var_os("JAVA_HOME").filter(|home| !home.is_empty());
        let from_variable = from_variable.map(|home| Self::open(home.as_ref())).transpose()?;
        let others = home_of_javac().into_iter().chain(system_homes()).filter_map(|home| Self::open(&home).ok());
        Self::first_usable(from_variable.into_iter().chain(others))
    }

    /// The folder that holds its `bin` and `lib`.
    pub fn home(&self) -> &Path {
        &self.home
    }

    /// The Java release that it implements, such as 17.
    pub fn release(&self) -> u32 {
        let digits = self.version().split(|letter: char| !letter.is_ascii_digit()).next();
        digits.and_then(|digits| digits.parse().ok()).unwrap_or(0)
    }

    fn version(&self) -> &str {
        let version = self.description.lines().find_map(|line| line.strip_prefix("JAVA_VERSION="));
        version.map_or("of an unknown version", |version| version.trim_matches('"'))
    }

    /// If none will do, the error is about the one that the user would have expected.
    fn first_usable(candidates: impl Iterator<Item = Self>) -> Result<Self, Error> {
        let mut first_refusal = None;
        for candidate in candidates {
            match candidate.usable() {
                Ok(jdk) => return Ok(jdk),
                Err(refusal) => first_refusal = first_refusal.or(Some(refusal)),
            }
        }
        Err(first_refusal.unwrap_or_else(|| {
            let places = format!("JAVA_HOME, PATH, {SYSTEM_FOLDER}");
            Error::new(Fault::Input, "cannot find a JDK").note("searched", places).help(ADVICE)
        }))
    }

    fn open(home: &Path) -> Result<Self, Error> {
        let description = fs::read_to_string(home.join("release"))
            .map_err(|_| Error::new(Fault::Input, format!("there is no JDK in `{}`", home.display())).help(ADVICE))?;
        Ok(Self { home: home.to_owned(), description })
    }

    fn usable(self) -> Result<Self, Error> {
        let refusal = if !RELEASES.contains(&self.release()) {
            let [older @ .., newest] = RELEASES.map(|release| release.to_string());
            format!("JDK {} is not supported; only JDK {} and {newest} are", self.version(), older.join(", "))
        } else if let Some(missing) = [self.javac(), self.module_image()].iter().find(|part| !part.is_file()) {
            format!("the JDK is incomplete: `{}` is missing", missing.display())
        } else {
            return Ok(self);
        };
        Err(Error::new(Fault::Input, refusal).note("found in", self.home.display()).help(ADVICE))
    }

    pub(super) fn javac(&self) -> PathBuf {
        self.home.join("bin/javac")
    }

    pub(super) fn module_image(&self) -> PathBuf {
        self.home.join("lib/modules")
    }

    /// Where it keeps its classes, and the time zones, certificates and settings that a build may copy.
    pub(super) fn data_folders(&self) -> impl Iterator<Item = PathBuf> {
        ["lib", "conf"].map(|name| self.home.join(name)).into_iter().filter(|folder| folder.is_dir())
    }

    /// Something that differs between builds of the JDK.
    pub(super) fn identity(&self) -> impl std::hash::Hash {
        (&self.description, fs::metadata(self.module_image()).map(|image| image.len()).ok())
    }
}

fn home_of_javac() -> Option<PathBuf> {
    let javac = env::split_paths(&env::var_os("PATH")?).find_map(|folder| folder.join("javac").canonicalize().ok())?;
    Some(javac.parent()?.parent()?.to_owned())
}

fn system_homes() -> Vec<PathBuf> {
    let mut homes: Vec<_> =
        fs::read_dir(SYSTEM_FOLDER).into_iter().flatten().flatten().map(|home| home.path()).collect();
    homes.sort();
    homes
}

#[cfg(test)]
mod tests {
    use super::*;

    fn absent_jdk(version: &str) -> Jdk {
        Jdk { home: format!("jdk-{version}").into(), description: format!("JAVA_VERSION=\"{version}\"\n") }
    }

    #[test]
    fn with_no_jdk_anywhere_the_error_names_the_package() {
        let message = Jdk::first_usable(std::iter::empty()).unwrap_err().to_string();
        assert!(message.starts_with("cannot find a JDK\n  searched      JAVA_HOME, PATH"), "{message}");
        assert!(message.contains("openjdk-17-jdk-headless"));
    }

    #[test]
    fn the_first_of_several_unsupported_jdks_is_named() {
        let error = Jdk::first_usable(["22.0.2", "1.8.0_402"].map(absent_jdk).into_iter()).unwrap_err();
        assert!(error.to_string().starts_with("JDK 22.0.2 is not supported; only JDK 17, 21 and 25 are"), "{error}");
    }

    #[test]
    fn a_runtime_without_a_compiler_is_not_a_jdk() {
        assert!(absent_jdk("17").usable().unwrap_err().to_string().contains("`jdk-17/bin/javac` is missing"));
    }
}
