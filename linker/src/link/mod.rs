//! The static link: resolve symbols, find the live sections, lay them out, then copy and relocate them.
//!
//! Each phase reads the results of those before it, and changes none of them.

mod build_id;
mod layout;
mod liveness;
mod map;
mod output;
mod resolve;
mod rom;

use crate::write::{Image, write_file};
use crate::{Error, Format, Machine, Object, SectionKind};
use layout::Layout;
use resolve::{Inputs, Location};
pub use rom::{Memory, Region};

const VECTORS: &str = "cortado_vectors";

/// How to link.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The global symbol at which the program starts: `_start` by default.
    pub entry: String,
    /// Leave out the symbol table and the debug sections.
    pub strip: bool,
    /// The objects' machine, if the linker does not have it built in.
    pub machine: Option<&'static Machine>,
    /// The memory of the board that the program is for. Without it, the program is for an operating system.
    pub memory: Option<Memory>,
}

/// An executable, and its link map.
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
        Self { entry: "_start".to_owned(), strip: false, machine: None, memory: None }
    }
}

/// Links objects into the bytes of a static executable.
///
/// Only the sections that the entry point reaches are kept. Those of one kind stay in the order of the input.
pub fn link(objects: &[Object], options: &Options) -> Result<Vec<u8>, Error> {
    run(objects, options, |_, _| ()).map(|(bytes, ())| bytes)
}

/// Does what [`link`] does, and describes the result.
pub fn link_with_map(objects: &[Object], options: &Options) -> Result<Linked, Error> {
    let (bytes, map) = run(objects, options, |inputs, layout| map::map(inputs, layout, options.memory.as_ref()))?;
    Ok(Linked { bytes, map })
}

fn run<T>(
    objects: &[Object],
    options: &Options,
    describe: impl FnOnce(&Inputs, &Layout) -> T,
) -> Result<(Vec<u8>, T), Error> {
    let no_entry = || Error::NoEntry(options.entry.clone());
    let mut format = objects.first().ok_or_else(no_entry)?.format;
    let machine = Machine::find(&format, options.machine)?;
    for object in objects {
        object.check()?;
        if (Format { flags: format.flags, ..object.format }) != format {
            return Err(Error::bad_object(&object.name, format!("its machine is not that of `{}`", objects[0].name)));
        }
        let (own, others) = (object.format.flags, format.flags);
        format.flags = (machine.merge_flags)(others, own).ok_or_else(|| {
            let reason = format!("its ABI (e_flags {own:#x}) does not mix with that of the others ({others:#x})");
            Error::bad_object(&object.name, reason)
        })?;
    }
    let objects = &*crate::interworking::add_veneers(objects);

    let inputs = Inputs::resolve(objects, options.memory.is_some())?;
    let Some(Location::InSection(entry_section, entry_offset)) = inputs.global(&options.entry) else {
        return Err(no_entry());
    };
    let is_constant = |input: usize| inputs.sections[input].section.kind <= SectionKind::Code;
    let board = match (&options.memory, inputs.global(VECTORS)) {
        (None, _) => None,
        (Some(memory), Some(Location::InSection(vectors, _))) if is_constant(vectors) => Some((memory, vectors)),
        (Some(_), _) => return Err(Error::NoEntry(VECTORS.to_owned())),
    };
    let roots: Vec<_> = [entry_section].into_iter().chain(board.map(|(_, vectors)| vectors)).collect();
    let live = liveness::live_sections(&inputs, &roots, !options.strip)?;
    let layout = Layout::new(&inputs, &live, (&format, machine), board)?;

    let mut executable = Object::new("the executable", format);
    executable.sections = output::sections(&inputs, &layout, &format, machine)?;
    build_id::fill(&mut executable.sections, &format);
    if !options.strip {
        executable.symbols = output::symbols(&inputs, &layout);
    }
    let entry = layout.address(Location::InSection(entry_section, entry_offset)).ok_or_else(no_entry)?;
    let loader_record = machine.loader_record.filter(|_| board.is_none()).map_or(&[][..], |(_, bytes)| bytes);
    let image = Image { entry, segments: &layout.segments, loader_record, places: &layout.places };
    Ok((write_file(&executable, Some(&image))?, describe(&inputs, &layout)))
}
