//! Analyses a module on top of its base.
//!
//! A call goes to the base's function if that assumes nothing that the module's arguments break. Otherwise the module
//! *carries* a copy, as it does of all that the base lacks.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use cortado_classfile::Constant;
use cortado_ir::Data;
use cranelift_entity::EntitySet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::open::Openness;
use super::reflection::is_kept_by;
use super::{Fact, FieldState, Listing, Node, Reachability};
use crate::Feature;
use crate::build_time::{ObjectId, Value};
use crate::code::{Label, Selector};
use crate::error::{Error, Problem, Result};
use crate::world::{CLASS, ClassId, FieldId, Helper, MethodId, OBJECT, Provider, STRING, Source};

/// In code for speed, a method with no more statements is carried, so that it can be inlined.
const SHORT_METHOD: usize = 80;

/// One with no more than these is carried if the module knows the class of an argument, and the base does not.
const MODEST_METHOD: usize = 400;

/// Its constant names the classes that a base initialises for its modules.
const ENTANGLED: &str = "cortado/library/Entangled";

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
    /// Whether it is worth one for arguments whose classes are known.
    is_modest: bool,
}

#[derive(Default)]
pub(crate) struct Extension {
    pub(crate) residents: Residents,
    /// A hash of the module's name and inputs.
    pub(crate) fingerprint: u64,
    /// The keys of the base's calls whose receiver may be foreign.
    pub(crate) base_keys: FxHashSet<u32>,
    entrances: FxHashMap<MethodId, Entrance>,
    /// The classes that the base has instances of. All others are foreign.
    native: EntitySet<ClassId>,
    /// The classes of the base's application that modules may name.
    pub(super) exported: FxHashSet<ClassId>,
    /// The names of the classes that each other module exports.
    pub(super) dependencies: Vec<BTreeSet<String>>,
    /// The foreign classes that those modules make instances of, each with the keys of the calls that they provide for.
    made_by_others: BTreeMap<ClassId, BTreeSet<u32>>,
    /// The names of the module's own classes that are neither public nor exported, and that none of the others extends.
    pub(super) childless: FxHashSet<Arc<str>>,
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
    /// Runs, in a base, the initialisers that modules must find done.
    pub(super) fn prepare_for_modules(&mut self) -> Result<()> {
        let list = self.evaluator.world.class(ENTANGLED)?;
        let Some(Constant::String(names)) = &self.world()[self.world().named_field(list, "NAMES")?].constant else {
            return Err(Problem::new("the runtime's `NAMES` is not a constant"));
        };
        for name in String::from_utf16_lossy(names).split(' ') {
            let class = self.evaluator.world.class(name)?;
            self.world().initializers(class).into_iter().for_each(|class| _ = self.evaluator.attempt(class));
        }
        self.absorb_changes()
    }

    /// Analyses a module. `self` is the finished analysis of its base.
    pub(crate) fn extend(mut self, residents: Residents, feature: &Feature) -> Result<Self, Error> {
        let mut extension = self.summarize(residents, feature);
        extension.listings = std::mem::take(&mut self.reflection.listings);
        let (requests, selectors) = (self.reflection.open_requests(), self.openness().selectors.clone());
        let Self { mut evaluator, instantiated, classes, fields, reflection, .. } = self;
        evaluator.world.extend(feature.dependencies.iter().map(|other| &other.classes), &feature.classes)?;
        for (name, keys) in feature.dependencies.iter().flat_map(|other| &other.offer.methods) {
            // It may be from a module that only the other one uses.
            if let Ok(class) = evaluator.world.class(name) {
                extension.made_by_others.entry(class).or_default().extend(keys);
            }
        }
        extension.fingerprint = evaluator.world.fingerprint(feature.keep.iter().chain([&feature.name]))?;
        extension.childless = evaluator.world.childless_classes()?;
        extension.childless.retain(|name| !feature.keep.iter().any(|pattern| is_kept_by(pattern, name)));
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
            reach.fields[field] = FieldState { value, pinned: is_stored, unscanned: Vec::new(), ..*old };
        }
        if reach.has_threads() {
            reach.call_helper(Helper::POLL, &[])?;
        }
        reach.request_for_feature(requests, reflection.mirrors, &feature.keep)?;
        reach.solve()?;
        reach.check_exports();
        reach.check_initializers();
        reach.report().map_or(Ok(()), Err)?;
        reach.check_handlers().map(|()| reach)
    }

    fn summarize(&self, residents: Residents, feature: &Feature) -> Extension {
        let world = self.world();
        let throwable = world.find_loaded("java/lang/Throwable");
        let mut extension = Extension { residents, ..Extension::default() };
        for &method in extension.residents.functions.keys() {
            let Some(state) = self.methods.get(&method) else { continue };
            let (marks, blocks) = (&world[method].marks, state.body.blocks.values());
            let size: usize = blocks.map(|block| block.statements.len()).sum();
            let is_fixed = [Helper::DESCRIPTION, Helper::FIND_METHOD].iter().any(|&it| world.is_helper(method, it));
            let is_cold = marks.cold || throwable.is_some_and(|it| world.is_subtype(world[method].class, it));
            let may_gain = self.is_for_speed() && !is_cold && state.result != Fact::Unreached && !is_fixed;
            let (is_short, is_modest) =
                (may_gain && (marks.inline || size <= SHORT_METHOD), may_gain && size <= MODEST_METHOD);
            let arguments = state.blocks[Label::ENTRY].as_ref().expect("the method was entered").entry.clone();
            extension.entrances.insert(method, Entrance { arguments, result: state.result, is_short, is_modest });
        }
        extension.base_keys = self.openness().selectors.iter().map(|it| self.method_key(it.method)).collect();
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

    pub(super) fn extension_mut(&mut self) -> Option<&mut Extension> {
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

    /// Whether a module's calls are likely to meet instances of a class.
    pub(crate) fn is_likely(&self, class: ClassId) -> bool {
        self.extension().is_some()
            && (self.openness().allocated.contains(class) || &*self.world()[class].name == STRING)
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

    /// Lets a call go to another image, if it can and no copy is wanted for its speed. Gives what it returns.
    pub(super) fn import(&mut self, method: MethodId, arguments: &[Fact], is_hot: bool) -> Result<Option<Fact>> {
        let Some(extension) = self.extension().filter(|_| !self.methods.contains_key(&method)) else { return Ok(None) };
        let (declared, heap) = (&self.world()[method], self.heap());
        let result = match extension.entrances.get(&method) {
            Some(entrance) => {
                let fits = |(mut assumed, &given): (Fact, &Fact)| !assumed.widen(given, heap);
                let fits = entrance.arguments.iter().copied().zip(arguments).all(fits);
                let is_exported = self.openness().exports.contains(&method);
                let is_sharper = |(assumed, given): (&Fact, &Fact)| {
                    assumed.classes(heap).is_none() && matches!(given, Fact::Instance { .. })
                };
                let mut others = entrance.arguments.iter().zip(arguments).skip((!declared.access.is_static()).into());
                let gains = entrance.is_short || entrance.is_modest && others.any(is_sharper);
                Some(entrance.result).filter(|_| fits && !(is_hot && gains) && !is_exported)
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
        if self.import(target, &arguments, false)?.is_none()
            && let Err(problem) = self.enter(target, &arguments)
        {
            self.problems.push((problem, target, 0));
        }
        Ok(())
    }
}
