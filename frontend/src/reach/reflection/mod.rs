//! Works out what reflection needs, with no help from the user. `docs/reflection.md` gives the rules.
//!
//! A call of a method that is marked `@Reflects` makes a *request*, with the class and the name that reach it as
//! constants. Whenever the fixed point is reached, each request is served for the classes and strings that have
//! turned up since, which may start the analysis again. A request with no class is *open*.

mod attributes;
mod features;
mod jni;
mod lookups;
mod members;
mod mentions;
mod resources;
mod serialization;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use cortado_ir::Type;
use cranelift_entity::EntitySet;
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use lookups::is_kept_by;
use members::{Filter, Pending, Use};
pub(crate) use members::{Listing, Member};
use mentions::Mentions;
pub(crate) use resources::{SERVICES, providers_in};

use super::{Fact, Reachability, Site};
use crate::Part;
use crate::build_time::Value;
use crate::code::{Label, Register};
use crate::error::Result;
use crate::world::{CLASS, ClassId, Helper, MethodId, OBJECT, Provider, STRING, Subject};

/// These classes implement reflection, and ask only for what their own callers have asked for.
const IMPLEMENTATION: [&str; 11] = [
    "cortado/runtime/",
    "java/io/ObjectInputStream",
    "java/io/ObjectStreamClass",
    "java/lang/Class",
    "java/lang/Module",
    "java/lang/invoke/",
    "java/lang/reflect/",
    "java/util/ServiceLoader",
    "java/util/concurrent/atomic/Atomic",
    "jdk/internal/reflect/",
    "sun/reflect/",
];

/// These reflect on whatever the application hands them, so their requests count as its own.
const DELEGATES: [&str; 4] = ["com/sun/beans/", "java/beans/", "sun/misc/", "sun/reflect/ReflectionFactory"];

/// The packages whose private members the JDK leaves open to the application.
const OPEN_PACKAGES: [&str; 2] = ["sun/misc", "sun/reflect"];

#[derive(Clone, PartialEq, Eq, Hash)]
struct Request {
    subject: Subject,
    class: Option<ClassId>,
    name: Option<Arc<str>>,
    /// How many parameters the method or constructor has.
    arity: Option<usize>,
    /// Whether it can find only public members, though it does not ask for them all.
    is_for_some_public: bool,
    /// Whether the application asks. The library's own requests are served less generously.
    by_application: bool,
}

/// A request, the line that first made it, and how many classes and strings it has been served for.
struct Served {
    request: Request,
    site: (Site, u32),
    classes: usize,
    mentions: usize,
    rounds: usize,
}

#[derive(Default)]
pub(crate) struct Reflection {
    /// What the image describes of each class.
    pub(crate) listings: BTreeMap<ClassId, Listing>,
    /// Each resource's contents, in the order of the class path.
    pub(crate) resources: BTreeMap<String, Vec<Vec<u8>>>,
    pub(crate) proxies: BTreeMap<Vec<ClassId>, ClassId>,
    /// Every class that the program has as a value.
    pub(crate) mirrors: BTreeSet<ClassId>,
    requests: Vec<Served>,
    known: FxHashSet<Request>,
    /// A class is added when it gets a mirror, gets instances, or is named by the application.
    classes: Vec<ClassId>,
    /// The classes that the application names, or that are looked up by name.
    named: EntitySet<ClassId>,
    /// Those of them that only the library has looked up.
    private: EntitySet<ClassId>,
    /// The latest array in the block in hand whose length is a constant.
    last_array: Option<(Register, usize)>,
    /// Every declaration that has been listed, in order.
    listed: Vec<(ClassId, Member)>,
    pending: Vec<Pending>,
    /// How far each step that is not a request has got, in whichever list it goes through.
    cursors: FxHashMap<&'static str, usize>,
    mentions: Mentions,
}

impl Reflection {
    /// Gives what is new in a list of `length` since `step` last asked.
    fn advance(&mut self, step: &'static str, length: usize) -> std::ops::Range<usize> {
        self.cursors.insert(step, length).unwrap_or(0)..length
    }
}

impl Reachability {
    pub(super) fn note_mirror(&mut self, class: ClassId) {
        self.reflection.mirrors.insert(class);
        self.note_class(class);
    }

    /// Has open requests look at a class again, because more is known about it.
    pub(super) fn note_class(&mut self, class: ClassId) {
        self.reflection.classes.push(class);
    }

    /// Lets open requests treat a class of the library as they treat the application's.
    pub(super) fn note_named(&mut self, class: ClassId) {
        if self.reflection.named.insert(class) | self.reflection.private.remove(class) {
            self.note_class(class);
        }
    }

    /// Lets only the library's own open requests cover a class that it has looked up.
    fn note_found(&mut self, class: ClassId) {
        if self.reflection.named.insert(class) {
            self.reflection.private.insert(class);
            self.note_class(class);
        }
    }

    /// Notes a new array, which may be the parameter types of a request. `None` starts a block.
    pub(super) fn note_array(&mut self, array: Option<(Register, usize)>) {
        self.reflection.last_array = array;
    }

    /// Notes a call from the line in hand. Gives the class that it finds, if it looks up a constant name.
    pub(super) fn note_request(
        &mut self,
        method: MethodId,
        registers: &[Register],
        arguments: &[Fact],
    ) -> Result<Option<Fact>> {
        if let Some(part) = self.world()[method].marks.needs_if_computed.clone()
            && self.world()[self.world()[self.site.0].class].provider == Provider::Application
            && self.argument(method, arguments, STRING)?.is_none()
        {
            self.need_part(&part)?;
        }
        let world = self.world();
        let (Some(subject), caller) = (world[method].marks.reflects, &world[self.site.0]) else { return Ok(None) };
        let holder = &world[caller.class];
        let by_application =
            holder.provider == Provider::Application || DELEGATES.iter().any(|prefix| holder.name.starts_with(prefix));
        let implements = IMPLEMENTATION.iter().any(|prefix| holder.name.starts_with(prefix));
        let is_quiet = caller.marks.reflects.is_some() || !by_application && implements;
        let class = self.argument(method, arguments, CLASS)?.and_then(|object| self.heap()[object].mirrored);
        let name = self.argument(method, arguments, STRING)?.and_then(|object| self.heap().text(world, object));
        let name: Option<Arc<str>> = name.map(|units| String::from_utf16_lossy(&units).into());
        if is_quiet && (class.is_none() || name.is_none()) {
            return Ok(None);
        }
        let arity = match &*world[method].descriptor {
            // `Class.newInstance`.
            "()Ljava/lang/Object;" => Some(0),
            descriptor if !descriptor.contains("[Ljava/lang/Class;)") => None,
            _ if arguments.last() == Some(&Fact::NULL) => Some(0),
            _ => self
                .reflection
                .last_array
                .filter(|(array, _)| registers.last() == Some(array))
                .map(|(_, length)| length),
        };
        // A loader may define a class of its own by the name of one in the image.
        let is_fixed = !world.loads_classes || arguments.len() == 1;
        let is_for_some_public = matches!(subject, Subject::InheritedFields | Subject::InheritedMethods)
            && &*world[world[method].class].name == CLASS
            && (name.is_some() || arity.is_some());
        self.request(Request { subject, class, name: name.clone(), arity, is_for_some_public, by_application });
        let found = name.filter(|_| subject == Subject::Classes && is_fixed).and_then(|name| self.class_called(&name));
        found.map(|class| self.mirror(class)).transpose()
    }

    /// Serves all requests for what is new. Tells whether that may have given the analysis more to do.
    pub(super) fn extend_reflection(&mut self) -> Result<bool> {
        let progress = |it: &Self| {
            [it.reflection.classes.len(), it.reflection.listed.len(), it.mention_count(), it.world().class_count()]
        };
        let before = progress(self);
        self.collect_mentions();
        for index in 0..self.reflection.requests.len() {
            let (classes, mentions) = (self.reflection.classes.len(), self.mention_count());
            let served = &mut self.reflection.requests[index];
            let news = News {
                classes: std::mem::replace(&mut served.classes, classes)..classes,
                mentions: std::mem::replace(&mut served.mentions, mentions)..mentions,
                first: served.rounds == 0,
            };
            served.rounds += 1;
            let request = served.request.clone();
            (self.site, self.line) = served.site;
            self.serve(&request, &news)?;
        }
        (self.site, self.line) = ((self.world().helper(Helper::ENTRY), Label::ENTRY), 0);
        self.serve_jni()?;
        self.serve_serialization()?;
        self.serve_attributes()?;
        self.serve_catalogues()?;
        self.serve_pending()?;
        Ok(progress(self) != before || !self.queue.is_empty())
    }

    /// Makes the requests that the options stand for.
    pub(super) fn request_for_options(&mut self) -> Result<()> {
        if self.has_part(Part::Reflection.name()) {
            for subject in [Subject::Classes, Subject::Fields, Subject::Methods, Subject::Constructors] {
                let (class, name, arity) = Default::default();
                self.request(Request { subject, class, name, arity, is_for_some_public: false, by_application: true });
            }
        }
        self.evaluator.options.keep.clone().iter().try_for_each(|pattern| self.keep_matching(pattern))
    }

    fn request(&mut self, request: Request) {
        if self.reflection.known.insert(request.clone()) {
            let site = (self.site, self.line);
            self.reflection.requests.push(Served { request, site, classes: 0, mentions: 0, rounds: 0 });
        }
    }

    fn serve(&mut self, request: &Request, news: &News) -> Result<()> {
        match request.subject {
            Subject::Classes => return self.serve_lookup(request, news),
            Subject::Resources => return self.serve_resources(request, news),
            Subject::Bundles => return self.serve_bundles(request, news),
            _ => {}
        }
        let classes = match request.class {
            Some(class) => Vec::from_iter(news.first.then_some(class)),
            None => self.reflection.classes[news.classes.clone()].to_vec(),
        };
        for class in classes {
            // The library reflects only on classes that it has found by name, or has been handed.
            let is_covered = match request.by_application {
                true => self.is_covered(class),
                false => self.reflection.named.contains(class),
            };
            // Of the library's other classes, the program can have only those of its objects.
            let has_name = request.name.is_some()
                && (self.classes[class].instantiated
                    || self.world()[class].access.is_interface()
                    || self.is_covered(class));
            if request.class.is_some() || has_name || is_covered {
                self.serve_class(request, class)?;
            }
        }
        Ok(())
    }

    fn serve_class(&mut self, request: &Request, class: ClassId) -> Result<()> {
        let is_own = self.world()[class].provider == Provider::Application;
        match request.subject {
            Subject::Instances if is_own || request.class.is_some() => self.allow_instances(class),
            Subject::Initialization => self.allow_initialization(class),
            Subject::Proxies => self.serve_proxies(class),
            Subject::Services => self.serve_service(class, request.class.is_some()),
            Subject::Constructors => self.serve_members(request, class, class),
            Subject::Fields | Subject::Methods if request.class.is_some() || request.name.is_some() => {
                self.serve_members(request, class, class)
            }
            // Code that lists the members of any class usually walks up its supertypes too.
            Subject::Fields | Subject::Methods | Subject::InheritedFields | Subject::InheritedMethods => {
                let mut holders = self.world()[class].ancestors().to_vec();
                holders.push(class);
                holders.into_iter().try_for_each(|holder| self.serve_members(request, class, holder))
            }
            _ => Ok(()),
        }
    }

    /// Lists the members of `holder` that a request on `class` can find.
    fn serve_members(&mut self, request: &Request, class: ClassId, holder: ClassId) -> Result<()> {
        let name = request.name.as_deref().filter(|_| request.subject != Subject::Constructors);
        let world = self.world();
        let is_open = request.class.is_none() && name.is_none();
        let is_own = world[holder].provider == Provider::Application;
        let is_exposed = OPEN_PACKAGES.contains(&world[holder].package());
        // Calls of these are virtual, so they keep little that the application does not have anyway.
        let is_implemented = world[class].provider == Provider::Application && world[holder].access.is_interface();
        let has_offsets =
            request.by_application && matches!(request.subject, Subject::Fields | Subject::InheritedFields);
        let is_object = &*world[holder].name == OBJECT;
        let is_reachable = request.class.is_some() || self.reflection.named.contains(class);
        let filter = Filter { name, arity: request.arity, only_public: request.is_for_some_public };
        self.list_matching(holder, request.subject, filter, |declared| match is_own {
            true => Use::Always,
            false if is_exposed && (!is_open || request.subject == Subject::Fields) => Use::Always,
            // The library's modules are not open to the application.
            false if !declared.access.is_public() && has_offsets && !declared.access.is_static() => Use::ByOffset,
            false if !declared.access.is_public() && (request.by_application || is_open) => Use::Never,
            false if declared.access.is_static() && !is_reachable => Use::Never,
            false if !is_open || is_object || is_implemented && declared.access.is_abstract() => Use::Always,
            false if &*declared.descriptor == "()V" && &*declared.name == "<init>" => Use::Always,
            false => Use::IfMentioned,
        })
    }

    /// Whether an open request with a computed name covers a class.
    fn is_covered(&self, class: ClassId) -> bool {
        let declared = &self.world()[class];
        let is_named = self.reflection.named.contains(class) && !self.reflection.private.contains(class);
        declared.file.is_some() && (declared.provider == Provider::Application || is_named)
    }

    /// The constant that a call passes as its first argument of a class, counting the receiver.
    fn argument(
        &self,
        method: MethodId,
        arguments: &[Fact],
        class: &str,
    ) -> Result<Option<crate::build_time::ObjectId>> {
        let types = self.world().java_signature(method)?.parameters;
        let is_wanted = |ty: &cortado_classfile::FieldType| {
            self.world().type_of(ty) == Type::Ref
                && matches!(ty, cortado_classfile::FieldType::Object(it) if **it == *class)
        };
        Ok(match types.iter().position(is_wanted).map(|index| arguments[index]) {
            Some(Fact::Constant(Value::Object(object))) => Some(object),
            _ => None,
        })
    }
}

/// What a request has not been served for yet.
struct News {
    classes: std::ops::Range<usize>,
    mentions: std::ops::Range<usize>,
    first: bool,
}
