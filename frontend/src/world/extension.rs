//! Adds the classes of a module to the world of its base.

use std::sync::Arc;

use cortado_classfile::{ClassFile, ClassPath, Entry};
use rustc_hash::FxHashSet;

use super::{ClassId, Provider, Source, World};
use crate::build_time::Kind;
use crate::code::{Action, Literal};
use crate::error::{Problem, Result};

pub(crate) const CATALOGUE: &str = "cortado/library/Catalogue";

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

    /// A hash of some texts, and of the module's own classes.
    pub(crate) fn fingerprint<'a>(&self, texts: impl Iterator<Item = &'a String>) -> Result<u64> {
        let mut units: Vec<u16> = texts.flat_map(|text| text.encode_utf16().chain([0])).collect();
        for name in self.class_names(Provider::Application, |_| true)? {
            units.extend(self.class_version(&name)?.into_iter().flat_map(u64::to_le_bytes).map(u16::from));
        }
        Ok(Kind::File.key_of_units(units.into_iter()))
    }

    /// The names of the module's classes, outside jars, that are not public and that none of its classes extends.
    pub(crate) fn childless_classes(&self) -> Result<FxHashSet<Arc<str>>> {
        let mut files = Vec::new();
        for name in self.class_names(Provider::Application, |entry| !entry.is_archive())? {
            let found = self.sources.application.find(&name).map_err(|cause| Problem::new(cause.to_string()))?;
            files.extend(found.and_then(|found| ClassFile::parse(&found.bytes).ok()));
        }
        let parents: FxHashSet<_> = files.iter().filter_map(|file| file.superclass.as_ref()).collect();
        let is_own = |name: &str| !self.inherited.names.contains(name);
        let hidden = files.iter().filter(|file| !file.access.is_public() && !file.access.is_abstract());
        Ok(hidden.map(|file| &file.name).filter(|name| !parents.contains(name) && is_own(name)).cloned().collect())
    }

    /// A hash of the file of a class of the application, if it has one.
    pub(crate) fn class_version(&self, name: &str) -> Result<Option<u64>> {
        let found = self.sources.application.find(name).map_err(|cause| Problem::new(cause.to_string()))?;
        Ok(found.map(|found| Kind::File.key_of_units(found.bytes.iter().map(|&byte| byte.into()))))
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
