//! Builds a module for a base, and reads one back.

use std::path::Path;

use cortado_classfile::{ClassPath, Entry};
use cortado_frontend::{Dependency, Feature, Linkage};

use super::addressing::{Places, Tracked, export_pointers};
use super::file::{self, File, Survey};
use super::image::{self, Image};
use super::record::Record;
use super::{Base, Built, link};
use crate::ir;
use crate::java::{self, Application, ApplicationFiles, Jdk, javac, runtime, verification};
use crate::linker::{Linked, Memory, Object, Region};
use crate::targets::{self, BareMetal, StackChecks};
use crate::{Error, Fault, toolkit};

/// No kernel of any target has larger pages.
const LARGEST_PAGE: u64 = 1 << 16;
/// The runtime's distances within a module are ints, and some have flags besides.
const LARGEST_PART: u64 = 1 << 27;

/// The file of a module.
pub struct Module {
    pub(super) file: File,
    contents: Dependency,
}

/// What a module does not inherit from its base.
#[derive(Default)]
#[non_exhaustive]
pub struct ModuleOptions {
    /// What the program knows it by.
    pub name: String,
    /// Patterns for the classes that it exports, and for the resources that it keeps.
    pub keep: Vec<String>,
    /// The other modules whose exported classes it may use.
    pub dependencies: Vec<Module>,
    /// That of its sources, unless they are Unicode.
    pub encoding: Option<String>,
    /// Its debug information and its checks. The level and the board are the base's.
    pub toolkit: toolkit::Options,
}

impl Module {
    /// Reads a module, which must have been built for `base`.
    pub fn read(path: &Path, base: &Base) -> Result<Self, Error> {
        let file = File::read(path, "module")?;
        if file.record.list("identity").as_ref() != Some(&base.identity) {
            let message = format!("`{}` was built for another base than `{}`", file.name, base.file.name);
            return Err(Error::new(Fault::Input, message).help("build the module again"));
        }
        let (classes, offer) = file.record.class_path().zip(file.record.offer()).ok_or(file.unreadable())?;
        Ok(Self { file, contents: Dependency { classes, offer } })
    }
}

impl Base {
    /// Compiles sources and classes into a module that this base can load.
    pub fn build_module(&self, jdk: &Jdk, files: &ApplicationFiles, options: &ModuleOptions) -> Result<Built, Error> {
        let others = options.dependencies.iter().map(|other| &other.contents.classes);
        let inherited = [&self.class_path].into_iter().chain(others).flat_map(ClassPath::entries).cloned().collect();
        let application = compile(jdk, files, &inherited, options.encoding.as_deref())?;
        let (module, linkage, warnings) = self.translate(jdk, &application, options)?;
        let mut record = Record::default();
        record.put("name", [&options.name]);
        record.put("identity", &self.identity);
        record.put_offer(&linkage.offer);
        record.put_class_path(application.class_path())?;
        // Later builds read only its classes.
        record.0.retain(|name, _| !name.contains('/') || name.ends_with(".class"));

        let mut toolkit = options.toolkit.clone();
        (toolkit.passes.level, toolkit.position_independent, toolkit.board) = (self.level, true, None);
        toolkit.debug_info &= !toolkit.strip;
        let (object, state_bytes) = self.generate(module, linkage, &options.name, &toolkit)?;
        let (mut linked, image) = self.link_module(&object, state_bytes, &toolkit)?;
        let layout = self.target.description().layout;
        image::seal(&mut linked.bytes[image.clone()], layout);
        Ok(Built {
            bytes: file::finish(linked.bytes, layout, "module", image.start, record),
            map: linked.map,
            warnings,
        })
    }

    fn translate(
        &self,
        jdk: &Jdk,
        application: &Application,
        options: &ModuleOptions,
    ) -> Result<(ir::Module, Linkage, Vec<String>), Error> {
        let library = Entry::jimage(jdk.module_image())?;
        verification::check_class_files(library.clone(), application)?;
        let sources = java::class_sources(jdk, library, self.class_path.clone())?;
        let (addresses, digest) = (self.addresses.clone(), self.digest);
        let base = cortado_frontend::Base { sources, options: self.options.clone(), digest, addresses };
        let mut feature = Feature::default();
        (feature.classes, feature.keep) = (application.class_path().clone(), options.keep.clone());
        feature.dependencies = options.dependencies.iter().map(|it| it.contents.clone()).collect();
        feature.name.clone_from(&options.name);
        feature.debug_info = options.toolkit.debug_info;
        let (mut module, linkage, warnings) = java::on_large_stack(|| Ok(base.translate(&feature)?))?;
        module.declarations.paths = application.source_paths().clone();
        Ok((module, linkage, warnings))
    }

    /// Gives the module's object, and the bytes of its state.
    fn generate(
        &self,
        mut module: ir::Module,
        mut linkage: Linkage,
        name: &str,
        toolkit: &toolkit::Options,
    ) -> Result<(Object, u64), Error> {
        let is_on_board = self.options.board.is_some();
        let (tracked, checks) = (Tracked::keep(&mut module, &linkage), StackChecks::of(&module));
        ir::optimize(&mut module, &toolkit.passes)?;
        let entries = tracked.update(&mut module, &mut linkage);
        let places = Places::assign(&mut module, &mut linkage, name);
        places.redirect(&mut module, &linkage, is_on_board, self.options.for_speed);
        // The code generator gives a function whose address is not taken a calling convention of its own.
        export_pointers(&mut module, &entries);
        let frames = ["cortado_bare_frame_table", "cortado_frame_table"];
        let frames = module.declare_data(frames[usize::from(self.addresses.contains_key(frames[1]))]);

        let mut codegen = toolkit.for_codegen();
        codegen.bare_metal = is_on_board.then(BareMetal::default);
        let functions = targets::compile(&*self.target, &mut module, codegen)?;
        if let Some(spare) = self.file.record.one::<u32>("spare stack")
            && let needed = 2 * checks.reserve(&module, &functions)
            && needed > spare
        {
            let message = format!("the module needs {needed} bytes below a stack's limit, and the base leaves {spare}");
            return Err(Error::new(Fault::Input, message).help(format!("build the base with --stack {}", 4 * needed)));
        }
        let description = self.target.description();
        let image = Image::new(&mut module, &linkage, &places, description).write(name, &self.identity, frames);
        let mut object = toolkit::pack(&module, &functions, description, toolkit)?;
        image.add_to(&mut object, &module, &places, description);
        Ok((object, places.state_bytes.into()))
    }

    /// Gives the executable, and where the image is in it.
    fn link_module(
        &self,
        object: &Object,
        state_bytes: u64,
        toolkit: &toolkit::Options,
    ) -> Result<(Linked, std::ops::Range<usize>), Error> {
        let link_at = |start: u64| {
            let region = |name: &str, start| Region { name: format!("a module's {name}"), start, size: LARGEST_PART };
            let memory = Memory::new(region("ROM", start + state_distance(state_bytes)), region("RAM", start));
            let linked = link(object, image::START, toolkit, Some(memory))?;
            Survey::of(&linked.bytes).map(|survey| (linked, survey.first_segment))
        };
        let first = link_at(LARGEST_PAGE)?;
        // Linux maps the file from its start, so what is aligned by its address must be so by its offset.
        if self.options.board.is_some() { Ok(first) } else { link_at(LARGEST_PAGE + first.1.start as u64) }
    }
}

/// How far above its state a module's image is on Linux.
pub(super) fn state_distance(state_bytes: u64) -> u64 {
    state_bytes.next_multiple_of(LARGEST_PAGE) + LARGEST_PAGE
}

/// Compiles the module's sources against the classes of other images, and refuses other versions of those.
fn compile(
    jdk: &Jdk,
    files: &ApplicationFiles,
    others: &ClassPath,
    encoding: Option<&str>,
) -> Result<Application, Error> {
    let (folder, mut names) = (javac::scratch_folder()?, std::collections::BTreeSet::new());
    for entry in others.entries() {
        for name in entry.class_names()?.into_iter().filter(|name| names.insert(name.clone())) {
            runtime::write(&folder.path().join(format!("{name}.class")), &entry.find(&name)?.unwrap_or_default())?;
        }
    }
    let application = files.compile_against(jdk, encoding, Some(folder.path()))?;
    for entry in application.inputs() {
        for name in entry.class_names()?.into_iter().filter(|name| names.contains(name)) {
            if others.find(&name)?.map(|found| found.bytes) != entry.find(&name)? {
                let name = name.replace('/', ".");
                let message = format!("`{name}` is in the base or in a module that this one uses, in another version");
                return Err(Error::new(Fault::Input, message).help("leave it out of the inputs, or rename it"));
            }
        }
    }
    Ok(application)
}
