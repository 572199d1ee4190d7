//! What reflection can find in a module.

use std::collections::BTreeSet;

use super::super::Reachability;
use super::attributes::ATTRIBUTES;
use super::{Member, Reflection, Request, SERVICES, Use};
use crate::Part;
use crate::error::{Problem, Result};
use crate::world::{ClassId, Provider, Subject};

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

    /// Whether this is a module, and its base has all that is wanted of a member of the library.
    pub(super) fn is_listed_by_base(&self, class: ClassId, member: Member, wanted: Use) -> bool {
        let listing =
            self.extension().filter(|_| self.has_resident_mirror(class)).and_then(|it| it.listings.get(&class));
        listing.and_then(|listing| listing.members.get(&member)).is_some_and(|listed| {
            let is_usable = listed.field.is_some() || listed.invoker.is_some();
            self.world()[class].provider != Provider::Application
                && (is_usable || wanted == Use::Never || wanted == Use::ByOffset && !self.has_part("field-offsets"))
        })
    }

    /// Keeps the ways into a module: what `--keep` names, and its providers of services.
    pub(in crate::reach) fn request_for_feature(
        &mut self,
        base: OpenRequests,
        mirrors: BTreeSet<ClassId>,
        keep: &[String],
    ) -> Result<()> {
        // The module's own requests cover the base's classes too. The base has served its own for those.
        self.reflection.classes = mirrors.into_iter().filter(|&class| !self.is_hidden_in_base(class)).collect();
        let served = self.reflection.classes.len();
        base.0.into_iter().for_each(|request| self.request(request));
        self.reflection.requests.iter_mut().for_each(|request| request.classes = served);
        for (part, _) in ATTRIBUTES {
            if self.has_part(part) {
                self.reflection.advance(part, served);
            }
        }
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
