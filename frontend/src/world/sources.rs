//! What else the class paths hold: the names of classes, resources, and what reflection shows of a class.

use std::sync::Arc;

use cortado_classfile::{ClassPath, Declaration, Entry, Reflected};

use super::{ClassId, Provider, World};
use crate::error::{Problem, Result};

impl World {
    /// A class's declarations. A patched class shows the JDK's own, and one that the compiler made shows what it has.
    pub(crate) fn reflected(&mut self, class: ClassId) -> Arc<Reflected> {
        if self.reflections[class].is_none() {
            let parsed = self[class].file.as_ref().and_then(|_| {
                let found = self.path_of(self[class].provider).find(&self[class].name).ok()??;
                Reflected::parse(&found.bytes).ok()
            });
            self.reflections[class] = Some(Arc::new(parsed.unwrap_or_else(|| self.reflect_members(class))));
        }
        self.known_reflected(class).clone()
    }

    /// The declarations of a class that [`Self::reflected`] has been asked for.
    pub(crate) fn known_reflected(&self, class: ClassId) -> &Arc<Reflected> {
        self.reflections[class].as_ref().expect("reachability has looked at the class")
    }

    pub(crate) fn path_of(&self, provider: Provider) -> &ClassPath {
        match provider {
            Provider::Runtime => &self.sources.runtime,
            Provider::Jdk => &self.sources.jdk,
            Provider::Application => &self.sources.application,
        }
    }

    /// The contents of every resource with this name, in the order that a class loader finds them.
    pub(crate) fn resources(&self, name: &str) -> Result<Vec<Vec<u8>>> {
        let entries = self.sources.jdk.entries().iter().chain(self.own_entries(Provider::Application));
        entries.filter_map(|entry| entry.resource(name).map_err(unreadable).transpose()).collect()
    }

    /// A file under the JDK's own folder, such as `lib/tzdb.dat`.
    pub(crate) fn jdk_file(&self, name: &str) -> Result<Option<Vec<u8>>> {
        self.sources.jdk_home.resource(name).map_err(unreadable)
    }

    /// The JDK's providers of a service.
    pub(crate) fn jdk_providers(&self, service: &str) -> Result<Vec<Arc<str>>> {
        let mut providers = Vec::new();
        for entry in self.sources.jdk.entries() {
            for module in entry.module_descriptors().map_err(unreadable)? {
                providers.extend(Reflected::providers(&module, service).map_err(unreadable)?);
            }
        }
        Ok(providers)
    }

    /// The names of the classes in those of a path's entries that pass a test.
    pub(crate) fn class_names(&self, provider: Provider, admits: impl Fn(&Entry) -> bool) -> Result<Vec<String>> {
        let entries = self.own_entries(provider).iter().filter(|entry| admits(entry));
        Ok(entries.map(|entry| entry.class_names().map_err(unreadable)).collect::<Result<Vec<_>>>()?.concat())
    }

    /// The names of the application's files that are not classes.
    pub(crate) fn resource_names(&self) -> Result<Vec<String>> {
        let entries = self.own_entries(Provider::Application).iter();
        Ok(entries.map(|entry| entry.resource_names().map_err(unreadable)).collect::<Result<Vec<_>>>()?.concat())
    }

    fn reflect_members(&self, class: ClassId) -> Reflected {
        let mut reflected = Reflected::default();
        for method in self[class].methods().into_iter().map(|method| &self[method]).filter(|it| !it.access.is_static())
        {
            let mut declaration = Declaration::default();
            (declaration.access, declaration.name) = (method.access, method.name.clone());
            declaration.descriptor = method.descriptor.clone();
            reflected.methods.push(declaration);
        }
        reflected
    }
}

fn unreadable(error: impl ToString) -> Problem {
    Problem::new(error.to_string())
}
