//! Makes what relocations ask for: the global offset table, stubs, copies of other files' variables, and the list of
//! what the loader must do.
//!
//! The loader binds every symbol before the program starts. So a stub is only a jump through an entry of the table,
//! and the table is read-only from then on.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::layout::Layout;
use super::pieces::{Fixup, Piece, Pieces, Value};
use super::resolve::{InputId, Inputs, Location, Resolved};
use super::{Kind, Target};
use crate::machine::{Base, Slot, Stub};
use crate::{Binding, Definition, Error, Section, SectionId, SectionKind, Symbol, SymbolKind, Visibility};

pub(super) const TABLE: &str = ".got";
const PAGE: u64 = 1 << 16;

pub(super) struct Tables<'a> {
    pub(super) inputs: &'a Inputs<'a>,
    pub(super) target: Target,
    pub(super) pieces: Pieces<'a>,
    /// If there are several objects, the size of their live code, and the rank of the first one's instruction set.
    pub(super) code: (u64, Option<u8>),
    /// The piece that is the global offset table.
    table: Option<InputId>,
    slots: FxHashMap<(Slot, Location<'a>, Option<&'a str>), Location<'a>>,
    jumps: FxHashMap<Location<'a>, Location<'a>>,
    detours: FxHashMap<(&'static Stub, Location<'a>, i64), Location<'a>>,
    loading: Loading<'a>,
    pages: Pages,
}

/// What is left for the loader.
#[derive(Default)]
pub(super) struct Loading<'a> {
    pub(super) relocations: Vec<Load<'a>>,
    /// For each import whose address the executable's code holds, the stub that stands for it everywhere.
    pub(super) stand_ins: FxHashMap<usize, Location<'a>>,
    /// The copy of each variable, by its library and its address there.
    pub(super) copies: BTreeMap<(usize, u64), InputId>,
}

/// One of the loader's relocations.
pub(super) struct Load<'a> {
    pub(super) place: (InputId, u64),
    pub(super) kind: u32,
    pub(super) symbol: Option<&'a str>,
    pub(super) addend: Value<'a>,
}

/// MIPS's entries for multiples of 64 KB. Which of those are needed is known only after layout.
#[derive(Default)]
pub(super) struct Pages {
    /// The pieces and the numbers of the fixups that want the page of their target.
    users: Vec<(InputId, usize)>,
    /// The table, and the number of the fixup of the first entry for a page.
    first: (InputId, usize),
}

impl<'a> Tables<'a> {
    pub(super) fn new(inputs: &'a Inputs<'a>, target: Target, pieces: Pieces<'a>) -> Self {
        let (slots, jumps, detours, loading, pages) = Default::default();
        let sizes =
            || pieces.iter().filter(|(_, piece)| piece.kind == SectionKind::Code).map(|(_, piece)| piece.size());
        let code = match inputs.objects {
            [first, _, ..] => (sizes().sum(), target.machine.generation(first)),
            _ => (0, None),
        };
        Self { inputs, target, pieces, code, table: None, slots, jumps, detours, loading, pages }
    }

    pub(super) fn finish(mut self) -> Result<(Pieces<'a>, Loading<'a>, Pages), Error> {
        if self.target.kind != Kind::Freestanding {
            // With it, the segment that has the thread-local variables is never empty.
            self.add_word(|_, _| Ok(Value::number(0))).expect("a number is always right");
        }
        if !self.pages.users.is_empty() {
            let table = self.table();
            self.pages.first = (table, self.pieces[table].fixups.len());
            for _ in 0..self.most_pages() {
                let entry =
                    self.add_word(|tables, place| tables.pointer(place, Location::InSection(table, 0).into(), 0));
                entry.map_err(|reason| Error::bad_object("the program", reason))?;
            }
        }
        Ok((self.pieces, self.loading, self.pages))
    }

    /// What a word of data holds, so that it points at `target` once the file is loaded.
    pub(super) fn pointer(
        &mut self,
        place: (InputId, u64),
        target: Resolved<'a>,
        addend: i64,
    ) -> Result<Value<'a>, String> {
        if let Some(name) = self.loaders_name(target) {
            return Ok(self.load(
                place,
                self.target.machine.linkage()?.symbolic,
                Some(name),
                Value::number(0).plus(addend),
            ));
        }
        let value = Value::address(self.fixed_address(target)?).plus(addend);
        if self.target.kind == Kind::Shared && !matches!(value.target, Location::Absolute(_) | Location::Null) {
            self.load(place, self.target.machine.linkage()?.relative, None, value);
        }
        Ok(value)
    }

    /// The name by which the loader must find a target, if it may be in another file. That is so even of a variable
    /// that a shared object exports, because the executable may have a copy.
    pub(super) fn loaders_name(&self, target: Resolved<'a>) -> Option<&'a str> {
        match (target.location, target.symbol) {
            (Location::Import(import), _) => Some(self.inputs.imports[import].name),
            (Location::InSection(..), Some(symbol)) if self.target.kind == Kind::Shared => {
                let is_variable = symbol.kind == SymbolKind::Data && symbol.binding != Binding::Local;
                (is_variable && self.inputs.visibility(&symbol.name) == Visibility::Default).then_some(&symbol.name)
            }
            _ => None,
        }
    }

    /// An address in this file that serves as the target's. The error follows the name of a relocation.
    pub(super) fn fixed_address(&mut self, target: Resolved<'a>) -> Result<Location<'a>, String> {
        let Location::Import(number) = target.location else {
            let Some(symbol) = target.symbol.filter(|it| it.kind == SymbolKind::Indirect) else {
                return Ok(target.location);
            };
            let machine = self.target.machine;
            let needs_register =
                |&(_, kind, _): &(u64, u32, i64)| machine.relocation(kind).is_ok_and(|it| it.base == Base::Table);
            if self.jump_stub()?.fields.iter().any(needs_register) {
                return Err("cannot take the address of an indirect function in a shared object".to_owned());
            }
            return self.jump(target, &symbol.name);
        };
        let import = &self.inputs.imports[number];
        match import.source.filter(|_| self.target.kind == Kind::Dynamic && import.kind != SymbolKind::ThreadLocal) {
            None => Err("cannot reach a symbol of another file (compile it with -fPIC)".to_owned()),
            Some((_, export))
                if export.kind == SymbolKind::Function || export.size == 0 && export.kind != SymbolKind::Data =>
            {
                let stub = self.jump(target, import.name)?;
                self.loading.stand_ins.insert(number, stub);
                Ok(stub)
            }
            Some((_, export)) if export.size == 0 || export.is_protected => {
                Err("needs a copy of a variable that is protected or has no size (compile it with -fPIC)".to_owned())
            }
            Some((library, export)) => {
                if !self.loading.copies.contains_key(&(library, export.address)) {
                    let room = Section::zeroed(import.name, export.size, export.alignment);
                    let copy = self.pieces.add(Piece::from_section(".bss", Cow::Owned(room)));
                    self.load((copy, 0), self.target.machine.linkage()?.copy, Some(import.name), Value::number(0));
                    self.name(copy, import.name.to_owned(), SymbolKind::Data);
                    self.loading.copies.insert((library, export.address), copy);
                }
                Ok(Location::InSection(self.loading.copies[&(library, export.address)], 0))
            }
        }
    }

    /// The entry of the global offset table for a target.
    pub(super) fn slot(&mut self, slot: Slot, mut target: Resolved<'a>) -> Result<Location<'a>, String> {
        if slot == Slot::ThreadModule {
            target = Location::Null.into();
        }
        let key = (slot, target.location, self.loaders_name(target));
        if let Some(&known) = self.slots.get(&key) {
            return Ok(known);
        }
        let (linkage, name, is_shared) = (self.target.machine.linkage()?, key.2, self.target.kind == Kind::Shared);
        let (zero, own) = (Value::number(0), Value::address(target.location));
        let entry = match slot {
            Slot::Address => {
                // A stub has an entry of its own, which must not come in the middle of this one.
                let target = if name.is_some() { target } else { self.fixed_address(target)?.into() };
                self.add_word(|tables, place| tables.pointer(place, target, 0))?
            }
            Slot::ThreadOffset => self.add_word(|tables, place| {
                Ok(match name {
                    Some(_) => tables.load(place, linkage.thread_offset, name, zero),
                    None if is_shared => tables.load(place, linkage.thread_offset, None, own.from(Base::ThreadStart)),
                    None => own.from(Base::ThreadPointer),
                })
            })?,
            Slot::ThreadVariable | Slot::ThreadModule => {
                /// The number of the executable's module.
                const EXECUTABLE: u64 = 1;
                let module = self.add_word(|tables, place| {
                    let is_known = name.is_none() && !is_shared;
                    Ok(if is_known {
                        Value::number(EXECUTABLE)
                    } else {
                        tables.load(place, linkage.thread_module, name, zero)
                    })
                })?;
                self.add_word(|tables, place| {
                    Ok(match name {
                        Some(_) => tables.load(place, linkage.thread_block, name, zero),
                        None if slot == Slot::ThreadModule => zero,
                        None => own.from(Base::ThreadBlock),
                    })
                })?;
                module
            }
        };
        self.slots.insert(key, entry);
        Ok(entry)
    }

    /// A stub that goes to an import, to what an indirect function chooses, or to address zero.
    pub(super) fn jump(&mut self, target: Resolved<'a>, name: &str) -> Result<Location<'a>, String> {
        if let Some(&known) = self.jumps.get(&target.location) {
            return Ok(known);
        }
        let (linkage, stub) = (self.target.machine.linkage()?, self.jump_stub()?);
        let entry = self.add_word(|tables, place| match target.location {
            Location::Null => Ok(Value::number(0)),
            Location::Import(_) => {
                Ok(tables.load(place, linkage.jump_slot, tables.loaders_name(target), Value::number(0)))
            }
            chooser => match linkage.indirect.filter(|_| tables.target.kind != Kind::Freestanding) {
                Some(kind) => Ok(tables.load(place, kind, None, Value::address(chooser))),
                None => {
                    Err("refers to an indirect function, which only a C library's start-up code can choose".to_owned())
                }
            },
        })?;
        let piece = self.add_stub(".plt", stub, entry, 0)?;
        self.name(piece, format!("{name}@plt"), SymbolKind::Function);
        self.jumps.insert(target.location, Location::InSection(piece, 0));
        Ok(Location::InSection(piece, 0))
    }

    fn jump_stub(&self) -> Result<&'static Stub, String> {
        let linkage = self.target.machine.linkage()?;
        let stub = if self.target.kind == Kind::Shared { linkage.shared_jump } else { Some(linkage.jump) };
        stub.ok_or_else(|| "cannot reach a function of another file (compile it with -fPIC)".to_owned())
    }

    /// A stub that prepares for a call, and goes on to `callee`.
    pub(super) fn detour(
        &mut self,
        stub: &'static Stub,
        callee: Location<'a>,
        addend: i64,
        name: &str,
    ) -> Result<Location<'a>, String> {
        if let Some(&known) = self.detours.get(&(stub, callee, addend)) {
            return Ok(known);
        }
        let piece = self.add_stub(".text", stub, callee, addend)?;
        if let Some(prefix) = stub.prefix {
            self.name(piece, format!("{prefix}{name}"), SymbolKind::Function);
        }
        self.detours.insert((stub, callee, addend), Location::InSection(piece, 0));
        Ok(Location::InSection(piece, 0))
    }

    fn add_stub(&mut self, output: &'a str, stub: &Stub, target: Location<'a>, addend: i64) -> Result<InputId, String> {
        let mut piece = Piece::new(output, SectionKind::Code, Stub::ALIGNMENT);
        piece.put_bytes(&stub.bytes(&self.target.format));
        for &(offset, kind, own) in stub.fields {
            let field = self.target.machine.relocation(kind)?;
            if self.target.kind == Kind::Shared && matches!(field.base, Base::Zero | Base::Region) {
                return Err("the call needs a stub that a shared object cannot have (compile it with -fPIC)".to_owned());
            }
            piece.fixups.push(Fixup { offset, field, value: Value { base: field.base, target, addend }.plus(own) });
        }
        let piece = self.pieces.add(piece);
        let mark = |&(name, offset): &(&str, u64)| {
            Symbol::new(name, SymbolKind::Unknown, Binding::Local, Definition::InSection(SectionId(piece), offset), 0)
        };
        self.pieces.symbols.extend(stub.marks.iter().map(mark));
        Ok(piece)
    }

    fn name(&mut self, piece: InputId, name: String, kind: SymbolKind) {
        let (place, size) = (Definition::InSection(SectionId(piece), 0), self.pieces[piece].size());
        self.pieces.symbols.push(Symbol::new(name, kind, Binding::Local, place, size));
    }

    fn table(&mut self) -> InputId {
        let word = self.target.format.word_bytes();
        *self.table.get_or_insert_with(|| self.pieces.add(Piece::new(TABLE, SectionKind::Relocated, word)))
    }

    /// Appends a word to the table. `value` is told where it will be.
    fn add_word(
        &mut self,
        value: impl FnOnce(&mut Self, (InputId, u64)) -> Result<Value<'a>, String>,
    ) -> Result<Location<'a>, String> {
        let (table, format) = (self.table(), self.target.format);
        let offset = self.pieces[table].size();
        let value = value(self, (table, offset))?;
        self.pieces[table].put_value(&format, format.word_bytes(), value);
        Ok(Location::InSection(table, offset))
    }

    /// Leaves a relocation to the loader, and gives what its word starts as.
    fn load(&mut self, place: (InputId, u64), kind: u32, symbol: Option<&'a str>, addend: Value<'a>) -> Value<'a> {
        self.pieces[place.0].make_relocatable();
        self.loading.relocations.push(Load { place, kind, symbol, addend });
        addend
    }

    /// Notes that the next fixup of a piece wants the entry for its target's page.
    pub(super) fn add_page_user(&mut self, user: InputId) {
        self.pages.users.push((user, self.pieces[user].fixups.len()));
    }

    /// No layout needs more entries for pages than this.
    fn most_pages(&self) -> u64 {
        let (mut outputs, mut targets, mut strays) = (FxHashSet::default(), FxHashSet::default(), 0);
        for &(user, fixup) in &self.pages.users {
            let Value { target, addend, .. } = self.pieces[user].fixups[fixup].value;
            if targets.insert((target, addend)) {
                match (target, target.section().and_then(|id| self.pieces.get(id))) {
                    (Location::InSection(_, offset), Some(piece))
                        if offset.wrapping_add_signed(addend) <= piece.size() =>
                    {
                        outputs.insert(piece.output);
                    }
                    _ => strays += 1,
                }
            }
        }
        let members = self.pieces.iter().filter(|(_, piece)| outputs.contains(piece.output));
        let bytes =
            members.fold(0u64, |sum, (_, piece)| sum.saturating_add(piece.size()).saturating_add(piece.alignment));
        (bytes / PAGE + 2 * outputs.len() as u64 + strays).min(targets.len() as u64)
    }
}

impl Pages {
    /// Gives an entry to each page that is used, and points the users at those.
    pub(super) fn fill(&self, pieces: &mut Pieces, layout: &Layout) {
        let (table, first) = self.first;
        let mut entries = FxHashMap::default();
        for &(user, fixup) in &self.users {
            let Value { base, target, addend } = pieces[user].fixups[fixup].value;
            let address = layout.address(target).unwrap_or(0).wrapping_add_signed(addend);
            // The instruction after the load adds the low half as a signed number.
            let page = address.wrapping_add(PAGE / 2) & !(PAGE - 1);
            let next = first + entries.len();
            let entry = &mut pieces[table].fixups[*entries.entry(page).or_insert(next)];
            entry.value = Value::number(page);
            pieces[user].fixups[fixup].value = Value::address(Location::InSection(table, entry.offset)).from(base);
        }
    }
}
