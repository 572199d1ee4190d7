//! Finds class files by name in folders, jars, memory and the JDK's module image.

mod folder;
mod jar;
mod jimage;

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::{fmt, io};

use folder::Folder;
use jar::Jar;
use jimage::Jimage;

/// The JDK's largest class file has 300 KB.
const LARGEST_CLASS: u64 = 64 << 20;
const LARGEST_RESOURCE: u64 = 1 << 30;

/// A class path entry that cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("cannot read `{entry}`: {cause}")]
pub struct ClassPathError {
    entry: String,
    cause: io::Error,
}

impl ClassPathError {
    fn new(entry: impl fmt::Display, cause: io::Error) -> Self {
        Self { entry: entry.to_string(), cause }
    }
}

/// Places to look for classes, in order. It displays as a list of them, and is cheap to clone.
#[derive(Clone, Default)]
pub struct ClassPath {
    entries: Vec<Entry>,
}

/// A class file, and where it was.
pub struct Found<'a> {
    /// The file's contents.
    pub bytes: Vec<u8>,
    /// The first entry that has it.
    pub entry: &'a Entry,
}

impl ClassPath {
    /// Adds an entry to be searched after the others.
    pub fn push(&mut self, entry: Entry) {
        self.entries.push(entry);
    }

    /// The entries, in search order.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// Finds the class whose name in internal form is `name`. What the file itself declares is not checked.
    pub fn find(&self, name: &str) -> Result<Option<Found<'_>>, ClassPathError> {
        for entry in &self.entries {
            if let Some(bytes) = entry.find(name)? {
                return Ok(Some(Found { bytes, entry }));
            }
        }
        Ok(None)
    }
}

impl FromIterator<Entry> for ClassPath {
    fn from_iter<T: IntoIterator<Item = Entry>>(entries: T) -> Self {
        Self { entries: entries.into_iter().collect() }
    }
}

impl fmt::Display for ClassPath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let descriptions: Vec<_> = self.entries.iter().map(|entry| entry.description.as_str()).collect();
        f.write_str(&descriptions.join(", "))
    }
}

/// One place that holds classes. It displays as its path or description, and is cheap to clone.
#[derive(Clone)]
pub struct Entry {
    description: String,
    store: Arc<Store>,
    /// The paths of the files that have been read.
    used: Arc<Mutex<BTreeSet<String>>>,
}

enum Store {
    Folder(Folder),
    Jar(Jar),
    Memory(BTreeMap<String, Vec<u8>>),
    Jimage(Jimage),
    /// Files by their paths, and whether they are from a jar.
    Excerpt(BTreeMap<String, Vec<u8>>, bool),
}

impl Entry {
    /// A folder whose subfolders are packages. One that does not exist holds no classes.
    pub fn folder(path: impl AsRef<Path>) -> Self {
        Self::folder_without(path, |_| false)
    }

    /// A folder, as if the files and subfolders whose paths pass a test were not in it.
    pub fn folder_without(path: impl AsRef<Path>, is_excluded: impl Fn(&Path) -> bool + Send + Sync + 'static) -> Self {
        let path = path.as_ref();
        Self::new(path.display(), Store::Folder(Folder { root: path.to_owned(), is_excluded: Box::new(is_excluded) }))
    }

    /// A jar. If it is multi-release, classes are those that the Java release `java_version` would see.
    pub fn jar(path: impl AsRef<Path>, java_version: u32) -> Result<Self, ClassPathError> {
        Self::open(path.as_ref(), |path| Jar::open(path, java_version).map(Store::Jar))
    }

    /// Class files in memory, by their names in internal form.
    pub fn memory(description: &str, classes: impl IntoIterator<Item = (String, Vec<u8>)>) -> Self {
        Self::new(description, Store::Memory(classes.into_iter().collect()))
    }

    /// The classes of every module in a JDK's `lib/modules` file.
    pub fn jimage(path: impl AsRef<Path>) -> Result<Self, ClassPathError> {
        Self::open(path.as_ref(), |path| Jimage::open(path).map(Store::Jimage))
    }

    /// What [`Self::excerpt`] has given for a jar or for another entry.
    pub fn from_excerpt(description: &str, is_archive: bool, files: BTreeMap<String, Vec<u8>>) -> Self {
        Self::new(description, Store::Excerpt(files, is_archive))
    }

    /// The files, by their paths, that answer all that this entry has been asked so far. Every class is there, but a
    /// resource that has not been read is empty.
    pub fn excerpt(&self) -> Result<BTreeMap<String, Vec<u8>>, ClassPathError> {
        let mut files: BTreeMap<_, _> = self.resource_names()?.into_iter().map(|name| (name, Vec::new())).collect();
        let used = self.used.lock().unwrap_or_else(PoisonError::into_inner).clone();
        for path in used {
            files.extend(self.resource(&path)?.map(|bytes| (path, bytes)));
        }
        for name in self.class_names()? {
            files.extend(self.find(&name)?.map(|bytes| (format!("{name}.class"), bytes)));
        }
        Ok(files)
    }

    fn new(description: impl fmt::Display, store: Store) -> Self {
        Self { description: description.to_string(), store: Arc::new(store), used: Arc::default() }
    }

    fn open(path: &Path, open: impl FnOnce(&Path) -> io::Result<Store>) -> Result<Self, ClassPathError> {
        let store = open(path).map_err(|cause| ClassPathError::new(path.display(), cause))?;
        Ok(Self::new(path.display(), store))
    }

    /// The class file for `name`, in internal form, if this entry has it.
    pub fn find(&self, name: &str) -> Result<Option<Vec<u8>>, ClassPathError> {
        match &*self.store {
            _ if name.contains('.') => Ok(None),
            Store::Memory(classes) => Ok(classes.get(name).cloned()),
            Store::Jimage(image) => image.find(name).map_err(|cause| ClassPathError::new(self, cause)),
            Store::Folder(_) | Store::Jar(_) | Store::Excerpt(..) => self.read(&format!("{name}.class"), LARGEST_CLASS),
        }
    }

    /// The file at `path` in a jar, a folder or a package of the JDK, such as `META-INF/services/a.B`.
    pub fn resource(&self, path: &str) -> Result<Option<Vec<u8>>, ClassPathError> {
        self.read(path, LARGEST_RESOURCE)
    }

    /// The paths of all files in a jar or folder that are not classes, sorted.
    pub fn resource_names(&self) -> Result<Vec<String>, ClassPathError> {
        let mut names = self.file_names()?;
        names.retain(|name| !name.ends_with(".class"));
        names.sort_unstable();
        Ok(names)
    }

    fn read(&self, path: &str, limit: u64) -> Result<Option<Vec<u8>>, ClassPathError> {
        // Names come from class files, and must not lead out of a folder.
        if path.split('/').any(|part| matches!(part, "" | "." | "..") || part.contains('\0')) {
            return Ok(None);
        }
        let found = match &*self.store {
            Store::Folder(folder) => folder.read(path, limit),
            Store::Jar(jar) => jar.read(path, limit),
            Store::Jimage(image) => image.read(path),
            Store::Memory(_) => Ok(None),
            Store::Excerpt(files, _) => Ok(files.get(path).cloned()),
        };
        if matches!(found, Ok(Some(_))) {
            self.used.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned());
        }
        found.map_err(|cause| ClassPathError::new(self, cause))
    }

    fn file_names(&self) -> Result<Vec<String>, ClassPathError> {
        match &*self.store {
            Store::Folder(folder) => folder.file_names().map_err(|cause| ClassPathError::new(self, cause)),
            Store::Jar(jar) => Ok(jar.file_names()),
            Store::Excerpt(files, _) => Ok(files.keys().cloned().collect()),
            Store::Memory(_) | Store::Jimage(_) => Ok(Vec::new()),
        }
    }

    /// The names of all classes here, sorted, without `module-info`.
    pub fn class_names(&self) -> Result<Vec<String>, ClassPathError> {
        let mut names = match &*self.store {
            Store::Memory(classes) => classes.keys().cloned().collect(),
            Store::Jimage(image) => image.class_names().map_err(|cause| ClassPathError::new(self, cause))?,
            Store::Folder(_) | Store::Jar(_) | Store::Excerpt(..) => {
                self.file_names()?.iter().filter_map(|name| Some(name.strip_suffix(".class")?.to_owned())).collect()
            }
        };
        names.retain(|name| name != "module-info" && !name.contains('.'));
        names.sort_unstable();
        Ok(names)
    }

    /// The `module-info` class of each module of a JDK.
    pub fn module_descriptors(&self) -> Result<Vec<Vec<u8>>, ClassPathError> {
        let Store::Jimage(image) = &*self.store else { return Ok(Vec::new()) };
        image.module_descriptors().map_err(|cause| ClassPathError::new(self, cause))
    }

    /// Whether it is a jar.
    pub fn is_archive(&self) -> bool {
        matches!(*self.store, Store::Jar(_) | Store::Excerpt(_, true))
    }

    /// The value of a main attribute of a jar's manifest, such as `Main-Class` or `Class-Path`.
    pub fn manifest_attribute(&self, name: &str) -> Option<&str> {
        match &*self.store {
            Store::Jar(jar) => jar.manifest.attribute(name),
            _ => None,
        }
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.description)
    }
}

/// The bytes of a class file, unless they are more than any class may have.
pub fn read_class_file(path: &Path) -> io::Result<Vec<u8>> {
    read_limited(std::fs::File::open(path)?, LARGEST_CLASS)
}

/// Reads to the end, or fails as soon as there are more than `limit` bytes.
fn read_limited(source: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(over_limit("a file", limit)) } else { Ok(bytes) }
}

fn over_limit(what: &str, limit: u64) -> io::Error {
    io::Error::new(io::ErrorKind::FileTooLarge, format!("{what} is larger than the limit of {} MB", limit >> 20))
}
