//! The packages of the runtime that applications may use.

use std::io::{Cursor, Write};
use std::path::Path;

use cortado_runtime::API_PACKAGES;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::{Jdk, runtime};
use crate::{Error, Fault};

/// Their methods carry these, and javac warns of an annotation whose class it cannot find.
const ANNOTATIONS: &str = "cortado/annotation/";

type Files = Vec<(String, Vec<u8>)>;

/// A jar of their classes and one of their sources, for editors and build tools. Cortado itself needs neither.
pub fn api_jars(jdk: &Jdk) -> Result<[Vec<u8>; 2], Error> {
    let sources = cortado_runtime::sources(jdk.release()).into_iter().filter(|(name, _)| is_public(name));
    let sources = sources.map(|(name, text)| (name.to_owned(), text.into())).collect();
    let failed = |cause| Error::new(Fault::Compiler, format!("cannot make a jar: {cause}"));
    Ok([jar(classes(jdk)?).map_err(failed)?, jar(sources).map_err(failed)?])
}

/// Writes their classes under `root`, for javac.
pub(super) fn write_classes(jdk: &Jdk, root: &Path) -> Result<(), Error> {
    classes(jdk)?.into_iter().try_for_each(|(name, bytes)| runtime::write(&root.join(name), &bytes))
}

fn jar(files: Files) -> zip::result::ZipResult<Vec<u8>> {
    let mut jar = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        jar.start_file(name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored))?;
        jar.write_all(&bytes)?;
    }
    Ok(jar.finish()?.into_inner())
}

fn classes(jdk: &Jdk) -> Result<Files, Error> {
    let entry = runtime::entry(jdk)?;
    let mut files = Vec::new();
    for name in entry.class_names()?.iter().filter(|name| is_public(name) || name.starts_with(ANNOTATIONS)) {
        files.extend(entry.find(name)?.map(|bytes| (format!("{name}.class"), bytes)));
    }
    files.sort();
    Ok(files)
}

fn is_public(name: &str) -> bool {
    API_PACKAGES.iter().any(|package| name.starts_with(package))
}
