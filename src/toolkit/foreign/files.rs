//! Reads objects, archives and shared objects, and the small linker scripts that some libraries are.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use super::System;
use crate::linker::{self, Archive, Input, Object, SharedObject};
use crate::toolkit::linking::advise;
use crate::{Error, Fault};

/// How deep scripts may name other scripts. It ends a cycle.
const DEEPEST_SCRIPT: u32 = 4;

pub(in crate::toolkit) struct File {
    pub(in crate::toolkit) path: PathBuf,
    pub(in crate::toolkit) contents: Contents,
    pub(super) checksum: u64,
}

/// An archive has its own bytes.
pub(in crate::toolkit) enum Contents {
    Object(Object, Vec<u8>),
    Archive(Archive),
    Shared(SharedObject, Vec<u8>),
}

impl fmt::Debug for File {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.path.fmt(f)
    }
}

impl File {
    pub(in crate::toolkit) fn input(&self) -> Input<'_> {
        match &self.contents {
            Contents::Object(object, _) => Input::Object(object),
            Contents::Archive(archive) => Input::Archive(archive),
            Contents::Shared(library, _) => Input::Shared(library),
        }
    }

    pub(in crate::toolkit) fn is_shared(&self) -> bool {
        matches!(self.contents, Contents::Shared(..))
    }

    pub(in crate::toolkit) fn defines(&self, name: &str) -> bool {
        match &self.contents {
            Contents::Object(object, _) => object.symbols.iter().any(|it| it.is_offered() && &*it.name == name),
            Contents::Archive(archive) => archive.find(name).is_some(),
            Contents::Shared(library, _) => library.defines(name),
        }
    }

    /// The link would find this too, but only after the module has been compiled.
    pub(super) fn check_machine(&self, system: &System) -> Result<(), Error> {
        let first_member;
        let file = match &self.contents {
            Contents::Object(object, _) => (&*object.name, &object.format),
            Contents::Shared(library, _) => (&*library.name, &library.format),
            Contents::Archive(archive) => {
                first_member = archive.members().next().and_then(|_| archive.object(0).ok());
                let Some(object) = &first_member else { return Ok(()) };
                (&*object.name, &object.format)
            }
        };
        linker::check_format(file, ("the program", &system.format)).map_err(|error| advise(error, system))
    }
}

pub(super) struct Loader<'a> {
    pub(super) files: Vec<File>,
    /// Where to look for the files that a script names.
    folders: &'a [PathBuf],
    sysroot: Option<&'a Path>,
    /// Whether to fill in [`File::checksum`].
    pub(super) sums: bool,
    depth: u32,
}

impl<'a> Loader<'a> {
    pub(super) fn new(folders: &'a [PathBuf], sysroot: Option<&'a Path>) -> Self {
        Self { files: Vec::new(), folders, sysroot, sums: true, depth: 0 }
    }

    /// An optional shared object is needed at run time only if the output uses it.
    pub(super) fn load(&mut self, path: &Path, is_optional: bool) -> Result<(), Error> {
        if self.files.iter().any(|file| file.path == path) {
            return Ok(());
        }
        let read = || {
            if fs::metadata(path)?.is_file() {
                fs::read(path)
            } else {
                Err(std::io::Error::other("it is not a plain file"))
            }
        };
        let bytes = read().map_err(|cause| Error::file("read", path, cause))?;
        let name = path.display().to_string();
        let checksum = if self.sums { BuildHasherDefault::<DefaultHasher>::default().hash_one(&bytes) } else { 0 };
        let contents = if Archive::is_one(&bytes) {
            Contents::Archive(Archive::read(&name, bytes)?)
        } else if SharedObject::is_one(&bytes) {
            let mut library = SharedObject::read(&name, &bytes)?;
            library.is_optional = is_optional;
            Contents::Shared(library, bytes)
        } else if let Some(names) = str::from_utf8(&bytes).ok().and_then(script_inputs) {
            return self.follow_script(path, names, is_optional);
        } else {
            Contents::Object(Object::read(&name, &bytes)?, bytes)
        };
        self.files.push(File { path: path.to_owned(), contents, checksum });
        Ok(())
    }

    fn follow_script(&mut self, script: &Path, names: Vec<(String, bool)>, is_optional: bool) -> Result<(), Error> {
        if self.depth == DEEPEST_SCRIPT {
            return Err(Error::new(
                Fault::Input,
                format!("the linker script `{}` leads back to itself", script.display()),
            ));
        }
        self.depth += 1;
        for (name, is_as_needed) in names {
            let path = match (name.strip_prefix("-l"), name.strip_prefix('/')) {
                (Some(library), _) => find_library(library, self.folders, &["so", "a"])?,
                (_, Some(rooted)) => {
                    self.sysroot.map(|root| root.join(rooted)).filter(|it| it.exists()).unwrap_or(name.into())
                }
                _ => {
                    let folders = script.parent().into_iter().chain(self.folders.iter().map(PathBuf::as_path));
                    folders.map(|folder| folder.join(&name)).find(|path| path.exists()).unwrap_or(name.into())
                }
            };
            self.load(&path, is_optional || is_as_needed)?;
        }
        self.depth -= 1;
        Ok(())
    }
}

/// The file that `-lNAME` means. Each folder is tried with each of the endings.
pub(super) fn find_library(name: &str, folders: &[PathBuf], endings: &[&str]) -> Result<PathBuf, Error> {
    let names: Vec<_> = match name.strip_prefix(':') {
        Some(exact) => vec![exact.to_owned()],
        None => endings.iter().map(|ending| format!("lib{name}.{ending}")).collect(),
    };
    let mut paths = folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name)));
    paths.find(|path| path.is_file()).ok_or_else(|| {
        let searched: Vec<_> = folders.iter().map(|folder| folder.display().to_string()).collect();
        Error::new(Fault::Input, format!("cannot find the library for -l{name}"))
            .note("looked for", names.join(", "))
            .note("in", if searched.is_empty() { "no folder".to_owned() } else { searched.join(", ") })
            .help("name its folder with -L, or install it for the target")
    })
}

/// The files that a script names, and whether each is within `AS_NEEDED`. `None` if it is no script, or does more than
/// name files.
fn script_inputs(text: &str) -> Option<Vec<(String, bool)>> {
    let mut parts = text.split("/*");
    let outside = parts.next().into_iter().map(Some).chain(parts.map(|part| Some(part.split_once("*/")?.1)));
    let text = outside.collect::<Option<Vec<_>>>()?.join(" ").replace('(', " ( ").replace(')', " ) ").replace(',', " ");
    let (mut words, mut commands, mut inputs) = (text.split_whitespace().peekable(), Vec::new(), Vec::new());
    while let Some(word) = words.next() {
        match word {
            "GROUP" | "INPUT" | "AS_NEEDED" | "OUTPUT_FORMAT" if words.next_if_eq(&"(").is_some() => {
                commands.push(word)
            }
            ")" => drop(commands.pop()?),
            _ if *commands.last()? == "OUTPUT_FORMAT" => {}
            _ => inputs.push((word.trim_matches('"').to_owned(), commands.contains(&"AS_NEEDED"))),
        }
    }
    (commands.is_empty() && !inputs.is_empty()).then_some(inputs)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_may_only_name_files() {
        let inputs = script_inputs("/* a (note) */ OUTPUT_FORMAT(elf32-i386)\nGROUP ( /a.so.6, -lb AS_NEEDED(c.so) )");
        assert_eq!(
            inputs,
            Some([("/a.so.6", false), ("-lb", false), ("c.so", true)].map(|(a, b)| (a.to_owned(), b)).into())
        );
        for text in ["", "text", "GROUP ( a", "/* GROUP ( a )", "INPUT ( a ) SECTIONS { }", ")"] {
            assert_eq!(script_inputs(text), None, "{text}");
        }
    }
}
