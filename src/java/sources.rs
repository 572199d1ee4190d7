//! Readies source files for javac, which cannot read one that starts with a byte-order mark or is called `A.JAVA`.

use std::fs;
use std::path::{Path, PathBuf};

use crate::{Error, decode_text};

/// The files to give javac. Those that need it are copied to a scratch folder.
pub(super) struct Prepared {
    pub(super) files: Vec<PathBuf>,
    /// Each copy, and its original.
    copies: Vec<(PathBuf, PathBuf)>,
}

impl Prepared {
    /// The sources are in Unicode unless they have another `encoding`.
    pub(super) fn new(sources: &[PathBuf], encoding: Option<&str>, scratch: &Path) -> Result<Self, Error> {
        let mut prepared = Self { files: sources.to_vec(), copies: Vec::new() };
        for (index, file) in prepared.files.iter_mut().enumerate() {
            let bytes = fs::read(&file).map_err(|cause| Error::file("read", file, cause))?;
            let advice = "save it as UTF-8, or name its encoding, as in --encoding windows-1252";
            let text = encoding.is_none().then(|| decode_text(file, &bytes).map_err(|error| error.help(advice)));
            let text = text.transpose()?;
            let (contents, renamed) = (text.as_ref().map_or(&bytes[..], String::as_bytes), file.with_extension("java"));
            if contents != bytes || renamed != *file {
                let folder = scratch.join(format!("source-{index}"));
                let copy = folder.join(renamed.file_name().unwrap_or_default());
                let written = fs::create_dir(&folder).and_then(|()| fs::write(&copy, contents));
                written.map_err(|cause| Error::file("write", &copy, cause))?;
                prepared.copies.push((copy.clone(), std::mem::replace(file, copy)));
            }
        }
        Ok(prepared)
    }

    /// Makes javac's messages name the files that the user knows.
    pub(super) fn restore_names(&self, messages: String) -> String {
        self.copies.iter().fold(messages, |text, (copy, original)| {
            text.replace(&*copy.to_string_lossy(), &original.to_string_lossy())
        })
    }
}
