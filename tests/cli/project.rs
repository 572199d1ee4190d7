//! A temporary folder in which to write files and run tools.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use cortado::java::Jdk;
use tempfile::TempDir;

pub(crate) struct Project(TempDir);

/// How a command ended.
#[derive(Debug)]
pub(crate) struct Outcome {
    pub(crate) status: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Project {
    pub(crate) fn new(files: &[(&str, &str)]) -> Self {
        let project = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub(crate) fn write_script(&self, name: &str, text: &str) {
        self.write(name, text);
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// Makes `jdk` the installed JDK, but with this script for its `javac`. `$JAVAC` in it is the real one.
    pub(crate) fn write_jdk(&self, javac: &str) {
        let jdk = jdk();
        self.write_script(
            "jdk/bin/javac",
            &format!("#!/bin/sh\nJAVAC='{}/bin/javac'\n{javac}\n", jdk.home().display()),
        );
        ["lib", "release"].iter().for_each(|part| symlink(jdk.home().join(part), self.path("jdk").join(part)).unwrap());
    }

    pub(crate) fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// `cortado` with these arguments, which are separated by spaces. All tests share one cache.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cortado"));
        command.args(arguments.split(' ')).current_dir(&self.0);
        command.env("XDG_CACHE_HOME", shared_cache());
        command
    }

    pub(crate) fn cortado(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    /// Runs a compiler or obfuscator from a Debian package, which must succeed.
    pub(crate) fn tool(&self, package: &str, command: &str) {
        let mut words = command.split(' ');
        let mut tool = Command::new(words.next().unwrap());
        tool.args(words).current_dir(&self.0).env("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1");
        let output = tool.output().unwrap_or_else(|_| panic!("install the Debian package {package}"));
        assert!(output.status.success(), "{output:?}");
    }

    /// Runs one of the JDK's tools, which must succeed, and gives its standard output.
    pub(crate) fn jdk_tool(&self, name: &str, arguments: &str) -> String {
        let mut tool = Command::new(jdk().home().join("bin").join(name));
        // A short run gains nothing from the JVM's second compiler.
        tool.env("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC").env("LC_ALL", "C.UTF-8");
        Outcome::of(tool.args(arguments.split(' ')).current_dir(&self.0)).success()
    }
}

pub(crate) fn shared_cache() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache")
}

pub(crate) fn jdk() -> Jdk {
    Jdk::find(None).expect("install the Debian package openjdk-17-jdk-headless")
}

impl Outcome {
    pub(crate) fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    /// The standard output of a command that must have succeeded.
    #[track_caller]
    pub(crate) fn success(self) -> String {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self.stdout
    }

    #[track_caller]
    pub(crate) fn assert_fails(&self, status: i32, phrases: &[&str]) {
        assert_eq!((self.status, &*self.stdout), (Some(status), ""), "{}", self.stderr);
        assert!(self.stderr.lines().any(|line| line.starts_with("error: ")), "{}", self.stderr);
        for phrase in phrases {
            assert!(self.stderr.contains(phrase), "no {phrase:?} in:\n{}", self.stderr);
        }
    }
}

/// The source of a class whose `main` is `body`. Its name may have a package.
pub(crate) fn main_class(name: &str, body: &str) -> String {
    let (package, name) =
        name.rsplit_once('.').map_or((String::new(), name), |(package, name)| (format!("package {package}; "), name));
    format!(
        "{package}public class {name} {{\n public static void main(String[] args) throws Exception {{\n{body}\n}}\n}}\n"
    )
}
