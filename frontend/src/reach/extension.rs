//! Analyses a module on top of its base.
//!
//! A call goes to the base's function if that assumes nothing that the module's arguments break. Otherwise the module
//! *carries* a copy, as it does of all that the base lacks.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use cortado_ir::Data;
use cranelift_entity::EntitySet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::open::Openness;
use super::{Fact, FieldState, Listing, Node, Reachability};
use crate::Feature;
use crate::build_time::{ObjectId, Place, Value};
use crate::code::{Action, Label, Literal, Selector};
use crate::error::{Error, Problem, Result};
use crate::world::{CLASS, ClassId, FieldId, Helper, MethodId, OBJECT, Provider, Source};

/// In code for speed, a method with no more statements is carried, so that it can be inlined.
const SHORT_METHOD: usize = 80;

/// Something that the base's link has kept.
#[derive(Clone)]
pub(crate) struct Resident {
    pub(crate) name: Arc<str>,
    pub(crate) address: u64,
}

/// Where the base has what it has.
#[derive(Default)]
pub(crate) struct Residents {
    pub(crate) functions: FxHashMap<MethodId, Resident>,
    pub(crate) objects: FxHashMap<ObjectId, Resident>,
    pub(crate) statics: FxHashMap<FieldId, Resident>,
    /// The contents of each mirror, and what its pointers lead to.
    pub(crate) mirrors: FxHashMap<ObjectId, (Data, Vec<Option<Resident>>)>,
    pub(crate) symbols: BTreeMap<String, u64>,
}

/// A function of the base: what it assumes of its arguments, and what it gives.
struct Entrance {
    arguments: Vec<Fact>,
    result: Fact,
    /// Whether it is worth a copy even if it fits.
    is_short: bool,
}

#[derive(Default)]
pub(crate) struct Extension {
    pub(crate) residents: Residents,
    entrances: FxHashMap<MethodId, Entrance>,
    /// The classes that the base has instances of. All others are foreign.
    native: EntitySet<ClassId>,
    /// The classes of the base's application that modules may name.
    exported: FxHashSet<ClassId>,
    /// The names of the classes that each other module exports.
    dependencies: Vec<BTreeSet<String>>,
    /// The foreign classes that those modules make instances of, each with the keys of the calls that they provide for.
    made_by_others: BTreeMap<ClassId, BTreeSet<u32>>,
    /// The switches that the base's code takes for constants.
    pub(super) assumed: FxHashMap<FieldId, Fact>,
    /// What reflection can find in the base.
    pub(super) listings: BTreeMap<ClassId, Listing>,
    /// The base's parts, and those that its code has been told that it lacks.
    pub(super) parts: FxHashSet<Box<str>>,
    pub(super) denied_parts: FxHashSet<Box<str>>,
    /// The methods that other images supply, each with all the arguments that it has been given.
    pub(crate) imports: BTreeMap<MethodId, Vec<Fact>>,
    /// For a foreign class and the key of a call, the method that the module has for any caller.
    pub(crate) published: BTreeMap<(ClassId, u32), MethodId>,
    /// What the module may want of the base when it runs, and will not find.
    pub(crate) warnings: BTreeSet<String>,
}

impl Reachability {
    /// Analyses a module. `self` is the finished analysis of its base.
    pub(crate) fn extend(mut self, residents: Residents, feature: &Feature) -> Result<Self, Error> {
        let mut extension = self.summarize(residents, feature);
        extension.listings = std::mem::take(&mut self.reflection.listings);
        let (requests, selectors) = (self.reflection.open_requests(), self.openness().selectors.clone());
        let Self { mut evaluator, instantiated, classes, fields, .. } = self;
        evaluator.world.extend(feature.dependencies.iter().map(|other| &other.classes), &feature.classes)?;
        for (name, keys) in feature.dependencies.iter().flat_map(|other| &other.offer.methods) {
            // It may be from a module that only the other one uses.
            if let Ok(class) = evaluator.world.class(name) {
                extension.made_by_others.entry(class).or_default().extend(keys);
            }
        }
        evaluator.heap.begin_extension();
        evaluator.options.debug_info = feature.debug_info;

        let mut reach = Self::new(evaluator);
        reach.open = Some(Openness { selectors, extension: Some(extension), ..Openness::default() });
        for (class, state) in classes.iter() {
            (reach.classes[class].instantiated, reach.classes[class].guard) = (state.instantiated, state.guard);
        }
        reach.instantiated = instantiated;
        for (field, state) in fields.iter() {
            if state.exposed || state.value == Fact::Any && reach.is_switch(field) {
                reach.expose(field);
            }
        }
        // The base has fixed the layout of every mirror.
        for field in reach.world()[reach.world().loaded(CLASS)].instance_fields.clone() {
            let (old, zero) = (&fields[field], Fact::Constant(Value::zero(reach.world()[field].storage)));
            let is_stored = old.pinned || old.read && !matches!(old.value, Fact::Unreached | Fact::Constant(_));
            let value = if is_stored { Fact::Any } else { zero };
            reach.fields[field] = FieldState { value, read: true, pinned: is_stored, unscanned: Vec::new(), ..*old };
        }
        if reach.has_threads() {
            reach.call_helper(Helper::POLL, &[])?;
        }
        reach.request_for_feature(requests, &feature.keep)?;
        reach.solve()?;
        reach.check_exports();
        reach.report().map_or(Ok(()), Err)?;
        reach.check_handlers().map(|()| reach)
    }

    fn summarize(&self, residents: Residents, feature: &Feature) -> Extension {
        let world = self.world();
        let mut extension = Extension { residents, ..Extension::default() };
        for &method in extension.residents.functions.keys() {
            let Some(state) = self.methods.get(&method) else { continue };
            let (marks, blocks) = (&world[method].marks, state.body.blocks.values());
            let is_small = marks.inline || blocks.map(|block| block.statements.len()).sum::<usize>() <= SHORT_METHOD;
            // A mirror's description is right only once it is loaded, so no copy may fold it.
            let is_worth_inlining =
                !marks.cold && state.result != Fact::Unreached && !world.is_helper(method, Helper::DESCRIPTION);
            let is_short =
                self.is_for_speed() && is_small && is_worth_inlining && !world.is_helper(method, Helper::FIND_METHOD);
            let arguments = state.blocks[Label::ENTRY].as_ref().expect("the method was entered").entry.clone();
            extension.entrances.insert(method, Entrance { arguments, result: state.result, is_short });
        }
        extension.native.extend(self.instantiated.iter().copied());
        for &class in &self.openness().kept {
            extension.exported.extend(world[class].ancestors().iter().chain([&class]));
        }
        extension.dependencies = feature.dependencies.iter().map(|other| other.offer.exports.clone()).collect();
        for (field, state) in self.fields.iter().filter(|(_, state)| state.read && state.value.constant().is_some()) {
            extension.assumed.extend(self.is_switch(field).then_some((field, state.value)));
        }
        (extension.parts, extension.denied_parts) = self.settled_parts();
        extension
    }

    pub(crate) fn extension(&self) -> Option<&Extension> {
        self.open.as_ref()?.extension.as_ref()
    }

    fn extension_mut(&mut self) -> Option<&mut Extension> {
        self.open.as_mut()?.extension.as_mut()
    }

    /// Whether the base's link has kept an object.
    pub(crate) fn is_resident(&self, object: ObjectId) -> bool {
        self.extension().is_some_and(|extension| extension.residents.objects.contains_key(&object))
    }

    /// Whether the base has the mirror of a class, and so all that reflection can tell of it.
    pub(crate) fn has_resident_mirror(&self, class: ClassId) -> bool {
        self.extension().is_some() && self.heap().existing_mirror(class).is_some_and(|mirror| self.is_resident(mirror))
    }

    /// In a module: whether the base has no instances of a class.
    pub(crate) fn is_foreign(&self, class: ClassId) -> bool {
        self.extension().is_some_and(|extension| !extension.native.contains(class))
    }

    /// The index of the other module that exports a class.
    pub(crate) fn exporter(&self, class: ClassId) -> Option<usize> {
        let dependencies = &self.extension().filter(|_| self.world().is_inherited(class))?.dependencies;
        dependencies.iter().position(|names| names.contains(&*self.world()[class].name))
    }

    /// What a method is known to return, wherever it is.
    pub(crate) fn result_of(&self, method: MethodId) -> Fact {
        let in_base = || Some(self.extension()?.entrances.get(&method)?.result);
        self.methods.get(&method).map(|state| state.result).or_else(in_base).unwrap_or(Fact::Any)
    }

    /// Lets a call go to another image, if it can. Gives what it returns.
    pub(super) fn import(&mut self, method: MethodId, arguments: &[Fact]) -> Result<Option<Fact>> {
        let Some(extension) = self.extension().filter(|_| !self.methods.contains_key(&method)) else { return Ok(None) };
        let (declared, heap) = (&self.world()[method], self.heap());
        let result = match extension.entrances.get(&method) {
            Some(entrance) => {
                let fits = |(mut assumed, &given): (Fact, &Fact)| !assumed.widen(given, heap);
                let fits = entrance.arguments.iter().copied().zip(arguments).all(fits);
                let is_exported = self.openness().exports.contains(&method);
                Some(entrance.result).filter(|_| fits && !entrance.is_short && !is_exported)
            }
            None => {
                let has_code = matches!(declared.source, Source::File(..)) && !declared.access.is_native();
                (has_code && self.exporter(declared.class).is_some()).then_some(Fact::Any)
            }
        };
        let Some(result) = result else { return Ok(None) };
        let extension = self.open.as_mut().and_then(|open| open.extension.as_mut()).expect("it is a module");
        let given = extension.imports.entry(method).or_insert_with(|| arguments.to_vec());
        given.iter_mut().zip(arguments).for_each(|(known, &fact)| _ = known.widen(fact, &self.evaluator.heap));
        result.constant().map(|value| self.constant(value)).transpose()?;
        Ok(Some(result))
    }

    /// Makes a new copy of a method serve the calls that have gone to the base so far.
    pub(super) fn take_over_calls(&mut self, method: MethodId) {
        let Some(extension) = self.extension_mut() else { return };
        if let Some(arguments) = extension.imports.remove(&method) {
            let result = extension.entrances[&method].result;
            self.flow((method, Label::ENTRY), &arguments);
            self.returns(method, result);
        }
    }

    /// Provides for the calls that other images may make on a foreign class that has just got instances.
    pub(super) fn publish_class(&mut self, class: ClassId) -> Result<()> {
        if !self.is_foreign(class) {
            return Ok(());
        }
        let (world, open) = (self.world(), self.openness());
        let fitting = open.selectors.iter().filter(|selector| world.is_subtype(class, selector.class));
        let mut methods: Vec<MethodId> = fitting.map(|selector| selector.method).collect();
        // Other modules may know it by any of these types.
        let is_own = |class: ClassId| world[class].provider == Provider::Application;
        let is_known = |&&ty: &&ClassId| !is_own(ty) || world.is_inherited(ty) || open.kept.contains(&ty);
        let is_kept = open.kept.contains(&class);
        // No other module can name it, to make up for what this one leaves out.
        let is_lambda = world[class].file.is_none() && world[class].elements().is_none();
        let types = world[class].ancestors().iter().chain([&class]).filter(|it| is_kept || is_known(it));
        for method in types.flat_map(|&ty| world[ty].methods()).filter(|_| is_own(class) || is_kept || is_lambda) {
            let declared = &world[method];
            let is_virtual =
                !declared.access.is_static() && !declared.access.is_private() && !declared.access.is_final();
            let is_basic = &*world[declared.class].name == OBJECT && declared.access.is_public();
            let is_replaced = world.select(class, method).is_some_and(|target| is_own(world[target].class));
            let is_wanted =
                is_basic || is_replaced || declared.access.is_abstract() || is_kept && declared.access.is_public();
            methods.extend((is_virtual && is_wanted && !declared.name.starts_with('<')).then_some(method));
        }
        methods.into_iter().try_for_each(|method| self.publish(class, method))
    }

    /// Provides for a call on the classes that the modules which this one uses make, unless they have done so.
    pub(super) fn publish_for_dependencies(&mut self, selector: Selector) -> Result<()> {
        let (key, world) = (self.method_key(selector.method), self.world());
        let made = self.extension().into_iter().flat_map(|extension| &extension.made_by_others);
        let lacking = made.filter(|&(&class, keys)| world.is_subtype(class, selector.class) && !keys.contains(&key));
        for class in Vec::from_iter(lacking.map(|(&class, _)| class)) {
            self.mirror(class)?;
            self.publish(class, selector.method)?;
        }
        Ok(())
    }

    /// Lets any image call a method on a class, if that is foreign.
    pub(super) fn publish(&mut self, class: ClassId, method: MethodId) -> Result<()> {
        let Some(target) = self.is_foreign(class).then(|| self.world().select(class, method)).flatten() else {
            return Ok(());
        };
        let key = self.method_key(method);
        match self.extension_mut().and_then(|extension| extension.published.insert((class, key), target)) {
            Some(other) if other == target => return Ok(()),
            Some(other) => {
                let [one, other] = [target, other].map(|method| self.world().method_name(method));
                return Err(Problem::new(format!("`{one}` and `{other}` have the same key")).help("rename one of them"));
            }
            None => {}
        }
        let mut arguments = vec![Fact::Any; self.world().signature(target)?.parameters.len()];
        arguments[0] = Fact::of_classes([class], false);
        self.graph.link(Node::Class(class), Node::Method(target), 0);
        if let Err(problem) = self.enter(target, &arguments) {
            self.problems.push((problem, target, 0));
        }
        Ok(())
    }

    /// Refuses to change a field of mirrors that the base has given no memory.
    pub(super) fn require_memory(&self, field: FieldId) -> Result<()> {
        let (world, declared) = (self.world(), &self.world()[field]);
        let is_of_mirrors = || &*world[declared.class].name == CLASS && !declared.access.is_static();
        if self.extension().is_some() && is_of_mirrors() && !self.is_stored(field) {
            return Err(lacking(&format!("the field `java.lang.Class.{}`", declared.name), "--keep java.lang.Class"));
        }
        Ok(())
    }

    /// Refuses a part that the base's code has been built without.
    pub(super) fn require_part(&self, name: &str, user: Option<MethodId>) -> Result<()> {
        if !self.extension().is_some_and(|extension| extension.denied_parts.contains(name)) {
            return Ok(());
        }
        let world = self.world();
        let user = user.filter(|&user| !world[world[user].class].is_runtime()).unwrap_or(self.site.0);
        let class = world[world[user].class].java_name();
        let is_optional = crate::Part::ALL.iter().any(|part| part.name() == name);
        Err(lacking(
            &format!("`{name}`"),
            &if is_optional { format!("--with {name}") } else { format!("--keep '{class}'") },
        ))
    }

    /// Drops what offering a string has added to a catalogue of the base, and tells the user what that lacks.
    pub(super) fn leave_catalogue(&mut self, option: Option<&str>, text: &str) {
        let is_lost = |place: &Place| matches!(*place, Place::Slot(object, _) if self.is_resident(object));
        let (lost, kept): (Vec<Place>, _) = self.evaluator.changes.iter().copied().partition(is_lost);
        self.evaluator.changes = kept;
        if !lost.is_empty() && self.is_mentioned(text) {
            let remedy = option.map_or("that string among its constants".to_owned(), |it| format!("--{it} {text}"));
            self.warn(format!("the base lacks what the string {text:?} may call for: build the base with {remedy}"));
        }
    }

    pub(super) fn warn(&mut self, message: String) {
        self.extension_mut().expect("it is a module").warnings.insert(message);
    }

    /// Finds the module's own uses of classes that their images do not export.
    fn check_exports(&mut self) {
        let (world, extension) = (self.world(), self.extension().expect("it is a module"));
        let is_own = |class: ClassId| world[class].provider == Provider::Application && !world.is_inherited(class);
        let dependencies = extension.dependencies.iter().flatten().filter_map(|name| world.find_loaded(name));
        let mut exported = extension.exported.clone();
        dependencies.for_each(|class| exported.extend(world[class].ancestors().iter().copied().chain([class])));
        let mut problems = Vec::new();
        for (&method, state) in self.methods.iter().filter(|(method, _)| is_own(world[**method].class)) {
            let reached = state.body.blocks.iter().filter(|(label, _)| state.blocks[*label].is_some());
            let named = reached.flat_map(|(_, block)| &block.statements).filter_map(|statement| {
                let class = match statement.action {
                    Action::Call(method) => world[method].class,
                    Action::CallVirtual(selector) => selector.class,
                    Action::Get(field) | Action::Put(field) => world[field].class,
                    Action::New(class) | Action::CheckCast(class) | Action::InstanceOf(class) => class,
                    Action::Literal(Literal::Class(class)) => class,
                    _ => return None,
                };
                Some((class, statement.line))
            });
            let parents = world[world[method].class].ancestors().iter().map(|&class| (class, 0));
            for (class, line) in parents.chain(named).filter(|it| world.is_inherited(it.0) && !exported.contains(&it.0))
            {
                let name = world[class].java_name();
                let message =
                    format!("`{name}` is not exported: build the base or module that has it with --keep '{name}'");
                problems.push((Problem::new(message), method, line));
            }
        }
        self.problems.extend(problems);
    }
}

pub(super) fn lacking(what: &str, remedy: &str) -> Problem {
    Problem::new(format!("the base lacks {what}, which a module cannot carry: build the base with {remedy}"))
}
