//! What the output is made of: the live sections, and those that the linker adds.

use std::borrow::Cow;
use std::ops::{Index, IndexMut};

use super::boundary::{EXCEPTION_INDEX, FINI_ARRAY, INIT_ARRAY, PREINIT_ARRAY, is_identifier};
use super::frames::FRAMES;
use super::resolve::{InputId, Inputs, Location};
use crate::machine::{Base, RelocationKind};
use crate::{Format, Section, SectionKind, Symbol};

pub(super) const VECTORS: &str = ".vectors";
/// The priority of a constructor that has none. It runs after those that have one.
const LAST_PRIORITY: u64 = 1 << 16;

pub(super) struct Pieces<'a> {
    /// Indexed by [`InputId`]. `None` for a section that was dropped.
    list: Vec<Option<Piece<'a>>>,
    /// The symbols of the linker's own pieces. They give a piece's number as their section.
    pub(super) symbols: Vec<Symbol>,
}

pub(super) struct Piece<'a> {
    pub(super) section: Cow<'a, Section>,
    /// The name and the kind of the output section that it goes into.
    pub(super) output: &'a str,
    pub(super) kind: SectionKind,
    pub(super) alignment: u64,
    /// Its output section has the pieces by this, and then by their numbers.
    pub(super) order: u64,
    pub(super) fixups: Vec<Fixup<'a>>,
}

/// A field that gets the address of `target`, plus `addend`, less `base`.
#[derive(Clone, Copy)]
pub(super) struct Fixup<'a> {
    pub(super) offset: u64,
    pub(super) field: &'static RelocationKind,
    pub(super) value: Value<'a>,
}

#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    pub(super) base: Base,
    pub(super) target: Location<'a>,
    pub(super) addend: i64,
}

impl<'a> Value<'a> {
    pub(super) fn address(target: Location<'a>) -> Self {
        Self { base: Base::Zero, target, addend: 0 }
    }

    pub(super) fn start_of(piece: InputId) -> Self {
        Self::address(Location::InSection(piece, 0))
    }

    pub(super) fn number(number: u64) -> Self {
        Self::address(Location::Absolute(number))
    }

    pub(super) fn from(self, base: Base) -> Self {
        Self { base, ..self }
    }

    pub(super) fn plus(self, addend: i64) -> Self {
        Self { addend: self.addend.wrapping_add(addend), ..self }
    }
}

impl<'a> Pieces<'a> {
    pub(super) fn new(inputs: &Inputs<'a>, live: &[bool], vectors: Option<InputId>, format: &Format) -> Self {
        let piece = |id: InputId| {
            let input = &inputs.sections[id];
            let mut piece = Piece::of(input.section, input.alignment, format);
            if vectors == Some(id) {
                piece.output = VECTORS;
            }
            piece
        };
        Self { list: (0..live.len()).map(|id| live[id].then(|| piece(id))).collect(), symbols: Vec::new() }
    }

    pub(super) fn len(&self) -> usize {
        self.list.len()
    }

    pub(super) fn get(&self, id: InputId) -> Option<&Piece<'a>> {
        self.list[id].as_ref()
    }

    pub(super) fn set(&mut self, id: InputId, piece: Option<Piece<'a>>) {
        self.list[id] = piece;
    }

    pub(super) fn add(&mut self, piece: Piece<'a>) -> InputId {
        self.list.push(Some(piece));
        self.list.len() - 1
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (InputId, &Piece<'a>)> {
        self.list.iter().enumerate().filter_map(|(id, piece)| Some((id, piece.as_ref()?)))
    }

    /// Sorts pieces of code as their addresses will.
    pub(super) fn rank(&self, id: InputId) -> impl Ord + use<'a> {
        (output_rank(self[id].output, self[id].kind), self[id].order, id)
    }

    /// For each piece, the first function or datum in it, or else the name of its section.
    pub(super) fn names<'b>(&'b self, inputs: &'b Inputs) -> Vec<&'b str> {
        let mut names = vec![None; self.list.len()];
        for (symbol, location) in inputs.definitions().filter(|(symbol, _)| symbol.size > 0) {
            if let Some(input) = location.section() {
                names[input].get_or_insert(&*symbol.name);
            }
        }
        let own_name = |piece: &'b Option<Piece>| piece.as_ref().map_or("", |piece| &piece.section.name);
        names.into_iter().zip(&self.list).map(|(name, piece)| name.unwrap_or_else(|| own_name(piece))).collect()
    }
}

impl<'a> Index<InputId> for Pieces<'a> {
    type Output = Piece<'a>;

    fn index(&self, id: InputId) -> &Piece<'a> {
        self.list[id].as_ref().expect("only live sections are used")
    }
}

impl IndexMut<InputId> for Pieces<'_> {
    fn index_mut(&mut self, id: InputId) -> &mut Self::Output {
        self.list[id].as_mut().expect("only live sections are used")
    }
}

impl<'a> Piece<'a> {
    fn of(section: &'a Section, alignment: u64, format: &Format) -> Self {
        let (name, kind) = (&*section.name, section.kind);
        let mut piece =
            Self { alignment, ..Self::from_section(usual_name(kind).unwrap_or(name), Cow::Borrowed(section)) };
        if let Some((output, order, is_backwards)) = function_list(section) {
            let word = format.word_bytes();
            // Padding would be called.
            (piece.output, piece.kind, piece.order, piece.alignment) = (output, SectionKind::Relocated, order, word);
            if is_backwards {
                let mirror = |it: &mut crate::Relocation| it.offset = section.size.saturating_sub(word + it.offset);
                piece.section.to_mut().relocations.iter_mut().for_each(mirror);
            }
        } else if name == FRAMES || is_function_part(section) || is_identifier(name) && !kind.is_thread_local() {
            piece.output = name;
        } else if name.starts_with(EXCEPTION_INDEX) && kind == SectionKind::ReadOnly {
            piece.output = EXCEPTION_INDEX;
        } else if kind == SectionKind::Data && (name.starts_with(".data.rel.ro") || name == ".got2") {
            (piece.output, piece.kind) = (".data.rel.ro", SectionKind::Relocated);
        }
        piece
    }

    pub(super) fn from_section(output: &'a str, section: Cow<'a, Section>) -> Self {
        Self { output, kind: section.kind, alignment: section.alignment, order: 0, fixups: Vec::new(), section }
    }

    /// An empty piece of the linker's own.
    pub(super) fn new(output: &'a str, kind: SectionKind, alignment: u64) -> Self {
        Self::from_section(output, Cow::Owned(Section::new(output, kind, Vec::new(), alignment)))
    }

    pub(super) fn size(&self) -> u64 {
        self.section.size
    }

    pub(super) fn put_bytes(&mut self, bytes: &[u8]) {
        let section = self.section.to_mut();
        section.bytes.extend(bytes);
        section.size = section.bytes.len() as u64;
    }

    /// Appends a number of `size` bytes.
    pub(super) fn put(&mut self, format: &Format, size: u64, number: u64) {
        let section = self.section.to_mut();
        format.put(&mut section.bytes, size, number);
        section.size += size;
    }

    /// Appends a field of `size` bytes.
    pub(super) fn put_value(&mut self, format: &Format, size: u64, value: Value<'a>) {
        self.fixups.push(Fixup { offset: self.size(), field: RelocationKind::of_size(size), value });
        self.put(format, size, 0);
    }

    /// Lets the loader write to it.
    pub(super) fn make_relocatable(&mut self) {
        if self.kind == SectionKind::ReadOnly {
            self.kind = SectionKind::Relocated;
            if Some(self.output) == usual_name(SectionKind::ReadOnly) {
                self.output = ".data.rel.ro";
            }
        }
    }
}

fn usual_name(kind: SectionKind) -> Option<&'static str> {
    Some(match kind {
        SectionKind::ReadOnly => ".rodata",
        SectionKind::Code => ".text",
        SectionKind::ThreadData => ".tdata",
        SectionKind::ThreadZeroed => ".tbss",
        SectionKind::Relocated => ".data.rel.ro",
        SectionKind::Data => ".data",
        SectionKind::Zeroed => ".bss",
        SectionKind::Debug | SectionKind::Attributes | SectionKind::Note => return None,
    })
}

/// The order of output sections. Stubs come after `.text`, because the C that calls them is at its end.
pub(super) fn output_rank(name: &str, kind: SectionKind) -> (bool, SectionKind, bool, &str) {
    (name != VECTORS, kind, Some(name) != usual_name(kind), name)
}

/// Whether start-up code runs it, or the functions that it lists, though nothing refers to it.
pub(super) fn runs_by_itself(section: &Section) -> bool {
    is_function_part(section) || function_list(section).is_some()
}

/// The C library starts and ends these two functions, and any object may add instructions between.
pub(super) fn is_function_part(section: &Section) -> bool {
    section.kind == SectionKind::Code && matches!(&*section.name, ".init" | ".fini")
}

/// For a list of constructors or destructors: its output section, its priority, and whether it is of the older kind
/// that runs the other way.
fn function_list(section: &Section) -> Option<(&'static str, u64, bool)> {
    const LISTS: [(&str, &str); 5] = [
        (INIT_ARRAY, INIT_ARRAY),
        (FINI_ARRAY, FINI_ARRAY),
        (PREINIT_ARRAY, PREINIT_ARRAY),
        (".ctors", INIT_ARRAY),
        (".dtors", FINI_ARRAY),
    ];
    if !matches!(section.kind, SectionKind::ReadOnly | SectionKind::Data) {
        return None;
    }
    LISTS.into_iter().find_map(|(prefix, output)| {
        let is_backwards = prefix != output;
        let priority = match section.name.strip_prefix(prefix)? {
            "" => None,
            suffix => suffix.strip_prefix('.')?.parse::<u16>().ok(),
        };
        let priority = priority.map(|number| if is_backwards { u16::MAX - number } else { number });
        Some((output, priority.map_or(LAST_PRIORITY, u64::from), is_backwards))
    })
}
