//! Loads the outlines of classes (JVMS 5.3.5), and relates reference types (JVMS 4.10.1.2).
//!
//! A class that cannot be loaded does not stop verification. Whatever depends on it is taken to hold, and the
//! failure is kept for the caller, who knows whether that class is expected to be there.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::error::{Fault, VerifyError, VerifyErrorKind, dotted};
use super::{Verified, format};
use crate::{AccessFlags, ClassFile, ClassPath, Version};

pub(super) const OBJECT: &str = "java/lang/Object";
const ARRAY_INTERFACES: [&str; 2] = ["java/lang/Cloneable", "java/io/Serializable"];
/// Real classes are seldom more than 20 supertypes deep.
const DEEPEST_HIERARCHY: usize = 500;

/// A class's name in internal form, or an array's descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Name(u32);

/// What other classes need to know of one.
pub(super) struct Outline {
    pub(super) name: Name,
    access: AccessFlags,
    superclass: Option<Arc<Outline>>,
    interfaces: Vec<Arc<Outline>>,
    /// The length of the longest chain of supertypes.
    depth: usize,
    permitted_subclasses: Option<Vec<Arc<str>>>,
    /// Fields and methods, by name and descriptor.
    members: FxHashMap<(Arc<str>, Arc<str>), AccessFlags>,
}

type Loaded = Result<Arc<Outline>, VerifyError>;

pub(super) struct Hierarchy {
    class_path: ClassPath,
    names: Vec<Arc<str>>,
    numbers: FxHashMap<Arc<str>, Name>,
    classes: FxHashMap<Name, Loaded>,
    /// The classes whose supertypes are being loaded.
    loading: Vec<Name>,
    /// The class being verified, which need not be the one of that name on the class path.
    focus: Option<(Name, Loaded)>,
    /// The answers of [`Self::is_assignable`] for that class.
    answers: FxHashMap<(Name, Name), bool>,
    trusted: Verified,
}

impl Outline {
    /// The class, then each of its superclasses.
    pub(super) fn lineage(&self) -> impl Iterator<Item = &Outline> {
        std::iter::successors(Some(self), |class| class.superclass.as_deref())
    }

    pub(super) fn member(&self, name: &Arc<str>, descriptor: &Arc<str>) -> Option<AccessFlags> {
        self.members.get(&(name.clone(), descriptor.clone())).copied()
    }

    fn is_subtype_of(&self, other: Name) -> bool {
        let (mut pending, mut seen) = (vec![self], FxHashSet::default());
        while let Some(class) = pending.pop() {
            if class.name == other {
                return true;
            }
            let parents = class.superclass.iter().chain(&class.interfaces);
            pending.extend(parents.filter(|parent| seen.insert(parent.name)).map(|parent| &**parent));
        }
        false
    }
}

impl Hierarchy {
    pub(super) fn new(class_path: ClassPath) -> Self {
        Self {
            class_path,
            names: Vec::new(),
            numbers: FxHashMap::default(),
            classes: FxHashMap::default(),
            loading: Vec::new(),
            focus: None,
            answers: FxHashMap::default(),
            trusted: Verified::default(),
        }
    }

    pub(super) fn intern(&mut self, text: &str) -> Name {
        if let Some(&name) = self.numbers.get(text) {
            return name;
        }
        let (name, text) = (Name(self.names.len() as u32), Arc::<str>::from(text));
        self.names.push(text.clone());
        self.numbers.insert(text, name);
        name
    }

    pub(super) fn text(&self, name: Name) -> &str {
        &self.names[name.0 as usize]
    }

    /// Loads the class that is about to be verified. If only a missing supertype prevents that, it says so.
    pub(super) fn focus_on(&mut self, class: &ClassFile) -> Result<Option<VerifyError>, VerifyError> {
        let loaded = self.derive(class);
        let failure = loaded.as_ref().err().cloned();
        if let Some(error) = failure.clone().filter(|error| error.kind() != VerifyErrorKind::Missing) {
            return Err(error);
        }
        self.focus = Some((self.intern(&class.name), loaded));
        Ok(failure)
    }

    pub(super) fn lose_focus(&mut self) -> Verified {
        self.focus = None;
        self.answers.clear();
        std::mem::take(&mut self.trusted)
    }

    pub(super) fn load(&mut self, name: Name) -> Loaded {
        let focused = self.focus.as_ref().filter(|(focus, _)| *focus == name).map(|(_, loaded)| loaded);
        if let Some(known) = focused.or_else(|| self.classes.get(&name)) {
            return known.clone();
        }
        let text = self.names[name.0 as usize].clone();
        let refusal = |kind, section, message: &str| Err(Fault::new(section, message).in_class(kind, &text));
        if self.loading.contains(&name) {
            return refusal(VerifyErrorKind::Circular, "5.3.5", "it is its own supertype");
        }
        if self.loading.len() > DEEPEST_HIERARCHY {
            return Err(too_deep(self.text(self.loading[0])));
        }
        let loaded = match self.class_path.find(&text).map(|found| found.map(|found| found.bytes)) {
            Ok(Some(bytes)) => parse(&text, &bytes).and_then(|class| self.derive(&class)),
            Ok(None) => refusal(VerifyErrorKind::Missing, "5.3", "is not on the class path"),
            Err(error) => refusal(VerifyErrorKind::Unreadable, "", &error.to_string()),
        };
        self.classes.insert(name, loaded.clone());
        loaded
    }

    fn derive(&mut self, class: &ClassFile) -> Loaded {
        format::check(class)?;
        let name = self.intern(&class.name);
        self.loading.push(name);
        let parents =
            class.interfaces.iter().map(|name| (name, true)).chain(class.superclass.iter().map(|name| (name, false)));
        let parents: Result<Vec<_>, _> =
            parents.map(|(parent, is_interface)| self.supertype(class, parent, is_interface)).collect();
        self.loading.pop();
        let mut interfaces = parents?;
        let depth = interfaces.iter().map(|parent| parent.depth + 1).max().unwrap_or(0);
        if depth > DEEPEST_HIERARCHY {
            return Err(too_deep(&class.name));
        }
        let superclass = class.superclass.as_ref().and_then(|_| interfaces.pop());
        superclass.iter().try_for_each(|superclass| self.check_overrides(class, superclass))?;
        let fields = class.fields.iter().map(|field| ((field.name.clone(), field.descriptor.clone()), field.access));
        let methods =
            class.methods.iter().map(|method| ((method.name.clone(), method.descriptor.clone()), method.access));
        let (members, permitted_subclasses) = (fields.chain(methods).collect(), class.permitted_subclasses.clone());
        Ok(Arc::new(Outline {
            name,
            access: class.access,
            superclass,
            interfaces,
            depth,
            permitted_subclasses,
            members,
        }))
    }

    fn supertype(&mut self, class: &ClassFile, name: &str, is_interface: bool) -> Loaded {
        let parent = self.intern(name);
        let parent = self.load(parent)?;
        let is_neighbour = package(name) == package(&class.name);
        let permits =
            |permitted: &Vec<_>| permitted.contains(&class.name) && (is_neighbour || class.access.is_public());
        let (kind, fault) = match parent.access {
            access if is_interface && !access.is_interface() => (VerifyErrorKind::Incompatible, "is not an interface"),
            access if !is_interface && access.is_interface() => (VerifyErrorKind::Incompatible, "is an interface"),
            access if access.is_final() => (VerifyErrorKind::Incompatible, "is final"),
            _ if !parent.permitted_subclasses.iter().all(permits) => (VerifyErrorKind::Incompatible, "is sealed"),
            access if !access.is_public() && !is_neighbour => (VerifyErrorKind::Inaccessible, "is not public"),
            _ => return Ok(parent),
        };
        Err(Fault::new("5.3.5", format_args!("its supertype `{}` {fault}", dotted(name))).in_class(kind, &class.name))
    }

    fn check_overrides(&self, class: &ClassFile, superclass: &Outline) -> Result<(), VerifyError> {
        let is_virtual = |access: AccessFlags| !access.is_private() && !access.is_static();
        for method in class.methods.iter().filter(|method| is_virtual(method.access)) {
            for holder in superclass.lineage() {
                if let Some(access) = holder.member(&method.name, &method.descriptor)
                    && access.is_final()
                    && is_virtual(access)
                    && (access.is_public() || access.is_protected() || self.is_in_package_of(holder.name, &class.name))
                {
                    let message =
                        format!("it overrides the final `{}.{}`", dotted(self.text(holder.name)), method.name);
                    return Err(Fault::new("5.3.5", message).in_class(VerifyErrorKind::Incompatible, &class.name));
                }
            }
        }
        Ok(())
    }

    pub(super) fn is_in_package_of(&self, class: Name, other: &str) -> bool {
        package(self.text(class)) == package(other)
    }

    /// Loads a class that the outcome depends on.
    fn need(&mut self, name: Name) -> Option<Arc<Outline>> {
        let note = |this: &mut Self, error: VerifyError| {
            if this.trusted.unloadable.iter().all(|known| known.class() != error.class()) {
                this.trusted.unloadable.push(error);
            }
        };
        self.load(name).map_err(|error| note(self, error)).ok()
    }

    pub(super) fn is_array(&self, name: Name) -> bool {
        self.text(name).starts_with('[')
    }

    /// The type of the elements of an array of references.
    pub(super) fn component(&mut self, array: Name) -> Option<Name> {
        let text = self.names[array.0 as usize].clone();
        let descriptor = text.strip_prefix('[')?;
        let class = descriptor.strip_prefix('L').and_then(|rest| rest.strip_suffix(';'));
        class.or(descriptor.starts_with('[').then_some(descriptor)).map(|name| self.intern(name))
    }

    fn array_of(&mut self, component: Name) -> Name {
        let text = self.text(component);
        let descriptor = if self.is_array(component) { format!("[{text}") } else { format!("[L{text};") };
        self.intern(&descriptor)
    }

    /// Any class passes for any interface. Classes are loaded as late as HotSpot loads them, because a program
    /// that runs there must not miss one here.
    pub(super) fn is_assignable(&mut self, from: Name, to: Name) -> bool {
        if from == to || self.text(to) == OBJECT {
            return true;
        }
        if let Some(&answer) = self.answers.get(&(from, to)) {
            return answer;
        }
        let answer = match (self.is_array(from), self.is_array(to)) {
            (true, true) => {
                let components = self.component(from).zip(self.component(to));
                components.is_some_and(|(from, to)| self.is_assignable(from, to))
            }
            (true, false) => ARRAY_INTERFACES.contains(&self.text(to)),
            (false, true) => false,
            (false, false) => self.is_assignable_to_class(from, to),
        };
        self.answers.insert((from, to), answer);
        answer
    }

    fn is_assignable_to_class(&mut self, from: Name, to: Name) -> bool {
        let Some(target) = self.need(to) else { return true };
        if !target.access.is_interface() {
            return self.need(from).is_none_or(|class| class.lineage().any(|class| class.name == to));
        }
        if self.load(from).is_ok_and(|class| !class.is_subtype_of(to)) {
            self.trusted.unproven_interfaces.push(self.names[to.0 as usize].clone());
        }
        true
    }

    /// A type that both are assignable to (JVMS 4.10.2.2). A class that cannot be loaded stands for all others.
    pub(super) fn common_supertype(&mut self, known: Name, other: Name) -> Name {
        let object = self.intern(OBJECT);
        if known == other {
            return known;
        }
        if let Some((known, other)) = self.component(known).zip(self.component(other)) {
            let component = self.common_supertype(known, other);
            return self.array_of(component);
        }
        if [known, other].iter().any(|&name| name == object || self.is_array(name)) {
            return object;
        }
        let Some(first) = self.need(known) else { return known };
        let Some(second) = self.need(other) else { return other };
        if first.is_subtype_of(other) {
            return other;
        }
        first.lineage().map(|class| class.name).find(|&name| second.is_subtype_of(name)).unwrap_or(object)
    }
}

/// The class in a file that was found under `name`.
pub(super) fn parse(name: &str, bytes: &[u8]) -> Result<ClassFile, VerifyError> {
    // A newer format may well be one that cannot be parsed.
    if let Some(version) = Version::of_file(bytes) {
        format::check_version(version).map_err(|fault| fault.in_class(VerifyErrorKind::Version, name))?;
    }
    let class =
        ClassFile::parse(bytes).map_err(|error| Fault::new("4.8", error).in_class(VerifyErrorKind::Format, name))?;
    if &*class.name != name {
        let fault = Fault::new("5.3.5", format_args!("its file holds `{}`", dotted(&class.name)));
        return Err(fault.in_class(VerifyErrorKind::WrongContents, name));
    }
    Ok(class)
}

fn package(name: &str) -> &str {
    name.rsplit_once('/').map_or("", |(package, _)| package)
}

fn too_deep(class: &str) -> VerifyError {
    let fault = Fault::new("", format_args!("its supertypes nest deeper than the limit of {DEEPEST_HIERARCHY}"));
    fault.in_class(VerifyErrorKind::Unreadable, class)
}
