//! Cortado's Java front end: from class files to one IR module that holds the whole program.
//!
//! The phases, each a module here:
//!
//! 1. `world` loads classes on demand, merges the runtime's patches into the JDK's, and resolves members.
//! 2. `code` turns bytecode into a register form, and expands lambdas and other dynamic calls in it.
//! 3. `build_time` runs the class initialisers that nobody could observe, which makes the image heap.
//! 4. `reach` finds what the program can run, while it propagates constants and sets of classes.
//! 5. `translate` lays out objects, and writes what was reached as IR functions and data.
//!
//! Reachability drives the first three. Translation only reads their results.

mod board;
mod build_time;
mod code;
mod collector;
mod error;
mod foreign;
mod header;
mod modules;
mod options;
mod platform;
mod reach;
mod translate;
mod world;

use std::collections::BTreeSet;

use cortado_classfile::{ClassPath, Entry};
use cortado_ir::{DataLayout, Endian, Module};

pub use board::{Board, Driver};
pub use collector::Collector;
pub use error::Error;
pub use foreign::Foreign;
pub use modules::{Base, Dependency, Feature, Item, Linkage, Method, Offer, digest};
pub use options::{Options, Part, Variables};
use platform::Platform;
pub use world::declares_main;

/// Where classes come from. They are searched in the order of the fields.
#[derive(Clone)]
pub struct Sources {
    /// The compiled sources of `cortado-runtime`.
    pub runtime: ClassPath,
    /// The JDK that the runtime was compiled against.
    pub jdk: ClassPath,
    /// That JDK's own folder, for its data files.
    pub jdk_home: Entry,
    /// The Java release that it implements, such as 17.
    pub release: u32,
    /// The user's classes and jars.
    pub application: ClassPath,
}

/// Loads every class of the runtime, and reports those that do not fit the JDK.
pub fn check_runtime(sources: Sources) -> Result<(), Error> {
    let mut faults = BTreeSet::new();
    for platform in Platform::ALL {
        // Whether members match does not depend on the CPU.
        let mut world = world::World::new(sources.clone(), DataLayout::bits64(Endian::Little), platform)?;
        let names = world.class_names(world::Provider::Runtime, |_| true)?;
        faults.extend(names.iter().filter_map(|name| Some(world.class(name).err()?.to_string())));
    }
    if faults.is_empty() { Ok(()) } else { Err(Error(Vec::from_iter(faults).join("\n"))) }
}

/// Whether a class file may have a method that is exported to C.
pub fn mentions_export(class_file: &[u8]) -> bool {
    let descriptor = format!("L{};", code::EXPORT);
    class_file.windows(descriptor.len()).any(|bytes| bytes == descriptor.as_bytes())
}

/// The text of a C header that declares the application's exported methods.
pub fn c_header(sources: Sources) -> Result<String, Error> {
    // The header is the same for every CPU.
    Ok(code::c_header(&mut world::World::new(sources, DataLayout::bits64(Endian::Little), Platform::Linux)?)?)
}

/// A program, with everything that it can reach.
pub struct Program {
    reach: reach::Reachability,
    /// Whether the variables were to be settable, and are not.
    has_fixed_variables: bool,
}

impl Program {
    /// Finds what the program can reach, and runs initialisers on the way.
    pub fn analyze(sources: Sources, options: Options) -> Result<Self, Error> {
        match reach::Reachability::analyze(sources.clone(), options.clone()) {
            // A branch that only a debugger could take may lead to something that cannot be built.
            Err(_) if options.variables == Variables::Settable => {
                let program = Self::analyze(sources, Options { variables: Variables::Readable, ..options })?;
                Ok(Self { has_fixed_variables: true, ..program })
            }
            Ok(reach) if options.with.contains(&Part::Modules) && reach.options_for_imports().is_some() => {
                Err(modules::no_c())
            }
            Ok(reach) if let Some(options) = reach.options_for_imports() => {
                drop(reach);
                Self::analyze(sources, options)
            }
            outcome => outcome.map(|reach| Self { reach, has_fixed_variables: false }),
        }
    }

    /// Whether it calls C, or is called by it.
    pub fn has_c(&self) -> bool {
        self.reach.options().foreign.is_some()
    }

    /// The shortest chain of calls that keeps a class or method, such as `java.lang.String.hashCode`,
    /// as lines of text. It is `None` if the program has nothing of that name.
    pub fn why(&self, name: &str) -> Option<String> {
        self.reach.why(name)
    }

    /// What the program reaches but cannot link, and so throws for if it gets there. Each is a whole message,
    /// without a leading "warning: ".
    pub fn warnings(&self) -> Vec<String> {
        const FIXED: &str = "setting a variable in a debugger may have no effect, because the program can be built \
            only by assuming what its variables hold";
        let mut warnings = self.reach.warnings();
        warnings.extend((self.has_fixed_variables && self.reach.options().debug_info).then(|| FIXED.to_owned()));
        warnings
    }

    /// The program as IR, with its runtime and its image heap. It exports `cortado_main`, or `main` for the C library
    /// to call, unless it is a library itself.
    pub fn translate(&self) -> Result<Module, Error> {
        translate::translate(&self.reach).map_err(Error::from)
    }
}
