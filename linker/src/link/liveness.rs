//! Finds the sections that the entry point, the exports and the constructors reach. Only those need their symbols
//! defined.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::boundary::{Boundary, EXCEPTION_INDEX};
use super::frames::Frames;
use super::pieces::runs_by_itself;
use super::resolve::{InputId, Inputs, Location};
use crate::model::Lifetime;
use crate::{Error, Referent, Relocation, SectionKind};

/// Whether each input section goes into the output.
pub(super) fn live_sections(
    inputs: &Inputs,
    roots: &[InputId],
    frames: &Frames,
    can_unwind: bool,
    keep_debug: bool,
) -> Result<Vec<bool>, Error> {
    let live = vec![false; inputs.sections.len()];
    let mut marker =
        Marker { inputs, live, pending: Vec::new(), sets: FxHashSet::default(), undefined: BTreeMap::new() };
    roots.iter().for_each(|&root| marker.mark(root));
    let mut followers = FxHashMap::<InputId, Vec<InputId>>::default();
    for (id, input) in inputs.sections.iter().enumerate().filter(|(_, input)| !input.is_discarded) {
        match input.section.lifetime {
            Lifetime::With(_) if !can_unwind && input.section.name.starts_with(EXCEPTION_INDEX) => {}
            Lifetime::With(section) => {
                if let Some(leader) = inputs.locate(id, Referent::Section(section)).location.section() {
                    followers.entry(leader).or_default().push(id);
                }
            }
            lifetime if lifetime == Lifetime::Always || runs_by_itself(input.section) => marker.mark(id),
            _ => {}
        }
    }
    while let Some(user) = marker.pending.pop() {
        // A table of frames mentions every function, and keeps none.
        if !frames.is_table(user) {
            inputs.sections[user].section.relocations.iter().for_each(|relocation| marker.follow(user, relocation));
        }
        frames.references_for(user).for_each(|(table, relocation)| marker.follow(table, relocation));
        followers.get(&user).into_iter().flatten().for_each(|&follower| marker.mark(follower));
    }
    let Marker { mut live, undefined, .. } = marker;
    if !undefined.is_empty() {
        let describe = |(name, (user, offset)): (&str, _)| (name.to_owned(), inputs.describe(user, offset));
        return Err(Error::Undefined(undefined.into_iter().map(describe).collect()));
    }
    if keep_debug {
        add_debug_sections(inputs, &mut live);
    }
    Ok(live)
}

struct Marker<'a, 'b> {
    inputs: &'b Inputs<'a>,
    live: Vec<bool>,
    pending: Vec<InputId>,
    /// The names of the sections whose bounds are used.
    sets: FxHashSet<&'a str>,
    /// Each name, with its first user.
    undefined: BTreeMap<&'a str, (InputId, u64)>,
}

impl Marker<'_, '_> {
    fn mark(&mut self, input: InputId) {
        if !self.live[input] && self.inputs.sections[input].section.kind.is_loaded() {
            self.live[input] = true;
            self.pending.push(input);
        }
    }

    fn follow(&mut self, user: InputId, relocation: &Relocation) {
        let inputs = self.inputs;
        match inputs.locate(user, relocation.target).location {
            Location::InSection(target, _) => self.mark(target),
            Location::Boundary(Boundary::Start(name) | Boundary::End(name)) if self.sets.insert(name) => {
                inputs.sets.get(name).into_iter().flatten().for_each(|&member| self.mark(member));
            }
            Location::Missing => {
                self.undefined.entry(inputs.target_name(user, relocation.target)).or_insert((user, relocation.offset));
            }
            _ => {}
        }
    }
}

/// An object keeps its debug information unless all of its code and data was dropped.
fn add_debug_sections(inputs: &Inputs, live: &mut [bool]) {
    let mut is_used = vec![None; inputs.objects.len()];
    for (input, &is_live) in inputs.sections.iter().zip(&*live).filter(|(input, _)| input.section.kind.is_loaded()) {
        *is_used[input.object].get_or_insert(false) |= is_live;
    }
    for (input, is_live) in inputs.sections.iter().zip(&mut *live) {
        // Other objects rely on the one copy of a group.
        let is_wanted = is_used[input.object] != Some(false) || input.section.group.is_some();
        *is_live |= input.section.kind == SectionKind::Debug && !input.is_discarded && is_wanted;
    }
    if let Some(first) = inputs.sections.iter().position(|input| input.section.kind == SectionKind::Attributes) {
        live[first] = true;
    }
}
