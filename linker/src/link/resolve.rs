//! Numbers the sections of all objects together, and finds the definition of every symbol.

use std::borrow::Cow;
use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use super::boundary::{Boundary, DYNAMIC, is_identifier};
use super::{Dynamic, Kind};
use crate::shared::Export;
use crate::{
    Binding, Definition, Error, Object, Referent, Section, SectionId, SectionKind, SharedObject, Symbol, SymbolKind,
    Visibility,
};

/// A section of any object: an index into [`Inputs::sections`]. The linker's own pieces are numbered after those.
pub(super) type InputId = usize;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Location<'a> {
    InSection(InputId, u64),
    Absolute(u64),
    Boundary(Boundary<'a>),
    /// An index into [`Inputs::imports`].
    Import(usize),
    /// Address zero, as for a weak symbol with no definition.
    Null,
    /// In a copy of a COMDAT group that lost to another.
    Discarded,
    Missing,
}

/// Where a reference leads.
#[derive(Clone, Copy)]
pub(super) struct Resolved<'a> {
    pub(super) location: Location<'a>,
    /// The symbol of an object that defines it.
    pub(super) symbol: Option<&'a Symbol>,
}

pub(super) struct Input<'a> {
    pub(super) object: usize,
    pub(super) section: &'a Section,
    /// Its own, or more for a common symbol that others want aligned.
    pub(super) alignment: u64,
    pub(super) is_discarded: bool,
}

/// A symbol that the loader finds.
pub(super) struct Import<'a> {
    pub(super) name: &'a str,
    /// The number of the library that has it, if any does.
    pub(super) source: Option<(usize, &'a Export)>,
    pub(super) is_weak: bool,
    pub(super) kind: SymbolKind,
}

pub(super) struct Inputs<'a> {
    pub(super) objects: &'a [Cow<'a, Object>],
    pub(super) libraries: &'a [&'a SharedObject],
    /// In the order of the input.
    pub(super) sections: Vec<Input<'a>>,
    pub(super) imports: Vec<Import<'a>>,
    /// The sections that have each name which C can spell.
    pub(super) sets: FxHashMap<&'a str, Vec<InputId>>,
    /// For each object, its first section.
    first_sections: Vec<InputId>,
    /// The definition that won each global name, and its object.
    globals: FxHashMap<&'a str, (usize, &'a Symbol)>,
    /// The names whose visibility is not the default.
    visibilities: FxHashMap<&'a str, Visibility>,
    /// For each discarded debug section, the one that is kept in its place.
    twins: FxHashMap<InputId, InputId>,
    /// For each library, whether it is to be loaded even if nothing but weak symbols use it.
    wanted: Vec<bool>,
    /// For each object, where each of its symbols leads.
    resolved: Vec<Vec<Resolved<'a>>>,
    kind: Kind,
    is_for_board: bool,
}

impl Location<'_> {
    pub(super) fn section(self) -> Option<InputId> {
        if let Self::InSection(section, _) = self { Some(section) } else { None }
    }
}

impl<'a> From<Location<'a>> for Resolved<'a> {
    fn from(location: Location<'a>) -> Self {
        Self { location, symbol: None }
    }
}

impl<'a> Inputs<'a> {
    pub(super) fn resolve(
        objects: &'a [Cow<'a, Object>],
        libraries: &'a [&'a SharedObject],
        kind: Kind,
        is_for_board: bool,
    ) -> Result<Self, Error> {
        let mut inputs = Self {
            objects,
            libraries,
            sections: Vec::new(),
            imports: Vec::new(),
            sets: FxHashMap::default(),
            first_sections: Vec::new(),
            globals: FxHashMap::default(),
            visibilities: FxHashMap::default(),
            twins: FxHashMap::default(),
            wanted: libraries.iter().map(|library| !library.is_optional).collect(),
            resolved: Vec::new(),
            kind,
            is_for_board,
        };
        inputs.number_sections();
        inputs.choose_definitions()?;
        let imports = inputs.find_imports();
        let follow = |object, symbol: &'a Symbol| match symbol.binding {
            Binding::Local => Resolved { location: inputs.definition(object, symbol), symbol: Some(symbol) },
            binding => inputs.defined(&symbol.name).unwrap_or_else(|| {
                let otherwise = if binding == Binding::Weak { Location::Null } else { Location::Missing };
                imports.get(&*symbol.name).map_or(otherwise, |&import| Location::Import(import)).into()
            }),
        };
        inputs.resolved = (objects.iter().enumerate())
            .map(|(index, object)| object.symbols.iter().map(|symbol| follow(index, symbol)).collect())
            .collect();
        Ok(inputs)
    }

    fn number_sections(&mut self) {
        let (mut owners, mut debug_sections) = (FxHashMap::default(), FxHashMap::default());
        for (object, contents) in self.objects.iter().enumerate() {
            self.first_sections.push(self.sections.len());
            for section in &contents.sections {
                let (id, group) = (self.sections.len(), section.group.as_deref());
                let is_discarded = group.is_some_and(|group| *owners.entry(group).or_insert(object) != object);
                if group.is_some() && section.kind == SectionKind::Debug {
                    self.twins.insert(id, *debug_sections.entry((group, &section.name)).or_insert(id));
                }
                if !is_discarded && is_identifier(&section.name) && !section.kind.is_thread_local() {
                    self.sets.entry(&section.name).or_default().push(id);
                }
                self.sections.push(Input { object, section, alignment: section.alignment, is_discarded });
            }
        }
    }

    /// A global definition beats a common one, and that beats a weak one. Among common ones the largest wins, and among
    /// weak ones the first.
    fn choose_definitions(&mut self) -> Result<(), Error> {
        let strength = |symbol: &Symbol| match symbol.binding {
            _ if symbol.is_common => (1, symbol.size),
            Binding::Global => (2, 0),
            _ => (0, 0),
        };
        let mut commons = Vec::new();
        for (index, object) in self.objects.iter().enumerate() {
            for symbol in object.symbols.iter().filter(|symbol| symbol.binding != Binding::Local) {
                if symbol.visibility != Visibility::Default {
                    let strictest = self.visibilities.entry(&symbol.name).or_insert(symbol.visibility);
                    *strictest = symbol.visibility.max(*strictest);
                }
                let location = self.definition(index, symbol);
                if matches!(location, Location::Missing | Location::Discarded) {
                    continue;
                }
                commons.extend(location.section().filter(|_| symbol.is_common).map(|section| (&*symbol.name, section)));
                match self.globals.entry(&symbol.name) {
                    Entry::Occupied(earlier) if [symbol, earlier.get().1].map(strength) == [(2, 0); 2] => {
                        let (name, first) = (symbol.name.to_string(), self.objects[earlier.get().0].name.clone());
                        return Err(Error::Duplicate { name, first, second: object.name.clone() });
                    }
                    Entry::Occupied(earlier) if strength(earlier.get().1) >= strength(symbol) => {}
                    entry => drop(entry.insert_entry((index, symbol))),
                }
            }
        }
        for (name, section) in commons {
            if let Some(winner) = self.global(name).and_then(Location::section) {
                self.sections[winner].alignment = self.sections[winner].alignment.max(self.sections[section].alignment);
            }
        }
        Ok(())
    }

    /// Fills in [`Self::imports`], and gives the number of each name there.
    fn find_imports(&mut self) -> FxHashMap<&'a str, usize> {
        let mut numbers = FxHashMap::default();
        if matches!(self.kind, Kind::Freestanding | Kind::Static) {
            return numbers;
        }
        let symbols = self.objects.iter().flat_map(|object| &object.symbols);
        let is_open = |symbol: &&'a Symbol| {
            symbol.definition == Definition::Undefined
                && !self.visibilities.contains_key(&*symbol.name)
                && self.defined(&symbol.name).is_none()
        };
        // The others first, since a weak reference is no reason to load a library.
        let (weak, required): (Vec<_>, Vec<_>) = symbols.filter(is_open).partition(|it| it.binding == Binding::Weak);
        for symbol in required.into_iter().chain(weak) {
            let (name, is_weak) = (&*symbol.name, symbol.binding == Binding::Weak);
            let Entry::Vacant(entry) = numbers.entry(name) else { continue };
            let mut candidates = self.libraries.iter().enumerate().filter(|&(index, _)| !is_weak || self.wanted[index]);
            let source = candidates.find_map(|(index, library)| Some((index, &library.exports[library.find(name)?])));
            if let Some((library, _)) = source {
                self.wanted[library] = true;
            } else if self.kind != Kind::Shared || name.contains('@') {
                continue;
            }
            entry.insert(self.imports.len());
            self.imports.push(Import { name, source, is_weak, kind: source.map_or(symbol.kind, |(_, it)| it.kind) });
        }
        numbers
    }

    fn defined(&self, name: &'a str) -> Option<Resolved<'a>> {
        if let Some(&(object, symbol)) = self.globals.get(name) {
            return Some(Resolved { location: self.definition(object, symbol), symbol: Some(symbol) });
        }
        let exists = |boundary: &Boundary| match *boundary {
            Boundary::Start(DYNAMIC) => matches!(self.kind, Kind::Dynamic | Kind::Shared),
            Boundary::Start(name) | Boundary::End(name) => !is_identifier(name) || self.sets.contains_key(name),
            Boundary::Board(_) => self.is_for_board,
            _ => true,
        };
        Boundary::named(name).filter(exists).map(|boundary| Location::Boundary(boundary).into())
    }

    /// Where an object defines a global name.
    pub(super) fn global(&self, name: &str) -> Option<Location<'a>> {
        self.globals.get(name).map(|&(object, symbol)| self.definition(object, symbol))
    }

    pub(super) fn visibility(&self, name: &str) -> Visibility {
        self.visibilities.get(name).copied().unwrap_or(Visibility::Default)
    }

    /// What the loader is to see. An executable shows only what it is asked to, and what its libraries use or would
    /// otherwise define themselves.
    pub(super) fn exports(&self, dynamic: &Dynamic) -> Vec<Resolved<'a>> {
        let libraries = || self.libraries.iter().zip(&self.wanted).filter(|(_, wanted)| **wanted).map(|(it, _)| it);
        let used = libraries().flat_map(|library| &library.imports).map(|(name, _)| name);
        let named: FxHashSet<&str> = used.chain(&dynamic.exports).map(String::as_str).collect();
        let is_shown = |name: &str| {
            self.visibility(name) != Visibility::Hidden
                && (self.kind == Kind::Shared || named.contains(name) || libraries().any(|it| it.defines(name)))
        };
        let globals = self.definitions().filter(|(symbol, _)| symbol.is_offered() && is_shown(&symbol.name));
        globals.map(|(symbol, location)| Resolved { location, symbol: Some(symbol) }).collect()
    }

    fn definition(&self, object: usize, symbol: &Symbol) -> Location<'a> {
        match symbol.definition {
            Definition::Undefined => Location::Missing,
            Definition::Absolute(address) => Location::Absolute(address),
            Definition::InSection(section, offset) => self.in_section(object, section, offset),
        }
    }

    fn in_section(&self, object: usize, section: SectionId, offset: u64) -> Location<'a> {
        let id = self.first_sections[object] + section.0;
        match self.sections[id].is_discarded {
            true => self.twins.get(&id).map_or(Location::Discarded, |&twin| Location::InSection(twin, offset)),
            false => Location::InSection(id, offset),
        }
    }

    /// Where a relocation in section `user` leads.
    pub(super) fn locate(&self, user: InputId, target: Referent) -> Resolved<'a> {
        let object = self.sections[user].object;
        match target {
            Referent::Symbol(symbol) => self.resolved[object][symbol.0],
            Referent::Section(section) => self.in_section(object, section, 0).into(),
        }
    }

    /// Where it would lead if no other object had a better definition.
    pub(super) fn locate_in_own_object(&self, user: InputId, target: Referent) -> Location<'a> {
        let object = self.sections[user].object;
        match target {
            Referent::Symbol(symbol) => self.definition(object, &self.objects[object].symbols[symbol.0]),
            Referent::Section(section) => self.in_section(object, section, 0),
        }
    }

    /// The object that a section is from.
    pub(super) fn object(&self, input: InputId) -> &'a Object {
        &self.objects[self.sections[input].object]
    }

    /// Every definition that no other one replaced, in the order of the input.
    pub(super) fn definitions(&self) -> impl Iterator<Item = (&'a Symbol, Location<'a>)> {
        self.objects.iter().zip(&self.resolved).flat_map(|(object, resolved)| {
            let symbols = object.symbols.iter().zip(resolved);
            let winners = symbols.filter(|(symbol, it)| it.symbol.is_some_and(|winner| std::ptr::eq(winner, *symbol)));
            winners.map(|(symbol, resolved)| (symbol, resolved.location))
        })
    }

    /// The name of what a relocation in section `user` refers to.
    pub(super) fn target_name(&self, user: InputId, target: Referent) -> &'a str {
        match target {
            Referent::Symbol(symbol) => &self.object(user).symbols[symbol.0].name,
            Referent::Section(section) => &self.object(user).sections[section.0].name,
        }
    }

    /// Names the function or datum at an offset in a section, for an error message.
    pub(super) fn describe(&self, input: InputId, offset: u64) -> String {
        let Input { object, section, .. } = self.sections[input];
        let id = SectionId(input - self.first_sections[object]);
        let object = &self.objects[object];
        let covers = |symbol: &&Symbol| {
            matches!(symbol.definition, Definition::InSection(home, start)
                if home == id && offset.checked_sub(start).is_some_and(|distance| distance < symbol.size))
        };
        let name = object.symbols.iter().find(covers).map_or(&*section.name, |symbol| &symbol.name);
        format!("{name} ({})", object.name)
    }

    /// The error for a relocation in section `user`.
    pub(super) fn fault(&self, user: InputId, relocation: &crate::Relocation, reason: String) -> Error {
        let target = self.target_name(user, relocation.target).to_owned();
        Error::Relocation { target, user: self.describe(user, relocation.offset), reason }
    }
}
