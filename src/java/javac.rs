//! Runs the JDK's compiler.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use cortado_classfile::Entry;
use tempfile::TempDir;

use super::sources::Prepared;
use super::{Classes, Jdk};
use crate::{Error, Fault};

/// A short run gains nothing from the JVM's second compiler or from a concurrent collector. The stack is for
/// generated sources with very long expressions.
const JVM_FLAGS: [&str; 4] = ["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-J-XX:-UsePerfData", "-J-Xss64m"];
const FLAGS: [&str; 3] = ["-g", "-proc:none", "-nowarn"];

/// Compiles `sources`, which errors call `subject`. They are Unicode unless they have another `encoding`.
/// Nothing is written beside them.
pub(super) fn compile(
    jdk: &Jdk,
    subject: &str,
    sources: &[PathBuf],
    encoding: Option<&str>,
    class_path: &[PathBuf],
    flags: &[&OsStr],
) -> Result<Classes, Error> {
    let scratch = scratch_folder()?;
    let (output, list) = (scratch.path().join("classes"), scratch.path().join("arguments"));
    // An empty class path would mean the current folder.
    let class_path = std::env::join_paths(class_path.iter().chain([&output]))
        .map_err(|_| Error::new(Fault::Input, "javac cannot use a jar or folder whose path has a `:` in it"))?;
    let prepared = Prepared::new(sources, encoding, scratch.path())?;
    let sources: Vec<_> = prepared.files.iter().map(|source| unlike_a_flag(source)).collect();
    let paths = ["-cp".as_ref(), &*class_path, "-d".as_ref(), output.as_os_str()];
    let arguments = paths.into_iter().chain(sources.iter().map(|source| source.as_os_str()));
    fs::write(&list, argument_file(arguments)).map_err(|cause| Error::file("write", &list, cause))?;

    let mut javac = Command::new(jdk.javac());
    javac.args(JVM_FLAGS).args(FLAGS).args(["-encoding", encoding.unwrap_or("UTF-8")]).args(flags);
    javac.arg(format!("@{}", list.display())).stdin(Stdio::null());
    // Options from the environment would change the classes behind the cache's back.
    javac.env_remove("JDK_JAVAC_OPTIONS");
    // The JVM decodes file names by the locale, and in the C locale cannot open one that is not ASCII.
    let finished = javac.env("LC_ALL", "C.UTF-8").output().map_err(|cause| Error::file("run", &jdk.javac(), cause))?;
    if !finished.status.success() {
        let complaints = String::from_utf8_lossy(&[finished.stdout, finished.stderr].concat()).into_owned();
        let complaints =
            if complaints.is_empty() { finished.status.to_string() } else { prepared.restore_names(complaints) };
        return Err(Error::new(Fault::Input, format!("javac cannot compile {subject}\n{}", complaints.trim_end())));
    }

    let output = Entry::folder(output);
    let mut classes = Classes::new();
    for name in output.class_names()? {
        classes.extend(output.find(&name)?.map(|bytes| (name, bytes)));
    }
    Ok(classes)
}

pub(super) fn scratch_folder() -> Result<TempDir, Error> {
    TempDir::with_prefix("cortado-").map_err(|cause| Error::file("create a folder in", &std::env::temp_dir(), cause))
}

fn unlike_a_flag(path: &Path) -> PathBuf {
    if path.to_string_lossy().starts_with(['-', '@']) { Path::new(".").join(path) } else { path.to_owned() }
}

/// The text of an `@` file, which has no limit on its length as a command line has.
fn argument_file<'a>(arguments: impl Iterator<Item = &'a OsStr>) -> String {
    let escape = |text: &str| text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
    arguments.map(|argument| format!("\"{}\"\n", escape(&argument.to_string_lossy()))).collect()
}
