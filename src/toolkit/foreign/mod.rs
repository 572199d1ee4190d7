//! Code from other compilers: the objects and libraries that are linked with a module.

mod files;
mod survey;
mod system;

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub(super) use files::{Contents, File};
use files::{Loader, find_library};
use survey::Survey;
pub(super) use system::{Package, System};

use crate::targets::Target;
use crate::{Error, Fault};

/// Libraries that a program with a C library gets without asking.
const IMPLIED: [&str; 12] =
    ["c", "m", "pthread", "dl", "rt", "util", "anl", "stdc++", "supc++", "gcc", "gcc_eh", "gcc_s"];

/// Where foreign code is, as gcc's options would say it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ForeignInputs {
    /// Objects, archives and shared objects.
    pub files: Vec<PathBuf>,
    /// As for `-l`: `z` means `libz.a` or `libz.so`, and `:name` a file called just that.
    pub libraries: Vec<String>,
    /// As for `-L`: where to look for those first.
    pub folders: Vec<PathBuf>,
    /// The root of the target's file system, if its libraries are not where Debian's packages put them.
    pub sysroot: Option<PathBuf>,
    /// Without it, an executable is static unless a library exists only as a shared object.
    pub linkage: Option<Linkage>,
    /// Where the loader is to look first for shared objects.
    pub library_path: Vec<String>,
    /// The program is for bare metal, where the system's C library is of no use.
    pub is_for_board: bool,
    /// The output will run on this machine, so it may name the folders that its libraries are in now.
    pub runs_in_place: bool,
}

/// How a program is joined to its C library.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    /// The executable needs no other file.
    Static,
    /// The loader joins them.
    Dynamic,
}

/// Foreign code that has been read. The default is none, with the C library where Debian puts it.
#[derive(Clone, Debug, Default)]
pub struct Foreign {
    inputs: ForeignInputs,
    files: Arc<[File]>,
    /// `None` only in the default.
    system: Option<Arc<System>>,
    is_dynamic: bool,
    /// Whether a `-l` names a part of the C library.
    asks_for_libc: bool,
    survey: Arc<OnceLock<Survey>>,
}

impl Foreign {
    /// Whether a file has the name of an object, an archive or a shared object.
    pub fn is_input(path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_versioned =
            |(_, version): (&str, &str)| version.bytes().all(|byte| byte == b'.' || byte.is_ascii_digit());
        let has_name = [".o", ".a", ".so"].iter().any(|end| name.ends_with(end))
            || name.rsplit_once(".so.").is_some_and(is_versioned);
        has_name && !path.is_dir()
    }

    /// Finds and reads the files.
    pub fn open(inputs: ForeignInputs, target: &dyn Target) -> Result<Self, Error> {
        if let Some(root) = inputs.sysroot.as_ref().filter(|root| !root.is_dir()) {
            return Err(Error::new(Fault::Input, format!("the sysroot `{}` is not a folder", root.display())));
        }
        let system = System::find(target, inputs.sysroot.as_deref(), inputs.is_for_board);
        let folders: Vec<_> = inputs.folders.iter().cloned().chain(system.folders()).collect();
        let can_be_dynamic = inputs.linkage != Some(Linkage::Static) && !inputs.is_for_board;
        let mut loader = Loader::new(&folders, inputs.sysroot.as_deref());
        inputs.files.iter().try_for_each(|path| loader.load(path, false))?;
        let endings: &[&str] = match inputs.linkage {
            _ if !can_be_dynamic => &["a"],
            Some(_) => &["so", "a"],
            None if loader.files.iter().any(File::is_shared) => &["so", "a"],
            None => &["a", "so"],
        };
        let mut asks_for_libc = false;
        for name in &inputs.libraries {
            let is_implied = IMPLIED.contains(&&**name) && (!inputs.is_for_board || name == "gcc");
            if is_implied && find_library(name, &inputs.folders, endings).is_err() {
                asks_for_libc |= name != "gcc";
            } else {
                loader.load(&find_library(name, &folders, endings)?, false)?;
            }
        }
        let shared = loader.files.iter().find(|file| file.is_shared());
        if let Some(file) = shared.filter(|_| !can_be_dynamic) {
            let cause = if inputs.is_for_board { "a program for a board" } else { "a static executable" };
            let message = format!("`{}` is a shared object, which {cause} cannot use", file.path.display());
            return Err(Error::new(Fault::Usage, message).help("link the library's archive (.a) in its place"));
        }
        loader.files.iter().try_for_each(|file| file.check_machine(&system))?;
        let is_dynamic = shared.is_some() || inputs.linkage == Some(Linkage::Dynamic);
        let (files, system) = (loader.files.into(), Some(Arc::new(system)));
        Ok(Self { inputs, files, system, is_dynamic, asks_for_libc, survey: Arc::default() })
    }

    /// Whether there are no files.
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// The global symbols that the files define: those of every member of an archive, and the exports of a shared object.
    pub fn defined(&self) -> &BTreeSet<String> {
        &self.survey().defined
    }

    /// Whether an object or an archive defines a symbol, so that it will be in the output itself.
    pub fn defines_statically(&self, name: &str) -> bool {
        self.files.iter().any(|file| !file.is_shared() && file.defines(name))
    }

    /// The symbols that the files use and do not define, other than weak ones and those that the linker defines.
    pub fn undefined(&self) -> &BTreeSet<String> {
        &self.survey().undefined
    }

    /// The C strings in the files' read-only data. The linker of a shared object may have stored a string only as the
    /// end of a longer one.
    pub fn strings(&self) -> &BTreeSet<String> {
        &self.survey().strings
    }

    /// The names by which a program would load the objects and archives: `sum` for `sum.o` and `libsum.a`.
    pub fn static_library_names(&self) -> Vec<String> {
        let names = self.files.iter().filter(|file| !file.is_shared()).flat_map(|file| {
            let name = file.path.file_name().unwrap_or_default().to_string_lossy();
            let stem = name.rsplit_once('.').map_or(&*name, |(stem, _)| stem);
            [stem, stem.strip_prefix("lib").unwrap_or(stem)].map(str::to_owned)
        });
        BTreeSet::from_iter(names).into_iter().collect()
    }

    /// Whether the module must export `main`, and so be linked with the C library. That is so if the link is dynamic,
    /// if a `-l` names that library, or if the files have thread-local variables or use something that only it has.
    pub fn needs_libc(&self) -> bool {
        let Some(system) = self.system.as_ref().filter(|_| !self.inputs.is_for_board) else { return self.is_dynamic };
        self.is_dynamic || self.asks_for_libc || !self.is_empty() && self.survey().needs_libc(system)
    }

    /// Whether the target's C, maths or C++ library is installed, and defines a symbol.
    pub fn libc_defines(&self, name: &str) -> bool {
        self.system.as_ref().is_some_and(|system| system.defines(name, self.is_dynamic))
    }

    /// Whether an executable will be dynamic.
    pub fn is_dynamic(&self) -> bool {
        self.is_dynamic
    }

    /// Makes an executable dynamic, as it must be to load libraries while it runs. That changes the fingerprint.
    pub fn make_dynamic(&mut self) {
        self.is_dynamic = true;
    }

    /// The folder that stands for `/` when a dynamic executable looks for its loader and its libraries on this
    /// machine, if that is not `/` itself.
    pub fn loader_root(&self) -> Option<&Path> {
        self.system.as_ref()?.root()
    }

    /// The paths of the files that were read.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|file| &*file.path)
    }

    /// A number that changes with the files, with the system's libraries, and with what the output says of either.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.files.iter().for_each(|file| (&file.path, file.checksum).hash(&mut hasher));
        self.system.iter().for_each(|system| system.stamp(&mut hasher));
        self.is_dynamic.then(|| self.search_path()).hash(&mut hasher);
        hasher.finish()
    }

    pub(super) fn files(&self) -> &[File] {
        &self.files
    }

    pub(super) fn system(&self, target: &dyn Target, is_for_board: bool) -> Arc<System> {
        self.system.clone().unwrap_or_else(|| Arc::new(System::find(target, None, is_for_board)))
    }

    /// This machine runs the target's code itself, but has its loader and libraries under another root.
    pub(super) fn native_root(&self) -> Option<&Path> {
        self.system.as_ref().filter(|system| self.inputs.runs_in_place && system.is_native)?.root()
    }

    /// The output's `DT_RPATH`.
    pub(super) fn search_path(&self) -> Vec<String> {
        let shared = self.files.iter().filter(|file| self.inputs.runs_in_place && file.is_shared());
        let own = shared.filter_map(|file| Some(std::path::absolute(&file.path).ok()?.parent()?.to_owned()));
        let system = self.native_root().and(self.system.as_ref()).into_iter().flat_map(|system| system.folders());
        let found = own.chain(system).map(|folder| folder.to_string_lossy().into_owned());
        let mut folders: Vec<_> = self.inputs.library_path.iter().cloned().chain(found).collect();
        folders.dedup();
        folders
    }

    fn survey(&self) -> &Survey {
        self.survey.get_or_init(|| Survey::of(&self.files))
    }
}
