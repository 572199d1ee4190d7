//! From Java sources, class files and jars to an IR module.
//!
//! [`Jdk::find`] a JDK, [open](ApplicationFiles::open) and [compile](ApplicationFiles::compile) the inputs,
//! and [`translate`] them with the runtime and that JDK's
//! library. A JVM is started only to compile sources: the application's, and once per JDK the runtime's.

mod api;
mod application;
mod class_path;
mod exclusions;
mod fingerprint;
mod inputs;
mod javac;
mod jdk;
pub mod modules;
mod runtime;
mod source_places;
mod sources;
mod verification;

use std::collections::BTreeMap;

use cortado_classfile::{ClassPath, Entry};
pub use cortado_frontend::{Board, Collector, Driver, Foreign, Options, Part, Variables};
use cortado_frontend::{Program, Sources};
pub use cortado_runtime::{BOARDS, PORT_HEADER, PORTS};
use cortado_runtime::{GDB_BORDER_SCRIPT, GDB_SCRIPT};

pub use api::api_jars;
pub use application::{Application, ApplicationFiles};
pub use fingerprint::stamp;
pub use jdk::Jdk;
pub use source_places::source_places;
pub use verification::{Verdict, verify};

use crate::ir::Module;
use crate::{Error, Fault};

/// The front end recurses along chains of class initialisers and of calls made at build time.
const FRONT_END_STACK: usize = 512 << 20;

/// Class files by their names in internal form.
type Classes = BTreeMap<String, Vec<u8>>;

/// A program as IR.
#[non_exhaustive]
pub struct Translation {
    /// The code and data.
    pub module: Module,
    /// What the program may fail to link when it runs, as whole messages.
    pub warnings: Vec<String>,
}

/// The whole program as IR: what it reaches of the application, the JDK and the runtime.
pub fn translate(jdk: &Jdk, application: &Application, options: Options) -> Result<Translation, Error> {
    analyze(jdk, application, options, |program| {
        let mut module = program.translate()?;
        module.declarations.paths = application.source_paths().clone();
        let script = [GDB_SCRIPT.1, if program.has_c() { GDB_BORDER_SCRIPT } else { "" }].concat();
        module.declarations.script = Some((GDB_SCRIPT.0.into(), script.into()));
        Ok(Translation { module, warnings: program.warnings() })
    })
}

/// The shortest chain of calls from `main` that keeps the class or method called `name`, as lines of text.
pub fn why(jdk: &Jdk, application: &Application, options: Options, name: &str) -> Result<String, Error> {
    analyze(jdk, application, options, |program| {
        program.why(name).ok_or_else(|| {
            Error::new(Fault::Input, format!("the program keeps no class or method called `{name}`"))
                .help("give a full name, such as `java.util.HashMap` or `java.lang.String.hashCode`")
        })
    })
}

/// The text of a C header that declares the application's exported methods.
pub fn c_header(jdk: &Jdk, application: &Application) -> Result<String, Error> {
    let sources = class_sources(jdk, Entry::jimage(jdk.module_image())?, application.class_path().clone())?;
    Ok(cortado_frontend::c_header(sources)?)
}

/// Checks that every patch of the runtime fits this JDK. A build checks only those that the program reaches.
pub fn check_runtime(jdk: &Jdk) -> Result<(), Error> {
    let sources = class_sources(jdk, Entry::jimage(jdk.module_image())?, ClassPath::from_iter([]))?;
    Ok(cortado_frontend::check_runtime(sources)?)
}

fn class_sources(jdk: &Jdk, library: Entry, application: ClassPath) -> Result<Sources, Error> {
    Ok(Sources {
        runtime: ClassPath::from_iter([runtime::entry(jdk)?]),
        jdk: ClassPath::from_iter([library]),
        jdk_home: Entry::folder(jdk.home()),
        release: jdk.release(),
        application,
    })
}

fn analyze<T: Send>(
    jdk: &Jdk,
    application: &Application,
    options: Options,
    finish: impl FnOnce(&Program) -> Result<T, Error> + Send,
) -> Result<T, Error> {
    let library = Entry::jimage(jdk.module_image())?;
    verification::check_class_files(library.clone(), application)?;
    let sources = class_sources(jdk, library, application.class_path().clone())?;
    on_large_stack(|| finish(&Program::analyze(sources, options)?))
}

fn on_large_stack<T: Send>(work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().name("front end".to_owned()).stack_size(FRONT_END_STACK);
        let thread = thread.spawn_scoped(scope, work);
        let thread = thread.map_err(|cause| Error::new(Fault::Input, format!("cannot start a thread: {cause}")))?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
