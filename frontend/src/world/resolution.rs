//! Finds the member that a symbolic reference means (JVMS 5.4.3), and the method that a call runs (JVMS 5.4.6).

use std::sync::Arc;

use cortado_classfile::MemberRef;

use super::patches::{SUFFIX, plain_name, unpatched};
use super::{ClassId, FieldId, Helper, MethodId, Provider, Source, World};
use crate::error::{Problem, Result};

impl World {
    pub(crate) fn resolve_field(&mut self, member: &MemberRef) -> Result<FieldId> {
        let class = self.class(&member.class)?;
        let found = self.find_field(class, &member.name, &member.descriptor);
        found
            .or_else(|| self.find_field(class, self.name_in(class, member), &unpatched(&member.descriptor)))
            .ok_or_else(|| self.missing("field", class, member))
    }

    /// The class that the reference names, and the method found from there.
    pub(crate) fn resolve_method(&mut self, member: &MemberRef) -> Result<(ClassId, MethodId)> {
        let class = self.class(&member.class)?;
        let found = self.find_method(class, &member.name, &member.descriptor);
        let method =
            found.or_else(|| self.find_method(class, self.name_in(class, member), &unpatched(&member.descriptor)));
        Ok((class, method.ok_or_else(|| self.missing("method", class, member))?))
    }

    /// The name that a reference of the runtime means. The application's names are taken as they are.
    fn name_in<'a>(&self, class: ClassId, member: &'a MemberRef) -> &'a str {
        if self[class].provider == Provider::Application { &member.name } else { plain_name(&member.name) }
    }

    /// The method that takes the place of `member` in the calls that `caller` makes, by the rules of `@Redirect`.
    pub(crate) fn redirect(&self, caller: MethodId, member: &MemberRef, has_receiver: bool) -> Option<MethodId> {
        let redirects = &self[self[caller].class].redirects;
        let matches = |&&(ref from, to): &&(Arc<str>, MethodId)| {
            let receiver = if has_receiver { format!("(L{};", member.class) } else { "(".to_owned() };
            from.rsplit_once('.')
                .is_some_and(|(class, name)| *name == *member.name && class.replace('.', "/") == *member.class)
                && *self[to].descriptor == member.descriptor.replacen('(', &receiver, 1)
        };
        let from_jdk = matches!(&self[caller].source, Source::File(file, _) if !file.name.ends_with(SUFFIX));
        redirects.iter().find(matches).filter(|_| from_jdk).map(|&(_, to)| to)
    }

    /// A field that the compiler relies on, by its name alone.
    pub(crate) fn named_field(&self, class: ClassId, name: &str) -> Result<FieldId> {
        let found = self[class].fields.get(name).map(|fields| fields[0]);
        found.ok_or_else(|| Problem::new(format!("class `{}` has no field `{name}`", self[class].java_name())))
    }

    /// A method that the compiler relies on, by its name alone.
    pub(crate) fn named_method(&self, class: ClassId, name: &str) -> Result<MethodId> {
        match self[class].overloads(name) {
            &[method] => Ok(method),
            _ => Err(Problem::new(format!("class `{}` must have one method `{name}`", self[class].java_name()))),
        }
    }

    pub(crate) fn find_method(&self, class: ClassId, name: &str, descriptor: &str) -> Option<MethodId> {
        if name == "<init>" {
            return self.declared_method(class, name, descriptor);
        }
        // An interface inherits only the public methods of Object.
        let visible = |&method: &MethodId| {
            !self[class].access.is_interface() || self[method].class == class || self[method].access.is_public()
        };
        let in_classes = self.lineage(class).find_map(|holder| self.declared_method(holder, name, descriptor));
        in_classes.filter(visible).or_else(|| {
            let candidates = self.maximally_specific(class, name, descriptor);
            self.only_default(&candidates).or(candidates.first().copied())
        })
    }

    /// The method that a virtual call of `resolved` runs on an instance of `receiver`, if it has a body.
    pub(crate) fn select(&self, receiver: ClassId, resolved: MethodId) -> Option<MethodId> {
        let (name, descriptor) = (&self[resolved].name, &self[resolved].descriptor);
        let mut candidates: Vec<MethodId> = self
            .lineage(receiver)
            .filter_map(|holder| self.declared_method(holder, name, descriptor))
            .filter(|&method| self.is_inheritable(method))
            .collect();
        if let Some(position) = candidates.iter().position(|&method| method == resolved) {
            candidates.truncate(position + 1);
        }
        // From the top down, because overriding is transitive across packages (JVMS 5.4.5).
        let mut overriders = Vec::new();
        for &method in candidates.iter().rev() {
            if overriders.iter().chain([&resolved]).any(|&above| self.overrides_directly(method, above)) {
                overriders.push(method);
            }
        }
        match overriders.last() {
            Some(&method) => Some(method).filter(|&method| !self[method].access.is_abstract()),
            None => self.only_default(&self.maximally_specific(receiver, name, descriptor)),
        }
    }

    /// Whether an interface has a default method, and so is initialised with the classes that implement it.
    pub(crate) fn has_default_method(&self, interface: ClassId) -> bool {
        let mut methods = self[interface].methods.values().flatten().map(|&method| self[method].access);
        methods.any(|access| !access.is_abstract() && !access.is_static())
    }

    fn find_field(&self, class: ClassId, name: &str, descriptor: &str) -> Option<FieldId> {
        let (declared, class) = (self.declared_field(class, name, descriptor), &self[class]);
        let mut parents = class.interfaces.iter().chain(&class.superclass);
        declared.or_else(|| parents.find_map(|&parent| self.find_field(parent, name, descriptor)))
    }

    /// The instance methods of an interface, and then those that it inherits.
    pub(crate) fn interface_methods(&self, interface: ClassId) -> Vec<MethodId> {
        let mut methods = self[interface].methods();
        methods.retain(|&method| self.is_inheritable(method));
        methods.extend(self[interface].interfaces.iter().flat_map(|&parent| self.interface_methods(parent)));
        methods
    }

    pub(crate) fn declared_field(&self, class: ClassId, name: &str, descriptor: &str) -> Option<FieldId> {
        self[class].fields.get(name)?.iter().copied().find(|&field| &*self[field].descriptor == descriptor)
    }

    pub(crate) fn declared_method(&self, class: ClassId, name: &str, descriptor: &str) -> Option<MethodId> {
        self[class].overloads(name).iter().copied().find(|&method| &*self[method].descriptor == descriptor)
    }

    fn is_inheritable(&self, method: MethodId) -> bool {
        !self[method].access.is_private() && !self[method].access.is_static()
    }

    fn overrides_directly(&self, method: MethodId, above: MethodId) -> bool {
        let (method, above) = (&self[method], &self[above]);
        above.access.is_public()
            || above.access.is_protected()
            || self[method.class].package() == self[above.class].package()
    }

    /// The superinterfaces' methods of this signature that no other of them overrides.
    fn maximally_specific(&self, class: ClassId, name: &str, descriptor: &str) -> Vec<MethodId> {
        let interfaces = self[class].ancestors.iter().filter(|&&ancestor| self[ancestor].access.is_interface());
        let all: Vec<MethodId> = interfaces
            .filter_map(|&interface| self.declared_method(interface, name, descriptor))
            .filter(|&method| self.is_inheritable(method))
            .collect();
        let hidden = |method: MethodId| {
            all.iter().any(|&other| other != method && self.is_subtype(self[other].class, self[method].class))
        };
        all.iter().copied().filter(|&method| !hidden(method)).collect()
    }

    fn only_default(&self, methods: &[MethodId]) -> Option<MethodId> {
        let mut defaults = methods.iter().copied().filter(|&method| !self[method].access.is_abstract());
        defaults.next().filter(|_| defaults.next().is_none())
    }

    fn missing(&self, kind: &str, class: ClassId, member: &MemberRef) -> Problem {
        let name = format!("{kind} `{}.{}`", self[class].java_name(), member.name);
        if self[class].provider == Provider::Runtime {
            return Problem::unsupported(name);
        }
        Problem::new(format!("there is no {name} with the descriptor `{}`", member.descriptor))
            .help("the caller was compiled against another version of that class")
            .throws(Helper::UNSUPPORTED, format!("there is no {name}"))
    }
}
