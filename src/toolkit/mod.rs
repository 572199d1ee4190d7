//! Joins the optimiser, the code generator, the DWARF writer and the linker.
//!
//! [`build`] does all of it. One step at a time, it is [`ir::optimize`], [`targets::compile`], [`pack`], and then
//! [`Object::write`] or [`link`]. `docs/toolkit.md` is the guide.
//!
//! ```
//! use cortado::toolkit::{self, Emit, Options};
//! use cortado::{ir, targets};
//!
//! let target = targets::find("powerpc-linux", None)?;
//! let text = "export func @answer() -> i32 {\nb0:\n    v0 = const.i32 42\n    return v0\n}";
//! let module = ir::Module::parse(text, target.description().layout)?;
//! let output = toolkit::build(module, &*target, Emit::Object, &Options::default())?;
//! assert!(output.bytes.starts_with(b"\x7fELF"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod dwarf;
mod foreign;
mod linking;
mod object;
mod support;

use std::time::{Duration, Instant};

pub use foreign::{Foreign, ForeignInputs, Linkage};
#[cfg(feature = "java")]
pub(crate) use object::format;

use crate::Error;
use crate::ir::{self, Level, Module};
use crate::linker::{self, Definition, Machine, Memory, Object};
use crate::targets::{self, BareMetal, CompiledFunction, Description, StackChecks, Target};

/// On bare metal, the address of this symbol is how many bytes the code can use below its stack limit.
pub(crate) const UNCHECKED_STACK: &str = "cortado_unchecked_stack";

/// What to make of a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Emit {
    /// An ELF executable. A module that exports `cortado_main`, or its own `_start`, has no C library. One that exports
    /// `main` is linked with the target's.
    Executable,
    /// A relocatable ELF object.
    Object,
    /// A listing of the machine code.
    Assembly,
    /// The text form of the IR, after the passes.
    Ir,
    /// An archive of the module's object and the foreign ones. Except for a board, the code is position-independent.
    StaticLibrary,
    /// A shared object.
    SharedLibrary,
}

/// How to build.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The optimisation level, and what to dump, check or leave out.
    pub passes: ir::Options,
    /// Add DWARF: lines, call frames, and the module's declarations and variables.
    pub debug_info: bool,
    /// Leave symbols and DWARF out of an executable.
    pub strip: bool,
    /// Do not [check](Module::check) the module first. That saves time, but a broken rule may then give a panic or
    /// wrong code.
    pub trust_input: bool,
    /// The target's relocations, if the linker does not have them built in.
    pub machine: Option<&'static Machine>,
    /// Build for bare metal, and for this memory.
    pub board: Option<(BareMetal, Memory)>,
    /// Make code that runs wherever it is loaded, as a shared object or a position-independent executable needs.
    pub position_independent: bool,
    /// Fill in [`Output::map`].
    pub map: bool,
    /// The objects and libraries to link the module with.
    pub foreign: Foreign,
    /// The `DT_SONAME` of a shared object or a dynamic executable. A library that needs a file of this name gets this one.
    pub soname: Option<String>,
    /// The version that the module's exports have there, for libraries that ask for them as `name@version`.
    pub symbol_version: Option<String>,
}

impl Options {
    pub(crate) fn for_codegen(&self) -> targets::Options {
        let mut codegen = targets::Options::default();
        codegen.keep_lines = self.passes.level == Level::None;
        codegen.standard_calls = self.passes.level == Level::None;
        codegen.for_size = self.passes.level == Level::Size;
        codegen.verify = self.passes.check;
        codegen.position_independent = self.position_independent;
        codegen.bare_metal = self.board.as_ref().map(|board| board.0);
        codegen
    }
}

/// What a build made.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Output {
    /// The contents of the file.
    pub bytes: Vec<u8>,
    /// The link map of an executable or a shared object, if it was asked for.
    pub map: Option<String>,
    /// The dumps and times of the passes.
    pub passes: ir::Report,
    /// The time that each phase took, in their order.
    pub phases: Vec<(&'static str, Duration)>,
}

/// Optimises a module and compiles it for a target.
pub fn build(mut module: Module, target: &dyn Target, emit: Emit, options: &Options) -> Result<Output, Error> {
    let mut phases = Phases::default();
    if !options.trust_input {
        phases.time("check", || module.check())?;
    }
    let checks = options.board.as_ref().map(|_| StackChecks::of(&module));
    let mut passes = options.passes.clone();
    // A board's threads and traps do not keep vector registers.
    passes.vectors |= target.capabilities().vectors && options.board.is_none();
    let passes = phases.time("optimisation", || ir::optimize(&mut module, &passes))?;
    let (bytes, map) = match emit {
        Emit::Ir => (module.to_string().into_bytes(), None),
        _ => machine_code((module, checks), target, emit, options, &mut phases)?,
    };
    Ok(Output { bytes, map, passes, phases: phases.0 })
}

/// The file, and any link map.
fn machine_code(
    (mut module, checks): (Module, Option<StackChecks>),
    target: &dyn Target,
    emit: Emit,
    options: &Options,
    phases: &mut Phases,
) -> Result<(Vec<u8>, Option<String>), Error> {
    let mut options = options.clone();
    options.debug_info &= !(options.strip && matches!(emit, Emit::Executable | Emit::SharedLibrary));
    options.position_independent |=
        emit == Emit::SharedLibrary || emit == Emit::StaticLibrary && options.board.is_none();
    let mut codegen = options.for_codegen();
    codegen.listing = emit == Emit::Assembly;
    let functions = phases.time("code generation", || targets::compile(target, &mut module, codegen))?;
    if emit == Emit::Assembly {
        let listings: Vec<_> = functions.into_iter().filter_map(|function| function.listing).collect();
        return Ok((listings.join("\n").into_bytes(), None));
    }

    let mut object = phases.time("object", || pack(&module, &functions, target.description(), &options))?;
    if let Some((checks, (_, memory))) = checks.zip(options.board.as_mut())
        && let Some(symbol) = object.symbols.iter_mut().find(|symbol| &*symbol.name == UNCHECKED_STACK)
    {
        let bytes = checks.reserve(&module, &functions).next_multiple_of(16).into();
        symbol.definition = Definition::Absolute(bytes);
        memory.reserved.push(("the room below the stack's limit".to_owned(), bytes));
    }
    phases.time("output", || match emit {
        Emit::Object => Ok((object.write()?, None)),
        Emit::StaticLibrary => Ok((linking::archive(&object, &options)?, None)),
        _ => linking::link(object, target, emit, &options).map(|it| (it.bytes, options.map.then_some(it.map))),
    })
}

/// Makes an object of a module's data and the functions that [`targets::compile`] gave for it.
pub fn pack(
    module: &Module,
    functions: &[CompiledFunction],
    target: &Description,
    options: &Options,
) -> Result<Object, Error> {
    object::check_data_size(module)?;
    let mut builder = object::Builder::new(module, target, functions, options.position_independent);
    if options.debug_info {
        let sections = cortado_debuginfo::write(&dwarf::describe(module, target, functions))?;
        builder.add_debug_sections(sections, options.machine)?;
        dwarf::aliases(module, functions).into_iter().for_each(|(symbol, name)| builder.add_alias(symbol, name));
    }
    Ok(builder.finish())
}

/// Links just these objects into a static executable. They may come from [`pack`], or from files by [`Object::read`].
pub fn link(objects: &[Object], options: &Options) -> Result<Vec<u8>, Error> {
    linker::link(objects, &linking::settings(options)).map_err(linking::without_advice)
}

/// The conformance suite for a target, with Cortado's linker. `docs/conformance.md` is its manual.
#[cfg(feature = "conformance")]
pub fn suite(target: &dyn Target, options: Options) -> crate::conformance::Suite<'_> {
    let position_independent = options.position_independent;
    let suite = crate::conformance::Suite::new(target, move |module, functions, description| {
        link(&[pack(module, functions, description, &options)?], &options)
    });
    suite.with_position_independence(position_independent)
}

#[derive(Default)]
struct Phases(Vec<(&'static str, Duration)>);

impl Phases {
    fn time<T>(&mut self, name: &'static str, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.0.push((name, start.elapsed()));
        result
    }
}
