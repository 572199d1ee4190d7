//! Numbers the sections of all objects together, and finds the definition of every symbol.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::rom::Boundary;
use crate::{Binding, Definition, Error, Object, Referent, Section, SectionId, Symbol};

/// A section of any object: an index into [`Inputs::sections`].
pub(super) type InputId = usize;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Location {
    InSection(InputId, u64),
    Absolute(u64),
    Boundary(Boundary),
    Missing,
}

pub(super) struct Input<'a> {
    object: usize,
    pub(super) section: &'a Section,
}

pub(super) struct Inputs<'a> {
    objects: &'a [Object],
    /// In the order of the input.
    pub(super) sections: Vec<Input<'a>>,
    /// For each object, its first section.
    first_sections: Vec<InputId>,
    /// The definition that won each global name, and its object.
    globals: FxHashMap<&'a str, (usize, &'a Symbol)>,
    /// For each object, where each of its symbols leads.
    locations: Vec<Vec<Location>>,
    has_boundaries: bool,
}

impl<'a> Inputs<'a> {
    pub(super) fn resolve(objects: &'a [Object], has_boundaries: bool) -> Result<Self, Error> {
        let (mut sections, mut first_sections) = (Vec::new(), Vec::new());
        for (index, object) in objects.iter().enumerate() {
            first_sections.push(sections.len());
            sections.extend(object.sections.iter().map(|section| Input { object: index, section }));
        }
        let globals = choose_definitions(objects)?;
        let mut inputs = Self { objects, sections, first_sections, globals, locations: Vec::new(), has_boundaries };
        inputs.locations = (objects.iter().enumerate())
            .map(|(index, object)| object.symbols.iter().map(|symbol| inputs.follow(index, symbol)).collect())
            .collect();
        Ok(inputs)
    }

    pub(super) fn global(&self, name: &str) -> Option<Location> {
        let defined = self.globals.get(name).map(|&(object, symbol)| self.definition(object, symbol));
        defined.or_else(|| Boundary::named(name).filter(|_| self.has_boundaries).map(Location::Boundary))
    }

    fn follow(&self, object: usize, symbol: &Symbol) -> Location {
        match symbol.binding {
            Binding::Local => self.definition(object, symbol),
            Binding::Global => self.global(&symbol.name).unwrap_or(Location::Missing),
            Binding::Weak => self.global(&symbol.name).unwrap_or(Location::Absolute(0)),
        }
    }

    fn definition(&self, object: usize, symbol: &Symbol) -> Location {
        match symbol.definition {
            Definition::Undefined => Location::Missing,
            Definition::Absolute(address) => Location::Absolute(address),
            Definition::InSection(section, offset) => {
                Location::InSection(self.first_sections[object] + section.0, offset)
            }
        }
    }

    /// Where a relocation in section `user` leads.
    pub(super) fn locate(&self, user: InputId, target: Referent) -> Location {
        let object = self.sections[user].object;
        match target {
            Referent::Symbol(symbol) => self.locations[object][symbol.0],
            Referent::Section(section) => Location::InSection(self.first_sections[object] + section.0, 0),
        }
    }

    /// Every definition that no other one replaced, in the order of the input.
    pub(super) fn definitions(&self) -> impl Iterator<Item = (&'a Symbol, Location)> {
        self.objects.iter().zip(&self.locations).enumerate().flat_map(move |(index, (object, locations))| {
            let symbols = object.symbols.iter().zip(locations.iter().copied());
            symbols.filter(move |&(symbol, location)| self.definition(index, symbol) == location)
        })
    }

    /// For each section, the first function or datum in it, or else its own name.
    pub(super) fn section_names(&self) -> Vec<&'a str> {
        let mut names = vec![None; self.sections.len()];
        for (symbol, location) in self.definitions().filter(|(symbol, _)| symbol.size > 0) {
            if let Location::InSection(input, _) = location {
                names[input].get_or_insert(&*symbol.name);
            }
        }
        names.into_iter().zip(&self.sections).map(|(name, input)| name.unwrap_or(&input.section.name)).collect()
    }

    /// The name of what a relocation in section `user` refers to.
    pub(super) fn target_name(&self, user: InputId, target: Referent) -> &'a str {
        let object = &self.objects[self.sections[user].object];
        match target {
            Referent::Symbol(symbol) => &object.symbols[symbol.0].name,
            Referent::Section(section) => &object.sections[section.0].name,
        }
    }

    /// Names the function or datum at an offset in a section, for an error message.
    pub(super) fn describe(&self, input: InputId, offset: u64) -> String {
        let Input { object, section } = self.sections[input];
        let id = SectionId(input - self.first_sections[object]);
        let object = &self.objects[object];
        let covers = |symbol: &&Symbol| {
            matches!(symbol.definition, Definition::InSection(home, start)
                if home == id && offset.checked_sub(start).is_some_and(|distance| distance < symbol.size))
        };
        let name = object.symbols.iter().find(covers).map_or(&*section.name, |symbol| &symbol.name);
        format!("{name} ({})", object.name)
    }
}

/// A global definition beats a weak one, and the first weak one beats the others.
fn choose_definitions(objects: &[Object]) -> Result<FxHashMap<&str, (usize, &Symbol)>, Error> {
    let mut globals = FxHashMap::<&str, (usize, &Symbol)>::default();
    for (index, object) in objects.iter().enumerate() {
        let is_offered =
            |symbol: &&Symbol| symbol.binding != Binding::Local && symbol.definition != Definition::Undefined;
        for symbol in object.symbols.iter().filter(is_offered) {
            match globals.entry(&symbol.name) {
                Entry::Occupied(_) if symbol.binding == Binding::Weak => {}
                Entry::Occupied(earlier) if earlier.get().1.binding == Binding::Global => {
                    let first = objects[earlier.get().0].name.clone();
                    return Err(Error::Duplicate { name: symbol.name.to_string(), first, second: object.name.clone() });
                }
                entry => drop(entry.insert_entry((index, symbol))),
            }
        }
    }
    Ok(globals)
}
