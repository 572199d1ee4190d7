//! Chooses the members of archives that go into a link.

use std::borrow::Cow;
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::boundary::THREAD_START;
use super::{Input, Kind, Options, Target};
use crate::machine::Stub;
use crate::{
    Binding, Definition, Error, Object, Referent, Relocation, Section, SectionKind, SharedObject, Symbol, SymbolKind,
};

/// The objects, with each member in its archive's place, and the shared objects.
pub(super) fn select<'a>(
    files: &[Input<'a>],
    options: &Options,
) -> Result<(Vec<Cow<'a, Object>>, Vec<&'a SharedObject>), Error> {
    let (mut objects, mut libraries) = (BTreeMap::new(), Vec::new());
    for (place, file) in files.iter().enumerate() {
        match *file {
            Input::Object(object) => {
                object.check()?;
                objects.insert((place, 0), Cow::Borrowed(object));
            }
            Input::Shared(library) => libraries.push(library),
            Input::Archive(_) => {}
        }
    }
    if files.iter().any(|file| matches!(file, Input::Archive(_))) {
        let mut names = Names::default();
        let exports = options.dynamic.iter().flat_map(|dynamic| &dynamic.exports).map(String::as_str);
        let required = libraries.iter().filter(|library| !library.is_optional).flat_map(|library| library.required());
        names.wanted.extend([&*options.entry].into_iter().chain(exports).chain(required).map(Arc::from));
        objects.values().for_each(|object| names.add(object));
        while let Some(name) = names.next_wanted() {
            let first = files.iter().enumerate().find_map(|(place, file)| match file {
                Input::Archive(archive) => archive.find(&name).map(|member| Some((place, archive, member))),
                Input::Shared(library) => library.defines(&name).then_some(None),
                Input::Object(_) => None,
            });
            if let Some((place, archive, member)) = first.flatten()
                && !objects.contains_key(&(place, member))
            {
                let object = archive.object(member)?;
                names.add(&object);
                objects.insert((place, member), Cow::Owned(object));
            }
        }
    }
    Ok((objects.into_values().collect(), libraries))
}

#[derive(Default)]
struct Names {
    /// Those that are defined, or have been looked for.
    settled: FxHashSet<Arc<str>>,
    wanted: VecDeque<Arc<str>>,
}

impl Names {
    fn add(&mut self, object: &Object) {
        let names =
            |test: fn(&Symbol) -> bool| object.symbols.iter().filter(move |it| test(it)).map(|it| it.name.clone());
        self.settled.extend(names(Symbol::is_offered));
        self.wanted.extend(names(Symbol::is_required));
    }

    fn next_wanted(&mut self) -> Option<Arc<str>> {
        std::iter::from_fn(|| self.wanted.pop_front()).find(|name| self.settled.insert(name.clone()))
    }
}

/// Position-independent code calls a function to find a thread-local variable. Other linkers rewrite those calls in a
/// static executable, so on some machines the C library has no such function. This one is as good, and gives way to
/// any other.
pub(super) fn thread_lookup(objects: &[Cow<Object>], target: Target) -> Option<Object> {
    let (name, stub) = target.machine.linkage?.thread_lookup.filter(|_| target.kind == Kind::Static)?;
    objects.iter().flat_map(|object| &object.symbols).find(|symbol| &*symbol.name == name)?;
    let mut object = Object::new("the linker's code", target.format);
    let start = Referent::Symbol(object.add_symbol(Symbol::undefined(THREAD_START)));
    let mut code = Section::new(".text", SectionKind::Code, stub.bytes(&target.format), Stub::ALIGNMENT);
    code.relocations.extend(stub.fields.iter().map(|&(offset, kind, addend)| Relocation {
        offset,
        kind,
        target: start,
        addend,
    }));
    let size = code.size;
    let place = Definition::InSection(object.add_section(code), 0);
    object.add_symbol(Symbol::new(name, SymbolKind::Function, Binding::Weak, place, size));
    Some(object)
}
