//! The packages of the runtime that applications may use.

use std::io::{Cursor, Write};
use std::path::Path;

use cortado_runtime::API_PACKAGES;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::{Jdk, runtime};
use crate::{Error, Fault};

/// A jar of their classes and sources, for editors and build tools. Cortado itself needs none.
pub fn api_jar(jdk: &Jdk) -> Result<Vec<u8>, Error> {
    let sources = cortado_runtime::sources(jdk.release()).into_iter().filter(|(name, _)| is_public(name));
    let files = classes(jdk)?.into_iter().chain(sources.map(|(name, text)| (name.to_owned(), text.into())));
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let write = || -> zip::result::ZipResult<_> {
        let mut jar = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in files {
            jar.start_file(name, options)?;
            jar.write_all(&bytes)?;
        }
        Ok(jar.finish()?.into_inner())
    };
    write().map_err(|cause| Error::new(Fault::Compiler, format!("cannot make the jar: {cause}")))
}

/// Writes their classes under `root`, for javac.
pub(super) fn write_classes(jdk: &Jdk, root: &Path) -> Result<(), Error> {
    classes(jdk)?.into_iter().try_for_each(|(name, bytes)| runtime::write(&root.join(name), &bytes))
}

fn classes(jdk: &Jdk) -> Result<Vec<(String, Vec<u8>)>, Error> {
    let entry = runtime::entry(jdk)?;
    let mut files = Vec::new();
    for name in entry.class_names()?.iter().filter(|name| is_public(name)) {
        files.extend(entry.find(name)?.map(|bytes| (format!("{name}.class"), bytes)));
    }
    files.sort();
    Ok(files)
}

fn is_public(name: &str) -> bool {
    API_PACKAGES.iter().any(|package| name.starts_with(package))
}
