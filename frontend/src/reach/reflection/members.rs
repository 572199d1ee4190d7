//! Lists a class's members for reflection, and keeps what describing and using them takes.
//!
//! Describing a member is cheap. Using one keeps its code or its memory, so that waits until the program can.

use std::collections::BTreeMap;

use cortado_classfile::{Declaration, FieldType, Reflected};

use super::super::chains::Node;
use super::super::{Fact, Reachability, Site};
use crate::build_time::Value;
use crate::code::{add_initializing_invoker, add_invoker, add_proxy_class};
use crate::error::Result;
use crate::world::{ClassId, FieldId, MethodId, OBJECT, Provider, Shape, Subject, parse_field_type, parse_method_type};

const CONTAINERS: [&str; 2] = ["java/util/Collection", "java/util/Map"];

/// A declaration, by its place in [`Reflected`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Member {
    Class,
    Field(usize),
    Method(usize),
    Component(usize),
}

/// When a member must be usable, and not only described.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Use {
    #[default]
    Never,
    /// If the application has its name as a string, and can ask for the offset of a field.
    ByOffset,
    /// If the application has its name as a string.
    IfMentioned,
    Always,
}

/// Which members of one kind to list. The default is all.
#[derive(Default)]
pub(super) struct Filter<'a> {
    pub(super) name: Option<&'a str>,
    pub(super) arity: Option<usize>,
    /// This goes only with a name or an arity.
    pub(super) only_public: bool,
}

/// What the image has about one class.
#[derive(Default)]
pub(crate) struct Listing {
    pub(crate) members: BTreeMap<Member, Listed>,
    /// The kinds of member of which none is left out.
    pub(crate) complete: Vec<Subject>,
    /// Whether reflection may make instances.
    pub(crate) allocatable: bool,
    /// Whether reflection may initialise it, and the invoker that does so unless that was done at build time.
    pub(crate) initializer: Option<Option<MethodId>>,
    pub(crate) annotated: bool,
}

#[derive(Default)]
pub(crate) struct Listed {
    pub(crate) field: Option<FieldId>,
    pub(crate) invoker: Option<MethodId>,
    /// For a default method, an invoker that runs exactly it.
    pub(crate) exact_invoker: Option<MethodId>,
    wanted: Use,
}

/// A member that is wanted and not yet usable, and the line that wants it.
pub(super) struct Pending {
    class: ClassId,
    member: Member,
    site: (Site, u32),
}

impl Member {
    pub(crate) fn of(self, reflected: &Reflected) -> &Declaration {
        match self {
            Self::Class => &reflected.class,
            Self::Field(index) => &reflected.fields[index],
            Self::Method(index) => &reflected.methods[index],
            Self::Component(index) => &reflected.components[index],
        }
    }
}

impl Reachability {
    /// Lists the members of one kind that have this name, or all of them.
    pub(super) fn list_members(
        &mut self,
        class: ClassId,
        subject: Subject,
        name: Option<&str>,
        wanted: impl Fn(&Declaration) -> Use,
    ) -> Result<()> {
        self.list_matching(class, subject, Filter { name, ..Filter::default() }, wanted)
    }

    /// The same for those that pass a filter.
    pub(super) fn list_matching(
        &mut self,
        class: ClassId,
        subject: Subject,
        Filter { name, arity, only_public }: Filter,
        wanted: impl Fn(&Declaration) -> Use,
    ) -> Result<()> {
        let declared = &self.world()[class];
        let lacks = |name| declared.overloads(name).is_empty() && !declared.has_field(name);
        if declared.shape != Shape::Instance || declared.is_runtime() || name.is_some_and(lacks) {
            return Ok(());
        }
        let reflected = self.evaluator.world.reflected(class);
        let (subject, members): (_, Vec<_>) = match subject {
            Subject::Fields | Subject::InheritedFields => {
                (Subject::Fields, (0..reflected.fields.len()).map(Member::Field).collect())
            }
            _ => {
                let constructs = subject == Subject::Constructors;
                let fits =
                    |it: &Declaration| if constructs { &*it.name == "<init>" } else { !it.name.starts_with('<') };
                let indices = (0..reflected.methods.len()).filter(|&index| fits(&reflected.methods[index]));
                (if constructs { subject } else { Subject::Methods }, indices.map(Member::Method).collect())
            }
        };
        for member in members {
            let declared = member.of(&reflected);
            let takes = |count| parse_method_type(&declared.descriptor).is_ok_and(|it| it.parameters.len() == count);
            let is_visible = !only_public || declared.access.is_public();
            if name.is_none_or(|name| *declared.name == *name) && is_visible && arity.is_none_or(takes) {
                self.list(class, member, wanted(declared))?;
            }
        }
        let complete = &mut self.listing(class).complete;
        if name.is_none() && arity.is_none() && !complete.contains(&subject) {
            complete.push(subject);
        }
        Ok(())
    }

    pub(super) fn list(&mut self, class: ClassId, member: Member, wanted: Use) -> Result<()> {
        if self.is_listed_by_base(class, member, wanted) {
            return Ok(());
        }
        let reflected = self.evaluator.world.reflected(class);
        if !self.listing(class).members.contains_key(&member) {
            self.reflection.listed.push((class, member));
            self.mirror(class)?;
            let declared = member.of(&reflected);
            self.keep_types(&declared.descriptor)?;
            if matches!(member, Member::Field(_)) && self.world()[class].provider == Provider::Application {
                self.allow_containers(declared.signature.as_ref().unwrap_or(&declared.descriptor))?;
            }
            declared.exceptions.iter().try_for_each(|name| self.keep_class(name).map(drop))?;
        }
        let known = &mut self.listing(class).members.entry(member).or_default().wanted;
        if std::mem::replace(known, wanted.max(*known)) == Use::Never && wanted != Use::Never {
            self.reflection.pending.push(Pending { class, member, site: (self.site, self.line) });
        }
        Ok(())
    }

    /// Lets reflection initialise a class.
    pub(in crate::reach) fn allow_initialization(&mut self, class: ClassId) -> Result<()> {
        if self.world()[class].shape == Shape::Instance && self.listing(class).initializer.is_none() {
            self.listing(class).initializer = Some(None);
            self.initialize(class)?;
            if !self.guards(class).is_empty() {
                let invoker = add_initializing_invoker(&mut self.evaluator.world, class)?;
                self.listing(class).initializer = Some(Some(self.enter_invoker(invoker)?));
            }
        }
        self.mirror(class).map(drop)
    }

    /// Lets reflection make instances on which no constructor runs.
    pub(in crate::reach) fn allow_instances(&mut self, class: ClassId) -> Result<()> {
        if self.allow_allocation(class)? {
            for field in self.world()[class].instance_fields.clone() {
                self.widen_field(field, Fact::Constant(Value::zero(self.world()[field].storage)));
            }
        }
        Ok(())
    }

    pub(super) fn serve_proxies(&mut self, class: ClassId) -> Result<()> {
        if self.world()[class].access.is_interface() {
            self.allow_proxy(vec![class])?;
        }
        for interfaces in self.interface_lists(class) {
            self.allow_proxy(interfaces)?;
        }
        Ok(())
    }

    pub(super) fn allow_proxy(&mut self, interfaces: Vec<ClassId>) -> Result<()> {
        if self.reflection.proxies.contains_key(&interfaces) {
            return Ok(());
        }
        let proxy = add_proxy_class(&mut self.evaluator.world, self.reflection.proxies.len(), &interfaces)?;
        self.reflection.proxies.insert(interfaces, proxy);
        self.allow_instances(proxy)?;
        for holder in self.world()[proxy].ancestors().to_vec() {
            let declared = &self.world()[holder];
            if declared.access.is_interface() {
                // A handler usually passes the call on.
                self.list_members(holder, Subject::Methods, None, |it| use_if(!it.access.is_static()))?;
            } else if &*declared.name == OBJECT {
                for name in ["hashCode", "equals", "toString"] {
                    self.list_members(holder, Subject::Methods, Some(name), |_| Use::Always)?;
                }
            }
        }
        Ok(())
    }

    /// Makes usable the members that are wanted, if the program can use such members.
    pub(super) fn serve_pending(&mut self) -> Result<()> {
        let [reads, takes_offsets, calls, constructs] =
            ["field-access", "field-offsets", "method-calls", "construction"].map(|it| self.has_part(it));
        for pending in std::mem::take(&mut self.reflection.pending) {
            let Pending { class, member, site } = pending;
            let reflected = self.evaluator.world.reflected(class);
            let declared = member.of(&reflected);
            let possible = match member {
                // That gives a static field its memory in the base, where it outlasts the modules that use it.
                Member::Field(_) => reads || declared.access.is_static() && self.is_exported_to_modules(class),
                _ if &*declared.name == "<init>" => constructs,
                _ => calls,
            };
            let is_wanted = match self.listing(class).members[&member].wanted {
                Use::Always => possible,
                Use::ByOffset => takes_offsets && self.is_mentioned(&declared.name),
                _ => possible && self.is_mentioned(&declared.name),
            };
            if is_wanted {
                (self.site, self.line) = site;
                self.make_usable(class, member, declared)?;
            } else {
                self.reflection.pending.push(pending);
            }
        }
        Ok(())
    }

    /// Keeps the classes that a descriptor or a generic signature names.
    pub(in crate::reach) fn keep_types(&mut self, descriptor: &str) -> Result<()> {
        let types: Vec<FieldType> = match parse_method_type(descriptor) {
            Ok(method) => method.parameters.into_iter().chain(method.result).collect(),
            Err(_) => parse_field_type(descriptor).into_iter().collect(),
        };
        for ty in types {
            if let Ok(class) = self.evaluator.world.class_of_type(&ty) {
                self.mirror(class)?;
                let mut element = class;
                while let Some((component, _)) = self.world()[element].elements() {
                    element = component;
                    self.mirror(element)?;
                }
            }
        }
        Ok(())
    }

    /// Code that fills fields by reflection makes the collections that they are declared to hold.
    fn allow_containers(&mut self, signature: &str) -> Result<()> {
        let names =
            signature.split(['<', '>', ';']).filter_map(|part| part.trim_start_matches(['[', '+']).strip_prefix('L'));
        for name in names.filter(|name| name.starts_with("java/util/")) {
            let Ok(class) = self.evaluator.world.class(name) else { continue };
            let world = self.world();
            let is_container = world[class].ancestors().iter().any(|&it| CONTAINERS.contains(&&*world[it].name));
            if is_container && !world[class].access.is_abstract() {
                self.list_matching(
                    class,
                    Subject::Constructors,
                    Filter { arity: Some(0), ..Filter::default() },
                    |_| Use::Always,
                )?;
            }
        }
        Ok(())
    }

    /// Keeps a class as a value, unless it is missing. The program then fails where the JVM would.
    pub(super) fn keep_class(&mut self, name: &str) -> Result<Option<ClassId>> {
        let class = self.evaluator.world.class(name).ok();
        class.map(|class| self.mirror(class).map(|_| class)).transpose()
    }

    pub(super) fn listing(&mut self, class: ClassId) -> &mut Listing {
        self.reflection.listings.entry(class).or_default()
    }

    /// Tells whether the class can have instances.
    fn allow_allocation(&mut self, class: ClassId) -> Result<bool> {
        let declared = &self.world()[class];
        let possible = declared.shape == Shape::Instance
            && !declared.access.is_abstract()
            && !declared.is_runtime()
            && &*declared.name != crate::world::CLASS;
        if possible && !std::mem::replace(&mut self.listing(class).allocatable, true) {
            self.allow_initialization(class)?;
            self.allocate(class)?;
        }
        Ok(possible)
    }

    fn make_usable(&mut self, class: ClassId, member: Member, declared: &Declaration) -> Result<()> {
        if declared.access.is_static() {
            self.allow_initialization(class)?;
        }
        let world = self.world();
        if let Member::Field(_) = member {
            let Some(field) = world.declared_field(class, &declared.name, &declared.descriptor) else { return Ok(()) };
            self.listed(class, member).field = Some(field);
            return self.open_field(field);
        }
        let Some(method) = world.declared_method(class, &declared.name, &declared.descriptor) else { return Ok(()) };
        let is_default =
            world[class].access.is_interface() && !declared.access.is_abstract() && !declared.access.is_static();
        let is_final = declared.access.is_private() || declared.access.is_final() || world[class].access.is_final();
        let can_vary = !is_final && !declared.access.is_static() && &*declared.name != "<init>";
        // JNI can call any method without regard to what overrides it.
        let overridable = is_default
            || world[class].provider == Provider::Application && self.has_part("exact-calls")
            || can_vary && self.options().foreign.is_some();
        if &*declared.name == "<init>" {
            self.allow_allocation(class)?;
        }
        self.listed(class, member).invoker = self.invoker(method, false)?;
        if overridable && !declared.access.is_abstract() {
            self.listed(class, member).exact_invoker = self.invoker(method, true)?;
        }
        Ok(())
    }

    /// There is none if the method's types are missing.
    fn invoker(&mut self, method: MethodId, exact: bool) -> Result<Option<MethodId>> {
        let invoker = add_invoker(&mut self.evaluator.world, method, exact).ok();
        invoker.map(|invoker| self.enter_invoker(invoker)).transpose()
    }

    fn enter_invoker(&mut self, invoker: MethodId) -> Result<MethodId> {
        self.keep(Node::Method(invoker));
        self.enter(invoker, &[Fact::Any, Fact::NotNull]).map(|_| invoker)
    }

    fn listed(&mut self, class: ClassId, member: Member) -> &mut Listed {
        self.listing(class).members.entry(member).or_default()
    }
}

pub(super) fn use_if(usable: bool) -> Use {
    if usable { Use::Always } else { Use::Never }
}
