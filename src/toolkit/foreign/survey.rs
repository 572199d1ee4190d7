//! What foreign code offers and asks for, before it is known which parts of it a program uses.

use std::collections::BTreeSet;

use super::{Contents, File, System};
use crate::linker::{Object, Referent, SectionKind, is_defined_by_linker};
use crate::toolkit::support;

#[derive(Debug, Default)]
pub(super) struct Survey {
    pub(super) defined: BTreeSet<String>,
    pub(super) undefined: BTreeSet<String>,
    pub(super) strings: BTreeSet<String>,
    /// Whether it has thread-local variables or indirect functions, which a C library's start-up code readies.
    needs_start_up: bool,
}

impl Survey {
    pub(super) fn of(files: &[File]) -> Self {
        let mut survey = Self::default();
        for file in files {
            match &file.contents {
                Contents::Object(object, _) => survey.add(object),
                Contents::Archive(archive) => {
                    survey.defined.extend(archive.symbols().map(str::to_owned));
                    // A member that cannot be read is an error only if the link takes it.
                    let members = (0..archive.members().count()).filter_map(|member| archive.object(member).ok());
                    members.for_each(|object| survey.add(&object));
                }
                Contents::Shared(library, bytes) => {
                    survey.defined.extend(library.symbols().map(str::to_owned));
                    survey.undefined.extend(library.required().map(str::to_owned));
                    library.constants.iter().for_each(|range| survey.add_strings(&bytes[range.clone()]));
                }
            }
        }
        survey.undefined.retain(|name| !survey.defined.contains(name) && !is_defined_by_linker(name));
        survey
    }

    fn add(&mut self, object: &Object) {
        let offered = object.symbols.iter().filter(|symbol| symbol.is_offered());
        self.defined.extend(offered.map(|symbol| symbol.name.to_string()));
        self.undefined.extend(used(object));
        self.needs_start_up |= object.symbols.iter().any(|symbol| {
            matches!(symbol.kind, crate::linker::SymbolKind::ThreadLocal | crate::linker::SymbolKind::Indirect)
        });
        for section in object.sections.iter().filter(|section| section.kind == SectionKind::ReadOnly) {
            if ![".eh_frame", ".ARM.ex", ".gcc_except_table"].iter().any(|table| section.name.starts_with(table)) {
                self.add_strings(&section.bytes);
            }
        }
    }

    /// A string is the text before a zero, back to the last byte that is not text.
    fn add_strings(&mut self, bytes: &[u8]) {
        for run in bytes.split_inclusive(|&byte| byte == 0).filter_map(|run| run.strip_suffix(&[0])) {
            let text = run.utf8_chunks().last().filter(|chunk| chunk.invalid().is_empty()).map_or("", |it| it.valid());
            let string = text.rsplit(|letter: char| letter.is_control() && !letter.is_ascii_whitespace()).next();
            self.strings.extend(string.filter(|string| !string.is_empty()).map(str::to_owned));
        }
    }

    /// Follows the undefined symbols through libgcc, as a freestanding link would.
    pub(super) fn needs_libc(&self, system: &System) -> bool {
        let (mut pending, mut seen) = (Vec::from_iter(self.undefined.iter().cloned()), BTreeSet::new());
        while let Some(name) = pending.pop() {
            if self.defined.contains(&name) || support::defines(&name) || !seen.insert(name.clone()) {
                continue;
            }
            match system.libgcc().and_then(|libgcc| libgcc.object(libgcc.find(&name)?).ok()) {
                Some(member) => pending.extend(used(&member)),
                None if system.defines(&name, false) => return true,
                None => {}
            }
        }
        self.needs_start_up
    }
}

/// The symbols that another object must define. On ARM, an object also names some that nothing in it refers to.
fn used(object: &Object) -> impl Iterator<Item = String> {
    let relocations = object.sections.iter().flat_map(|section| &section.relocations);
    let symbols =
        relocations.filter_map(|it| if let Referent::Symbol(symbol) = it.target { Some(symbol.0) } else { None });
    let symbols = BTreeSet::from_iter(symbols).into_iter().map(|symbol| &object.symbols[symbol]);
    symbols.filter(|symbol| symbol.is_required()).map(|symbol| symbol.name.to_string())
}
