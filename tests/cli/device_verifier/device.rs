//! Builds the drivers in Java, and puts classes both to `Verdicts.java` and to the build-time verifier.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::LazyLock;

use cortado_classfile::{ClassPath, Verifier, VerifyErrorKind};

use super::assembler::sized;
use crate::project::Project;

/// The drivers' classes alone. javac sees the runtime's sources, which are no API, and Cortado links to its own.
static DRIVERS: LazyLock<[(&str, Vec<u8>); 2]> = LazyLock::new(|| {
    let project = Project::new(&[
        ("Contents.java", include_str!("Contents.java")),
        ("Verdicts.java", include_str!("Verdicts.java")),
    ]);
    let sources = cortado_runtime::sources(17).into_iter().filter(|(name, _)| name.starts_with("cortado/"));
    sources.for_each(|(name, text)| project.write(&format!("runtime/{name}"), text));
    project.jdk_tool("javac", "-encoding UTF-8 -sourcepath runtime -implicit:none -d . Contents.java Verdicts.java");
    ["Contents.class", "Verdicts.class"].map(|name| (name, project.read(name)))
});

/// Has the drivers in `classes`.
pub(super) fn project() -> Project {
    let project = Project::new(&[]);
    DRIVERS.iter().for_each(|(name, bytes)| project.write(&format!("classes/{name}"), bytes));
    project
}

/// How often both verifiers have given each verdict.
pub(super) type Tally = BTreeMap<&'static str, usize>;

/// Both refuse the class, each for the fault that it meets first.
pub(super) const TWO_FAULTS: &str = "refused for different faults";

pub(super) struct Device {
    process: Child,
    output: BufReader<ChildStdout>,
    tally: Tally,
    differences: Vec<String>,
    _project: Project,
}

impl Device {
    pub(super) fn start(flags: &str) -> Self {
        let project = project();
        let mut command = project.command(&format!("run --quiet -Os {flags} --main Verdicts classes"));
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(process.stdout.take().unwrap());
        Self { process, output, tally: BTreeMap::new(), differences: Vec::new(), _project: project }
    }

    /// `ok`, or the error as Java prints it.
    pub(super) fn verdict(&mut self, name: &str, bytes: &[u8], class_path: &ClassPath) -> String {
        let mut message = [&(name.len() as u16).to_be_bytes(), name.as_bytes(), &sized(bytes)].concat();
        loop {
            self.process.stdin.as_ref().unwrap().write_all(&message).unwrap();
            let mut line = Vec::new();
            assert!(self.output.read_until(b'\n', &mut line).unwrap() > 0, "the driver has died on {name}");
            let line = String::from_utf8_lossy(&line);
            let Some(question) = line.strip_prefix('?') else { return line.trim_end().to_owned() };
            let units: Vec<_> =
                question.split_whitespace().map(|unit| u16::from_str_radix(unit, 16).unwrap()).collect();
            let found = class_path.find(&String::from_utf16_lossy(&units)).unwrap();
            message = found.map_or((-1i32).to_be_bytes().to_vec(), |found| sized(&found.bytes));
        }
    }

    /// Notes whether both verifiers give the same error, at the same offset. It tells whether the class is sound.
    pub(super) fn compare(&mut self, label: &str, name: &str, bytes: &[u8], class_path: &ClassPath) -> bool {
        let outcome = Verifier::new(class_path.clone()).verify_file(name, bytes);
        let refusal = outcome.map_or_else(Some, |verified| verified.unloadable.into_iter().next());
        let expected = refusal.as_ref().map_or("ok", |error| java_error(error.kind()));
        let built = refusal.map_or("ok".into(), |error| error.to_string());
        let device = self.verdict(name, bytes, class_path);
        let outcome = match (expected, device.trim_start_matches("java.lang.").split(':').next().unwrap()) {
            ("VerifyError", "VerifyError") if offset(&built) != offset(&device) => Some(TWO_FAULTS),
            // The build-time verifier goes on past a missing class, and looks at a file's name before its format.
            ("VerifyError" | "ClassFormatError", "NoClassDefFoundError")
            | ("NoClassDefFoundError", "ClassFormatError") => Some(TWO_FAULTS),
            (_, found) => Some(expected).filter(|&expected| expected == found),
        };
        match outcome {
            Some(outcome) => *self.tally.entry(outcome).or_default() += 1,
            None => self.differences.push(format!("{label}, {name}\nbuild:  {built}\ndevice: {device}")),
        }
        expected == "ok"
    }

    /// Requires that the verifiers have agreed, and gives how often on each verdict.
    pub(super) fn finish(mut self) -> Tally {
        self.process.stdin.take().unwrap().write_all(&[0, 0]).unwrap();
        assert!(self.process.wait().unwrap().success());
        println!("{:#?}", self.tally);
        assert!(self.differences.is_empty(), "{} differ:\n\n{}", self.differences.len(), self.differences.join("\n\n"));
        self.tally
    }
}

fn offset(message: &str) -> &str {
    let (_, rest) = message.split_once(", at bytecode offset ").or(message.split_once(", offset ")).unwrap();
    rest.split(|c: char| !c.is_ascii_digit()).next().unwrap()
}

fn java_error(kind: VerifyErrorKind) -> &'static str {
    match kind {
        VerifyErrorKind::Format => "ClassFormatError",
        VerifyErrorKind::Version => "UnsupportedClassVersionError",
        VerifyErrorKind::Code => "VerifyError",
        VerifyErrorKind::Missing | VerifyErrorKind::WrongContents => "NoClassDefFoundError",
        VerifyErrorKind::Circular => "ClassCircularityError",
        VerifyErrorKind::Incompatible => "IncompatibleClassChangeError",
        VerifyErrorKind::Inaccessible => "IllegalAccessError",
        _ => "LinkageError",
    }
}
