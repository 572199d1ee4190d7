//! The link: choose the objects, resolve symbols, find the live sections, add the tables and stubs that their
//! relocations need, lay everything out, then copy and relocate it.
//!
//! What the linker adds is made of [pieces](pieces::Piece) with fields to fill, just as the input is. So the last two
//! phases know nothing of tables, stubs or the loader.

mod bind;
mod boundary;
mod build_id;
mod dynamic;
mod exception_index;
mod frames;
mod layout;
mod liveness;
mod map;
mod output;
mod pieces;
mod resolve;
mod rom;
mod select;
mod tables;

use std::borrow::Cow;

use crate::machine::{check_abi, check_format};
use crate::write::{Image, write_file};
use crate::{Archive, Cpu, Error, Format, Machine, Object, SectionKind, SharedObject};
pub use boundary::is_defined_by_linker;
pub use dynamic::Dynamic;
use frames::Frames;
use layout::{ABI_FLAGS, Layout};
use pieces::{Piece, Pieces};
use resolve::{InputId, Inputs, Location};
pub use rom::{Memory, Region};
use tables::Tables;

const VECTORS: &str = "cortado_vectors";
/// A program that defines this can unwind its own stack.
const UNWINDER: &str = "_Unwind_RaiseException";
/// How the names start by which gdb finds glibc's threads. No code uses most of them.
const FOR_THREAD_DEBUGGER: [&str; 3] = ["_thread_db_", "__nptl_", "nptl_version"];

/// A file to link.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Input<'a> {
    /// It is always taken.
    Object(&'a Object),
    /// A member is taken if it is the first to define what no object does. That holds wherever its user stands.
    Archive(&'a Archive),
    /// It needs [`Options::dynamic`].
    Shared(&'a SharedObject),
}

/// How to link.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The global symbol at which the program starts: `_start` by default. A shared object has none.
    pub entry: String,
    /// Leave out the symbol table and the debug sections.
    pub strip: bool,
    /// The objects' machine, if the linker does not have it built in.
    pub machine: Option<&'static Machine>,
    /// The memory of the board that the program is for. Without it, the program is for an operating system.
    pub memory: Option<Memory>,
    /// Make a dynamic executable or a shared object.
    pub dynamic: Option<Dynamic>,
    /// Whether a static executable has a C library's start-up code, which readies thread-local variables and
    /// indirect functions. Without it, those are errors.
    pub has_libc: bool,
    /// The CPU that all code must suit.
    pub cpu: Option<Cpu>,
    /// Have [`link_inputs`] fill in [`Linked::map`].
    pub map: bool,
}

/// An executable or a shared object, and its link map.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Linked {
    /// The ELF file.
    pub bytes: Vec<u8>,
    /// The address and size of each section, function and datum, as text.
    pub map: String,
}

impl Default for Options {
    fn default() -> Self {
        let entry = "_start".to_owned();
        Self { entry, strip: false, machine: None, memory: None, dynamic: None, has_libc: false, cpu: None, map: false }
    }
}

/// What every phase needs to know of the output.
#[derive(Clone, Copy)]
struct Target {
    format: Format,
    machine: &'static Machine,
    kind: Kind,
}

impl Target {
    /// With a C library it is a section, which `strip` keeps, and does not just follow the headers.
    fn loader_record(&self) -> Option<(object::elf::ProgramType, &'static [u8])> {
        self.machine.loader_record.filter(|_| self.kind == Kind::Freestanding)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// A static executable whose start-up code does nothing for the linker.
    Freestanding,
    Static,
    Dynamic,
    Shared,
}

/// Links objects into the bytes of an executable.
///
/// Only the sections that the entry point and the constructors reach are kept. Those of one kind stay in the order of
/// the input.
pub fn link(objects: &[Object], options: &Options) -> Result<Vec<u8>, Error> {
    link_inputs(&Vec::from_iter(objects.iter().map(Input::Object)), options).map(|linked| linked.bytes)
}

/// Does what [`link`] does, and describes the result.
pub fn link_with_map(objects: &[Object], options: &Options) -> Result<Linked, Error> {
    link_inputs(&Vec::from_iter(objects.iter().map(Input::Object)), &Options { map: true, ..options.clone() })
}

/// Does what [`link`] does, with libraries too.
pub fn link_inputs(files: &[Input], options: &Options) -> Result<Linked, Error> {
    let no_entry = || Error::NoEntry(options.entry.clone());
    let (mut objects, libraries) = select::select(files, options)?;
    let target = find_target(&objects, &libraries, options)?;
    objects.extend(select::thread_lookup(&objects, target).map(Cow::Owned));

    let inputs = Inputs::resolve(&objects, &libraries, target.kind, options.memory.is_some())?;
    let entry = match inputs.global(&options.entry) {
        _ if target.kind == Kind::Shared => None,
        Some(Location::InSection(section, offset)) => Some((section, offset)),
        _ => return Err(no_entry()),
    };
    let vectors = options.memory.as_ref().map(|_| find_vectors(&inputs)).transpose()?;
    let exports = options.dynamic.as_ref().map(|dynamic| inputs.exports(dynamic)).unwrap_or_default();
    let exported = exports.iter().filter_map(|export| export.location.section());
    let mut roots: Vec<_> = entry.map(|(section, _)| section).into_iter().chain(vectors).chain(exported).collect();
    if target.kind == Kind::Static {
        let is_for_gdb = |name: &str| FOR_THREAD_DEBUGGER.iter().any(|start| name.starts_with(start));
        let variables = inputs.definitions().filter(|(symbol, _)| is_for_gdb(&symbol.name));
        roots.extend(variables.filter_map(|(_, location)| location.section()));
    }

    let can_unwind = !options.strip || options.dynamic.is_some() || inputs.global(UNWINDER).is_some();
    let frames = if can_unwind { Frames::read(&inputs, &target.format)? } else { Frames::default() };
    let live = liveness::live_sections(&inputs, &roots, &frames, can_unwind, !options.strip)?;
    check_code(&inputs, &live, target, options)?;

    let mut pieces = Pieces::new(&inputs, &live, vectors, &target.format);
    let described = frames.keep(&live, &mut pieces, &target.format);
    let mut tables = Tables::new(&inputs, target, pieces);
    bind::bind(&mut tables)?;
    let (mut pieces, loading, pages) = tables.finish()?;
    frames::add_index(&mut pieces, described, &target.format);
    if let Some(contents) =
        target.machine.linkage.and_then(|it| it.abi_flags).filter(|_| target.kind != Kind::Freestanding)
    {
        let mut piece = Piece::new(ABI_FLAGS, SectionKind::ReadOnly, 8);
        piece.put_bytes(&contents(&target.format, options.cpu.as_ref().is_none_or(|cpu| cpu.has_floats)));
        pieces.add(piece);
    }
    exception_index::complete(&inputs, &mut pieces, target);
    let version_counts =
        dynamic::add_tables(&inputs, &mut pieces, &loading, &exports, options.dynamic.as_ref(), target);

    let layout = Layout::new(&inputs, &pieces, target, options.memory.as_ref())?;
    pages.fill(&mut pieces, &layout);
    let mut file = Object::new("the executable", target.format);
    file.sections = output::sections(&inputs, &pieces, &layout, target)?;
    build_id::fill(&mut file.sections, &target.format);
    if !options.strip {
        file.symbols = output::symbols(&inputs, &pieces, &layout);
    }
    let entry = entry.map_or(Some(0), |(section, offset)| layout.address(Location::InSection(section, offset)));
    let loader_record = target.loader_record().filter(|_| vectors.is_none());
    let image = Image {
        is_shared: target.kind == Kind::Shared,
        entry: entry.ok_or_else(no_entry)?,
        segments: &layout.segments,
        loader_record: loader_record.map_or(&[], |(_, bytes)| bytes),
        places: &layout.places,
        thread_start: layout.thread_start(),
        version_counts,
    };
    let map = if options.map { map::map(&inputs, &pieces, &layout, options.memory.as_ref()) } else { String::new() };
    Ok(Linked { bytes: write_file(&file, Some(&image))?, map })
}

fn find_target(objects: &[Cow<Object>], libraries: &[&SharedObject], options: &Options) -> Result<Target, Error> {
    let first = objects.first().ok_or_else(|| Error::NoEntry(options.entry.clone()))?;
    let mut format = first.format;
    let machine = Machine::find(&format, options.machine)?;
    for object in objects {
        check_format((&object.name, &object.format), (&first.name, &format))?;
        let (own, others) = (object.format.flags, format.flags);
        format.flags = (machine.merge_flags)(others, own).ok_or_else(|| {
            let reason = format!("its ABI (e_flags {own:#x}) does not mix with that of the others ({others:#x})");
            Error::bad_object(&object.name, reason)
        })?;
    }
    for library in libraries {
        check_format((&library.name, &library.format), (&first.name, &format))?;
        if options.dynamic.is_none() {
            return Err(Error::bad_object(&library.name, "a static link takes no shared object"));
        }
    }
    let kind = match &options.dynamic {
        None if options.has_libc => Kind::Static,
        None => Kind::Freestanding,
        Some(_) if options.memory.is_some() => return Err(Error::bad_object(&first.name, "a board has no loader")),
        Some(_) if machine.linkage.is_none() => return Err(Error::UnsupportedMachine(format.machine)),
        Some(Dynamic { interpreter: Some(_), .. }) => Kind::Dynamic,
        Some(_) => Kind::Shared,
    };
    Ok(Target { format, machine, kind })
}

/// The section that a board's ROM starts with.
fn find_vectors(inputs: &Inputs) -> Result<InputId, Error> {
    let section = inputs.global(VECTORS).and_then(Location::section);
    let is_constant = |&input: &InputId| inputs.sections[input].section.kind <= SectionKind::Code;
    section.filter(is_constant).ok_or_else(|| Error::NoEntry(VECTORS.to_owned()))
}

/// Only what is kept has to suit the CPU and the start-up code.
fn check_code(inputs: &Inputs, live: &[bool], target: Target, options: &Options) -> Result<(), Error> {
    let kept = || inputs.sections.iter().zip(live).filter(|(_, is_live)| **is_live).map(|(input, _)| input);
    if target.kind == Kind::Freestanding
        && let Some(input) = kept().find(|input| input.section.kind.is_thread_local())
    {
        let reason = "it has thread-local variables, which only a program with a C library can have";
        return Err(Error::bad_object(&inputs.objects[input.object].name, reason));
    }
    let has_code = |input: &&resolve::Input| input.section.kind == SectionKind::Code && input.section.size > 0;
    let mut others: Vec<_> = kept().filter(has_code).map(|input| input.object).filter(|&object| object > 0).collect();
    others.dedup();
    // A library's flags can tell its float ABI.
    let headers: Vec<_> = inputs.libraries.iter().map(|library| Object::new(&library.name, library.format)).collect();
    let others = others.into_iter().map(|object| &*inputs.objects[object]).chain(&headers);
    check_abi(target.machine, &inputs.objects[0], others, options.cpu.as_ref())
}
