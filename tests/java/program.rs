//! One test program, compiled once by javac.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

const DEBIAN_JARS: &str = "/usr/share/java";
/// Generators write classes with the JDK's own copy of ASM.
const EXPORT_ASM: &str = "--add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED";
const MOST_SECONDS: &str = "600";
/// Few enough allocations to catch a stale reference.
const STRESS_INTERVAL: &str = "7";

pub(crate) struct Program {
    text: String,
    main_class: String,
    jars: Vec<PathBuf>,
    classes: TempDir,
}

/// What a run did.
pub(crate) struct Outcome(Output);

impl Program {
    pub(crate) fn compile(source: &Path) -> Result<Self, String> {
        let main_class = source.file_stem().unwrap().display().to_string();
        let text = fs::read_to_string(source).unwrap();
        let mut program = Self { text, main_class, jars: Vec::new(), classes: TempDir::new().unwrap() };
        program.jars = program.header("jars").iter().map(|jar| Path::new(DEBIAN_JARS).join(jar)).collect();
        if let Some(jar) = program.jars.iter().find(|jar| !jar.exists()) {
            return Err(format!("{} is missing: install {}", jar.display(), program.header("debian").join(" ")));
        }
        let folder = program.classes.path();
        let options = ["-J-XX:TieredStopAtLevel=1", "-g", "-encoding", "UTF-8", "-nowarn", EXPORT_ASM, "-cp"];
        succeed(jdk_tool("javac").args(options).arg(program.class_path()).arg("-d").arg(folder).arg(source))?;
        if let Some(generated) = program.header("generates").pop().map(String::from) {
            succeed(program.java().arg(&program.main_class).arg(folder))?;
            program.main_class = generated;
        }
        Ok(program)
    }

    /// The allocations between collections in the run under `--gc-stress`, if it has one.
    pub(crate) fn stress_interval(&self) -> Option<&str> {
        let interval = self.header("stress").pop().unwrap_or(STRESS_INTERVAL);
        (interval != "no").then_some(interval)
    }

    pub(crate) fn run_on_jvm(&self) -> Result<Outcome, String> {
        let outcome = finish(self.java().args(self.header("java")).arg(&self.main_class).args(self.header("args")))?;
        if outcome.stdout.is_empty() {
            return Err(format!("it prints nothing on the JVM: {}", String::from_utf8_lossy(&outcome.stderr)));
        }
        Ok(Outcome(outcome))
    }

    pub(crate) fn build_and_run(&self, flags: &[&str]) -> Result<Outcome, String> {
        let mut cortado = Command::new("timeout");
        cortado.args([MOST_SECONDS, env!("CARGO_BIN_EXE_cortado"), "run", "--verify-ir"]);
        cortado.args(flags).args(self.header("flags")).arg("-cp").arg(self.class_path());
        cortado.args(["--main", &self.main_class]).arg(self.classes.path()).arg("--").args(self.header("args"));
        finish(&mut cortado).map(Outcome)
    }

    fn java(&self) -> Command {
        let mut java = jdk_tool("java");
        // Cortado has no bytecode at run time, so it cannot describe a null expression.
        java.args(["-Dfile.encoding=UTF-8", "-XX:-ShowCodeDetailsInExceptionMessages", "-XX:+UseSerialGC", EXPORT_ASM]);
        java.arg("-cp").arg(self.class_path());
        java
    }

    fn class_path(&self) -> std::ffi::OsString {
        std::env::join_paths([self.classes.path()].into_iter().chain(self.jars.iter().map(PathBuf::as_path))).unwrap()
    }

    pub(crate) fn header(&self, key: &str) -> Vec<&str> {
        header(&self.text, key)
    }
}

/// The Java releases that a program is for, by its `since` and `before` lines.
pub(crate) fn releases(source: &Path) -> Range<u32> {
    let text = fs::read_to_string(source).unwrap();
    let bound = |key| header(&text, key).pop().map(|release| release.parse().expect("a release is a number"));
    bound("since").unwrap_or(0)..bound("before").unwrap_or(u32::MAX)
}

/// Whether a program takes too long to build for every run of the tests, or needs packages that few do.
pub(crate) fn is_slow(source: &Path) -> bool {
    header(&fs::read_to_string(source).unwrap(), "ci") == ["no"]
}

/// The words of the line `// KEY: ...` at the top. Double quotes group them.
fn header<'a>(text: &'a str, key: &str) -> Vec<&'a str> {
    let mut comments = text.lines().map_while(|line| line.strip_prefix("// "));
    let line = comments.find_map(|line| line.strip_prefix(key)?.strip_prefix(':')).unwrap_or_default();
    let pieces = line.split('"').enumerate();
    pieces
        .flat_map(|(index, piece)| if index % 2 == 1 { vec![piece] } else { piece.split_whitespace().collect() })
        .collect()
}

impl Outcome {
    /// Fails unless `actual` did the same.
    pub(crate) fn require(&self, Outcome(actual): &Outcome) -> Result<(), String> {
        let expected = &self.0;
        if (&expected.stdout, expected.status) == (&actual.stdout, actual.status) {
            return Ok(());
        }
        let [wanted, got] = [expected, actual].map(|output| String::from_utf8_lossy(&output.stdout));
        let line = wanted.lines().zip(got.lines()).take_while(|(wanted, got)| wanted == got).count();
        let [wanted, got] = [&wanted, &got].map(|text| text.lines().nth(line).unwrap_or("(the end)"));
        let errors = String::from_utf8_lossy(&actual.stderr);
        Err(format!(
            "line {}\nJVM:     {wanted} ({})\nCortado: {got} ({})\n{errors}",
            line + 1,
            expected.status,
            actual.status
        ))
    }
}

/// A tool of the JDK that Cortado itself finds.
fn jdk_tool(name: &str) -> Command {
    Command::new(crate::jdk().home().join("bin").join(name))
}

fn finish(command: &mut Command) -> Result<Output, String> {
    command.env("LC_ALL", "C.UTF-8").output().map_err(|error| format!("cannot start {command:?}: {error}"))
}

fn succeed(command: &mut Command) -> Result<(), String> {
    let output = finish(command)?;
    if output.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&output.stderr).into_owned()) }
}
