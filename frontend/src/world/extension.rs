//! Adds the classes of a module to the world of its base.

use cortado_classfile::{ClassPath, Entry};
use rustc_hash::FxHashSet;

use super::{ClassId, Provider, Source, World};
use crate::code::{Action, Literal};
use crate::error::Result;

pub(crate) const CATALOGUE: &str = "cortado/library/Catalogue";
const LOCALE_DATA: &str = "cortado/library/locale";

/// The part of the application's class path that other images have brought.
#[derive(Default)]
pub(super) struct Inherited {
    /// They come first.
    entries: usize,
    names: FxHashSet<String>,
}

impl World {
    /// Puts the classes of other modules, and then the module's own, after those of the base.
    pub(crate) fn extend<'a>(&mut self, others: impl Iterator<Item = &'a ClassPath>, own: &ClassPath) -> Result<()> {
        others.flat_map(ClassPath::entries).for_each(|entry| self.sources.application.push(entry.clone()));
        let names = self.class_names(Provider::Application, |_| true)?.into_iter().collect();
        self.inherited = Inherited { entries: self.sources.application.entries().len(), names };
        own.entries().iter().for_each(|entry| self.sources.application.push(entry.clone()));
        self.by_name.retain(|_, found| found.is_ok());
        self.verification.renew(&self.sources);
        Ok(())
    }

    /// The entries of a path, without those that other images have brought.
    pub(super) fn own_entries(&self, provider: Provider) -> &[Entry] {
        let skipped = if provider == Provider::Application { self.inherited.entries } else { 0 };
        &self.path_of(provider).entries()[skipped..]
    }

    /// Whether a class is from the application of the base, or of a module that this one uses.
    pub(crate) fn is_inherited(&self, class: ClassId) -> bool {
        self[class].provider == Provider::Application && self.inherited.names.contains(&*self[class].name)
    }

    /// Whether a class is a `Catalogue`, whose contents the strings of the program choose at build time.
    pub(crate) fn is_catalogue(&self, class: ClassId) -> bool {
        self[class].superclass.is_some_and(|parent| &*self[parent].name == CATALOGUE)
    }

    /// Whether what a class holds may depend on those strings, and so differ between modules.
    pub(crate) fn follows_strings(&self, class: ClassId) -> bool {
        self.is_catalogue(class) || self[class].package() == LOCALE_DATA
    }

    /// A name that every module gives to this class, and to no other. Some that the compiler makes have none.
    pub(crate) fn lasting_name(&self, class: ClassId) -> Option<String> {
        let declared = &self[class];
        if declared.file.is_some() || declared.shape != super::Shape::Instance {
            return Some(declared.java_name());
        }
        // Lambda classes are numbered as they are met, so each goes by the place that makes it.
        let host = self.find_loaded(declared.name.rsplit_once("$$Lambda$")?.0)?;
        let is_supplier =
            |&method: &super::MethodId| matches!(&self[method].source, Source::Lambda(it) if it.host.is_none());
        if declared.methods().iter().any(is_supplier) {
            return Some(format!("{}:values", self[host].name));
        }
        let mut methods = self[host].methods().into_iter().filter(|&it| matches!(self[it].source, Source::File(..)));
        methods.find_map(|method| {
            let body = self.bodies[method].as_ref()?.as_ref().ok()?;
            let place = body.blocks.values().flat_map(|block| &block.statements).position(|statement| {
                matches!(statement.action, Action::New(made) | Action::Literal(Literal::Singleton(made)) if made == class)
            })?;
            Some(format!("{}:{}{}:{place}", self[host].name, self[method].name, self[method].descriptor))
        })
    }
}
