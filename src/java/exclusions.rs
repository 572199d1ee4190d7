//! What may lie in a folder on the class path and is still no part of the program.
//!
//! Any other file there is a resource, which a build may copy into its output.

use std::path::{Path, PathBuf};

const VERSION_CONTROL: [&str; 3] = [".git", ".hg", ".svn"];

#[derive(Clone, Default)]
pub(super) struct Exclusions {
    /// Without this, each build could hold the one before it.
    output: Option<PathBuf>,
}

impl Exclusions {
    pub(super) fn new(output: Option<&Path>) -> Self {
        Self { output: output.and_then(|output| output.canonicalize().ok()) }
    }

    pub(super) fn cover(&self, path: &Path) -> bool {
        let is_output = |output: &PathBuf| {
            path.file_name() == output.file_name() && path.canonicalize().is_ok_and(|path| path == *output)
        };
        VERSION_CONTROL.iter().any(|name| path.ends_with(name)) || self.output.as_ref().is_some_and(is_output)
    }
}
