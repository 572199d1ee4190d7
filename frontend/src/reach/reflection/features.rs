//! What reflection can find in a module.

use super::super::Reachability;
use super::{Reflection, Request};
use crate::Part;
use crate::error::{Problem, Result};
use crate::world::{ClassId, Provider, Subject};

const SERVICES: &str = "META-INF/services/";

/// The requests of a base that can be made of any class, and so of a module's.
pub(in crate::reach) struct OpenRequests(Vec<Request>);

impl Reflection {
    pub(in crate::reach) fn open_requests(&self) -> OpenRequests {
        let is_about_a_class = |subject| !matches!(subject, Subject::Classes | Subject::Resources | Subject::Bundles);
        let requests = self.requests.iter().map(|served| &served.request);
        OpenRequests(requests.filter(|it| it.class.is_none() && is_about_a_class(it.subject)).cloned().collect())
    }
}

impl Reachability {
    /// Whether this is a base, and a class is one of its own that `--keep` names.
    pub(super) fn is_exported_to_modules(&self, class: ClassId) -> bool {
        self.extension().is_none()
            && self.has_part(Part::Modules.name())
            && self.world()[class].provider == Provider::Application
            && self.openness().kept.contains(&class)
    }

    /// Warns of members that a module asks for, in a class whose description the base has written without them.
    pub(super) fn require_listing(&mut self, class: ClassId, subject: Subject, name: Option<&str>) {
        let Some(extension) = self.extension().filter(|_| self.has_resident_mirror(class)) else { return };
        let is_listed = extension.listings.get(&class).is_some_and(|listing| {
            let mut members = listing.members.keys().map(|member| member.of(self.world().known_reflected(class)));
            let kind = match subject {
                Subject::InheritedFields => Subject::Fields,
                Subject::InheritedMethods => Subject::Methods,
                other => other,
            };
            listing.complete.contains(&kind) || members.any(|member| Some(&*member.name) == name)
        });
        let declared = &self.world()[class];
        if !is_listed && name.is_none_or(|name| !declared.overloads(name).is_empty() || declared.has_field(name)) {
            let name = declared.java_name();
            self.warn(format!("the base lacks what reflection needs of `{name}`: build the base with --keep '{name}'"));
        }
    }

    /// Keeps the ways into a module: what `--keep` names, and its providers of services.
    pub(in crate::reach) fn request_for_feature(&mut self, base: OpenRequests, keep: &[String]) -> Result<()> {
        base.0.into_iter().for_each(|request| self.request(request));
        keep.iter().try_for_each(|pattern| self.keep_matching(pattern))?;
        for name in self.world().resource_names()? {
            if let Some(service) = name.strip_prefix(SERVICES).and_then(|service| self.class_called(service)) {
                self.serve_service(service, false)?;
            }
        }
        if keep.is_empty() && self.reflection.resources.is_empty() {
            return Err(Problem::new("nothing could load the module")
                .help("name the classes that it offers with --keep, or list its providers under META-INF/services"));
        }
        Ok(())
    }
}
