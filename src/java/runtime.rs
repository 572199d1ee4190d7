//! Compiles the runtime's Java sources against a JDK, and caches the classes.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use cortado_classfile::Entry;

use super::{Classes, Jdk, javac};
use crate::{CacheEntry, Error};

/// The runtime concatenates strings before `invokedynamic` could work, and uses the JDK's internal classes.
const FLAGS: [&str; 3] = ["-XDstringConcat=inline", "-XDignore.symbol.file", "--patch-module"];

pub(super) fn entry(jdk: &Jdk) -> Result<Entry, Error> {
    // Someone who works on the runtime need not rebuild the compiler after each edit.
    match substitute() {
        Some(folder) => Ok(Entry::folder(folder)),
        None => Ok(Entry::memory("Cortado's runtime", classes(jdk)?)),
    }
}

fn classes(jdk: &Jdk) -> Result<Classes, Error> {
    let sources = cortado_runtime::sources(jdk.release());
    let entry = CacheEntry::new("runtime", (env!("CARGO_PKG_VERSION"), sources, FLAGS, jdk.identity()));
    if let Some(classes) = entry.load() {
        return Ok(classes);
    }
    let classes = compile(jdk)?;
    entry.store(&classes);
    Ok(classes)
}

pub(super) fn substitute() -> Option<PathBuf> {
    env::var_os("CORTADO_RUNTIME_CLASSES").filter(|_| cfg!(debug_assertions)).map(PathBuf::from)
}

/// Writes the sources for this JDK under `root`, and gives their paths.
pub(super) fn write_sources(jdk: &Jdk, root: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    for (name, text) in cortado_runtime::sources(jdk.release()) {
        let file = root.join(name);
        write(&file, text.as_bytes())?;
        files.push(file);
    }
    Ok(files)
}

fn compile(jdk: &Jdk) -> Result<Classes, Error> {
    let root = javac::scratch_folder()?;
    let files = write_sources(jdk, root.path())?;
    let mut patch = OsString::from("java.base=");
    patch.push(root.path());
    let flags: Vec<_> = FLAGS.iter().map(AsRef::as_ref).chain([&*patch]).collect();
    javac::compile(jdk, "Cortado's runtime", &files, None, &[], &flags)
}

/// Makes the file's folder too.
pub(super) fn write(file: &Path, bytes: &[u8]) -> Result<(), Error> {
    file.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::write(file, bytes))
        .map_err(|cause| Error::file("write", file, cause))
}
