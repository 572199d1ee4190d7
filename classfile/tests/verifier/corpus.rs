//! Sound classes of every age, and the tools that make them.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use cortado_classfile::{ClassPath, Entry, Verified, Verifier, VerifyError};

pub(crate) static JDK: LazyLock<Entry> = LazyLock::new(|| {
    let javac = env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .find_map(|folder| folder.join("javac").canonicalize().ok())
        .expect("`javac` is missing: install the Debian package openjdk-17-jdk-headless");
    Entry::jimage(javac.ancestors().nth(2).unwrap().join("lib/modules")).unwrap()
});

/// Two libraries, a record from javac, and subroutines from ecj, by name.
pub(crate) static CLASSES: LazyLock<BTreeMap<String, Vec<u8>>> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    compile(
        "javac",
        "openjdk-17-jdk-headless",
        &["-g", "-parameters"],
        ("Sample.java", include_str!("../java/Sample.java")),
        folder.path(),
    );
    compile(
        "ecj",
        "ecj",
        &["-g", "-1.3", "-nowarn"],
        ("Subroutines.java", include_str!("../java/Subroutines.java")),
        folder.path(),
    );
    let entries =
        [Entry::folder(&folder), debian_jar("xz", "libxz-java"), debian_jar("commons-lang3", "libcommons-lang3-java")];
    let classes =
        entries.iter().flat_map(|entry| entry.class_names().unwrap().into_iter().map(move |name| (entry, name)));
    classes.map(|(entry, name)| (name.clone(), entry.find(&name).unwrap().unwrap())).collect()
});

static CORPUS: LazyLock<Entry> = LazyLock::new(|| Entry::memory("the corpus", CLASSES.clone()));

fn compile(tool: &str, package: &str, flags: &[&str], (file, text): (&str, &str), output: &Path) {
    fs::write(output.join(file), text).unwrap();
    let mut compiler = Command::new(tool);
    compiler.args(flags).args(["-encoding", "UTF-8", "-d"]).arg(output).arg(output.join(file));
    let status = compiler.env("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1").status();
    assert!(status.unwrap_or_else(|_| panic!("install the Debian package {package}")).success());
}

fn debian_jar(name: &str, package: &str) -> Entry {
    Entry::jar(format!("/usr/share/java/{name}.jar"), 17)
        .unwrap_or_else(|_| panic!("install the Debian package {package}"))
}

/// Has a class in place of the corpus's own of that name.
pub(crate) fn class_path(name: &str, bytes: &[u8]) -> ClassPath {
    let own = Entry::memory("the class", [(name.to_owned(), bytes.to_vec())]);
    ClassPath::from_iter([JDK.clone(), own, CORPUS.clone()])
}

pub(crate) fn verify(name: &str, bytes: &[u8]) -> Result<Verified, VerifyError> {
    Verifier::new(class_path(name, bytes)).verify_file(name, bytes)
}

/// How many cases a test makes, unless `variable` asks for a long run.
pub(crate) fn cases(variable: &str, usual: usize) -> usize {
    env::var(variable).map_or(usual, |count| count.parse().expect(variable))
}
