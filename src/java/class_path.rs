//! Opens jars and folders in the order in which `java` would search them.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use cortado_classfile::Entry;

use super::exclusions::Exclusions;
use super::inputs::{children, has_extension, is_module_image};
use crate::Error;

/// Jars and folders, each followed by those that its manifest's `Class-Path` names, and none twice.
#[derive(Default)]
pub(super) struct Libraries {
    pub(super) paths: Vec<PathBuf>,
    pub(super) entries: Vec<Entry>,
    pub(super) exclusions: Exclusions,
    seen: BTreeSet<PathBuf>,
}

impl Libraries {
    pub(super) fn new(exclusions: Exclusions) -> Self {
        Self { exclusions, ..Self::default() }
    }

    /// As for `java`, what does not exist is passed over. A jar shows its classes for this Java release.
    pub(super) fn add(&mut self, path: &Path, release: u32) -> Result<(), Error> {
        let mut pending = vec![path.to_owned()];
        while let Some(path) = pending.pop() {
            let Some(real) = path.canonicalize().ok().filter(|real| self.seen.insert(real.clone())) else { continue };
            let entry = match real.is_file() {
                true if is_module_image(&path) => Entry::jimage(&path)?,
                true => Entry::jar(&path, release)?,
                false => {
                    let exclusions = self.exclusions.clone();
                    Entry::folder_without(&path, move |file| exclusions.cover(file))
                }
            };
            let (urls, folder) = (entry.manifest_attribute("Class-Path").unwrap_or_default(), real.parent());
            pending.extend(urls.split_ascii_whitespace().rev().filter_map(|url| Some(folder?.join(local_path(url)?))));
            self.paths.push(path);
            self.entries.push(entry);
        }
        Ok(())
    }

    /// The entry of a path that has been added.
    pub(super) fn entry(&self, path: &Path) -> Option<&Entry> {
        let real = path.canonicalize().ok()?;
        let position = self.paths.iter().position(|known| known.canonicalize().is_ok_and(|known| known == real))?;
        Some(&self.entries[position])
    }
}

/// The jars of a folder for `lib/*`, and any other path as it is.
pub(super) fn expand_wildcard(path: &Path) -> Result<Vec<PathBuf>, Error> {
    let Some(folder) = path.parent().filter(|_| path.ends_with("*") && !path.exists()) else {
        return Ok(vec![path.to_owned()]);
    };
    let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    let mut jars = if folder.is_dir() { children(folder)? } else { Vec::new() };
    jars.retain(|child| has_extension(child, "jar"));
    Ok(jars)
}

/// The path in a relative or `file:` URL. `java` ignores other schemes.
fn local_path(url: &str) -> Option<PathBuf> {
    let path = match url.split_once(':').filter(|(scheme, _)| !scheme.contains('/')) {
        Some(("file", path)) => path,
        Some(_) => return None,
        None => url,
    };
    let mut pieces = path.split('%');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    Some(OsString::from_vec(bytes).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_local_urls_are_followed() {
        let urls = ["lib/a%20%C3%A9.jar", "file:/opt/a.jar", "a/b:c.jar", "jrt:/a.jar", "a%2"];
        let paths = [Some("lib/a é.jar"), Some("/opt/a.jar"), Some("a/b:c.jar"), None, None];
        assert_eq!(urls.map(local_path), paths.map(|path| path.map(PathBuf::from)));
    }
}
