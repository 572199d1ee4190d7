//! Finds the sections that the entry point reaches. Only those need their symbols defined.

use std::collections::BTreeMap;

use super::resolve::{InputId, Inputs, Location};
use crate::{Error, SectionKind};

/// Whether each input section goes into the executable.
pub(super) fn live_sections(inputs: &Inputs, roots: &[InputId], keep_debug: bool) -> Result<Vec<bool>, Error> {
    let is_debug = |input: InputId| inputs.sections[input].section.kind == SectionKind::Debug;
    let mut live: Vec<_> = (0..inputs.sections.len()).map(|input| keep_debug && is_debug(input)).collect();
    if let Some(first) = inputs.sections.iter().position(|input| input.section.kind == SectionKind::Attributes) {
        live[first] = keep_debug;
    }
    let mut undefined = BTreeMap::new();
    let mut pending = roots.to_vec();
    roots.iter().for_each(|&root| live[root] = true);
    while let Some(user) = pending.pop() {
        for relocation in &inputs.sections[user].section.relocations {
            match inputs.locate(user, relocation.target) {
                Location::InSection(target, _) if !live[target] && !is_debug(target) => {
                    live[target] = true;
                    pending.push(target);
                }
                Location::Missing => {
                    undefined.entry(inputs.target_name(user, relocation.target)).or_insert((user, relocation.offset));
                }
                _ => {}
            }
        }
    }
    if undefined.is_empty() {
        return Ok(live);
    }
    let describe = |(name, (user, offset)): (&str, _)| (name.to_owned(), inputs.describe(user, offset));
    Err(Error::Undefined(undefined.into_iter().map(describe).collect()))
}
