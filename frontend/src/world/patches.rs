//! Merges the runtime's patches into the JDK's classes, by the rules of `cortado.annotation.Patch`.

use std::borrow::Cow;
use std::sync::Arc;

use cortado_classfile::{Annotation, ClassFile, ElementValue};
use rustc_hash::FxHashMap;

use super::marks;
use crate::error::{Problem, Result};
use crate::platform::Platform;

pub(super) const SUFFIX: &str = "Patch";

/// A field or method, and the class file that declares it.
pub(super) struct Member {
    pub(super) name: Arc<str>,
    pub(super) descriptor: Arc<str>,
    pub(super) file: Arc<ClassFile>,
    pub(super) index: usize,
    pub(super) from_runtime: bool,
    /// The patch's alias of a member of the JDK, whose annotations apply to that member.
    pub(super) alias: Option<(Arc<ClassFile>, usize)>,
}

/// The members of one class.
pub(super) struct Members {
    pub(super) fields: Vec<Member>,
    pub(super) methods: Vec<Member>,
}

impl Members {
    pub(super) fn of(file: &Arc<ClassFile>, from_runtime: bool, release: u32) -> Self {
        let member = |index, name: &Arc<str>, descriptor: &Arc<str>, annotations: &[Annotation]| {
            let (name, descriptor) = match from_runtime {
                true if !marks::apply_to(annotations, release) => return None,
                true => (plain_name(name).into(), unpatched(descriptor).into()),
                false => (name.clone(), descriptor.clone()),
            };
            Some(Member { name, descriptor, file: file.clone(), index, from_runtime, alias: None })
        };
        let (fields, methods) = (file.fields.iter().enumerate(), file.methods.iter().enumerate());
        Self {
            fields: fields.filter_map(|(i, it)| member(i, &it.name, &it.descriptor, &it.annotations)).collect(),
            methods: methods.filter_map(|(i, it)| member(i, &it.name, &it.descriptor, &it.annotations)).collect(),
        }
    }

    /// With `by_default`, a member of the patch needs no mark to replace another.
    pub(super) fn apply(&mut self, patch: &Arc<ClassFile>, by_default: bool, release: u32) -> Result<()> {
        if marks::find(&patch.annotations, "Patch").is_some_and(|mark| marks::flag(mark, "replacesInitializer")) {
            self.methods.retain(|method| &*method.name != "<clinit>");
        }
        let Members { fields, methods } = Members::of(patch, true, release);
        for field in fields {
            let annotations = &patch.fields[field.index].annotations;
            merge(&mut self.fields, field, annotations, by_default)?;
        }
        for method in methods {
            let annotations = &patch.methods[method.index].annotations;
            merge(&mut self.methods, method, annotations, by_default)?;
        }
        Ok(())
    }
}

fn merge(members: &mut Vec<Member>, new: Member, annotations: &[Annotation], replaces_by_default: bool) -> Result<()> {
    let (replaces, aliases) =
        (marks::find(annotations, "Replace").is_some(), marks::find(annotations, "Alias").is_some());
    let is_optional = marks::find(annotations, "Replace").is_some_and(|mark| marks::flag(mark, "optional"));
    let existing = members.iter_mut().find(|old| old.name == new.name && old.descriptor == new.descriptor);
    let misfit = |fault| {
        let (patch, name, descriptor) = (&new.file.name, &new.name, &new.descriptor);
        Problem::new(format!("`{name}` ({descriptor}) in the runtime's `{patch}` {fault}"))
            .help("this JDK differs from those that Cortado supports; choose another with --jdk")
    };
    match existing {
        Some(old) if replaces => *old = new,
        // A member keeps the marks of its first declaration in the runtime.
        Some(old) if aliases && (old.from_runtime || old.alias.is_some()) => {}
        Some(old) if aliases => old.alias = Some((new.file, new.index)),
        None if replaces && !is_optional || aliases => return Err(misfit("matches nothing in the JDK")),
        _ if &*new.name == "<init>" => {}
        Some(old) if replaces_by_default => *old = new,
        Some(_) => return Err(misfit("is in the JDK already")),
        None => members.push(new),
    }
    Ok(())
}

/// The class that the runtime's class `name` patches, if it is named as a patch.
pub(super) fn patched_class(name: &str) -> Option<&str> {
    let mut suffixes = Platform::PATCHES.into_iter().map(|(suffix, _)| suffix).chain([SUFFIX]);
    let rest = suffixes.find_map(|suffix| name.strip_suffix(suffix));
    let rest = rest.filter(|rest| !rest.ends_with('/'))?;
    Some(["Before", "Since"].into_iter().fold(rest, |rest, word| {
        let stem = rest.trim_end_matches(|letter: char| letter.is_ascii_digit());
        stem.strip_suffix(word).filter(|_| stem != rest).unwrap_or(rest)
    }))
}

/// The patches among the runtime's classes, with each class's shared patch before those for some releases.
pub(super) fn by_patched_class(mut names: Vec<String>, platform: Platform) -> FxHashMap<String, Vec<String>> {
    names.retain(|name| !platform.ignores(name));
    names.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    let mut patches: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for name in names {
        if let Some(class) = patched_class(&name) {
            patches.entry(class.to_owned()).or_default().push(name);
        }
    }
    patches
}

/// The class whose members count as the patch's own.
pub(super) fn shared_members(patch: &ClassFile) -> Option<&str> {
    let ElementValue::Class(descriptor) = marks::find(&patch.annotations, "Patch")?.element("with")? else {
        return None;
    };
    descriptor.strip_prefix('L')?.strip_suffix(';')
}

/// What the name of a member of the runtime stands for.
pub(super) fn plain_name(name: &str) -> &str {
    name.trim_end_matches('$')
}

/// A descriptor of the runtime, with each patch standing for the class that it patches.
pub(super) fn unpatched(descriptor: &str) -> Cow<'_, str> {
    if !descriptor.contains(SUFFIX) {
        return descriptor.into();
    }
    descriptor.split(';').map(|piece| patched_class(piece).unwrap_or(piece)).collect::<Vec<_>>().join(";").into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patch_stands_for_its_class_whatever_releases_it_names() {
        assert_eq!(
            unpatched("(ILa/CRC32Patch;[La/BSince21Patch;La/CSince21Before25Patch;)La/SincePatch;"),
            "(ILa/CRC32;[La/B;La/C;)La/Since;"
        );
    }

    #[test]
    fn the_shared_patch_is_merged_first() {
        let patches = by_patched_class(
            ["ABefore21Patch", "A", "APatch", "AOnBoardPatch"].map(String::from).into(),
            Platform::Linux,
        );
        assert_eq!(Vec::from_iter(patches), [("A".into(), vec!["APatch".into(), "ABefore21Patch".into()])]);
    }
}
