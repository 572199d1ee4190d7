//! The user's classes: where they are, and which one starts the program.
//!
//! Classes are searched for in the compiled sources, the class files given, the jars given, the folders around those
//! class files, and last the class path. Each jar is followed by what its manifest's `Class-Path` names.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use cortado_classfile::{ClassFile, ClassPath, Entry, read_class_file};
use cortado_frontend::{declares_main, mentions_export};

use super::class_path::{Libraries, expand_wildcard};
use super::exclusions::Exclusions;
use super::fingerprint::fingerprint;
use super::inputs::{Inputs, children, has_extension};
use super::source_places::{GivenSources, SourcePaths};
use super::{Classes, Jdk, api, javac, runtime};
use crate::{Error, Fault};

/// How many of several main classes an error names.
const MAIN_CLASSES_SHOWN: usize = 10;

/// The classes of a program, apart from the JDK's.
pub struct Application {
    class_path: ClassPath,
    /// The classes of the sources and class files given.
    loose: Option<Entry>,
    /// The names of those that came as class files.
    class_files: Vec<String>,
    jars: Vec<Entry>,
    /// The classes with a `main` among the sources and class files given.
    main_classes: BTreeSet<String>,
    source_paths: SourcePaths,
    /// The Java release whose rules say what a `main` is.
    release: u32,
}

/// The files of an application, before its sources are compiled.
pub struct ApplicationFiles {
    /// The inputs as they were given, and the other folders that class files were read from.
    places: Vec<PathBuf>,
    sources: Vec<PathBuf>,
    loose: LooseClasses,
    jars: Vec<Entry>,
    libraries: Libraries,
}

impl ApplicationFiles {
    /// An input is a source file, a class file, a jar, or a folder of sources or class files. `class_path` lists
    /// further jars and folders; as for `java`, those that do not exist are passed over. In both, `lib/*` means the
    /// jars in a folder. The file that the build will write, its `output`, is never taken for a resource.
    pub fn open(jdk: &Jdk, inputs: &[PathBuf], class_path: &[PathBuf], output: Option<&Path>) -> Result<Self, Error> {
        let sorted = Inputs::sort(inputs)?;
        let mut loose = LooseClasses { release: jdk.release(), ..LooseClasses::default() };
        let flat_folders = loose.read(&sorted.classes)?;
        let mut libraries = Libraries::new(Exclusions::new(output));
        for path in sorted.jars.iter().chain(&loose.roots).chain(class_path) {
            expand_wildcard(path)?.iter().try_for_each(|path| libraries.add(path, jdk.release()))?;
        }
        let jars = sorted.jars.iter().filter_map(|jar| libraries.entry(jar).cloned()).collect();
        let places = inputs.iter().filter(|input| input.exists() && !sorted.jars.contains(input)).cloned();
        Ok(Self { places: places.chain(flat_folders).collect(), sources: sorted.sources, loose, jars, libraries })
    }

    /// A number that changes with any file that a build with `jdk` may read. It is `None` if they are too many to
    /// look through.
    pub fn fingerprint(&self, jdk: &Jdk) -> Option<u64> {
        let library: Vec<_> = jdk.data_folders().chain(runtime::substitute()).collect();
        let paths = self.places.iter().chain(&self.libraries.paths).chain(&library);
        fingerprint(paths.map(PathBuf::as_path), &self.libraries.exclusions)
    }

    /// Compiles the sources, which are Unicode unless they have another `encoding`.
    pub fn compile(&self, jdk: &Jdk, encoding: Option<&str>) -> Result<Application, Error> {
        self.compile_against(jdk, encoding, None)
    }

    /// The sources may also use the classes in a folder, which are no part of the application.
    pub(super) fn compile_against(
        &self,
        jdk: &Jdk,
        encoding: Option<&str>,
        others: Option<&Path>,
    ) -> Result<Application, Error> {
        let mut loose = self.loose.clone();
        if !self.sources.is_empty() {
            let api = javac::scratch_folder()?;
            api::write_classes(jdk, api.path())?;
            let first = [api.path()].into_iter().chain(others).map(Path::to_owned);
            let class_path: Vec<_> = first.chain(self.libraries.paths.iter().cloned()).collect();
            let classes = javac::compile(jdk, "the sources", &self.sources, encoding, &class_path, &[])?;
            loose.add_compiled(classes, &self.sources)?;
        }
        let given = (!loose.classes.is_empty()).then(|| Entry::memory("the inputs", loose.classes));
        let class_path = given.iter().chain(&self.libraries.entries).cloned().collect();
        Ok(Application {
            class_path,
            loose: given,
            class_files: loose.given,
            jars: self.jars.clone(),
            main_classes: loose.main_classes,
            source_paths: loose.source_paths,
            release: loose.release,
        })
    }

    /// The jars and folders of the class path.
    pub(super) fn libraries(&self) -> &[PathBuf] {
        &self.libraries.paths
    }
}

impl Application {
    /// The name, with dots, of the class that starts the program.
    ///
    /// It is `requested`, or else the first `Main-Class` of a jar among the inputs, or else the only class with a
    /// `main` among them. Jars are searched for one only if no source or class file has one.
    pub fn main_class(&self, requested: Option<&str>) -> Result<String, Error> {
        let from_manifest = || self.jars.iter().find_map(|jar| jar.manifest_attribute("Main-Class"));
        let Some(name) = requested.or_else(from_manifest) else { return self.only_main_class() };
        if self.class_path.find(&name.replace('.', "/"))?.is_none() {
            let error = Error::new(Fault::Input, format!("the main class `{name}` is not on the class path"));
            let error =
                if self.class_path.entries().is_empty() { error } else { error.note("searched", &self.class_path) };
            return Err(error.help("give --main a full name, such as `com.acme.App`, and add the file that holds it"));
        }
        Ok(dotted(name))
    }

    /// Whether a class among the inputs has a method with `@CExport`.
    pub fn exports_to_c(&self) -> Result<bool, Error> {
        for entry in self.inputs() {
            for name in entry.class_names()? {
                if entry.find(&name)?.is_some_and(|bytes| mentions_export(&bytes)) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn only_main_class(&self) -> Result<String, Error> {
        let found = if self.main_classes.is_empty() { &self.main_classes_in_jars()? } else { &self.main_classes };
        let mut names: Vec<_> = found.iter().map(|name| dotted(name)).collect();
        match names.len() {
            1 => Ok(names.remove(0)),
            0 => Err(Error::new(Fault::Input, "no class among the inputs has a `main` method")
                .help("add `public static void main(String[] args)`, or name the main class with --main CLASS")),
            count => {
                let error = Error::new(Fault::Input, format!("{count} classes among the inputs have a `main` method"));
                let error =
                    names.iter().take(MAIN_CLASSES_SHOWN).fold(error, |error, name| error.note("found in", name));
                Err(error.help("choose one with --main CLASS"))
            }
        }
    }

    fn main_classes_in_jars(&self) -> Result<BTreeSet<String>, Error> {
        let mut found = BTreeSet::new();
        for jar in &self.jars {
            for name in jar.class_names()? {
                let class = parse(&jar.find(&name)?.unwrap_or_default(), format_args!("{jar}!/{name}.class"))?;
                found.extend((declares_main(&class, self.release) && *class.name == name).then_some(name));
            }
        }
        Ok(found)
    }

    /// What was given as an input, and not only as the class path.
    pub(super) fn inputs(&self) -> impl Iterator<Item = &Entry> {
        self.loose.iter().chain(&self.jars)
    }

    pub(super) fn class_files(&self) -> &[String] {
        &self.class_files
    }

    pub(super) fn source_paths(&self) -> &SourcePaths {
        &self.source_paths
    }

    pub(super) fn class_path(&self) -> &ClassPath {
        &self.class_path
    }
}

/// The classes that come from source files and class files.
#[derive(Clone, Default)]
struct LooseClasses {
    classes: Classes,
    /// The classes whose files were given, and not just found beside those.
    given: Vec<String>,
    main_classes: BTreeSet<String>,
    source_paths: SourcePaths,
    /// The folders at the top of the class files' packages.
    roots: Vec<PathBuf>,
    /// The Java release whose rules say what a `main` is.
    release: u32,
}

impl LooseClasses {
    /// Gives the folders whose other class files it has read too.
    fn read(&mut self, files: &[PathBuf]) -> Result<BTreeSet<PathBuf>, Error> {
        let mut flat_folders = BTreeSet::new();
        for file in files {
            let class = self.add(file)?;
            self.given.push(class.name.to_string());
            let file = file.canonicalize().map_err(|cause| Error::file("read", file, cause))?;
            let root = file.ancestors().nth(class.name.split('/').count());
            match root.filter(|_| file.ends_with(format!("{}.class", class.name))) {
                Some(root) if self.roots.iter().any(|known| known == root) => {}
                Some(root) => self.roots.push(root.to_owned()),
                None => flat_folders.extend(file.parent().map(Path::to_owned)),
            }
            self.main_classes.extend(declares_main(&class, self.release).then(|| class.name.to_string()));
        }
        // Where files are not laid out by package, only their contents tell which classes they are.
        for folder in &flat_folders {
            for neighbour in children(folder)?.iter().filter(|file| file.is_file() && has_extension(file, "class")) {
                // One that is damaged matters only if the program needs it, and then it is reported as missing.
                _ = self.add(neighbour);
            }
        }
        Ok(flat_folders)
    }

    fn add(&mut self, file: &Path) -> Result<ClassFile, Error> {
        let bytes = read_class_file(file).map_err(|cause| Error::file("read", file, cause))?;
        let class = parse(&bytes, file.display())?;
        self.classes.entry(class.name.to_string()).or_insert(bytes);
        Ok(class)
    }

    /// What is compiled replaces a class file of the same name, which would be an older build of it.
    fn add_compiled(&mut self, classes: Classes, sources: &[PathBuf]) -> Result<(), Error> {
        let given = GivenSources::new(sources);
        for (name, bytes) in classes {
            let class = parse(&bytes, &name)?;
            self.source_paths.extend(given.find(&class));
            // javac also compiles the sources that it finds on the class path, but those are not inputs.
            if declares_main(&class, self.release) && given.may_have(&class) {
                self.main_classes.insert(name.clone());
            } else {
                self.main_classes.remove(&name);
            }
            self.classes.insert(name, bytes);
        }
        Ok(())
    }
}

fn parse(bytes: &[u8], file: impl Display) -> Result<ClassFile, Error> {
    ClassFile::parse(bytes)
        .map_err(|cause| Error::new(Fault::Input, format!("`{file}` is not a valid class file: {cause}")))
}

fn dotted(name: &str) -> String {
    name.replace('/', ".")
}
