//! Where a debugger finds the source of a class.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cortado_classfile::ClassFile;

use super::inputs::is_module_image;
use super::{ApplicationFiles, Jdk, runtime};
use crate::Error;

/// The real paths of source files, by the paths that their packages give them.
pub(super) type SourcePaths = BTreeMap<Arc<str>, Arc<str>>;

/// Where build tools keep the sources of a project.
const USUAL_FOLDERS: [&str; 2] = ["src/main/java", "src"];

/// The folders and archives that may have the sources of a program, in the order in which to search them.
///
/// The runtime's sources are written to the folder `scratch`. They come first, because some replace the JDK's.
pub fn source_places(jdk: &Jdk, files: &ApplicationFiles, scratch: &Path) -> Result<Vec<PathBuf>, Error> {
    runtime::write_sources(jdk, scratch)?;
    let mut places = vec![scratch.to_owned()];
    for library in files.libraries().iter().filter(|library| !is_module_image(library)) {
        let mut name = library.file_stem().unwrap_or_default().to_owned();
        name.push("-sources.jar");
        places.extend([library.with_file_name(name), library.clone()]);
    }
    places.extend(USUAL_FOLDERS.map(PathBuf::from));
    places.push(jdk.home().join("lib/src.zip"));
    places.retain(|place| place.exists());
    Ok(places)
}

/// The source files that were given, by their names as javac sees them.
pub(super) struct GivenSources<'a>(BTreeMap<String, Vec<&'a Path>>);

impl<'a> GivenSources<'a> {
    pub(super) fn new(sources: &'a [PathBuf]) -> Self {
        let mut by_name = BTreeMap::<_, Vec<_>>::new();
        for (stem, source) in sources.iter().filter_map(|source| Some((source.file_stem()?.to_str()?, source))) {
            by_name.entry(format!("{stem}.java")).or_default().push(source.as_path());
        }
        Self(by_name)
    }

    /// Whether the class's source file has the name of one of them.
    pub(super) fn may_have(&self, class: &ClassFile) -> bool {
        class.source_file.as_ref().is_some_and(|name| self.0.contains_key(&**name))
    }

    /// The path that a class's package gives its source, and the file that it was compiled from, unless that is in doubt.
    pub(super) fn find(&self, class: &ClassFile) -> Option<(Arc<str>, Arc<str>)> {
        let name = class.source_file.as_deref()?;
        let path = class.name.rsplit_once('/').map_or(name.to_owned(), |(package, _)| format!("{package}/{name}"));
        let mut candidates = self.0.get(name)?.clone();
        if candidates.len() > 1 {
            candidates.retain(|candidate| candidate.ends_with(&path));
        }
        let [file] = candidates[..] else { return None };
        Some((path.into(), file.to_str()?.into()))
    }
}
