//! Sorts the files and folders that the user names into sources, class files and jars.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::class_path::expand_wildcard;
use crate::{Error, Fault};

#[derive(Default)]
pub(super) struct Inputs {
    pub(super) sources: Vec<PathBuf>,
    pub(super) classes: Vec<PathBuf>,
    pub(super) jars: Vec<PathBuf>,
}

impl Inputs {
    /// A folder stands for all the sources and class files under it, and `lib/*` for the jars in it.
    pub(super) fn sort(paths: &[PathBuf]) -> Result<Self, Error> {
        let mut inputs = Self::default();
        let paths = paths.iter().map(|path| expand_wildcard(path)).collect::<Result<Vec<_>, _>>()?;
        for path in paths.iter().flatten() {
            let metadata = fs::metadata(path).map_err(|cause| unreadable(path, cause))?;
            if metadata.is_dir() {
                if inputs.add_folder(path)? == 0 {
                    let message = format!("there are no Java sources or class files in `{}`", path.display());
                    return Err(Error::new(Fault::Input, message));
                }
            } else if has_extension(path, "jar") || has_extension(path, "zip") || is_module_image(path) {
                inputs.jars.push(path.clone());
            } else if !inputs.add_file(path) {
                return Err(Error::new(
                    Fault::Input,
                    format!("cannot tell what kind of input `{}` is", path.display()),
                )
                .note("inputs are", ".java, .class or .jar files, folders of sources or classes, or .cir files")
                .note("and from C", ".o, .a and .so files")
                .help("the program's own arguments go after `--`"));
            }
        }
        // Cortado has a class path and no module path.
        for files in [&mut inputs.sources, &mut inputs.classes] {
            files.retain(|file| file.file_stem() != Some(OsStr::new("module-info")));
        }
        Ok(inputs)
    }

    fn add_file(&mut self, path: &Path) -> bool {
        let list = match path {
            _ if !path.is_file() => return false,
            _ if has_extension(path, "java") => &mut self.sources,
            _ if has_extension(path, "class") => &mut self.classes,
            _ => return false,
        };
        list.push(path.to_owned());
        true
    }

    /// Returns how many files it found. Links to folders are not followed, because they can form a cycle.
    fn add_folder(&mut self, folder: &Path) -> Result<usize, Error> {
        let mut count = 0;
        for child in children(folder)? {
            if !child.is_dir() {
                count += usize::from(self.add_file(&child));
            } else if !child.is_symlink() && !child.ends_with("META-INF") {
                count += self.add_folder(&child)?;
            }
        }
        Ok(count)
    }
}

/// `java` takes a main class and the program's arguments where Cortado takes files.
fn unreadable(path: &Path, cause: io::Error) -> Error {
    let error = Error::file("read", path, cause);
    if ["java", "class", "jar"].iter().any(|extension| has_extension(path, extension)) {
        return error;
    }
    error.help("a main class goes after --main, and the program's own arguments after `--`")
}

/// Whether it is a JDK's `lib/modules`, which holds classes as a jar does.
pub(super) fn is_module_image(path: &Path) -> bool {
    path.ends_with("lib/modules")
}

pub(super) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// What a folder holds, in an order that does not depend on the file system.
pub(super) fn children(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let children = fs::read_dir(folder).and_then(|children| children.map(|child| Ok(child?.path())).collect());
    let mut children: Vec<_> = children.map_err(|cause| Error::file("read", folder, cause))?;
    children.sort();
    Ok(children)
}
